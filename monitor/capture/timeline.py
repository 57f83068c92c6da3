"""A recording's timestamps, mended into seconds from its first frame."""

# A step forward is a gap in the recording up to this long, and a jump of the camera's clock beyond.
_LONGEST_GAP_S = 600
# A time-lapse is allowed this many of its own steps: a night, at a frame a minute.
_LONGEST_GAP_FRAMES = 1000
# A smaller step back is frames stamped out of order, and time waits for them.
_LONGEST_REORDER_S = 0.5


class Timeline:
    """Keeps real gaps. Bridges missing stamps and jumps with one frame interval."""

    def __init__(self, frame_interval_s: float) -> None:
        self.jumps = 0
        self._interval_s = frame_interval_s
        self._time_s: float | None = None
        self._stamp_s: float | None = None
        self._offset_s = 0.0
        self._step_s = 0.0

    def expected(self, stamp_s: float | None) -> float | None:
        """The time that `stamp_s` will get unless the clock jumps."""
        return None if self._stamp_s is None or stamp_s is None else stamp_s + self._offset_s

    def place(self, stamp_s: float | None) -> float:
        """The time of the next frame."""
        previous_s = self._time_s or 0.0
        time_s = 0.0 if self._time_s is None else previous_s + self._interval_s
        if stamp_s is not None and stamp_s != self._stamp_s:
            if self._follows_on(stamp_s):
                time_s = max(stamp_s + self._offset_s, previous_s)
            else:
                self._offset_s = time_s - stamp_s
            self._stamp_s = stamp_s
        self._time_s = time_s
        return time_s

    def _follows_on(self, stamp_s: float) -> bool:
        if self._stamp_s is None:
            return False
        usual_s, self._step_s = max(self._interval_s, self._step_s), stamp_s - self._stamp_s
        if (
            -_LONGEST_REORDER_S
            <= self._step_s
            <= max(_LONGEST_GAP_S, _LONGEST_GAP_FRAMES * usual_s)
        ):
            return True
        self.jumps += 1
        return False
