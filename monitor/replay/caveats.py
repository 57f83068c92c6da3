"""Reasons why a replay with no alarm might not mean that there was no smoke."""

from collections.abc import Iterator

from monitor.detection.picture_check import PictureCheck
from monitor.pipeline import Analysis
from monitor.replay.outcome import Outcome

_TIME_LAPSE_S = 20


def caveats(outcome: Outcome, last: Analysis) -> Iterator[str]:
    job, settings = outcome.job, outcome.job.settings
    zones = settings.zone_alerts
    confirm_s = min(alerts.confirm_seconds for alerts in zones.values())
    step_s = outcome.duration_s / outcome.frames
    if outcome.verdict == "clear":
        if outcome.duration_s - step_s < confirm_s:
            yield f"too short for an alarm, which takes {confirm_s:g} s to confirm"
        elif any(last.zones[zone].area >= alerts.alarm_area for zone, alerts in zones.items()):
            yield "ends on what may be smoke, not yet confirmed"
        # A fault takes longer to be raised than some recordings last.
        if PictureCheck().update(last.picture, 0).obscured:
            yield "ends on a picture too dark, bright, blank or blurred to see smoke in"
    if job.decoding.key_frames_only and step_s > 2 / settings.fps:
        yield f"key frames only: one frame in {step_s:.1f} s was analysed"
    elif step_s > _TIME_LAPSE_S and settings.detection.profile == "site":
        yield f"frames are {step_s:.0f} s apart; for distant fires use --profile lookout"
