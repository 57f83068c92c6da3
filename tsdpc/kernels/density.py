"""Local density at every cutoff, and the entropy that chooses among them (Eq. 3-6).

Points are tables of [axis, point]. Distances are recomputed where needed, which is as quick as
reading them back and keeps memory linear in the number of points.
"""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from tsdpc.kernels.common import Doubles, Floats, add_to, aligned_zeros, inline, kernel
from tsdpc.kernels.lanes import (
    LANES,
    Lanes,
    greatest,
    lane_numbers,
    least,
    load,
    maximum,
    minimum,
    spread,
    sqrt,
    store,
    total,
    where,
)
from tsdpc.result import CUTOFFS

_STEPS = len(CUTOFFS)
_DEGREE = 7
AXES = 4
"""Tables of points are filled up with zeros to a multiple of this many axes."""
_FLAT = 0.02
"""Distances that span less than this are equal but for rounding, which Eq. 3 would magnify."""


def _fit_gaussian(cutoff: float) -> Doubles:
    """exp(-t / cutoff^2) for t from 0 to 1, as a polynomial that is exactly 1 at 0."""
    slope = Chebyshev.interpolate(lambda t: np.expm1(-t / cutoff**2) / t, _DEGREE - 1, (0, 1))
    return np.append(slope.convert(kind=Polynomial).coef[::-1], 1)


_GAUSSIANS = np.array([_fit_gaussian(cutoff) for cutoff in CUTOFFS[_STEPS // 2 :]], np.float32)


@inline
def squared_distances(points: Floats, i: int, j: int) -> Lanes:
    """From point i to the LANES points from j on."""
    squares = spread(0)
    # AXES at a time: a loop of unknown length around each axis costs more than the arithmetic.
    for first in range(0, len(points), AXES):
        for axis in range(AXES):
            row = np.uint64(first + axis)
            difference = load(points, (row, j)) - points[row, np.uint64(i)]
            squares += difference * difference
    return squares


@kernel
def distance_range(points: Floats, n: int) -> tuple[float, float]:
    """Eq. 3's D_min and D_max - D_min, over pairs of different points.

    Where all distances are equal the span is 0, and each of them normalises to 0.
    """
    low, high = spread(np.inf), spread(0)
    for j in range(0, n, LANES):
        for i in range(j + 1, n):
            squares, earlier = squared_distances(points, i, j), lane_numbers(j) < i
            low = minimum(low, where(earlier, squares, np.inf))
            high = maximum(high, where(earlier, squares, 0))
    nearest, farthest = math.sqrt(least(low)), math.sqrt(greatest(high))
    return (nearest, farthest - nearest) if farthest - nearest > _FLAT else (farthest + _FLAT, 0.0)


@inline
def _measure_pairs(
    positions: Floats, colors: Floats, i: int, low: float, scale: float, pairs: Floats
) -> None:
    """From i to each earlier point: the normalised distance, and the colour distance, squared."""
    for j in range(0, i, LANES):
        earlier = lane_numbers(j) < i
        distance = where(earlier, (sqrt(squared_distances(positions, i, j)) - low) * scale, 0)
        store(pairs, (0, j), distance * distance)
        store(pairs, (1, j), where(earlier, squared_distances(colors, i, j), np.inf))


@inline
def _gaussian(step: int, squares: Lanes) -> Lanes:
    row = np.uint64(step - _STEPS // 2)
    value = spread(_GAUSSIANS[row, 0])
    for power in range(1, _DEGREE + 1):
        value = value * squares + _GAUSSIANS[row, power]
    return value


@inline
def _add_pairs(density: Floats, step: int, i: int, gate: float, pairs: Floats, halve: bool) -> None:
    """Eq. 4 at one cutoff: add the weight of each pair that passes the gate to both its points."""
    own = spread(0)
    for j in range(0, i, LANES):
        if halve:
            weight = maximum(load(pairs, (2, j)), 1e-9)  # subnormal floats are slow
            weight *= weight
            weight *= weight
        else:
            weight = _gaussian(step, load(pairs, (0, j)))
        store(pairs, (2, j), weight)
        weight = where(load(pairs, (1, j)) <= gate, weight, 0)
        add_to(density, (step, j), weight)
        own += weight
    density[step, i] = total(own)


@kernel
def densities(
    positions: Floats, colors: Floats, n: int, color_low: float, color_span: float
) -> Floats:
    """Eq. 4 as [cutoff, point]: rho_i = sum of exp(-(d_ij / d_c)^2) over j with d_Lab_ij <= d_c.

    Each point's own 1 is left out: in float32 it would round away a lone point's faint neighbours.

    The ten widest Gaussians are smooth enough for polynomials. Halving a cutoff raises its
    Gaussian to the fourth power, which gives the other ten.
    """
    low, span = distance_range(positions, n)
    scale = 1 / span if span else 0.0
    gates = np.empty(_STEPS, np.float32)
    for step in range(_STEPS):
        gates[step] = (color_low + CUTOFFS[step] * color_span) ** 2
    gates[-1] = 1e38  # every pair passes, whatever the rounding
    density, pairs = aligned_zeros(_STEPS, n), aligned_zeros(3, n)
    for i in range(n):
        _measure_pairs(positions, colors, i, low, scale, pairs)
        for widest in range(_STEPS // 2, _STEPS):
            step = widest
            _add_pairs(density, step, i, gates[step], pairs, False)
            while step % 2:
                step //= 2
                _add_pairs(density, step, i, gates[step], pairs, True)
    return density


@kernel
def entropies(density: Floats, n: int) -> Doubles:
    """Eq. 6 at each cutoff: H = -sum of p log p, where p = rho / sum of rho."""
    entropy = np.empty(_STEPS)
    for step in range(_STEPS):
        mass = weighted = 0.0
        for i in range(n):
            rho = density[step, i] + np.float32(1)
            mass += rho
            weighted += rho * math.log(rho)
        entropy[step] = math.log(mass) - weighted / mass
    return entropy
