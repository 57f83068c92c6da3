"""Make SLIC's clusters connected, working on runs of equal labels instead of on pixels.

Pixels are numbered along the rows. Run i covers pixels `starts[i]` to `starts[i + 1]` of one row.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from tsdpc.kernels.common import Floats, Indices, Integer, Ints, Shorts, inline, kernel
from tsdpc.kernels.lanes import LANES, bits, count_bits, load, store
from tsdpc.kernels.slic import Grid

WORD = 64
"""Pixels are flagged a word at a time, so a label array needs this many spare items at each end."""
_ONE = np.uint64(1)


class Runs(NamedTuple):
    starts: Indices
    flags: NDArray[np.uint64]
    """One bit per pixel, set where a run starts."""
    before: Indices
    """How many runs start before each word of `flags`."""


class Pieces(NamedTuple):
    """Connected pieces, numbered in the order of their first pixels."""

    of_run: Indices
    firsts: Indices
    sizes: Indices


@inline
def _differences(labels: Ints, first: int, back: int) -> np.uint64:
    """Flag which of WORD pixels differ from the pixel `back` places earlier."""
    word = np.uint64(0)
    for lane in range(0, WORD, LANES):
        differs = load(labels, first + lane) != load(labels, first + lane - back)
        word |= bits(differs) << np.uint64(lane)
    return word


@inline
def _within(first: int, n_pixels: Integer) -> np.uint64:
    """Flag which of WORD pixels lie inside the image."""
    return ~np.uint64(0) >> np.uint64(max(0, first + WORD - n_pixels))


@inline
def _run_at(runs: Runs, pixel: Integer) -> Integer:
    word, bit = np.uint64(pixel) >> np.uint64(6), np.uint64(pixel) & np.uint64(63)
    return runs.before[word] + count_bits(runs.flags[word] << (np.uint64(63) - bit)) - _ONE


@kernel
def find_runs(labels: Ints, height: int, width: int) -> Runs:
    """Cut each row of the flat array `labels` wherever the label changes."""
    n_pixels = height * width
    n_words = (n_pixels + WORD - 1) // WORD
    flags, before = np.zeros(n_words, np.uint64), np.empty(n_words, np.uint32)
    for pixel in range(0, n_pixels, width):
        flags[pixel // WORD] |= _ONE << np.uint64(pixel % WORD)
    count = np.uint64(0)
    for word in range(n_words):
        flags[word] |= _differences(labels, word * WORD, 1) & _within(word * WORD, n_pixels)
        before[word] = count
        count += count_bits(flags[word])
    starts = np.empty(np.int64(count) + 1, np.uint32)
    for word in range(n_words):
        rest, run = flags[word], np.uint64(before[word])
        while rest:
            starts[run] = word * WORD + np.int64(trailing_zeros(rest))
            rest, run = rest & (rest - _ONE), run + _ONE
    starts[count] = n_pixels
    return Runs(starts, flags, before)


@inline
def _root(parents: Indices, run: Integer) -> Integer:
    root = parents[parents[run]]
    while parents[root] != root:
        parents[root] = parents[parents[root]]
        root = parents[root]
    return root


@kernel
def _link(labels: Ints, width: int, runs: Runs) -> Indices:
    """Join runs that touch one of their label in the row above (union-find).

    Each run's parent is an earlier run of its piece; the piece's first run is its own parent.
    """
    n_pixels = np.int64(runs.starts[-1])
    parents = np.empty(len(runs.starts) - 1, np.uint32)
    for run in range(len(parents)):
        parents[run] = run
    for word in range(width // WORD, len(runs.flags)):
        first = word * WORD
        same = ~_differences(labels, first, width) & _within(first, n_pixels)
        same &= ~np.uint64(0) << np.uint64(max(0, width - first))
        # One pixel of each stretch of contact is enough.
        contacts = same & (runs.flags[word] | ~(same << _ONE))
        while contacts:
            pixel = first + np.int64(trailing_zeros(contacts))
            contacts &= contacts - _ONE
            run = _run_at(runs, pixel)
            lower, upper = _root(parents, run), _root(parents, _run_at(runs, pixel - width))
            parents[max(lower, upper)] = min(lower, upper)
    return parents


@kernel
def find_pieces(labels: Ints, width: int, runs: Runs) -> Pieces:
    """Group the runs into the connected pieces of each label."""
    of_run = _link(labels, width, runs)
    firsts, sizes = np.empty(len(of_run) + 1, np.uint32), np.zeros(len(of_run), np.uint32)
    count = 0
    for run in range(len(of_run)):
        # Without a branch: number the run as a new piece, then copy its parent's number.
        parent = of_run[run]
        firsts[np.uint64(count)], of_run[run] = runs.starts[run], count
        count += parent == run
        of_run[run] = of_run[parent]
        sizes[of_run[run]] += runs.starts[run + 1] - runs.starts[run]
    return Pieces(of_run, firsts[:count], sizes[:count])


@kernel
def _worth_keeping(labels: Ints, pieces: Pieces, n_labels: int, area: float) -> NDArray[np.bool_]:
    """Keep a piece that is a good part of a cell's `area`, or the best that its label has."""
    largest = np.zeros(n_labels, np.uint32)
    for piece, pixel in enumerate(pieces.firsts):
        largest[labels[pixel]] = max(largest[labels[pixel]], pieces.sizes[piece])
    keep = np.empty(len(pieces.sizes), np.bool_)
    for piece, pixel in enumerate(pieces.firsts):
        size = pieces.sizes[piece]
        keep[piece] = size >= area / (20 if size == largest[labels[pixel]] else 4)
    return keep


@inline
def _mismatch(lab: Shorts, pixel: Integer, centers: Floats, center: Integer) -> np.float32:
    squares = np.float32(0)
    for axis in range(3):
        squares += (np.float32(lab[axis, pixel]) - centers[axis, center]) ** 2
    return squares


@kernel
def merge_scraps(
    labels: Ints, lab: Shorts, grid: Grid, centers: Floats, runs: Runs, pieces: Pieces
) -> tuple[Indices, int]:
    """Return each run's superpixel, and how many superpixels there are.

    A scrap joins the superpixel above or left of its first pixel, whichever is nearer in colour.
    Scraps that precede every kept piece end up in superpixel 0, which touches them.
    """
    area = grid.height * grid.width / (grid.rows * grid.columns)
    keep = _worth_keeping(labels, pieces, centers.shape[1], area)
    owners, homes = np.zeros(len(keep), np.uint32), np.zeros(len(keep), np.uint32)
    count = 0
    for piece in range(len(keep)):
        pixel = np.int64(pieces.firsts[piece])
        if keep[piece]:
            owners[piece], homes[count] = count, labels[pixel]
            count += 1
        elif pixel:
            above = pixel - grid.width if pixel >= grid.width else pixel - 1
            left = pixel - 1 if pixel % grid.width else above
            upper = owners[pieces.of_run[_run_at(runs, above)]]
            beside = owners[pieces.of_run[_run_at(runs, left)]]
            to_upper = _mismatch(lab, pixel, centers, homes[upper])
            to_beside = _mismatch(lab, pixel, centers, homes[beside])
            owners[piece] = upper if to_upper < to_beside else beside
    return look_up(owners, pieces.of_run), max(count, 1)


@kernel
def look_up(table: Indices | Ints, indices: Indices) -> Indices:
    """`table[indices]`, without the checks and temporary arrays of numba's own."""
    values = np.empty(len(indices), np.uint32)
    for i in range(len(indices)):
        values[i] = table[indices[i]]
    return values


@kernel
def paint(starts: Indices, values: Indices, image: Ints) -> None:
    """Fill each run with its value. What spills past a run, the next one overwrites."""
    for run in range(len(values)):
        pixel, end = np.int64(starts[run]), np.int64(starts[run + 1])
        while True:
            store(image, pixel, values[run])
            pixel += LANES
            if pixel >= end:
                break
