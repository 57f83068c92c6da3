"""From densities to clusters: distance, decision value, centres and assignment (Eq. 7-9)."""

import math

import numpy as np

from tsdpc.kernels.common import Floats, Ints, aligned_zeros, kernel, padded
from tsdpc.kernels.density import AXES, squared_distances
from tsdpc.kernels.lanes import (
    LANES,
    greatest,
    lane_numbers,
    load_where,
    maximum,
    minimum,
    spread,
    store,
    where,
)


@kernel
def descending(values: Floats) -> Ints:
    """The indices from the highest value to the lowest; ties keep their order.

    Counting the higher values in lanes beats a sort's branches up to thousands of points, and
    beyond that costs little beside the density.
    """
    n = len(values)
    order, ranks = np.empty(n, np.int32), np.empty(padded(n), np.int32)
    for i in range(0, n, LANES):
        own, rank = load_where(values, i, lane_numbers(i) < n), spread(0)
        for j in range(i):
            rank += where(own <= values[np.uint64(j)], 1, 0)
        for j in range(i, n):
            rank += where(own < values[np.uint64(j)], 1, 0)
        for j in range(i, min(i + LANES, n)):
            rank += where(own == values[j], where(lane_numbers(i) > j, 1, 0), 0)
        store(ranks, i, rank)
    for i in range(n):
        order[ranks[i]] = i
    return order


@kernel
def by_axis(points: Floats, order: Ints) -> Floats:
    """Rearrange [point, axis] as [axis, point], with the points in the given order."""
    table = aligned_zeros((points.shape[1] + AXES - 1) // AXES * AXES, len(order))
    for axis in range(points.shape[1]):
        for rank in range(len(order)):
            table[axis, rank] = points[order[rank], axis]
    return table


@kernel
def nearest_denser(means: Floats, order: Ints, low: float, span: float) -> tuple[Floats, Ints]:
    """Eq. 7: delta, the normalised colour distance to the nearest denser point, and that point.

    The densest point has none, and takes its distance to the farthest point.
    """
    n, colors = len(order), by_axis(means, order)
    squares, nearest_ranks = np.empty(padded(n), np.float32), np.empty(padded(n), np.int32)
    farthest = spread(0)
    for i in range(0, n, LANES):
        best, nearest = spread(np.inf), spread(0)
        for j in range(min(i + LANES, n)):
            candidate = where(lane_numbers(i) > j, squared_distances(colors, j, i), np.inf)
            best, nearest = minimum(candidate, best), where(candidate < best, j, nearest)
        store(squares, i, best)
        store(nearest_ranks, i, nearest)
        farthest = maximum(farthest, where(lane_numbers(i) < n, squared_distances(colors, 0, i), 0))
    squares[0] = greatest(farthest)
    delta, parents = np.empty(n, np.float32), np.empty(n, np.int32)
    for rank in range(n):
        delta[order[rank]] = min(max(0, (math.sqrt(squares[rank]) - low) / span), 1) if span else 0
        parents[order[rank]] = order[nearest_ranks[rank]]
    return delta, parents


@kernel
def count_centers(gamma: Floats, ranked: Ints) -> int:
    """Eq. 9: the rank at which the sorted decision values bend most sharply."""
    n = len(ranked)
    high, low = np.float64(gamma[ranked[0]]), np.float64(gamma[ranked[n - 1]])
    count, sharpest = 1, -1.0
    for i in range(2, n):
        value = (gamma[ranked[i - 1]] - low) / (high - low)
        phi = abs((1 - value) / (i - 1) - value / (n - i)) / (i - 1) ** 2
        if phi > sharpest:
            count, sharpest = i, phi
    return count


@kernel
def choose_centers(gamma: Floats, n_centers: int) -> Ints:
    """The points of highest gamma: `n_centers` of them or, if that is 0, as many as Eq. 9 says.

    A point whose gamma is 0 repeats a denser point's colour, and is never a second centre.
    """
    ranked = descending(gamma)
    count = min(n_centers or count_centers(gamma, ranked), len(gamma))
    while count > 1 and gamma[ranked[count - 1]] == 0:
        count -= 1
    return ranked[:count]


@kernel
def follow_parents(order: Ints, parents: Ints, centers: Ints) -> Ints:
    """Give every other point the cluster of its nearest denser point."""
    clusters = np.full(len(order), -1, np.int32)
    clusters[order[0]] = 0  # it has no parent, and is no centre if gamma is 0 throughout
    for cluster in range(len(centers)):
        clusters[centers[cluster]] = cluster
    for i in order:
        if clusters[i] < 0:
            clusters[i] = clusters[parents[i]]
    return clusters
