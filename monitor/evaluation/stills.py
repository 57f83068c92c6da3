"""Scoring single pictures against their true masks."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

import tsdpc
from monitor.arrays import Mask, Picture
from monitor.capture.frame import ArrayFrame, fit_within
from monitor.capture.images import list_files, read_image
from monitor.detection.stills import segment_still
from monitor.errors import SourceError, UserError
from monitor.evaluation.contact_sheet import TILE_SIDE
from monitor.outputs.lettering import write
from monitor.outputs.overlay import draw_mask

_TRUTH_COLOUR = (60, 255, 120)


@dataclass(frozen=True)
class LabelledStill:
    image: Path
    mask: Path | None

    def read(self) -> tuple[Picture, Mask]:
        if self.mask is None:
            raise SourceError(f"{self.image}: there is no mask of the same name")
        image, levels = read_image(self.image), read_image(self.mask).max(axis=2)
        if levels.shape != image.shape[:2]:
            raise SourceError(f"{self.mask}: not the same size as its image")
        # Labelling tools mark smoke with 255, with 1 or with a colour.
        return image, levels > levels.max() // 2


def find_stills(folder: Path) -> list[LabelledStill]:
    if not (folder / "images").is_dir() or not (folder / "masks").is_dir():
        raise UserError(
            f"{folder}: needs the folders images and masks; or name a CSV list of clips"
        )
    masks = {path.stem: path for path in list_files(folder / "masks")}
    stills = [LabelledStill(path, masks.get(path.stem)) for path in list_files(folder / "images")]
    if not stills:
        raise UserError(f"{folder / 'images'}: no images in this folder")
    return stills


def score_still(still: LabelledStill) -> tsdpc.Measures:
    image, truth = still.read()
    return tsdpc.measures(segment_still(image).mask, truth)


def draw_still(still: LabelledStill, f1: float) -> Picture:
    """Our mask tinted, and the true one outlined in green."""
    image, truth = still.read()
    frame = ArrayFrame(image, 0)
    size = fit_within(frame.size, TILE_SIDE)
    canvas = draw_mask(frame.rgb(size), segment_still(image).mask)
    outlines, _ = cv2.findContours(
        cv2.resize(truth.view(np.uint8), size), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    cv2.polylines(canvas, outlines, True, _TRUTH_COLOUR, 1, cv2.LINE_AA)
    canvas[:20] >>= 2
    write(canvas, f"F1 {f1:.0%}  {still.image.name}", (4, 15), 13)
    return canvas
