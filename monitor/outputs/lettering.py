"""Text on pictures, in any script that this computer has a font for."""

import cv2

from monitor.arrays import Picture

Colour = tuple[int, int, int]
_WEIGHT = 500


def write(
    canvas: Picture,
    text: str,
    origin: tuple[int, int],
    size: int,
    colour: Colour = (255, 255, 255),
    align: float = 0,
) -> int:
    """Draw on the baseline at `origin`, which is `align` of the way along. Returns the width."""
    font = cv2.FontFace("sans")
    width = cv2.getTextSize((0, 0), text, origin, font, size, _WEIGHT)[2]
    cv2.putText(
        canvas, text, (origin[0] - round(width * align), origin[1]), colour, font, size, _WEIGHT
    )
    return int(width)
