"""When a camera's next frame is due, and how well the PC keeps up with that."""

from collections import deque

_RATE_WINDOW_S = 10.0
_SMOOTHING = 0.1
# Overload starts when frames wait a whole interval for their turn, and ends well short of that.
_OVERLOAD_STARTS = 1.0
_OVERLOAD_ENDS = 0.5
# One pause of the whole machine is not overload.
_LONGEST_COUNTED_WAIT = 3.0


class Pace:
    def __init__(self, fps: float) -> None:
        self.interval_s = 1 / fps
        self.due_s = -float("inf")
        self.overloaded = False
        self._waits = 0.0  # a running mean, in intervals
        self._times_s: deque[float] = deque(maxlen=max(round(fps * _RATE_WINDOW_S), 3))

    def analysed(self, time_s: float, waited_s: float) -> None:
        """Note a frame from `time_s`, decided `waited_s` after the camera asked for a turn."""
        # A grid keeps the rate right whatever the camera's own. After a gap, a new grid starts.
        on_grid = -0.25 < (time_s - self.due_s) / self.interval_s < 1.5
        self.due_s = self.due_s + self.interval_s if on_grid else time_s + self.interval_s / 2
        self._times_s.append(time_s)
        waits = min(waited_s / self.interval_s, _LONGEST_COUNTED_WAIT)
        self._waits += _SMOOTHING * (waits - self._waits)
        self.overloaded = self._waits > (_OVERLOAD_ENDS if self.overloaded else _OVERLOAD_STARTS)

    def fps(self, now_s: float) -> float:
        """Frames analysed a second, lately. It sinks to nothing when they stop."""
        window_s = max(_RATE_WINDOW_S, 3 * self.interval_s)
        times_s = [time_s for time_s in self._times_s.copy() if time_s > now_s - window_s]
        if len(times_s) < 2:
            return 0.0
        return (len(times_s) - 1) / (max(times_s[-1], now_s - self.interval_s) - times_s[0])
