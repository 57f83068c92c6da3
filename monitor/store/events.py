"""Stored events, and finding them."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from monitor.alerts.events import Event, EventType
from monitor.store.database import connect_to_read

UNREVIEWED, ACKNOWLEDGED, FALSE_ALARM = range(3)
LAST_ID = 2**63 - 1

_PAGE = 2000
_EVENT_KEYS = [field.name for field in fields(Event)]
_AS_JSON = f"""json_set(json, '$.id', id, '$.acknowledged', acknowledged,
    '$.false_alarm', json(iif(review = {FALSE_ALARM}, 'true', 'false')),
    '$.snapshot', snapshot, '$.clip', clip)"""


def event_from_dict(values: dict[str, Any]) -> Event:
    """The reverse of a live event's `to_dict`."""
    known = {key: values[key] for key in _EVENT_KEYS if key in values}
    known["box"] = known["box"] and tuple(known["box"])
    known["time"] = datetime.fromisoformat(known["time"])
    return Event(**known)


@dataclass(frozen=True)
class StoredEvent:
    id: int
    event: Event
    acknowledged: datetime | None = None
    false_alarm: bool = False
    snapshot: str | None = None  # these two are relative to the store's folder
    clip: str | None = None

    @classmethod
    def from_json(cls, text: str) -> Self:
        values = json.loads(text)
        return cls(
            values["id"],
            event_from_dict(values),
            values["acknowledged"] and datetime.fromisoformat(values["acknowledged"]),
            values["false_alarm"],
            values["snapshot"],
            values["clip"],
        )

    def to_dict(self) -> dict[str, Any]:
        return self.event.to_dict() | {
            "id": self.id,
            "acknowledged": self.acknowledged and self.acknowledged.isoformat(),
            "false_alarm": self.false_alarm,
            "snapshot": self.snapshot,
            "clip": self.clip,
        }


@dataclass(frozen=True)
class EventFilter:
    """An empty or missing field lets everything through. `until` is exclusive."""

    cameras: Sequence[str] = ()
    zones: Sequence[str] = ()
    types: Sequence[EventType] = ()
    since: datetime | None = None
    until: datetime | None = None
    acknowledged: bool | None = None
    false_alarm: bool | None = None


EVERYTHING = EventFilter()


class EventReader:
    """Reads a store from any thread or process, whether or not a monitor is writing to it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def query(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        with closing(connect_to_read(self.folder)) as connection:
            return connection.execute(sql, values).fetchall()

    def event(self, event_id: int) -> StoredEvent | None:
        if not 0 < event_id <= LAST_ID:
            return None
        rows = self.query(f"SELECT {_AS_JSON} FROM events WHERE id = ?", [event_id])
        return StoredEvent.from_json(rows[0][0]) if rows else None

    def events(
        self, wanted: EventFilter = EVERYTHING, before: int | None = None, limit: int = 50
    ) -> list[StoredEvent]:
        """A page of events, newest first. For the next page, pass the last id as `before`."""
        last = LAST_ID if before is None else min(max(before, 0), LAST_ID) - 1
        with closing(connect_to_read(self.folder)) as connection:
            newest, values = _newest_ids(connection, wanted, last, limit)
            rows = connection.execute(
                f"SELECT {_AS_JSON} FROM events WHERE id IN ({newest}) ORDER BY id DESC", values
            )
            return [StoredEvent.from_json(text) for (text,) in rows]

    def json_pages(self, wanted: EventFilter, limit: int | None = None) -> Iterator[list[str]]:
        """All matching events, or the newest `limit`, oldest first, each as its JSON text."""
        first = 0
        if limit is not None:
            with closing(connect_to_read(self.folder)) as connection:
                newest, values = _newest_ids(connection, wanted, LAST_ID, limit)
                (first,) = connection.execute(f"SELECT min(id) FROM ({newest})", values).fetchone()
            if first is None:
                return
        while True:
            # No connection outlives a page: a stalled download must not pin the write-ahead log.
            with closing(connect_to_read(self.folder)) as connection:
                condition, values = _condition(connection, wanted, first, LAST_ID)
                rows = connection.execute(
                    f"SELECT id, {_AS_JSON} FROM events NOT INDEXED WHERE {condition} "
                    f"ORDER BY id LIMIT {_PAGE}",
                    values,
                ).fetchall()
            if not rows:
                return
            yield [text for _, text in rows]
            first = rows[-1][0] + 1

    def file(self, name: str | None) -> Path | None:
        """Where a snapshot or clip is, if it exists and lies inside the store."""
        folder = self.folder.resolve()
        path = (folder / (name or "")).resolve()
        return path if path.is_relative_to(folder) and path.is_file() else None


def _newest_ids(
    connection: sqlite3.Connection, wanted: EventFilter, last_id: int, limit: int
) -> tuple[str, list[object]]:
    condition, values = _condition(connection, wanted, 0, last_id)
    sql = f"SELECT id FROM events INDEXED BY events_by_kind WHERE {condition} ORDER BY id DESC"
    return f"{sql} LIMIT ?", [*values, min(limit, LAST_ID)]


def _condition(
    connection: sqlite3.Connection, wanted: EventFilter, first_id: int, last_id: int
) -> tuple[str, list[object]]:
    since = wanted.since.timestamp() if wanted.since else -1e15
    until = wanted.until.timestamp() if wanted.until else 1e15
    if wanted.since or wanted.until:
        first_in_time, last_in_time = connection.execute(
            "SELECT min(first_id), max(last_id) FROM hours WHERE hour BETWEEN ? AND ?",
            (since // 3600, until // 3600),
        ).fetchone()
        first_id, last_id = max(first_id, first_in_time or 0), min(last_id, last_in_time or 0)
    kinds = [
        str(kind)
        for kind, camera, zone, event_type in connection.execute("SELECT * FROM kinds")
        if (not wanted.cameras or camera in wanted.cameras)
        and (not wanted.zones or zone in wanted.zones)
        and (not wanted.types or event_type in wanted.types)
    ]
    reviews = [
        str(review)
        for review in (UNREVIEWED, ACKNOWLEDGED, FALSE_ALARM)
        if wanted.acknowledged in (None, review != UNREVIEWED)
        and wanted.false_alarm in (None, review == FALSE_ALARM)
    ]
    condition = (
        f"kind IN ({','.join(kinds)}) AND review IN ({','.join(reviews)}) "
        "AND id BETWEEN ? AND ? AND time >= ? AND time < ?"
    )
    return condition, [first_id, last_id, since, until]
