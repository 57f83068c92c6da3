"""A camera's condition, as the broker and the metrics report it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from monitor.alerts.events import State
from monitor.outputs.camera_view import CameraView
from monitor.store.events import StoredEvent


@dataclass(frozen=True)
class Condition:
    state: State | Literal["connecting"]
    faulty: bool  # a camera can be lost during an alarm
    area: float | None  # None while it cannot see
    zone_areas: dict[str, float]


def conditions(
    views: Mapping[str, CameraView], open_events: Iterable[StoredEvent]
) -> dict[str, Condition]:
    in_force = {(stored.event.camera, stored.event.type) for stored in open_events}
    found = {}
    for name, view in views.items():
        latest, faulty = view.latest, (name, "fault") in in_force
        seen = None if faulty else latest
        clear = seen is not None and seen.trouble is None
        urgent: list[State] = ["alarm", "fault", "warning"]
        state = next((state for state in urgent if (name, state) in in_force), None)
        found[name] = Condition(
            state or ("clear" if clear else "connecting"),
            faulty,
            seen.area if seen else None,
            {zone: status.area for zone, status in seen.zones.items()} if seen else {},
        )
    return found
