"""Text on pictures, in any script that this computer has a font for."""

import os
import threading
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from monitor.arrays import Picture

Colour = tuple[int, int, int]

_WEIGHT = 500
# OpenCV's own font has Latin, Cyrillic, Hebrew and Arabic. These have Greek, CJK, Thai and Indic.
_BUILT_IN = "sans"
_SYSTEM_FONTS = {
    Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts"): (
        *("segoeui.ttf", "msyh.ttc", "malgun.ttf", "LeelawUI.ttf", "Nirmala.tt?"),
    ),
    Path("/usr/share/fonts"): (
        *("DejaVuSans.ttf", "NotoSansCJK-Regular.ttc", "wqy-*.ttc", "NotoSans*-Regular.ttf"),
    ),
}
_per_thread = threading.local()


def write(
    canvas: Picture,
    text: str,
    origin: tuple[int, int],
    size: int,
    colour: Colour = (255, 255, 255),
    align: float = 0,
) -> int:
    """Draw on the baseline at `origin`, which is `align` of the way along. Returns the width."""
    # A face holds its current size, so threads cannot share one.
    faces: dict[str, cv2.FontFace] = vars(_per_thread)
    name = _BUILT_IN if text.isascii() else _font_for(text)
    font = faces.get(name) or faces.setdefault(name, cv2.FontFace(name))
    width = cv2.getTextSize((0, 0), text, origin, font, size, _WEIGHT)[2]
    start = origin[0] - round(width * align), origin[1]
    cv2.putText(canvas, text, start, colour, font, size, _WEIGHT)
    return int(width)


@lru_cache(maxsize=4096)
def _font_for(text: str) -> str:
    letters = {letter for letter in text if not letter.isascii()}
    for name in _fonts():
        font = cv2.FontFace(name)
        # OpenCV does not say which letters a font lacks; it draws them all alike.
        missing = _drawn("\U0010fffd", font)
        if all(_drawn(letter, font) != missing for letter in letters):
            return name
    return _BUILT_IN


def _fonts() -> Iterator[str]:
    yield _BUILT_IN
    for folder, patterns in _SYSTEM_FONTS.items():
        for pattern in patterns:
            yield from map(str, sorted(folder.rglob(pattern)))


def _drawn(letter: str, font: cv2.FontFace) -> bytes:
    canvas = np.zeros((32, 32, 3), np.uint8)
    cv2.putText(canvas, letter, (4, 24), (255, 255, 255), font, 20)
    return canvas.tobytes()
