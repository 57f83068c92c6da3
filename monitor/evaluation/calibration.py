"""Thresholds and ignore zones that would have kept smoke-free footage quiet."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

import cv2
import numpy as np

from monitor.alerts.levels import LevelTracker
from monitor.alerts.zones import fill
from monitor.arrays import Mask
from monitor.capture.frame import Frame
from monitor.pipeline import Pipeline
from monitor.settings.analysis import AlertSettings, AnalysisSettings

Points = list[tuple[float, float]]

# A place is proposed for ignoring if it read as smoke for this share of the time, and for at
# least this many confirmation times.
_PERSISTENT_SHARE = 0.15
_PERSISTENT_CONFIRMATIONS = 2
# A zone takes in what read as smoke this much as often as that, and a margin around it.
_FRINGE = 0.1
_MARGIN = 0.03
# Ignoring more of the view than this would blind the camera; raising the area more would too.
MOST_IGNORED = 0.25
_RAISES = (1, 1.5, 2, 3, 5, 8)
# The footage has to stay quiet even at this share of the proposed area.
_SAFETY = 0.7


@dataclass(frozen=True)
class Proposal:
    watched_s: float
    alarms_before: int
    faults: list[str]
    ignore: list[Points]
    alarm_area: float
    quiet: bool  # whether the proposal is enough for this footage


@dataclass
class Calibration:
    """Watches footage, keeping only the masks that were not empty, packed to bits."""

    settings: AnalysisSettings
    _steps: list[tuple[float, bytes]] = field(default_factory=list)
    _shape: tuple[int, int] | None = None
    _alarms: int = 0
    _faults: set[str] = field(default_factory=set)

    def watch(self, frames: Iterable[Frame]) -> None:
        pipeline, previous_s = Pipeline("", self.settings), None
        for frame in frames:
            analysis = pipeline.process(frame)
            self._alarms += sum(event.type == "alarm" for event in analysis.events)
            self._faults.update(filter(None, [analysis.fault]))
            self._shape = self._shape or (len(analysis.mask), len(analysis.mask[0]))
            mask = cv2.resize(analysis.mask.view(np.uint8), self._shape[::-1]) > 0
            step_s = 0.0 if previous_s is None else frame.time_s - previous_s
            self._add(step_s, np.packbits(mask).tobytes() if analysis.area else b"")
            previous_s = frame.time_s

    def propose(self) -> Proposal:
        assert self._shape is not None
        alerts = min(self.settings.zone_alerts.values(), key=lambda zone: zone.alarm_area)
        watched_s = sum(step_s for step_s, _ in self._steps)
        ignore = self._persistent_places(watched_s, alerts)
        heeded = ~fill(ignore, self._shape[::-1])
        if 1 - heeded.mean() > MOST_IGNORED:
            ignore, heeded = [], np.ones_like(heeded)
        proposal = partial(Proposal, watched_s, self._alarms, sorted(self._faults), ignore)
        for area in (alerts.alarm_area * times for times in _RAISES):
            if area < 1 and not self._alarms_at(area * _SAFETY, alerts, heeded):
                return proposal(area, quiet=True)
        return proposal(alerts.alarm_area, quiet=False)

    def _add(self, step_s: float, packed: bytes) -> None:
        if not packed and self._steps and not self._steps[-1][1]:
            step_s += self._steps.pop()[0]
        self._steps.append((step_s, packed))

    def _masks(self) -> Iterable[tuple[float, Mask]]:
        assert self._shape is not None
        empty = np.zeros(self._shape, np.bool_)
        for step_s, packed in self._steps:
            bits = np.unpackbits(np.frombuffer(packed, np.uint8)).view(np.bool_)
            yield step_s, bits.reshape(self._shape) if packed else empty

    def _persistent_places(self, watched_s: float, alerts: AlertSettings) -> list[Points]:
        smoky_s = np.asarray(sum(step_s * mask for step_s, mask in self._masks()))
        enough_s = max(
            _PERSISTENT_SHARE * watched_s, _PERSISTENT_CONFIRMATIONS * alerts.confirm_seconds
        )
        rows, columns = smoky_s.shape
        margin = np.ones((2 * round(_MARGIN * rows) + 1,) * 2, np.uint8)
        fringe = cv2.dilate((smoky_s > _FRINGE * enough_s).view(np.uint8), margin)
        count, places = cv2.connectedComponents(fringe)
        polygons = []
        for place in (places == index for index in range(1, count)):
            if smoky_s[place].max() >= enough_s:
                hull = cv2.convexHull(cv2.findNonZero(place.view(np.uint8)))
                corners = cv2.approxPolyDP(hull, 1.5, True)[:, 0] / (columns - 1, rows - 1)
                polygons.append([(x, y) for x, y in corners.round(3).tolist()])
        return polygons

    def _alarms_at(self, area: float, alerts: AlertSettings, heeded: Mask) -> bool:
        tracker = LevelTracker(alerts.model_copy(update={"alarm_area": area, "warning_area": None}))
        for step_s, mask in self._masks():
            smoke = mask & heeded
            tracker.update(smoke, int(np.count_nonzero(smoke)) / smoke.size, step_s)
            if tracker.level == "alarm":
                return True
        return False
