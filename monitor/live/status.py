"""What the running monitor says about one camera."""

from dataclasses import dataclass
from typing import Literal

from monitor.alerts.camera import ZoneStatus
from monitor.alerts.events import State
from monitor.pipeline import Analysis


@dataclass(frozen=True)
class CameraStatus:
    # "connecting" stands in for "clear" while there is no fresh picture and no fault yet.
    state: State | Literal["connecting"]
    fault: str | None
    zones: dict[str, ZoneStatus]
    analysis: Analysis | None
    age_s: float | None  # since the analysed frame arrived
    fps: float  # frames analysed a second, lately
    overloaded: bool  # the PC is too busy to analyse at the rate that the settings ask for
    reconnects: int
