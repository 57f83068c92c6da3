"""The one object that the running monitor feeds. No call that it makes per frame waits on I/O."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

import av
from av.stream import Stream

from monitor.alerts.events import Event, EventType
from monitor.alerts.levels import Level
from monitor.notify.destination import DeliveryStatus
from monitor.notify.message import GOOD_NEWS
from monitor.notify.notifier import Notifier
from monitor.outputs.camera_view import CameraView
from monitor.outputs.condition import conditions
from monitor.outputs.incidents import Incidents, wall_time
from monitor.outputs.metrics import Metrics
from monitor.outputs.mqtt import MqttPublisher
from monitor.pipeline import Analysis
from monitor.redaction import redact
from monitor.settings.root import Settings
from monitor.store.clips import ClipRecorder
from monitor.store.event_log import EventLog
from monitor.store.events import StoredEvent
from monitor.store.files import save_snapshot
from monitor.store.history import History
from monitor.store.housekeeping import Housekeeping
from monitor.store.store import Store
from monitor.worker import Worker, seconds_until

log = logging.getLogger(__name__)

Announce = Callable[[dict[str, Any]], object]

STORAGE = "(storage)"  # the `camera` of faults that concern the store
REMOVED = "removed from the settings"

_TICK_S = 0.25
_CLOSING_S = 2.0


class Outputs:
    """An event is stored first; then notified, logged and given to `announce`, each on its own."""

    def __init__(self, settings: Settings, announce: Announce | None = None) -> None:
        self._settings = settings
        self._announce = announce or (lambda event: None)
        self._views: dict[str, CameraView] = {}
        self._mqtt: MqttPublisher | None = None
        self._metrics = Metrics()

    def start(self) -> None:
        settings = self._settings
        self.store = Store(settings.storage)
        self.history = History(self.store)
        self._housekeeping = Housekeeping(self.store, self.history, settings.storage)
        self._clips = ClipRecorder(self.store)
        self._notifier = Notifier(self.store)
        self._incidents = Incidents(self.store, self._notifier, settings.monitor_name)
        self._event_log = EventLog(self.store.folder)
        self._files = Worker("files", self._event_log.flush, interval_s=1)
        self._console = Worker("console")
        self.apply(settings)
        self._recorder = Worker("events", self._tick, _TICK_S)

    def close(self) -> None:
        """Finish open clips and send what can be sent, in under three seconds."""
        deadline = time.monotonic() + _CLOSING_S
        for part in (self._recorder, self._housekeeping, self._files, self._clips, self._notifier):
            part.close(deadline)
        if self._mqtt:
            self._mqtt.close()
        self._console.close(deadline + 0.2)
        self.store.close(max(seconds_until(deadline), 0.4))

    def apply(self, settings: Settings) -> None:
        if settings.storage.path != self.store.folder:
            log.warning("The new storage.path takes effect at the next start")
        views = {
            name: self._views.get(name) or CameraView(name, camera)
            for name, camera in settings.cameras.items()
        }
        for name, view in views.items():
            view.apply(settings.cameras[name], settings.storage.clip_before_seconds)
        self._views, self._settings = views, settings
        self._incidents.monitor_name = name = settings.monitor_name
        if self._mqtt and (self._mqtt.settings, self._mqtt.name) != (settings.mqtt, name):
            self._mqtt.close()
            self._mqtt = None
        if settings.mqtt and not self._mqtt:
            self._mqtt = MqttPublisher(settings.mqtt, name)
        self._notifier.apply(settings.notify, self._mqtt.send_event if self._mqtt else None)
        self._housekeeping.apply(settings.storage)
        self._metrics.apply(name, views)

    def packet(self, camera: str, packet: "av.Packet[Stream]", arrival_s: float) -> None:
        if view := self._views.get(camera):
            view.footage.add_packet(packet, arrival_s)

    def analysis(self, camera: str, analysis: Analysis, delay_s: float | None = None) -> None:
        """Take a frame's result, with its events. `delay_s` ran from its arrival until now."""
        view = self._views.get(camera)
        if view is None:
            return
        view.take(analysis)
        self._metrics.count_frame(camera, delay_s)
        if not analysis.fault or analysis.area:
            now = time.time()
            for zone, status in analysis.zones.items():
                self.history.add(camera, zone, now, status.area)
        if analysis.events or view.latest is None:
            events = [_stamped(event) for event in analysis.events]
            self._recorder.submit(partial(self._record_analysis, camera, view, analysis, events))
        else:
            view.latest = analysis

    def events(self, events: Iterable[Event]) -> None:
        """Take events that come with no frame."""
        for event in events:
            self._recorder.submit(partial(self._record, _stamped(event)))

    def open_levels(self, camera: str) -> dict[str, Level]:
        """The zones with a warning or alarm in force, so that it outlasts a restart."""
        events = [stored.event for stored in self.open_events() if stored.event.camera == camera]
        return {e.zone: e.type for e in events if e.type == "warning" or e.type == "alarm"}

    def open_events(self) -> list[StoredEvent]:
        return self._incidents.open_events()

    def acknowledge(self, event_id: int) -> bool:
        return self._incidents.review(event_id)

    def mark_false_alarm(self, event_id: int, marked: bool = True) -> bool:
        return self._incidents.review(event_id, false_alarm=marked)

    def snooze(self, camera: str, seconds: float) -> None:
        """Hold back a camera's notifications; detection and storing go on. 0 wakes it."""
        self._incidents.snooze(camera, seconds)

    def snoozes(self) -> dict[str, datetime]:
        return self._incidents.snoozes()

    @property
    def storage_fault(self) -> str | None:
        return self._housekeeping.fault

    def delivery_status(self) -> dict[str, DeliveryStatus]:
        return self._notifier.status()

    def metrics(self) -> bytes:
        return self._metrics.render(
            conditions(self._views, self.open_events()),
            self.snoozes(),
            self.delivery_status(),
            storage_fault=bool(self.storage_fault),
            free_bytes=self._housekeeping.free_bytes,
            mqtt_connected=self._mqtt.connected if self._mqtt else None,
        )

    def _record_analysis(
        self, camera: str, view: CameraView, analysis: Analysis, events: list[Event]
    ) -> None:
        before = view.latest
        if before is None or before.frame.time_s < analysis.frame.time_s:
            view.latest = analysis
        for event in events:
            self._record(event, analysis)
        if before is None and not analysis.fault and self._open_fault(camera):
            # The last run left it open; this run's pipeline knows nothing of it.
            self._record(_stamped(Event("restored", camera, round(analysis.frame.time_s, 3))))

    def _record(self, event: Event, analysis: Analysis | None = None) -> None:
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
        self.store.writer.flush()
        if picture:
            self._files.submit(partial(save_snapshot, self.store, stored, picture))
        fields = event.to_dict() | {"id": stored.id}
        self._files.submit(partial(self._event_log.append, fields))
        self._console.submit(partial(self._announce, fields))
        self._metrics.count_event(event)
        self._publish(event.camera, picture)

    def _tick(self) -> None:
        now_s, cause = round(time.monotonic(), 3), self.storage_fault
        if bool(cause) != self._open_fault(STORAGE):
            self._record(
                _stamped(Event("fault" if cause else "restored", STORAGE, now_s, cause=cause))
            )
        for stored in self.open_events():
            event = stored.event
            if not self._is_watched(event):
                end: EventType = "restored" if event.type == "fault" else "clear"
                self._record(_stamped(Event(end, event.camera, now_s, event.zone, cause=REMOVED)))
        self._incidents.follow_up(self._settings.notify.reminder_seconds, self._look)
        self._publish()
        self._notifier.beat()

    def _publish(self, camera: str = "", picture: bytes | None = None) -> None:
        if mqtt := self._mqtt:
            if picture:
                mqtt.show(camera, picture)
            mqtt.update(conditions(self._views, self.open_events()), self._open_fault(STORAGE))

    def _open_fault(self, camera: str) -> bool:
        return any((s.event.camera, s.event.type) == (camera, "fault") for s in self.open_events())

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


def _stamped(event: Event) -> Event:
    return replace(event, time=event.time or wall_time(), cause=event.cause and redact(event.cause))


def _snapshot(view: CameraView, analysis: Analysis, when: datetime) -> bytes | None:
    try:
        return view.snapshot(analysis, when)
    except Exception:  # whatever is wrong with the picture, the alarm goes out
        log.exception("A snapshot could not be drawn")
        return None
