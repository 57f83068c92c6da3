"""A labelled set: a folder with images/NAME.* and masks/NAME.png."""

from pathlib import Path

import cv2

from monitor.capture.images import list_files, read_image
from monitor.errors import SourceError


def read_set(folder: Path):
    """Each RGB image with its mask of 0 and 255."""
    try:
        paths = list_files(folder / "images")
        if not paths:
            raise SourceError(f"{folder / 'images'}: no images in this folder")
        for path in paths:
            yield read_image(path), read_image(folder / "masks" / f"{path.stem}.png")[..., 0]
    except SourceError as error:
        raise SystemExit(f"error: {error}") from None


def resize(image, size):
    shrinks = size[0] < image.shape[1]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def load_set(folder: Path, long_side: int):
    """Images and boolean masks, scaled to `long_side` pixels or, for 0, left as they are."""
    pairs = []
    for image, mask in read_set(folder):
        scale = long_side / max(image.shape) if long_side else 1
        size = round(image.shape[1] * scale), round(image.shape[0] * scale)
        pairs.append((resize(image, size), resize(mask, size) > 127))
    return pairs


def print_table(title, header, rows):
    """Markdown, a row at a time so that a long run shows progress."""
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
