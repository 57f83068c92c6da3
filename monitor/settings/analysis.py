"""The settings that decide what counts as smoke, and when smoke is an alarm."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from monitor.settings.fields import Area, Fraction, Name, Seconds, Section

ProfileName = Literal["site", "lookout"]
Sensitivity = Literal["low", "normal", "high"]
WHOLE_VIEW = "all"


def _most_area(points: list[tuple[float, float]]) -> float:
    """The area of a convex polygon, and no less than that of any other."""
    (x0, y0), *rest = points
    offsets = [(x - x0, y - y0) for x, y in rest]
    return sum(abs(ax * by - ay * bx) for (ax, ay), (bx, by) in pairwise(offsets)) / 2


def _has_area(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    if _most_area(points) < 1e-9:
        raise ValueError("the points lie on one line; give at least three corners of an area")
    return points


Polygon = Annotated[
    list[tuple[Fraction, Fraction]], Field(min_length=3, max_length=200), AfterValidator(_has_area)
]


class DetectionSettings(Section):
    profile: ProfileName = "site"
    sensitivity: Sensitivity = "normal"
    fps: float = Field(5, gt=0, le=30)


class AlertSettings(Section):
    """Areas are fractions of the whole picture, in zones too."""

    alarm_area: Area = 0.01
    warning_area: Area | None = None
    confirm_seconds: Seconds = 3
    clear_seconds: Seconds = 30
    hysteresis: Annotated[Fraction, Field(lt=1)] = 0.5
    growth_per_second: Area | None = None

    @property
    def warning_threshold(self) -> float:
        return self.alarm_area / 2 if self.warning_area is None else self.warning_area


class ZoneSettings(Section):
    polygon: Polygon
    alerts: AlertSettings = AlertSettings()


_PROFILE_FPS: dict[ProfileName, float] = {"site": 5, "lookout": 1 / 60}
_PROFILE_ALERTS: dict[ProfileName, AlertSettings] = {
    "site": AlertSettings(),
    "lookout": AlertSettings(alarm_area=0.0005, confirm_seconds=60, clear_seconds=900),
}


class AnalysisSettings(Section):
    """All that one camera's pipeline needs. Keys left unstated take the profile's defaults."""

    detection: DetectionSettings = DetectionSettings()
    alerts: AlertSettings = AlertSettings()
    zones: dict[Name, ZoneSettings] = Field({}, max_length=32)
    ignore: dict[Name, Polygon] = Field({}, max_length=64)

    @property
    def fps(self) -> float:
        """How many frames a second are analysed."""
        stated = "fps" in self.detection.model_fields_set
        return self.detection.fps if stated else _PROFILE_FPS[self.detection.profile]

    @property
    def zone_alerts(self) -> dict[str, AlertSettings]:
        """The thresholds in force in each watched zone; with no zones, in the whole view."""
        shared = _PROFILE_ALERTS[self.detection.profile].overridden_by(self.alerts)
        by_zone = {name: shared.overridden_by(zone.alerts) for name, zone in self.zones.items()}
        return by_zone or {WHOLE_VIEW: shared}

    @model_validator(mode="after")
    def _warning_precedes_alarm(self) -> Self:
        for zone, alerts in self.zone_alerts.items():
            if alerts.warning_threshold > alerts.alarm_area:
                where = f" in zone {zone}" if self.zones else ""
                raise ValueError(
                    f"alerts.warning_area ({alerts.warning_threshold:.2%}) is above alarm_area "
                    f"({alerts.alarm_area:.2%}){where}; lower it or leave it out"
                )
        return self

    @model_validator(mode="after")
    def _zones_can_alarm(self) -> Self:
        in_force = self.zone_alerts
        for name, zone in self.zones.items():
            area, needed = _most_area(zone.polygon), in_force[name].alarm_area
            if area < needed * (1 - 1e-9):
                raise ValueError(
                    f"zones.{name} covers {area:.2%} of the picture, so it can never reach its "
                    f"alarm_area of {needed:.2%}; enlarge it, or give it a lower alarm_area"
                )
        return self
