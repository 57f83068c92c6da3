"""Sources that run in real time, whose pictures are worth decoding only if somebody is ready."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

from monitor.capture.frame import Frame


class Arrival(Protocol):
    """Word that a camera has sent something."""

    def newest_frame(self) -> Frame | None:
        """The newest picture, or `None` if there is no sound one. One thread at a time."""


@dataclass(frozen=True)
class DecodedArrival:
    frame: Frame

    def newest_frame(self) -> Frame:
        return self.frame


class LiveSource(ABC):
    """A `Source` whose frames carry the time of their arrival, by `time.monotonic`."""

    @abstractmethod
    def arrivals(self, stop: threading.Event) -> Generator[Arrival, None, None]:
        """Connect, and yield until `stop` is set. Raises `SourceError` when the picture ends."""

    def frames(self) -> Generator[Frame, None, None]:
        with closing(self.arrivals(threading.Event())) as arrivals:
            for arrival in arrivals:
                if frame := arrival.newest_frame():
                    yield frame
