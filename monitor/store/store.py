"""The store as its one owner, the running monitor, sees it."""

import itertools
import json
import time
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from monitor.alerts.events import Event
from monitor.errors import UserError
from monitor.settings.outputs import StorageSettings
from monitor.store.clock import AgeClock
from monitor.store.events import ACKNOWLEDGED, FALSE_ALARM, UNREVIEWED, EventReader, StoredEvent
from monitor.store.last_run import read_last_run
from monitor.store.writer import Writer

DAY_S = 86400
# A wrong clock at start can age the evidence by no more than this share of `keep_days`.
_LONGEST_GAP_SHARE = 0.1


class Store(EventReader):
    """No method that writes waits for the disk; `writer.flush` does."""

    def __init__(self, settings: StorageSettings) -> None:
        super().__init__(settings.path)
        self._lock = _claim(self.folder)
        try:
            self.last_run = read_last_run(self.folder)
        except BaseException:
            self._lock.release()
            raise
        self.clock = AgeClock(*self.last_run.clock, settings.keep_days * DAY_S * _LONGEST_GAP_SHARE)
        self.writer = Writer(self.folder)
        # Ids are counted here, so that an event has one even while the disk fails.
        self._ids = itertools.count(self.last_run.last_id + 1)
        self.save_clock()

    def close(self, timeout_s: float = 2.0) -> None:
        self.save_clock()
        self.writer.close(timeout_s)
        self._lock.release()

    def save_clock(self) -> None:
        self.writer.write("UPDATE clock SET stamp = ?, time = ?", self.clock.now(), time.time())

    def add(self, event: Event) -> StoredEvent:
        assert event.time is not None
        stored, kind = StoredEvent(next(self._ids), event), (event.camera, event.zone, event.type)
        self.writer.write("INSERT OR IGNORE INTO kinds VALUES (NULL, ?, ?, ?)", *kind)
        self.writer.write(
            """INSERT OR REPLACE INTO events (kind, id, time, stamp, json)
            SELECT id, ?, ?, ?, ? FROM kinds WHERE (camera, zone, type) = (?, ?, ?)""",
            stored.id,
            event.time.timestamp(),
            self.clock.now(),
            json.dumps(event.to_dict()),
            *kind,
        )
        return stored

    def save_review(self, stored: StoredEvent) -> None:
        when = stored.acknowledged and stored.acknowledged.isoformat()
        review = FALSE_ALARM if stored.false_alarm else ACKNOWLEDGED if when else UNREVIEWED
        self.writer.write(
            "UPDATE events SET review = ?, acknowledged = ? WHERE id = ?", review, when, stored.id
        )

    def save_open(self, event_id: int, told: str | None) -> None:
        """Note an event as in force, with the type of the last one that people heard of."""
        self.writer.write("INSERT OR REPLACE INTO open_events VALUES (?, ?)", event_id, told)

    def save_closed(self, event_id: int) -> None:
        self.writer.write("DELETE FROM open_events WHERE event_id = ?", event_id)

    def save_snooze(self, camera: str, seconds: float) -> None:
        self.writer.write(
            "INSERT OR REPLACE INTO snoozes VALUES (?, ?, ?)",
            camera,
            time.time() + seconds,
            seconds,
        )

    def save_outbox(self, destination: str, subject: str, messages: list[dict[str, Any]]) -> None:
        """Replace what a destination is still owed about one subject."""
        key = destination, subject
        if messages:
            self.writer.write(
                "INSERT OR REPLACE INTO outbox VALUES (?, ?, ?)", *key, json.dumps(messages)
            )
        else:
            self.writer.write("DELETE FROM outbox WHERE (destination, subject) = (?, ?)", *key)


def _claim(folder: Path) -> FileLock:
    # The system drops this lock when its process dies, so none is ever stale.
    lock = FileLock(folder / "smoke-monitor.lock", thread_local=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise UserError(
            f"{folder}: another smoke-monitor is using this store; stop it, "
            "or give this one its own storage.path"
        ) from None
    except OSError as error:
        raise UserError(
            f"{folder}: cannot keep the store here ({error.strerror}); change storage.path"
        ) from None
    return lock
