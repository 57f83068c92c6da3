"""Many pictures on one sheet."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from monitor.arrays import Picture
from monitor.capture.frame import ArrayFrame, fit_within
from monitor.capture.images import encode_jpeg

TILE_SIDE = 480
MOST_TILES = 48
_TILE_HEIGHT = 360
_COLUMNS = 4


def write_contact_sheet(pictures: Sequence[Picture], path: Path) -> None:
    """With no pictures there is no sheet, and none is left over from an earlier run."""
    pictures = pictures[:MOST_TILES]
    if not pictures:
        path.unlink(missing_ok=True)
        return
    columns = min(len(pictures), _COLUMNS)
    sheet = np.zeros(
        (-(-len(pictures) // columns) * _TILE_HEIGHT, columns * TILE_SIDE, 3), np.uint8
    )
    for index, picture in enumerate(pictures):
        frame = ArrayFrame(picture, 0)
        width, height = frame.size
        longest = min(TILE_SIDE, _TILE_HEIGHT * max(width, height) // height)
        tile = frame.rgb(fit_within(frame.size, longest))[:_TILE_HEIGHT, :TILE_SIDE]
        top, left = index // columns * _TILE_HEIGHT, index % columns * TILE_SIDE
        sheet[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
    path.write_bytes(encode_jpeg(sheet))
