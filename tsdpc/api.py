"""The public functions. They check their arguments and leave the loops to the kernels."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tsdpc.inputs import as_count, as_features, as_rgb, as_superpixel_count
from tsdpc.result import CUTOFFS, Segmentation

MAX_SUPERPIXELS = 4_000_000
MAX_CLUSTERED = 100_000
"""Clustering compares every pair of superpixels; this many take seconds."""


def slic(image: ArrayLike, n_superpixels: int = 500) -> NDArray[np.int32]:
    """Split an image into superpixels: small connected regions of like colour.

    Args:
        image: H x W grey, H x W x 3 RGB or H x W x 4 RGBA (alpha is ignored), as uint8 or as
            floats from 0 to 1.
        n_superpixels: About how many to make. There is at most one for each pixel.

    Returns:
        H x W superpixel indices, from 0 and without gaps.

    Reference:
        Achanta et al., "SLIC Superpixels Compared to State-of-the-Art Superpixel Methods", 2012.
    """
    rgb = as_rgb(image)
    height, width = rgb.shape[:2]
    count = as_superpixel_count(n_superpixels, height * width, MAX_SUPERPIXELS)
    from tsdpc.kernels import buffers, compiled

    superpixels: NDArray[np.int32] = buffers.labels(1, height * width)[0]
    compiled.slic(rgb.ravel(), height, width, count, buffers.lab(height * width), superpixels)
    return superpixels.reshape(height, width)


def segment(
    image: ArrayLike,
    n_superpixels: int = 500,
    *,
    features: ArrayLike | None = None,
    n_centers: int | None = None,
) -> Segmentation:
    """Split an image into superpixels, and cluster those by their density peaks.

    With the defaults this is the paper's method, which nearly always finds two clusters. It does
    not say which of them, if any, is smoke.

    Args:
        image: As for `slic`.
        n_superpixels: As for `slic`. More follow finer shapes; the clustering's time grows with
            the square of their number.
        features: H x W or H x W x K values that become further axes beside L, a and b. Scale them
            to Lab units, in which black to white is 100. They do not shape the superpixels.
        n_centers: How many clusters to make, in place of the paper's automatic choice. An image
            with fewer distinct superpixels gives fewer.

    Raises:
        ValueError: A shape is wrong, a value is NaN or infinite, or a count is out of range.
        TypeError: The image is neither uint8 nor float, or a count is not a whole number.
    """
    rgb = as_rgb(image)
    height, width = rgb.shape[:2]
    count = as_superpixel_count(n_superpixels, height * width, MAX_CLUSTERED)
    planes = as_features(features, height, width)
    wanted = 0 if n_centers is None else min(as_count("n_centers", n_centers), height * width)
    from tsdpc.kernels import buffers, compiled

    lab = buffers.lab(height * width)
    superpixels, labels = buffers.labels(2, height * width)
    sizes, means, positions, unusable, clustering = compiled.segment(
        rgb.ravel(), height, width, count, planes, wanted, lab, superpixels, labels
    )
    if unusable:
        raise ValueError("features hold NaN, infinity or values beyond 1e15")
    clusters, density, delta, gamma, centers, best, entropy = clustering
    return Segmentation(
        labels=labels.reshape(height, width),
        superpixels=superpixels.reshape(height, width),
        clusters=clusters,
        sizes=sizes,
        means=means,
        positions=positions,
        density=density,
        delta=delta,
        gamma=gamma,
        centers=centers,
        cutoff=float(CUTOFFS[best]),
        entropy=entropy,
    )


def warm_up() -> None:
    """Compile or load the kernels of `segment` now, so that its first real call is quick."""
    segment(np.zeros((1, 1, 3), np.uint8))
