"""The one interface of everything that gives frames, and sampling those frames by time."""

import math
from collections.abc import Generator
from typing import Protocol

from monitor.capture.frame import Frame

# Stamps are rounded, often to a millisecond: a frame this much of a slot early still counts.
_EARLY_SLOTS = 0.02


class Source(Protocol):
    def frames(self) -> Generator[Frame, None, None]:
        """Open the source and yield its frames, whose times never go back.

        Raises `SourceError`, in plain words, if it cannot be read. Closing the generator releases
        everything, and calling again starts afresh. One thread uses a generator.
        """


class Sampler:
    """Picks the first frame of each 1/fps slot, whatever the source's own rate."""

    def __init__(self, fps: float, source_interval_s: float = 0) -> None:
        # A source no faster than the sampling keeps every frame, even two that jitter together.
        self._fps = fps * 4 if source_interval_s * fps > 0.9 else fps
        self._taken: int | None = None

    def slot(self, time_s: float) -> int:
        return math.floor(time_s * self._fps + _EARLY_SLOTS)

    def take(self, time_s: float) -> bool:
        """Whether the frame at `time_s` is one to analyse."""
        previous, self._taken = self._taken, self.slot(time_s)
        return self._taken != previous
