"""The method from end to end. Each entry point is one call that holds no GIL."""

import numpy as np

from tsdpc.kernels import connect, density, describe, peaks, slic
from tsdpc.kernels.color import to_lab
from tsdpc.kernels.common import Bytes, Doubles, Floats, Indices, Ints, Shorts, kernel


@kernel
def find_superpixels(
    rgb: Bytes, height: int, width: int, n_superpixels: int, lab: Shorts, image: Ints
) -> tuple[Indices, Indices, int]:
    """Fill `lab` and the superpixel `image`; return its runs' starts, their owners, the count."""
    to_lab(rgb, lab)
    grid = slic.make_grid(height, width, n_superpixels)
    centers = slic.find_centers(lab, grid)
    slic.assign(lab, grid, centers, image)
    runs = connect.find_runs(image, height, width)
    pieces = connect.find_pieces(image, width, runs)
    owners, count = connect.merge_scraps(image, lab, grid, centers, runs, pieces)
    connect.paint(runs.starts, owners, image)
    return runs.starts, owners, count


@kernel
def cluster_points(
    positions: Floats, means: Floats, n_centers: int
) -> tuple[Ints, Doubles, Floats, Floats, Ints, int, Doubles]:
    """Return clusters, density, delta, gamma, centres, the cutoff's index and the entropies."""
    n = len(means)
    as_given = np.arange(np.int32(n), dtype=np.int32)
    places, colors = peaks.by_axis(positions, as_given), peaks.by_axis(means, as_given)
    low, span = density.distance_range(colors, n)
    candidates = density.densities(places, colors, n, low, span)
    entropy = density.entropies(candidates, n)
    best = int(entropy.argmin())
    rho, excess = np.empty(n), np.empty(n, np.float32)
    for i in range(n):
        rho[i] = 1.0 + candidates[best, i]
        excess[i] = rho[i] - 1  # float32 that sorts as rho does, ties included
    order = peaks.descending(excess)
    delta, parents = peaks.nearest_denser(means, order, low, span)
    gamma = (rho * delta).astype(np.float32)  # Eq. 8
    centers = peaks.choose_centers(gamma, n_centers)
    return peaks.follow_parents(order, parents, centers), rho, delta, gamma, centers, best, entropy


@kernel
def _zero_unusable(means: Floats) -> bool:
    """Replace values that would break the ordering of densities, and say if there were any."""
    found = False
    for i in range(means.shape[0]):
        for axis in range(3, means.shape[1]):
            if not abs(means[i, axis]) < 1e15:
                means[i, axis], found = 0, True
    return found


@kernel
def segment(
    rgb: Bytes,
    height: int,
    width: int,
    n_superpixels: int,
    features: Floats,
    n_centers: int,
    lab: Shorts,
    superpixels: Ints,
    labels: Ints,
) -> tuple[Ints, Floats, Floats, bool, tuple[object, ...]]:
    """Fill the last three arrays, and return what is known of each superpixel."""
    starts, owners, count = find_superpixels(rgb, height, width, n_superpixels, lab, superpixels)
    sizes, positions = describe.locate(starts, owners, count, width)
    means = describe.average(starts, owners, sizes, lab, features)
    # Not raised here, where an exception would leak every array.
    unusable = _zero_unusable(means)
    clustering = cluster_points(positions, means, n_centers)
    connect.paint(starts, connect.look_up(clustering[0], owners), labels)
    return sizes, means, positions, unusable, clustering
