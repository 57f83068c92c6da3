"""Reduce each superpixel to one sample point: its size, position and mean colour."""

import numpy as np

from tsdpc.kernels.color import LAB_SCALE, load_lab
from tsdpc.kernels.common import (
    Floats,
    Indices,
    Integer,
    Ints,
    Shorts,
    add_to,
    aligned_zeros,
    inline,
    kernel,
)
from tsdpc.kernels.lanes import LANES, Lanes, lane_numbers, load, load_where, spread, total, where


@kernel
def locate(starts: Indices, owners: Indices, count: int, width: int) -> tuple[Ints, Floats]:
    """Return each superpixel's pixel count, and its mean row and column."""
    sums = np.zeros((count, 4), np.int64)
    row = 0
    for run in range(len(owners)):
        start, end, owner = np.int64(starts[run]), np.int64(starts[run + 1]), owners[run]
        length = end - start
        sums[owner, 0] += length
        sums[owner, 1] += length * row
        sums[owner, 2] += length * (start + end - 1)
        row += end == (row + 1) * width
    sizes, positions = np.empty(count, np.int32), np.empty((count, 2), np.float32)
    for i in range(count):
        sizes[i] = sums[i, 0]
        positions[i, 0] = sums[i, 1] / sums[i, 0]
        positions[i, 1] = (sums[i, 2] - 2 * width * sums[i, 1]) / (2 * sums[i, 0])
    return sizes, positions


@inline
def _sum_colors(lab: Shorts, pixel: Integer, end: Integer) -> tuple[Lanes, Lanes, Lanes]:
    light = a = b = spread(0)
    while end - pixel > LANES:
        color = load_lab(lab, pixel)
        light, a, b = light + color[0], a + color[1], b + color[2]
        pixel += LANES
    color, inside = load_lab(lab, pixel), where(lane_numbers(0) < end - pixel, 1, 0)
    return light + inside * color[0], a + inside * color[1], b + inside * color[2]


@inline
def _sum_feature(features: Floats, feature: int, pixel: Integer, end: Integer) -> Lanes:
    values = spread(0)
    while end - pixel > LANES:
        values += load(features, (feature, pixel))
        pixel += LANES
    return values + load_where(features, (feature, pixel), lane_numbers(0) < end - pixel)


@kernel
def average(starts: Indices, owners: Indices, sizes: Ints, lab: Shorts, features: Floats) -> Floats:
    """Return each superpixel's mean L, a, b and features; these come as [feature, pixel]."""
    depth = 3 + len(features)
    # Sums stay in lanes until the end, because adding across lanes is slow.
    sums = aligned_zeros(len(sizes), depth * LANES)
    for run in range(len(owners)):
        start, end, owner = np.int64(starts[run]), np.int64(starts[run + 1]), owners[run]
        color = _sum_colors(lab, start, end)
        for axis in range(3):
            add_to(sums, (owner, axis * LANES), color[axis])
        for axis in range(3, depth):
            add_to(sums, (owner, axis * LANES), _sum_feature(features, axis - 3, start, end))
    means = np.empty((len(sizes), depth), np.float32)
    for i in range(len(sizes)):
        for axis in range(depth):
            unit = LAB_SCALE if axis < 3 else 1
            means[i, axis] = total(load(sums, (i, axis * LANES))) / (unit * sizes[i])
    return means
