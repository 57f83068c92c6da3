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

from monitor.alerts.events import Event
from monitor.alerts.levels import Level
from monitor.notify.destination import DeliveryStatus
from monitor.notify.notifier import MQTT, Notifier
from monitor.outputs.camera_view import CameraView
from monitor.outputs.condition import conditions
from monitor.outputs.incidents import Incidents
from monitor.outputs.metrics import Metrics
from monitor.outputs.mqtt import MqttPublisher
from monitor.outputs.recorder import STORAGE, Recorder, stamped
from monitor.pipeline import Analysis
from monitor.settings.root import Settings
from monitor.store.events import StoredEvent
from monitor.store.history import History
from monitor.store.housekeeping import Housekeeping
from monitor.store.store import Store
from monitor.worker import Worker, seconds_until

log = logging.getLogger(__name__)

Announce = Callable[[dict[str, Any]], object]

_TICK_S = 0.25
_CLOSING_S = 2.0


class Outputs:
    """Owns the store and every output, from `start` to `close`."""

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
        self._notifier = Notifier(self.store)
        self._incidents = Incidents(self.store, self._notifier, settings.monitor_name)
        self._recorder = Recorder(self.store, self._incidents, settings, self._recorded)
        self._console = Worker("console")
        self.apply(settings)
        self._events = Worker("events", self._tick, _TICK_S)

    def close(self) -> None:
        """Finish open clips and send what can be sent, in under three seconds."""
        deadline = time.monotonic() + _CLOSING_S
        for part in (self._events, self._housekeeping, self._recorder, self._notifier):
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
        self._recorder.apply(settings, views)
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
            events = [stamped(event) for event in analysis.events]
            self._events.submit(partial(self._recorder.record_frame, view, analysis, events))
        else:
            view.latest = analysis

    def events(self, events: Iterable[Event]) -> None:
        """Take events that come with no frame."""
        for event in events:
            self._events.submit(partial(self._recorder.record, stamped(event)))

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
        statuses, mqtt = self._notifier.status(), self._mqtt
        if mqtt and mqtt.problem and MQTT in statuses:  # worth knowing before an alarm is owed
            statuses[MQTT] = replace(statuses[MQTT], problem=mqtt.problem)
        return statuses

    def metrics(self) -> bytes:
        return self._metrics.render(
            conditions(self._views, self.open_events()),
            self.snoozes(),
            self.delivery_status(),
            storage_fault=bool(self.storage_fault),
            free_bytes=self._housekeeping.free_bytes,
            mqtt_connected=self._mqtt.connected if self._mqtt else None,
        )

    def _recorded(self, stored: StoredEvent, picture: bytes | None) -> None:
        event = stored.event
        self._console.submit(partial(self._announce, event.to_dict() | {"id": stored.id}))
        self._metrics.count_event(event)
        if picture and (mqtt := self._mqtt):
            mqtt.show(event.camera, picture)
        self._publish()

    def _tick(self) -> None:
        self._recorder.follow_up(self.storage_fault)
        self._publish()
        self._notifier.beat()

    def _publish(self) -> None:
        if mqtt := self._mqtt:
            cameras = conditions(self._views, self.open_events())
            mqtt.update(cameras, self._incidents.is_faulty(STORAGE))
