"""Footage on disk, whichever kind it is."""

from pathlib import Path
from typing import Protocol

from monitor.capture.images import IMAGE_SUFFIXES, ImageFolder, list_files, natural_order
from monitor.capture.source import Source
from monitor.capture.video_file import VideoFile
from monitor.errors import SourceError
from monitor.settings.decoding import DecodingSettings

# Only for picking videos out of a folder; a file that is named is tried whatever its suffix.
VIDEO_SUFFIXES = frozenset(
    {".264", ".265", ".3gp", ".asf", ".avi", ".dav", ".flv", ".h264", ".h265", ".hevc", ".m2ts"}
    | {".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv", ".ps"}
    | {".ts", ".vob", ".webm", ".wmv"}
)


class Recording(Source, Protocol):
    """A source that ends. Its attributes follow the reading."""

    path: Path
    progress: float  # 0 to 1
    duration_s: float
    notes: list[str]  # what was wrong with it or had to be assumed


def open_recording(
    path: Path,
    fps: float,
    *,
    image_interval_s: float | None = None,
    decoding: DecodingSettings | None = None,
    threads: int = 1,
) -> Recording:
    """A video file or an image folder, sampled at `fps`.

    `image_interval_s` times what has no timestamps; images default to one per sample.
    """
    if path.is_dir():
        return ImageFolder(path, image_interval_s or 1 / fps, fps)
    return VideoFile(path, fps, decoding, threads, image_interval_s)


def recordings_in(folder: Path, *, sequences: bool = True) -> list[Path]:
    """The videos and image sequences at any depth. A sequence's subfolders are not sequences."""
    try:
        videos, images = list_files(folder, VIDEO_SUFFIXES), list_files(folder, IMAGE_SUFFIXES)
    except SourceError:
        return [folder]  # to fail with its own message, and hide no other
    # Recorders keep a thumbnail beside each video, and one picture is no sequence.
    is_sequence = sequences and len(images) > max(len(videos), 1)
    found = [*videos, folder] if is_sequence else videos
    inner = [p for p in folder.iterdir() if p.is_dir() and not p.is_symlink() and p.name[0] != "."]
    for each in sorted(inner, key=natural_order):
        found += recordings_in(each, sequences=sequences and not is_sequence)
    return found
