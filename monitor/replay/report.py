"""The replay as web pages that need no server and no other file."""

import base64
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from monitor.alerts.events import GOOD_NEWS, Event
from monitor.outputs.console import clock, describe, percent
from monitor.replay.course import Point
from monitor.replay.outcome import Outcome
from monitor.replay.plan import readable

REPORT, INDEX, VIDEO = "report.html", "index.html", "overlay.mp4"
# Browsers choke on far larger pages. Past these, the page links to the files beside it.
MAX_EMBEDDED_VIDEO_BYTES = 60_000_000
MAX_EMBEDDED_SNAPSHOTS = 100

_BASE64_BLOCK = 3 * 2**16
_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_MOST_TICKS = 7


class Span(NamedTuple):
    kind: str
    start_s: float
    end_s: float


def write_report(outcome: Outcome, points: list[Point], folder: Path) -> None:
    zones = outcome.job.settings.zone_alerts.values()
    thresholds = sorted({alerts.alarm_area for alerts in zones})
    video = folder / VIDEO
    embedded = list(outcome.snapshots.values())[:MAX_EMBEDDED_SNAPSHOTS]
    if video.exists() and video.stat().st_size <= MAX_EMBEDDED_VIDEO_BYTES:
        embedded.append(VIDEO)
    length_s = max(outcome.duration_s, 1)
    _render(
        folder / REPORT,
        outcome=outcome,
        points=points,
        length_s=length_s,
        top=1.15 * max(outcome.peak_area, 2 * thresholds[0], thresholds[-1]),
        thresholds=thresholds,
        spans=list(_spans(outcome.events, length_s)),
        ticks=_ticks(length_s),
        video=VIDEO if video.exists() else None,
        embedded=embedded,
        contents=lambda name: _base64(folder / name),
    )


def write_index(outcomes: list[Outcome], out: Path) -> Path | None:
    """A page that leads to each report, if there are several. Returns the page to open."""
    links = {
        id(outcome): f"{quote(folder.name)}/{REPORT}"
        for outcome in outcomes
        if (folder := outcome.job.folder) and outcome.frames and (folder / REPORT).exists()
    }
    if not links:
        return None
    if len(outcomes) == 1 and outcomes[0].job.folder:
        return outcomes[0].job.folder / REPORT
    _render(out / INDEX, rows=[(outcome, links.get(id(outcome))) for outcome in outcomes])
    return out / INDEX


def _render(page: Path, **values: object) -> None:
    from jinja2 import Environment, PackageLoader, StrictUndefined  # only --out pays for it

    environment = Environment(
        loader=PackageLoader("monitor.replay"), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {"clock": clock, "percent": percent, "readable": readable}
    template = environment.get_template(page.name, globals={"describe": describe})
    with page.open("w", encoding="utf-8") as file:
        file.writelines(template.generate(**values))


def _base64(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        while block := file.read(_BASE64_BLOCK):
            yield base64.b64encode(block).decode()


def _spans(events: list[Event], end_s: float) -> Iterator[Span]:
    """How long each warning, alarm and fault lasted."""
    lasting: dict[str | None, Event] = {}
    for event in events:
        subject = None if event.type in ("fault", "restored") else event.zone
        if earlier := lasting.pop(subject, None):
            yield Span(earlier.type, earlier.time_s, event.time_s)
        if event.type not in GOOD_NEWS:
            lasting[subject] = event
    yield from (Span(event.type, event.time_s, end_s) for event in lasting.values())


def _ticks(length_s: float) -> range:
    hours = math.ceil(length_s / _MOST_TICKS / 3600)
    step = next((step for step in _TICK_STEPS_S if length_s / step <= _MOST_TICKS), hours * 3600)
    return range(0, math.ceil(0.97 * length_s), step)
