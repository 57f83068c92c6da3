"""The clock that retention goes by."""

import time


class AgeClock:
    """Counts seconds since the store was made, whatever the wall clock does.

    While the monitor runs, monotonic time counts. The wall clock is believed only about how long
    the monitor was stopped, and only up to `longest_gap_s`.
    """

    def __init__(self, last_stamp: float, last_time: float | None, longest_gap_s: float) -> None:
        gap_s = 0.0 if last_time is None else time.time() - last_time
        self._offset = last_stamp + min(max(gap_s, 0.0), longest_gap_s) - time.monotonic()

    def now(self) -> float:
        return self._offset + time.monotonic()
