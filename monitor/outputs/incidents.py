"""What is in force (warnings, alarms, faults), and who has yet to hear of it."""

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from monitor.alerts.events import GOOD_NEWS, Event
from monitor.notify.message import Message, subject_of
from monitor.notify.notifier import Notifier
from monitor.store.events import StoredEvent
from monitor.store.store import DAY_S, Store

MAX_SNOOZE_S = 7 * DAY_S

# A camera's present snapshot and the area in one of its zones, or None while it is blind.
Look = Callable[[Event], tuple[bytes, float] | None]


def wall_time() -> datetime:
    return datetime.now().astimezone()


@dataclass
class _Incident:
    stored: StoredEvent
    told: str | None  # the type of the last event that people heard of; a snooze holds it back
    told_at: float


class Incidents:
    """Safe to call from any thread. Its timers are monotonic, so a stepping clock moves none."""

    def __init__(self, store: Store, notifier: Notifier, monitor_name: str) -> None:
        self.monitor_name = monitor_name
        self._store = store
        self._notifier = notifier
        self._lock = threading.RLock()
        now = time.monotonic()
        self._open = {
            subject_of(stored.to_dict()): _Incident(stored, told, now)
            for stored, told in store.last_run.open_events
        }
        # However wrong the clock is now, a snooze never outlasts its own length.
        self._wake_at = {
            camera: now + min(until - time.time(), seconds)
            for camera, until, seconds in store.last_run.snoozes
        }
        self._share_in_force()

    def open_events(self) -> list[StoredEvent]:
        with self._lock:
            return [incident.stored for incident in self._open.values()]

    def is_faulty(self, camera: str) -> bool:
        return any((s.event.camera, s.event.type) == (camera, "fault") for s in self.open_events())

    def record(self, event: Event, picture: bytes | None) -> StoredEvent:
        """Store an event together with its notifications, so that a crash cannot part them."""
        with self._lock, self._store.writer.transaction():
            stored = self._store.add(event)
            subject = subject_of(event.to_dict())
            before = self._open.pop(subject, None)
            if before:
                self._store.save_closed(before.stored.id)
            told = before.told if before else None
            if event.type in GOOD_NEWS:
                # Whoever heard of the trouble hears of its end, even during a snooze.
                notify = before is None or told is not None
                ends = told or (before.stored.event.type if before else None)
                message = self._message(stored, picture, ends=ends)
            else:
                notify = event.camera not in self.snoozes()
                told = event.type if notify else told
                self._open[subject] = _Incident(stored, told, time.monotonic())
                self._store.save_open(stored.id, told)
                message = self._message(stored, picture)
            self._share_in_force()
            self._notifier.post_to_mqtt(message)
            if notify:
                self._notifier.post(message)
            return stored

    def follow_up(self, reminder_s: float, look: Look) -> None:
        """Send what a snooze held back once it ends, and reminders of unacknowledged alarms."""
        for stored in self.open_events():
            if self._due(stored, reminder_s):
                seen = look(stored.event)  # drawing takes a while, so it is outside the lock
                with self._lock, self._store.writer.transaction():
                    if incident := self._due(stored, reminder_s):
                        self._notify_again(incident, seen)

    def review(self, event_id: int, *, false_alarm: bool | None = None) -> bool:
        """Acknowledge an event, and maybe mark or unmark it. Returns whether it exists."""
        on_disk = None
        # An alarm in force can be acknowledged whatever the disk does.
        with suppress(sqlite3.Error):
            on_disk = self._store.event(event_id)
        with self._lock:
            subject = next((s for s, i in self._open.items() if i.stored.id == event_id), None)
            stored = self._open[subject].stored if subject else on_disk
            if stored is None:
                return False
            stored = replace(
                stored,
                acknowledged=stored.acknowledged or wall_time().replace(microsecond=0),
                false_alarm=stored.false_alarm if false_alarm is None else false_alarm,
            )
            self._store.save_review(stored)
            if subject:
                self._open[subject].stored = stored
                self._share_in_force()
                self._notifier.acknowledge(subject)
        self._store.writer.flush()
        return True

    def snooze(self, camera: str, seconds: float) -> None:
        if not 0 <= seconds <= MAX_SNOOZE_S:
            raise ValueError(f"a snooze lasts from 0 to {MAX_SNOOZE_S} seconds")
        with self._lock:
            self._wake_at[camera] = time.monotonic() + seconds
            self._store.save_snooze(camera, seconds)

    def snoozes(self) -> dict[str, datetime]:
        now, wall = time.monotonic(), wall_time()
        with self._lock:
            return {
                camera: wall + timedelta(seconds=wake_at - now)
                for camera, wake_at in self._wake_at.items()
                if wake_at > now
            }

    def _due(self, stored: StoredEvent, reminder_s: float) -> _Incident | None:
        now, event = time.monotonic(), stored.event
        with self._lock:
            incident = self._open[subject_of(vars(event))]
            if incident.stored.acknowledged or self._wake_at.get(event.camera, now) > now:
                return None
            reminds = event.type == "alarm" and 0 < reminder_s <= now - incident.told_at
            return incident if reminds or incident.told != event.type else None

    def _notify_again(self, incident: _Incident, seen: tuple[bytes, float] | None) -> None:
        stored = incident.stored
        picture, area = seen or (None, stored.event.area)
        was_told = incident.told == stored.event.type
        incident.told, incident.told_at = stored.event.type, time.monotonic()
        self._share_in_force()
        if was_told:
            stored = replace(stored, event=replace(stored.event, area=area, duration_s=None))
            self._notifier.post(self._message(stored, picture, type="reminder"))
        else:
            self._notifier.post(self._message(stored, picture))
            self._store.save_open(stored.id, stored.event.type)

    def _share_in_force(self) -> None:
        """What a snooze holds back is left out: its end is never sent, so a siren would stay on."""
        self._notifier.in_force = [
            each.stored for each in self._open.values() if each.told == each.stored.event.type
        ]

    def _message(self, stored: StoredEvent, picture: bytes | None, **more: str | None) -> Message:
        return Message.about(stored, self.monitor_name, picture, **more)
