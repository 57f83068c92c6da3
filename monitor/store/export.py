"""Stored events as text for other programs, a piece at a time."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from monitor.store.events import EventFilter, EventReader, StoredEvent

_COLUMNS = (
    *("id", "time", "type", "camera", "zone", "area", "box", "trigger", "duration_s"),
    *("growth_per_second", "confidence", "cause", "acknowledged", "false_alarm"),
    *("snapshot", "clip"),
)
_CLIP_COLUMNS = ("file", "truth", "profile", "scene", "tags", "onset_s", "box")
_FORMULA_STARTS = ("=", "+", "-", "@")


class Format(Protocol):
    def __call__(
        self, store: EventReader, wanted: EventFilter, limit: int | None = None
    ) -> Iterator[str]: ...


def as_json_lines(
    store: EventReader, wanted: EventFilter, limit: int | None = None
) -> Iterator[str]:
    for page in store.json_pages(wanted, limit):
        yield "\n".join(page) + "\n"


def as_csv(store: EventReader, wanted: EventFilter, limit: int | None = None) -> Iterator[str]:
    yield _csv([_COLUMNS])
    for page in store.json_pages(wanted, limit):
        events = json.loads(f"[{','.join(page)}]")
        for event in events:
            event["box"] = _box_text(event["box"])
            for key in event.keys() & {"camera", "zone", "cause"}:
                event[key] = _inert(event[key])
        yield _csv(map(event.get, _COLUMNS) for event in events)


def as_clip_list(
    store: EventReader, wanted: EventFilter, limit: int | None = None
) -> Iterator[str]:
    """Alarm clips as `evaluate` and `calibrate` read them. False alarms count as clear footage."""
    yield _csv([_CLIP_COLUMNS])
    for page in store.json_pages(replace(wanted, types=["alarm"]), limit):
        rows = (_clip_row(store, StoredEvent.from_json(text)) for text in page)
        yield _csv(row for row in rows if row)


FORMATS: dict[str, Format] = {"csv": as_csv, "jsonl": as_json_lines, "clips": as_clip_list}


def _clip_row(store: EventReader, stored: StoredEvent) -> Sequence[object] | None:
    from monitor.store.mp4 import read_tags  # the other formats start faster without FFmpeg

    path, event = store.file(stored.clip), stored.event
    if not path or not (tags := read_tags(path)):
        return None
    alarm_s, profile = tags
    scene = _inert(event.camera)
    if stored.false_alarm:
        return path, "clear", profile, scene, "false-alarm", "", ""
    onset_s = round(max(alarm_s - (event.duration_s or 0), 0), 1)
    return path, "smoke", profile, scene, "alarm", onset_s, _box_text(event.box)


def _box_text(box: Sequence[float] | None) -> str:
    return " ".join(map(str, box or ()))


def _inert(text: str) -> str:
    """Keep a spreadsheet from running the text as a formula."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
