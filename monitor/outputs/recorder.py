"""Each live event's way into the store, with its snapshot, its clip and its line in the log."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial

from monitor.alerts.events import GOOD_NEWS, Event, EventType
from monitor.outputs.camera_view import CameraView
from monitor.outputs.incidents import Incidents, wall_time
from monitor.pipeline import Analysis
from monitor.redaction import redact
from monitor.settings.root import Settings
from monitor.store.clips import ClipRecorder
from monitor.store.event_log import EventLog
from monitor.store.events import StoredEvent
from monitor.store.files import save_snapshot
from monitor.store.store import Store
from monitor.worker import Worker

log = logging.getLogger(__name__)

STORAGE = "(storage)"  # the `camera` of faults that concern the store
REMOVED = "removed from the settings"


def stamped(event: Event) -> Event:
    """With the time of day, and no secret in its cause."""
    return replace(event, time=event.time or wall_time(), cause=event.cause and redact(event.cause))


class Recorder:
    """One thread records. `on_stored` gets each event and its snapshot once the disk has it."""

    def __init__(
        self,
        store: Store,
        incidents: Incidents,
        settings: Settings,
        on_stored: Callable[[StoredEvent, bytes | None], None],
    ) -> None:
        self._store = store
        self._incidents = incidents
        self._settings = settings
        self._on_stored = on_stored
        self._views: Mapping[str, CameraView] = {}
        self._clips = ClipRecorder(store)
        self._event_log = EventLog(store.folder)
        self._files = Worker("files", self._event_log.flush, interval_s=1)

    def apply(self, settings: Settings, views: Mapping[str, CameraView]) -> None:
        self._settings, self._views = settings, views

    def close(self, deadline: float) -> None:
        self._files.close(deadline)
        self._clips.close(deadline)

    def record_frame(self, view: CameraView, analysis: Analysis, events: list[Event]) -> None:
        """A frame shows as the camera's latest only now, or it could read as clear too early."""
        before = view.latest
        if before is None or before.frame.time_s < analysis.frame.time_s:
            view.latest = analysis
        for event in events:
            self.record(event, analysis)
        sees_again = (before is None or before.trouble) and not (analysis.trouble or analysis.fault)
        if sees_again and self._incidents.is_faulty(view.name):
            # The last run left it open; this run's pipeline knows nothing of it.
            self.record(stamped(Event("restored", view.name, round(analysis.frame.time_s, 3))))

    def record(self, event: Event, analysis: Analysis | None = None) -> None:
        assert event.time is not None
        view, picture = self._views.get(event.camera), None
        if view and analysis and event.type not in GOOD_NEWS:
            picture = _snapshot(view, analysis, event.time)
        elif view and event.type == "fault":
            view.latest = None
        stored = self._incidents.record(event, picture)
        if view and event.type == "alarm":
            after_s = self._settings.storage.clip_after_seconds
            self._clips.record(stored, view.footage, after_s, view.settings.detection.profile)
        self._store.writer.flush()
        if picture:
            self._files.submit(partial(save_snapshot, self._store, stored, picture))
        self._files.submit(partial(self._event_log.append, event.to_dict() | {"id": stored.id}))
        self._on_stored(stored, picture)

    def follow_up(self, storage_fault: str | None) -> None:
        """Record what no camera reports, and send the reminders that are due. Call it often."""
        now_s = round(time.monotonic(), 3)
        if bool(storage_fault) != self._incidents.is_faulty(STORAGE):
            change: EventType = "fault" if storage_fault else "restored"
            self.record(stamped(Event(change, STORAGE, now_s, cause=storage_fault)))
        for stored in self._incidents.open_events():
            event = stored.event
            if not self._is_watched(event):
                end: EventType = "restored" if event.type == "fault" else "clear"
                self.record(stamped(Event(end, event.camera, now_s, event.zone, cause=REMOVED)))
        self._incidents.follow_up(self._settings.notify.reminder_seconds, self._look)

    def _is_watched(self, event: Event) -> bool:
        view = self._views.get(event.camera)
        if view is None:
            return event.camera == STORAGE
        return event.type == "fault" or event.zone in view.settings.zone_alerts

    def _look(self, event: Event) -> tuple[bytes, float] | None:
        view = self._views.get(event.camera)
        latest = view.latest if view else None
        if not view or not latest or event.zone not in latest.zones:
            return None
        picture = _snapshot(view, latest, wall_time())
        return (picture, round(latest.zones[event.zone].area, 5)) if picture else None


def _snapshot(view: CameraView, analysis: Analysis, when: datetime) -> bytes | None:
    try:
        return view.snapshot(analysis, when)
    except Exception:  # whatever is wrong with the picture, the alarm goes out
        log.exception("A snapshot could not be drawn")
        return None
