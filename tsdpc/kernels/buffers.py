"""The image-sized arrays, with the spare items that the kernels' lanes run over.

NumPy allocates them because it asks for huge pages and numba does not: at 4K that halves the time.
"""

import numpy as np

from tsdpc.kernels.common import Ints, Shorts
from tsdpc.kernels.connect import WORD


def lab(n_pixels: int) -> Shorts:
    return np.empty((3, n_pixels + WORD), np.int16)


def labels(count: int, n_pixels: int) -> Ints:
    """Flat images. Freed as separate blocks, glibc would hand them back and fault them in anew."""
    return np.empty((count, n_pixels + 2 * WORD), np.int32)[:, WORD:-WORD]
