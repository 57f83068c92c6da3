"""One zone's smoke area over time, debounced into clear, warning or alarm."""

from collections import deque
from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from monitor.arrays import Mask
from monitor.settings.analysis import AlertSettings

Level = Literal["clear", "warning", "alarm"]

# A place that loses its smoke forgets faster than it learnt, so passing things never add up.
_FORGETTING_RATE = 2
# The part of a threshold's area that has to stay put; a plume's edges never do.
_STEADY_SHARE = 0.25
# Growth is measured over the confirmation time, but over no less than this.
_SHORTEST_GROWTH_WINDOW_S = 1.0
# Frame times are sums of floats, and live ones jitter.
_TIME_TOLERANCE = 0.98


class Confirmation:
    """Whether smoke has been over one threshold, in one place, for the confirmation time."""

    def __init__(self, threshold: float, settings: AlertSettings) -> None:
        self._threshold = threshold
        self.release_area = threshold * (1 - settings.hysteresis)
        self._confirm_s = settings.confirm_seconds
        self._dwell_s: NDArray[np.float32] | None = None
        self._previous: Mask | None = None

    def update(self, mask: Mask, area: float, elapsed_s: float) -> bool:
        counting = self._previous is not None
        if area < (self.release_area if counting else self._threshold) or not area:
            self._forget(elapsed_s)
            return False
        if self._dwell_s is None or self._dwell_s.shape != mask.shape:
            self._dwell_s, self._previous = np.zeros(mask.shape, np.float32), None
        if self._previous is not None:
            stayed = (mask & self._previous).astype(np.float32)
            self._dwell_s += elapsed_s * (stayed - np.float32(_FORGETTING_RATE) * ~mask)
            self._dwell_s.clip(0, self._confirm_s, out=self._dwell_s)
        self._previous = mask
        steady = np.count_nonzero(mask & (self._dwell_s >= self._confirm_s * _TIME_TOLERANCE))
        steady_area = area * steady / np.count_nonzero(mask)
        return bool(area >= self._threshold and steady_area >= _STEADY_SHARE * self._threshold)

    def _forget(self, elapsed_s: float) -> None:
        self._previous = None
        if self._dwell_s is not None:
            self._dwell_s -= _FORGETTING_RATE * elapsed_s
            self._dwell_s.clip(0, None, out=self._dwell_s)
            if not self._dwell_s.any():
                self._dwell_s = None


class LevelTracker:
    """Rises on confirmed smoke. Falls only to clear, so that one fire is one alarm."""

    def __init__(self, settings: AlertSettings, level: Level = "clear") -> None:
        self.level = level
        self.trigger: Literal["area", "growth"] = "area"
        self.duration_s = 0.0  # how long smoke has been in view without a break
        self._settings = settings
        self._warning = Confirmation(settings.warning_threshold, settings)
        self._alarm = Confirmation(settings.alarm_area, settings)
        self._watched_s = 0.0
        self._quiet_s = 0.0
        self._recent: deque[tuple[float, float]] = deque()

    @property
    def growth_per_second(self) -> float:
        (start_s, first), (end_s, last) = self._recent[0], self._recent[-1]
        return (last - first) / (end_s - start_s) if end_s > start_s else 0.0

    def update(self, mask: Mask, area: float, elapsed_s: float, *, may_clear: bool = True) -> bool:
        """Take a frame's smoke, `elapsed_s` after the last. Returns whether the level changed."""
        had_smoke = bool(self._recent and self._recent[-1][1])
        self.duration_s = self.duration_s + elapsed_s if area and had_smoke else 0.0
        self._remember(area, elapsed_s)
        warned = self._warning.update(mask, area, elapsed_s)
        alarmed = self._alarm.update(mask, area, elapsed_s)
        quiet = may_clear and area < self._warning.release_area
        self._quiet_s = self._quiet_s + elapsed_s if quiet else 0.0

        before = self.level
        if alarmed or (warned and self._growing_fast()):
            self.level, self.trigger = "alarm", "area" if alarmed else "growth"
        elif warned and self.level == "clear":
            self.level, self.trigger = "warning", "area"
        elif quiet and self._quiet_s >= self._settings.clear_seconds:
            self.level = "clear"
        return self.level != before

    def interrupt(self) -> None:
        """The view was lost: the clearing time starts again once it is back."""
        self._quiet_s = 0.0

    def _remember(self, area: float, elapsed_s: float) -> None:
        self._watched_s += elapsed_s
        self._recent.append((self._watched_s, area))
        window_s = max(self._settings.confirm_seconds, _SHORTEST_GROWTH_WINDOW_S)
        while len(self._recent) > 2 and self._recent[1][0] <= self._watched_s - window_s:
            self._recent.popleft()

    def _growing_fast(self) -> bool:
        limit = self._settings.growth_per_second
        return limit is not None and self.growth_per_second >= limit


def level_changes(
    history: Iterable[tuple[float, float]], settings: AlertSettings
) -> list[tuple[float, Level]]:
    """What `settings` would have made of past (time, area) pairs, had the smoke stayed put."""
    tracker = LevelTracker(settings)
    one_place = np.ones((1, 1), np.bool_)
    changes = []
    previous_s = None
    for time_s, area in history:
        if tracker.update(one_place, area, 0.0 if previous_s is None else time_s - previous_s):
            changes.append((time_s, tracker.level))
        previous_s = time_s
    return changes
