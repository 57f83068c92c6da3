"""What the monitor announces."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Literal

from monitor.arrays import Box
from monitor.settings.analysis import WHOLE_VIEW

State = Literal["clear", "warning", "alarm", "fault"]
EventType = Literal["warning", "alarm", "clear", "fault", "restored"]
GOOD_NEWS = ("clear", "restored")


@dataclass(frozen=True)
class Event:
    type: EventType
    camera: str
    time_s: float
    zone: str = WHOLE_VIEW
    area: float = 0.0
    box: Box | None = None
    # Why a warning or an alarm fired.
    trigger: Literal["area", "growth"] | None = None
    duration_s: float | None = None
    growth_per_second: float | None = None
    confidence: float | None = None
    # Why the camera is blind, in words for the operator.
    cause: str | None = None
    # Wall-clock time, added to live events.
    time: datetime | None = None

    def to_dict(self) -> dict[str, Any]:
        """The event as it appears in JSON. Only `box` is kept when it has no value."""
        fields = asdict(self) | {"time": self.time and self.time.isoformat(timespec="milliseconds")}
        return {key: value for key, value in fields.items() if value is not None or key == "box"}
