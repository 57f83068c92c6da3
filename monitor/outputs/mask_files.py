"""The PNG files of `segment`. They are signed, so that a later run replaces these and no others."""

import struct
import zlib
from itertools import count
from os.path import realpath
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

_HEADER_BYTES = 33  # PNG's magic number and IHDR chunk
_TEXT = b"tEXt" + b"Software\0smoke-monitor segment"
_SIGNATURE = struct.pack(">I", len(_TEXT) - 4) + _TEXT + struct.pack(">I", zlib.crc32(_TEXT))


def write_png(path: Path, pixels: NDArray[np.uint8]) -> None:
    """Write a grey or RGB picture."""
    bgr = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    png = cv2.imencode(".png", bgr)[1].tobytes()
    path.write_bytes(png[:_HEADER_BYTES] + _SIGNATURE + png[_HEADER_BYTES:])


def is_ours(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(_HEADER_BYTES + len(_SIGNATURE)).endswith(_SIGNATURE)
    except OSError:
        return False


class Names:
    """Hands out NAME.png in a folder, or NAME-2.png and so on if that name is taken."""

    def __init__(self, folder: Path, images: list[Path]) -> None:
        self._folder = folder
        inputs = {realpath(image) for image in images}
        kept = [path for path in folder.iterdir() if not is_ours(path) or realpath(path) in inputs]
        # Windows and macOS take names that differ in case for the same.
        self._taken = {path.name.casefold() for path in kept}
        self._stems = {image.stem.casefold() for image in images}
        self._numbers: dict[str, count[int]] = {}

    def take(self, stem: str) -> Path:
        name = stem
        numbers = self._numbers.setdefault(stem.casefold(), count(2))
        # A numbered name leaves room for an image that is really called so.
        while f"{name}.png".casefold() in self._taken or (
            name != stem and name.casefold() in self._stems
        ):
            name = f"{stem}-{next(numbers)}"
        self._taken.add(f"{name}.png".casefold())
        return self._folder / f"{name}.png"
