"""Prometheus metrics. Prometheus tells monitors apart by the `instance` label that it adds."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    Info,
    Metric,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from monitor.alerts.events import Event, EventType, State
from monitor.notify.destination import DeliveryStatus
from monitor.outputs.condition import Condition

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_PREFIX = "smoke_monitor"
_DELAY_BUCKETS_S = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5)


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._registry = registry = CollectorRegistry()
        self._cameras: set[str] = set()
        ProcessCollector(registry=registry)
        self._info = Info(_PREFIX, "The monitor's name", registry=registry)
        self._frames = Counter(
            f"{_PREFIX}_frames_analyzed", "Frames analysed", ["camera"], registry=registry
        )
        self._events = Counter(f"{_PREFIX}_events", "Events", ["camera", "type"], registry=registry)
        self._delays = Histogram(
            f"{_PREFIX}_decision_delay_seconds",
            "Time from a frame's arrival to its decision",
            buckets=_DELAY_BUCKETS_S,
            registry=registry,
        )

    def apply(self, monitor_name: str, cameras: Collection[str]) -> None:
        """Counters start at zero, or `increase()` would miss a camera's first alarm."""
        self._info.info({"name": monitor_name})
        for camera in self._cameras.difference(cameras):
            self._frames.remove(camera)
            self._events.remove_by_labels({"camera": camera})
        self._cameras = set(cameras)
        for camera in cameras:
            self._frames.labels(camera)
            for event_type in get_args(EventType):
                self._events.labels(camera, event_type)

    def count_frame(self, camera: str, delay_s: float | None) -> None:
        self._frames.labels(camera).inc()
        if delay_s is not None:
            self._delays.observe(delay_s)

    def count_event(self, event: Event) -> None:
        self._events.labels(event.camera, event.type).inc()

    def render(
        self,
        cameras: Mapping[str, Condition],
        snoozed: Collection[str],
        deliveries: Mapping[str, DeliveryStatus],
        *,
        storage_fault: bool,
        free_bytes: int | None,
        mqtt_connected: bool | None,
    ) -> bytes:
        whole = [
            ("storage_fault", "1 while evidence cannot be stored", storage_fault),
            ("storage_free_bytes", "Free space on the store's disk", free_bytes),
            ("mqtt_connected", "1 while connected to the broker", mqtt_connected),
        ]
        families = [
            *_camera_families(cameras, snoozed),
            *_delivery_families(deliveries),
            *(
                GaugeMetricFamily(f"{_PREFIX}_{name}", meaning, value)
                for name, meaning, value in whole
                if value is not None
            ),
        ]
        return generate_latest(self._registry) + generate_latest(_Collected(families))


@dataclass
class _Collected:
    families: list[Metric]

    def collect(self) -> list[Metric]:
        return self.families


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"{_PREFIX}_{name}", meaning, labels=labels)


def _camera_families(cameras: Mapping[str, Condition], snoozed: Collection[str]) -> list[Metric]:
    states = _gauge("camera_state", "1 for the state that a camera is in", "camera", "state")
    up = _gauge("camera_up", "1 while a camera can see", "camera")
    asleep = _gauge("camera_snoozed", "1 while a camera's notifications are held", "camera")
    areas = _gauge("smoke_area_ratio", "Share of the picture with smoke", "camera", "zone")
    for camera, condition in cameras.items():
        for state in (*get_args(State), "connecting"):
            states.add_metric([camera, state], condition.state == state)
        up.add_metric([camera], condition.area is not None)
        asleep.add_metric([camera], camera in snoozed)
        for zone, area in condition.zone_areas.items():
            areas.add_metric([camera, zone], area)
    return [states, up, asleep, areas]


def _delivery_families(deliveries: Mapping[str, DeliveryStatus]) -> Iterator[Metric]:
    waiting = _gauge("notifications_waiting", "Messages not yet delivered", "destination")
    attempts = CounterMetricFamily(
        f"{_PREFIX}_notifications", "Delivery attempts", labels=["destination", "result"]
    )
    for name, status in deliveries.items():
        waiting.add_metric([name], status.waiting)
        attempts.add_metric([name, "sent"], status.sent)
        attempts.add_metric([name, "failed"], status.failures)
    yield from (waiting, attempts)
