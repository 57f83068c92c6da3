"""Stills and clips as tensors of one size, with what is known of their smoke."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from training.catalogue import Box, Clip, Still

LABEL_STRIDE = 4
_SHORTEST_STEP_S = 0.19


@dataclass
class Reel:
    """One clip, or one still as a clip of a single frame."""

    name: str
    frames: Tensor  # frames x 3 x height x width, uint8
    fps: float  # 0 for a still
    smoky: bool
    # 0..1 at 1/LABEL_STRIDE of the size: where smoke is known to be, and where it may be.
    drawn: Tensor
    possible: Tensor
    exact: bool = False  # `drawn` is all the smoke there is
    weather: bool = False  # mostly sky
    fold: int | None = None


def _resized(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    shrinking = picture.shape[1] > size[0]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)


def _as_frames(bgr_pictures: Sequence[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.stack(bgr_pictures)).flip(3).permute(0, 3, 1, 2).contiguous()


def _inside(boxes: Sequence[Box], size: tuple[int, int]) -> Tensor:
    width, height = size[0] // LABEL_STRIDE, size[1] // LABEL_STRIDE
    inside = torch.zeros(1, 1, height, width)
    for left, top, right, bottom in boxes:
        rows = slice(int(top * height), int(bottom * height) + 1)
        inside[..., rows, int(left * width) : int(right * width) + 1] = 1
    return inside


def _still_reel(still: Still, size: tuple[int, int]) -> Reel:
    frames = _as_frames([_resized(cv2.imread(str(still.path)), size)])
    drawn = _inside([], size)
    if still.mask:
        mask = cv2.imread(str(still.mask), cv2.IMREAD_GRAYSCALE)
        drawn += torch.from_numpy(_resized(mask, (drawn.shape[3], drawn.shape[2]))) / 255
    # Boxes may cover only part of the smoke, so smoke is possible all over a smoky still.
    possible = torch.full_like(drawn, still.smoky)
    exact = not still.boxes and not still.rough_mask
    name = "-".join(still.path.parts[-3:])
    return Reel(name, frames, 0, still.smoky, drawn, possible, exact, still.weather)


def _clip_reel(clip: Clip, size: tuple[int, int]) -> Reel:
    video = cv2.VideoCapture(str(clip.path))
    pictures: list[np.ndarray] = []
    times_s: list[float] = []
    while video.grab():
        time_s = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
        if not times_s or time_s - times_s[-1] >= _SHORTEST_STEP_S:
            pictures.append(_resized(video.retrieve()[1], size))
            times_s.append(time_s)
    begun = torch.tensor(times_s) >= (clip.onset_s or 0)
    possible = _inside([clip.box] if clip.box else [], size) * begun.view(-1, 1, 1, 1)
    fps = (len(times_s) - 1) / (times_s[-1] - times_s[0])
    smoky = clip.box is not None
    frames, drawn = _as_frames(pictures), torch.zeros_like(possible)
    return Reel(
        clip.path.name, frames, fps, smoky, drawn, possible, not smoky, clip.weather, clip.fold
    )


def load(sources: Sequence[Still | Clip], size: tuple[int, int]) -> list[Reel]:
    def read(source: Still | Clip) -> Reel:
        return _still_reel(source, size) if isinstance(source, Still) else _clip_reel(source, size)

    with ThreadPoolExecutor() as threads:
        return list(threads.map(read, sources))
