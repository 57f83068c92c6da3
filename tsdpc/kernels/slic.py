"""SLIC: k-means on position and colour, with centres that start on a grid.

The grid's points cut the image into blocks, and a pixel may join only the four centres that
started at its block's corners. That is SLIC's 2S x 2S search window, held where it began. The
centres settle on a few samples from each block; only the last assignment visits every pixel.

Centres and blocks are both numbered along rows of `columns + 2`. A ring of centres that are
infinitely far away surrounds the real ones, so that every block has four corners.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from tsdpc.kernels.color import LAB_SCALE, load_lab
from tsdpc.kernels.common import Floats, Ints, Shorts, add_to, aligned_zeros, inline, kernel, padded
from tsdpc.kernels.lanes import LANES, Lanes, lane_numbers, load, minimum, spread, store, where

COMPACTNESS = 10
"""The Lab distance that counts as much as one grid step."""
# 10 iterations on 8 x 8 samples explain only 0.2% more of an image's colour variance.
ITERATIONS = 4
SAMPLES_PER_SIDE = 4
_FAR = 1e15

Point: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes, Lanes]
"""L, a, b, row and column, scaled so that SLIC's distance is the Euclidean one."""


class Grid(NamedTuple):
    height: int
    width: int
    rows: int
    columns: int
    scale: float
    """From pixels to the units of a Point."""


@kernel
def make_grid(height: int, width: int, n_superpixels: int) -> Grid:
    """Choose nearly square cells, about `n_superpixels` of them and at most one per pixel."""
    rows = max(1, min(round(math.sqrt(n_superpixels * height / width)), height, n_superpixels))
    columns = max(1, min(round(n_superpixels / rows), width))
    step = math.sqrt(height * width / (rows * columns))
    return Grid(height, width, rows, columns, COMPACTNESS * LAB_SCALE / step)


@inline
def _edge(block: int, cells: int, pixels: int) -> int:
    """The first pixel of a block, along one axis."""
    return min(max(0, ((2 * block - 1) * pixels + cells) // (2 * cells)), pixels)


@inline
def _distance(p: Point, q: Point) -> Lanes:
    dl, da, db, dy, dx = p[0] - q[0], p[1] - q[1], p[2] - q[2], p[3] - q[3], p[4] - q[4]
    return dy * dy + dx * dx + dl * dl + da * da + db * db


@inline
def _nearest(point: Point, corners: tuple[Point, Point, Point, Point], pitch: int) -> Lanes:
    """The nearest corner's centre number, less the block's number."""
    d0, d1 = _distance(point, corners[0]), _distance(point, corners[1])
    d2, d3 = _distance(point, corners[2]), _distance(point, corners[3])
    upper, lower = where(d1 < d0, 1, 0), where(d3 < d2, pitch + 1, pitch)
    return where(minimum(d2, d3) < minimum(d0, d1), lower, upper)


@inline
def _points(table: Floats, row: int, i: int) -> Point:
    """LANES points from five rows of a table."""
    return (
        load(table, (row, i)),
        load(table, (row + 1, i)),
        load(table, (row + 2, i)),
        load(table, (row + 3, i)),
        load(table, (row + 4, i)),
    )


@inline
def _center(centers: Floats, center: int) -> Point:
    i = np.uint64(center)
    return centers[0, i], centers[1, i], centers[2, i], centers[3, i], centers[4, i]


@kernel
def _sample_positions(cells: int, pixels: int) -> Ints:
    """Evenly spaced pixels along one axis, [sample, block]; -1 lies outside the image."""
    side = min(SAMPLES_PER_SIDE, -(-pixels // cells))
    positions = np.empty((side, cells + 1), np.int32)
    for sample in range(side):
        for block in range(cells + 1):
            at = math.floor((block - 0.5 + (sample + 0.5) / side) * pixels / cells - 1e-6)
            positions[sample, block] = at if 0 <= at < pixels else -1
    return positions


@kernel
def _sample(lab: Shorts, grid: Grid) -> Floats:
    """Take samples as [6 x sample + axis, block]: a Point, then 1 if it is inside the image.

    With blocks along the lanes, the k-means needs no scattered reads or writes.
    """
    ys, xs = _sample_positions(grid.rows, grid.height), _sample_positions(grid.columns, grid.width)
    pitch = grid.columns + 2
    samples = aligned_zeros(6 * len(ys) * len(xs), (grid.rows + 1) * pitch)
    for row in range(grid.rows + 1):
        for sample in range(len(ys) * len(xs)):
            y, across = ys[sample // len(xs), row], sample % len(xs)
            for column in range(grid.columns + 1):
                x = xs[across, column]
                if y >= 0 and x >= 0:
                    block, pixel = np.uint64(row * pitch + column), np.uint64(y * grid.width + x)
                    for axis in range(3):
                        samples[6 * sample + axis, block] = lab[axis, pixel]
                    samples[6 * sample + 3, block] = y * grid.scale
                    samples[6 * sample + 4, block] = x * grid.scale
                    samples[6 * sample + 5, block] = 1
    return samples


@kernel
def _seed(grid: Grid) -> Floats:
    """Centres as [axis, centre]. They start alike in colour, so each first takes its own cell."""
    pitch = grid.columns + 2
    centers = aligned_zeros(5, padded((grid.rows + 1) * pitch) + pitch + 1)
    for center in range(centers.shape[1]):
        row, column = divmod(center, pitch)
        real = 0 < row <= grid.rows and 0 < column <= grid.columns
        centers[0, center] = 0 if real else _FAR
        centers[3, center] = ((row - 0.5) * grid.height / grid.rows - 0.5) * grid.scale
        centers[4, center] = ((column - 0.5) * grid.width / grid.columns - 0.5) * grid.scale
    return centers


@inline
def _tally(samples: Floats, choices: Floats, block: int, corner: int, sums: Floats) -> None:
    """Add up the samples that chose one corner, in LANES blocks at once."""
    light = a = b = y = x = count = spread(0)
    for sample in range(len(choices)):
        inside = load(samples, (6 * sample + 5, block))
        weight = where(load(choices, (sample, 0)) == corner, inside, 0)
        point = _points(samples, 6 * sample, block)
        light, a, b = light + weight * point[0], a + weight * point[1], b + weight * point[2]
        y, x, count = y + weight * point[3], x + weight * point[4], count + weight
    for axis, value in enumerate((light, a, b, y, x, count)):
        add_to(sums, (axis, block + corner), value)


@kernel
def _move(centers: Floats, samples: Floats, pitch: int) -> None:
    """One k-means step: move each centre to the mean of the samples nearest to it."""
    sums = aligned_zeros(6, centers.shape[1])
    choices = aligned_zeros(len(samples) // 6, LANES)
    for block in range(0, samples.shape[1], LANES):
        corners = (
            _points(centers, 0, block),
            _points(centers, 0, block + 1),
            _points(centers, 0, block + pitch),
            _points(centers, 0, block + pitch + 1),
        )
        for sample in range(len(choices)):
            point = _points(samples, 6 * sample, block)
            store(choices, (sample, 0), _nearest(point, corners, pitch))
        for corner in 0, 1, pitch, pitch + 1:
            _tally(samples, choices, block, corner, sums)
    for center in range(0, centers.shape[1], LANES):
        count = load(sums, (5, center))
        for axis in range(5):
            mean = load(sums, (axis, center)) / count
            store(centers, (axis, center), where(count > 0, mean, load(centers, (axis, center))))


@kernel
def find_centers(lab: Shorts, grid: Grid) -> Floats:
    """Run the k-means, and return the centres as [axis, centre]."""
    samples, centers = _sample(lab, grid), _seed(grid)
    for _ in range(ITERATIONS):
        _move(centers, samples, grid.columns + 2)
    return centers


@kernel
def assign(lab: Shorts, grid: Grid, centers: Floats, labels: Ints) -> None:
    """Write each pixel's nearest centre into the flat array `labels`."""
    pitch, scale = grid.columns + 2, np.float32(grid.scale)
    lefts = np.empty(pitch, np.int32)
    for column in range(pitch):
        lefts[column] = _edge(column, grid.columns, grid.width)
    for row in range(grid.rows + 1):
        top, bottom = _edge(row, grid.rows, grid.height), _edge(row + 1, grid.rows, grid.height)
        for y in range(top, bottom):
            for column in range(grid.columns + 1):
                block = row * pitch + column
                corners = (
                    _center(centers, block),
                    _center(centers, block + 1),
                    _center(centers, block + pitch),
                    _center(centers, block + pitch + 1),
                )
                # Lanes past the block's edge are wrong, until the next block overwrites them.
                for x in range(lefts[column], lefts[column + 1], LANES):
                    pixel = y * grid.width + x
                    light, a, b = load_lab(lab, pixel)
                    point = light, a, b, np.float32(y) * scale, lane_numbers(x) * scale
                    store(labels, pixel, _nearest(point, corners, pitch) + block)
