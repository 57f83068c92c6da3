"""From evidence to a mask, by way of TSDPC's regions."""

import numpy as np

import tsdpc
from monitor.arrays import Evidence, Mask, Picture

# Evidence is a fourth axis beside L, a and b, where black to white is 100.
_EVIDENCE_AXIS = 300
# The paper's rule nearly always gives two regions, which is too few for a small plume.
_REGIONS = 32


def regions(picture: Picture, evidence: Evidence, superpixels: int) -> tsdpc.Segmentation:
    features = evidence * np.float32(_EVIDENCE_AXIS)
    return tsdpc.segment(picture, superpixels, features=features, n_centers=_REGIONS)


def smoke_mask(found: tsdpc.Segmentation, threshold: float) -> Mask:
    """The union of the regions whose mean evidence reaches `threshold`."""
    excess = (found.means[:, 3] / _EVIDENCE_AXIS - threshold) * found.sizes
    smoky = np.bincount(found.clusters, excess) >= 0
    return smoky.take(found.labels)
