"""A calibration's proposal as YAML to paste into the settings."""

from itertools import count
from typing import Any

import yaml

from monitor.evaluation.calibration import Proposal
from monitor.outputs.console import clock
from monitor.settings.analysis import AlertSettings, AnalysisSettings

# As many frames as ten minutes of a site camera.
_ENOUGH_FRAMES = 3000


def proposal_yaml(proposal: Proposal, settings: AnalysisSettings, camera: str | None) -> str:
    notes = [
        f"From {clock(proposal.watched_s)} of smoke-free footage. "
        f"False alarms with the present settings: {proposal.alarms_before}."
    ]
    if not proposal.quiet:
        notes.append("No safe threshold keeps it quiet. Check that it holds no smoke; then try")
        notes.append("detection.sensitivity: low, or aim the camera away from the cause.")
    if proposal.faults:
        notes.append(f"Part of it shows nothing: {'; '.join(proposal.faults)}.")
    if proposal.ignore:
        notes.append("A fire inside an ignore zone goes unseen: check each zone on the picture.")
    if proposal.watched_s * settings.fps < _ENOUGH_FRAMES:
        notes.append("That is little footage. A day and a night show far more.")

    names = (name for number in count(1) if (name := f"restless-{number}") not in settings.ignore)
    ignore = settings.ignore | dict(zip(names, proposal.ignore, strict=False))
    sections = _thresholds(proposal.alarm_area, settings)
    if ignore:
        sections["ignore"] = {name: [list(p) for p in polygon] for name, polygon in ignore.items()}
    document = sections if camera is None else {"cameras": {camera: sections}}
    text = yaml.safe_dump(document, default_flow_style=None, sort_keys=False, allow_unicode=True)
    return "".join(f"# {note}\n" for note in notes) + text


def _thresholds(alarm_area: float, settings: AnalysisSettings) -> dict[str, Any]:
    def raised(stated: AlertSettings, present: float) -> dict[str, Any]:
        area = f"{max(present, alarm_area) * 100:.4g}%"
        return {"alerts": stated.model_dump(exclude_unset=True) | {"alarm_area": area}}

    if not settings.zones:
        return raised(settings.alerts, 0)
    return {
        "zones": {
            name: {"polygon": [list(point) for point in zone.polygon]}
            | raised(zone.alerts, settings.zone_alerts[name].alarm_area)
            for name, zone in settings.zones.items()
        }
    }
