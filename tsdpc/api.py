"""The public functions."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tsdpc.inputs import as_count, as_features, as_rgb
from tsdpc.result import CUTOFFS, Segmentation


def slic(image: ArrayLike, n_superpixels: int = 500) -> NDArray[np.int32]:
    """Split an image into about `n_superpixels` connected regions of like colour."""
    from tsdpc import first

    return first.superpixels(as_rgb(image), as_count("n_superpixels", n_superpixels))[0]


def segment(
    image: ArrayLike,
    n_superpixels: int = 500,
    *,
    features: ArrayLike | None = None,
    n_centers: int | None = None,
) -> Segmentation:
    """Cluster an image by the paper's method."""
    from tsdpc import first

    rgb = as_rgb(image)
    extra = as_features(features, *rgb.shape[:2])
    wanted = 0 if n_centers is None else as_count("n_centers", n_centers)
    superpixels, lab = first.superpixels(rgb, as_count("n_superpixels", n_superpixels))
    sizes, positions, means = first.describe(superpixels, lab, extra)
    clusters, density, delta, gamma, centers, best, entropy = first.cluster(
        positions, means, wanted
    )
    return Segmentation(
        clusters[superpixels], superpixels, clusters, sizes, means, positions,
        density, delta, gamma, centers, float(CUTOFFS[best]), entropy,
    )  # fmt: skip


def warm_up() -> None:
    """Compile or load every kernel now, so that the first real call is as quick as the rest."""
    segment(np.zeros((8, 8, 3), np.uint8))
