"""The paper's measures of a predicted mask against the true one (Eq. 10-15)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Measures(NamedTuple):
    """Fractions from 0 to 1. Higher is better, except for `voe`."""

    accuracy: float
    precision: float
    recall: float
    f1: float
    miou: float
    """The mean of the smoke's and the background's intersection over union."""
    voe: float
    """Volume overlap error: 1 less the smoke's intersection over union."""


def measures(predicted: ArrayLike, truth: ArrayLike) -> Measures:
    """Score a predicted mask against a true one of the same shape; non-zero means smoke.

    Where a ratio would be 0 / 0, it is 1 if the masks are equal and 0 if they are not: an empty
    prediction is perfect on a smoke-free image and worthless on any other.
    """
    predicted, truth = np.asarray(predicted, dtype=bool), np.asarray(truth, dtype=bool)
    if predicted.shape != truth.shape:
        raise ValueError(f"masks differ in shape: {predicted.shape} and {truth.shape}")
    if truth.size == 0:
        raise ValueError("masks have no pixels")
    hits = int(np.count_nonzero(predicted & truth))
    extra = int(np.count_nonzero(predicted)) - hits
    missed = int(np.count_nonzero(truth)) - hits
    wrong = extra + missed
    background = truth.size - hits - wrong

    def ratio(part: int, whole: int) -> float:
        return part / whole if whole else float(wrong == 0)

    smoke_iou = ratio(hits, hits + wrong)
    return Measures(
        accuracy=ratio(hits + background, truth.size),
        precision=ratio(hits, hits + extra),
        recall=ratio(hits, hits + missed),
        f1=ratio(2 * hits, 2 * hits + wrong),
        miou=(smoke_iou + ratio(background, background + wrong)) / 2,
        voe=1 - smoke_iou,
    )
