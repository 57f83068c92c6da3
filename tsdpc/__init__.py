"""Superpixels and density peak clustering (TSDPC) for colour images.

The method is that of "A New Smoke Segmentation Method Based on Improved Adaptive Density Peak
Clustering", Applied Sciences 13(3), 1281, 2023. numba is imported on the first call, not here.
"""

from tsdpc.api import segment, slic, warm_up
from tsdpc.result import CUTOFFS, Segmentation
from tsdpc.scoring import Measures, measures

__all__ = ["CUTOFFS", "Measures", "Segmentation", "measures", "segment", "slic", "warm_up"]
