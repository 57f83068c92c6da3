"""One camera's alert state: a level per zone, and whether the camera can see."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from monitor.alerts.events import Event, State
from monitor.alerts.levels import Level, LevelTracker
from monitor.alerts.zones import bounding_box, fill
from monitor.arrays import Evidence, Mask
from monitor.settings.analysis import WHOLE_VIEW, AnalysisSettings

# A gap between frames counts as watched time only up to this long, or three frame intervals.
_LONGEST_STEP_S = 2.0


@dataclass(frozen=True)
class ZoneStatus:
    level: Level
    area: float


class CameraAlerts:
    def __init__(
        self, camera: str, settings: AnalysisSettings, levels: Mapping[str, Level] | None = None
    ) -> None:
        """`levels` carries warnings and alarms over from before a restart or a reload."""
        self.fault: str | None = None
        self._camera = camera
        self._settings = settings
        self._trackers = {
            zone: LevelTracker(alerts, (levels or {}).get(zone, "clear"))
            for zone, alerts in settings.zone_alerts.items()
        }
        self._areas = dict.fromkeys(self._trackers, 0.0)
        self._zone_masks: dict[str, Mask] = {}
        self._watched: Mask = np.zeros((0, 0), np.bool_)
        self._previous_s: float | None = None

    def with_settings(self, settings: AnalysisSettings) -> "CameraAlerts":
        levels = {zone: tracker.level for zone, tracker in self._trackers.items()}
        successor = CameraAlerts(self._camera, settings, levels)
        successor.fault = self.fault
        return successor

    @property
    def smoky(self) -> bool:
        return any(tracker.level != "clear" for tracker in self._trackers.values())

    @property
    def zones(self) -> dict[str, ZoneStatus]:
        return {z: ZoneStatus(t.level, self._areas[z]) for z, t in self._trackers.items()}

    @property
    def state(self) -> State:
        """The most urgent thing to say. An alarm outranks a fault, which outranks a warning."""
        levels = {tracker.level for tracker in self._trackers.values()}
        if "alarm" in levels:
            return "alarm"
        if self.fault:
            return "fault"
        return "warning" if "warning" in levels else "clear"

    def watched(self, mask: Mask) -> Mask:
        """The part of `mask` that is in a watched zone and not ignored."""
        if self._watched.shape != mask.shape:
            size = mask.shape[1], mask.shape[0]
            heeded = ~fill(self._settings.ignore.values(), size)
            self._zone_masks = {
                name: heeded & fill([zone.polygon], size)
                for name, zone in self._settings.zones.items()
            } or {WHOLE_VIEW: heeded}
            self._watched = np.logical_or.reduce(list(self._zone_masks.values()))
        return mask & self._watched

    def update(
        self, mask: Mask, evidence: Evidence, time_s: float, *, obscured: bool
    ) -> list[Event]:
        """Take a frame's smoke. While the picture is `obscured`, levels may rise but not fall."""
        mask = self.watched(mask)
        gap_s = 0.0 if self._previous_s is None else max(time_s - self._previous_s, 0.0)
        elapsed_s = min(gap_s, max(_LONGEST_STEP_S, 3 / self._settings.fps))
        self._previous_s = time_s
        events = []
        for zone, tracker in self._trackers.items():
            smoke = mask & self._zone_masks[zone]
            area = self._areas[zone] = int(np.count_nonzero(smoke)) / smoke.size
            if tracker.update(smoke, area, elapsed_s, may_clear=not obscured):
                events.append(self._level_event(zone, smoke, evidence, time_s))
        return events

    def set_fault(self, cause: str | None, time_s: float) -> list[Event]:
        """Say why the camera is blind, or `None` if it sees. Only a change makes an event."""
        if cause == self.fault:
            return []
        self.fault = cause
        self._previous_s = None
        for tracker in self._trackers.values():
            tracker.interrupt()
        return [
            Event("fault" if cause else "restored", self._camera, round(time_s, 3), cause=cause)
        ]

    def _level_event(self, zone: str, smoke: Mask, evidence: Evidence, time_s: float) -> Event:
        tracker, area = self._trackers[zone], round(self._areas[zone], 5)
        if tracker.level == "clear":
            return Event("clear", self._camera, round(time_s, 3), zone, area)
        return Event(
            tracker.level,
            self._camera,
            round(time_s, 3),
            zone,
            area,
            bounding_box(smoke),
            trigger=tracker.trigger,
            duration_s=round(tracker.duration_s, 1),
            growth_per_second=round(tracker.growth_per_second, 6),
            confidence=round(float(evidence[smoke].mean()), 2),
        )
