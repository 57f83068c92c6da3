"""Footage on disk, whichever kind it is."""

from pathlib import Path
from typing import Protocol

from monitor.capture.images import ImageFolder
from monitor.capture.source import Source
from monitor.capture.video_file import VideoFile
from monitor.settings.decoding import DecodingSettings


class Recording(Source, Protocol):
    """A source that ends. Its attributes follow the reading."""

    path: Path
    progress: float  # 0 to 1
    duration_s: float
    notes: list[str]  # what was wrong with it, though it could be read


def open_recording(
    path: Path,
    fps: float,
    *,
    image_interval_s: float | None = None,
    decoding: DecodingSettings | None = None,
    threads: int = 1,
) -> Recording:
    """A video file or an image folder, sampled at `fps`. Images default to one per sample."""
    if path.is_dir():
        return ImageFolder(path, image_interval_s or 1 / fps, fps)
    return VideoFile(path, fps, decoding, threads)
