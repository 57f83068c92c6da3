"""Runs an evidence network. docs/model-card.md describes the ones in `weights/`."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from monitor.arrays import Evidence, Size

WEIGHTS = Path(__file__).with_name("weights")
_SIDE_STEP = 16
_MOST_OBLONG = 8


def input_size(size: Size, pixels: int) -> Size:
    """A size that the networks accept, of about `size`'s shape and about `pixels` in all."""
    shape = min(max(size[0] / size[1], 1 / _MOST_OBLONG), _MOST_OBLONG)
    width, height = (pixels * shape) ** 0.5, (pixels / shape) ** 0.5
    return round(width / _SIDE_STEP) * _SIDE_STEP, round(height / _SIDE_STEP) * _SIDE_STEP


def evidence(weights: Path, planes: NDArray[np.uint8]) -> Evidence:
    """Planes x height x width in; evidence at an eighth of that size out."""
    coarse: Evidence = _session(weights).run(None, {"planes": planes[None]})[0][0, 0]
    return coarse


def enlarged(coarse: Evidence, size: Size) -> Evidence:
    return np.asarray(cv2.resize(coarse, size, interpolation=cv2.INTER_LINEAR))


@cache
def _session(weights: Path) -> onnxruntime.InferenceSession:
    """One for all cameras: a session may be run from many threads at once."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Threads go across cameras.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
