"""sRGB to CIE Lab (D65), within 0.05 of the exact values."""

import numpy as np

from tsdpc.kernels.common import Bytes, Shorts, inline, kernel
from tsdpc.kernels.lanes import (
    LANES,
    Lanes,
    from_pattern,
    load,
    load_triples,
    store,
    to_pattern,
    where,
)

LAB_SCALE = 128
"""Lab is stored as int16 in steps of 1 / LAB_SCALE, which halves the memory traffic."""

_TO_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
_TO_XYZ /= _TO_XYZ.sum(axis=1, keepdims=True)  # relative to white

_CODES = np.arange(11, 256)
_LIGHT = ((_CODES / 255 + 0.055) / 1.055) ** 2.4
# The weights follow Lab's slope, which makes errors in the shadows count for more.
_GAMMA = tuple(np.polyfit(_CODES, _LIGHT, 5, w=np.maximum(_LIGHT, 0.008856) ** (-2 / 3)))


@inline
def _linear(code: Lanes) -> Lanes:
    """Undo sRGB's gamma. A polynomial is quicker than a table look-up in each lane."""
    light = code * _GAMMA[0] + _GAMMA[1]
    for coefficient in _GAMMA[2:]:
        light = light * code + coefficient
    return where(code > 10, light, code * (1 / 255 / 12.92))


@inline
def _compress(t: Lanes) -> Lanes:
    """Lab's f(t): the cube root, with a straight piece near zero."""
    # Guess r = t^(-1/3) from the float's exponent, then correct by the series of (1 - e)^(-2/3).
    r = from_pattern(0x54A2_3000 - to_pattern(t) * (1 / 3))
    root = t * r * r
    e = 1 - root * r
    root *= 1 + e * (2 / 3 + e * (5 / 9 + e * (40 / 81)))
    return where(t > 0.008856, root, t * 7.787 + 16 / 116)


@inline
def _convert(rgb: Bytes, source: int, lab: Shorts, pixel: int) -> None:
    r, g, b = load_triples(rgb, source)
    r, g, b = _linear(r), _linear(g), _linear(b)
    # As differences from green, so that a grey has X = Y = Z exactly.
    r, b = r - g, b - g
    x = _compress(g + r * _TO_XYZ[0, 0] + b * _TO_XYZ[0, 2])
    y = _compress(g + r * _TO_XYZ[1, 0] + b * _TO_XYZ[1, 2])
    z = _compress(g + r * _TO_XYZ[2, 0] + b * _TO_XYZ[2, 2])
    store(lab, (0, pixel), y * (116 * LAB_SCALE) - 16 * LAB_SCALE)
    store(lab, (1, pixel), (x - y) * (500 * LAB_SCALE))
    store(lab, (2, pixel), (y - z) * (200 * LAB_SCALE))


@inline
def load_lab(lab: Shorts, pixel: int) -> tuple[Lanes, Lanes, Lanes]:
    return load(lab, (0, pixel)), load(lab, (1, pixel)), load(lab, (2, pixel))


@kernel
def to_lab(rgb: Bytes, lab: Shorts) -> None:
    """Convert flattened RGB pixels to three flat planes: L, a and b, times LAB_SCALE."""
    n_pixels = rgb.size // 3
    whole = n_pixels - n_pixels % LANES
    for pixel in range(0, whole, LANES):
        _convert(rgb, 3 * pixel, lab, pixel)
    # The caller's array has no spare items, so its last pixels go through one that has.
    rest = np.zeros(3 * LANES, np.uint8)
    for i in range(3 * whole, rgb.size):
        rest[i - 3 * whole] = rgb[i]
    _convert(rest, 0, lab, whole)
