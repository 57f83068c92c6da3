"""A recording played in real time, round and round, as if it were a camera."""

import threading
import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

from monitor.arrays import Picture, Size
from monitor.capture.frame import Frame
from monitor.capture.live_source import Arrival, DecodedArrival, LiveSource
from monitor.capture.source import Source

# Later than this, playback carries on from where it is instead of racing to catch up.
_LONGEST_CATCH_UP_S = 1.0


class Pacer:
    """Lets each position in a recording come at its own time."""

    def __init__(self) -> None:
        self._start_s = -float("inf")

    def wait_for(self, position_s: float, stop: threading.Event) -> None:
        now_s = time.monotonic()
        if self._start_s + position_s < now_s - _LONGEST_CATCH_UP_S:
            self._start_s = now_s - position_s
        stop.wait(self._start_s + position_s - now_s)


@dataclass(frozen=True)
class _RetimedFrame:
    recorded: Frame
    time_s: float

    @property
    def size(self) -> Size:
        return self.recorded.size

    def rgb(self, size: Size) -> Picture:
        return self.recorded.rgb(size)


class Playback(LiveSource):
    def __init__(self, recording: Source, interval_s: float) -> None:
        """`interval_s` is the pause between the last frame and the first again."""
        self._recording = recording
        self._interval_s = interval_s

    def arrivals(self, stop: threading.Event) -> Generator[Arrival, None, None]:
        while True:
            pacer = Pacer()
            with closing(self._recording.frames()) as frames:
                for frame in frames:
                    pacer.wait_for(frame.time_s, stop)
                    if stop.is_set():
                        return
                    yield DecodedArrival(_RetimedFrame(frame, time.monotonic()))
            if stop.wait(self._interval_s):
                return
