"""What a segmentation returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

CUTOFFS: NDArray[np.float64] = np.arange(1, 21) / 20
"""The cutoff distances that the entropy search tries: 0.05, 0.10, ... 1."""
CUTOFFS.flags.writeable = False


@dataclass(frozen=True, eq=False)
class Segmentation:
    """An H x W image split into n superpixels, and those into clusters."""

    labels: NDArray[np.int32]
    """H x W: each pixel's cluster, an index into `centers`."""
    superpixels: NDArray[np.int32]
    """H x W: each pixel's superpixel, 0 to n - 1."""
    clusters: NDArray[np.int32]
    """n: each superpixel's cluster, so that `labels` is `clusters[superpixels]`."""
    sizes: NDArray[np.int32]
    """n: each superpixel's pixel count."""
    means: NDArray[np.float32]
    """n x (3 + K): each superpixel's mean L, a and b, then its mean features."""
    positions: NDArray[np.float32]
    """n x 2: each superpixel's mean row and column."""
    density: NDArray[np.float64]
    """n: local density at `cutoff` (rho, Eq. 4)."""
    delta: NDArray[np.float32]
    """n: colour distance, 0 to 1, to the nearest denser superpixel (Eq. 7)."""
    gamma: NDArray[np.float32]
    """n: the decision value, density times delta (Eq. 8)."""
    centers: NDArray[np.int32]
    """The superpixel at the centre of each cluster, highest gamma first."""
    cutoff: float
    """The member of `CUTOFFS` with the least entropy."""
    entropy: NDArray[np.float64]
    """The entropy of the densities at each of `CUTOFFS` (Eq. 6)."""
