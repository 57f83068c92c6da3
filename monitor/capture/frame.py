"""A captured frame, converted only when and at the size that somebody needs it."""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from monitor.arrays import Picture, Size

# Larger pictures are refused before they are decoded. 8K video has 33 million pixels.
MAX_PIXELS = 128_000_000


class Frame(Protocol):
    @property
    def time_s(self) -> float:
        """Seconds on a clock that never goes back: from the first frame, or monotonic if live."""

    @property
    def size(self) -> Size:
        """Width and height as a player would show them: upright, with square pixels."""

    def rgb(self, size: Size) -> Picture:
        """The picture, scaled to `size` by area averaging. Safe to call from any thread."""


@dataclass(frozen=True)
class ArrayFrame:
    """A frame whose pixels are already decoded."""

    picture: Picture
    time_s: float

    @property
    def size(self) -> Size:
        return self.picture.shape[1], self.picture.shape[0]

    def rgb(self, size: Size) -> Picture:
        if size == self.size:
            return self.picture
        return np.asarray(cv2.resize(self.picture, size, interpolation=cv2.INTER_AREA))


def fit_within(size: Size, longest_side: int) -> Size:
    """`size`, shrunk if need be to fit, with even sides as H.264 wants them."""
    scale = min(longest_side / max(size), 1)
    return max(round(size[0] * scale / 2), 1) * 2, max(round(size[1] * scale / 2), 1) * 2
