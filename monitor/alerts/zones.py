"""Polygons in fractions of the picture, as pixel masks; and the reverse for boxes."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from monitor.arrays import Box, Mask, Size

_SUBPIXEL_BITS = 4


def fill(polygons: Iterable[Sequence[tuple[float, float]]], size: Size) -> Mask:
    """The pixels inside any of the polygons."""
    canvas = np.zeros(size[::-1], np.uint8)
    for polygon in polygons:
        # One at a time: OpenCV leaves the overlap of polygons drawn together empty.
        corners = np.rint((np.array(polygon) * size - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(canvas, [corners], 1, shift=_SUBPIXEL_BITS)
    return canvas.view(np.bool_)


def bounding_box(mask: Mask) -> Box | None:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    if not width:
        return None
    rows, columns = mask.shape
    return (
        round(left / columns, 3),
        round(top / rows, 3),
        round((left + width) / columns, 3),
        round((top + height) / rows, 3),
    )
