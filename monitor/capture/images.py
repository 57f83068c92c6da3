"""Still images, alone or as a folder that stands for a video."""

import re
from collections.abc import Generator
from pathlib import Path

import cv2
import numpy as np

from monitor.arrays import Picture
from monitor.capture.frame import MAX_PIXELS, ArrayFrame, Frame
from monitor.capture.source import Sampler
from monitor.errors import SourceError

IMAGE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
)


def natural_order(path: Path) -> list[str | int]:
    """A sort key that puts img2 before IMG10."""
    parts = re.split(r"(\d+)", path.as_posix().casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def list_files(folder: Path, suffixes: frozenset[str] = IMAGE_SUFFIXES) -> list[Path]:
    """The folder's files of these kinds, in natural order, less hidden ones."""
    try:
        visible = [path for path in folder.iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise SourceError(f"{folder}: {error.strerror}") from None
    return sorted(sorted(p for p in visible if p.suffix.lower() in suffixes), key=natural_order)


def decode_image(data: bytes) -> Picture:
    """An image file's bytes as 8-bit RGB, turned as its EXIF says."""
    if not data:
        raise SourceError("the file is empty")
    too_large = SourceError(f"the picture has over {MAX_PIXELS // 10**6} million pixels")
    try:
        picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
    except cv2.error as error:
        if "CV_IO_MAX_IMAGE" in str(error):
            raise too_large from None
        picture = None
    if picture is None:
        raise SourceError("not an image, or a damaged one")
    if picture.shape[0] * picture.shape[1] > MAX_PIXELS:
        raise too_large
    return np.asarray(picture, np.uint8)


def encode_jpeg(picture: Picture, quality: int = 85) -> bytes:
    bgr = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def read_image(path: Path) -> Picture:
    try:
        return decode_image(path.read_bytes())
    except OSError as error:
        raise SourceError(f"{path}: {error.strerror}") from None
    except SourceError as error:
        raise SourceError(f"{path}: {error}") from None


class ImageFolder:
    """A folder of images, `interval_s` apart. Only those sampled at `fps` are read."""

    def __init__(self, path: Path, interval_s: float, fps: float | None = None) -> None:
        self.path = path
        self.notes: list[str] = []
        self.progress = 0.0
        self.duration_s = 0.0
        self._interval_s = interval_s
        self._fps = fps

    def frames(self) -> Generator[Frame, None, None]:
        images = list_files(self.path)
        if not images:
            raise SourceError(f"{self.path}: no images in this folder")
        sampler = Sampler(self._fps) if self._fps else None
        problems, any_read = [], False
        for index, image in enumerate(images):
            time_s = index * self._interval_s
            self.progress, self.duration_s = (index + 1) / len(images), time_s + self._interval_s
            if sampler and not sampler.take(time_s):
                continue
            try:
                picture = read_image(image)
            except SourceError as error:
                problems.append(str(error))
                continue
            any_read = True
            yield ArrayFrame(picture, time_s)
        if not any_read:
            raise SourceError(problems[0])
        self.notes = [f"{len(images)} images, taken as {self._interval_s:g} s apart"]
        if problems:
            self.notes.append(f"skipped {len(problems)} of them, first {problems[0]}")
