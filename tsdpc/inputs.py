"""Checks callers' arguments and gives the kernels the one array layout they are compiled for."""

import operator

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_SIDE = 65_535
MAX_PIXELS = 250_000_000


def as_rgb(image: ArrayLike) -> NDArray[np.uint8]:
    """Return a grey, RGB or RGBA image as contiguous H x W x 3 bytes."""
    pixels = np.asarray(image)
    shape = pixels.shape
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or pixels.size == 0:
        raise ValueError(
            f"image must be H x W (grey), H x W x 3 (RGB) or H x W x 4 (RGBA), not {shape}"
        )
    if max(shape[:2]) > MAX_SIDE or shape[0] * shape[1] > MAX_PIXELS:
        raise ValueError(
            f"image is {shape[0]} x {shape[1]}; the limit is {MAX_SIDE:,} pixels a side "
            f"and {MAX_PIXELS:,} in all"
        )
    pixels = pixels[..., :3]
    if pixels.dtype.kind == "f":
        pixels = _float_to_bytes(pixels)
    elif pixels.dtype != np.uint8:
        raise TypeError(f"image must be uint8 (0 to 255) or float (0 to 1), not {pixels.dtype}")
    if pixels.shape[2] == 3 and pixels.strides[1:] == (3, 1):
        return np.require(pixels, requirements=["C", "W"])
    # Copying a channel at a time is three times as quick as NumPy's three bytes at a time.
    rgb = np.empty((*shape[:2], 3), np.uint8)
    for channel in range(3):
        rgb[..., channel] = pixels[..., channel % pixels.shape[2]]
    return rgb


def _float_to_bytes(pixels: NDArray[np.floating]) -> NDArray[np.uint8]:
    low, high = float(pixels.min()), float(pixels.max())
    if not np.isfinite([low, high]).all():
        raise ValueError("image holds NaN or infinity")
    if low < -0.5 or high > 1.5:
        raise ValueError(f"a float image runs from 0 to 1, but this one from {low:g} to {high:g}")
    codes = np.multiply(pixels, 255, dtype=np.float32)
    codes.clip(0, 255, out=codes)
    return np.asarray(np.rint(codes, out=codes), np.uint8)


def as_features(features: ArrayLike | None, height: int, width: int) -> NDArray[np.float32]:
    """Return per-pixel features as contiguous K x (H W) floats; K is 0 where there are none."""
    if features is None:
        return np.empty((0, height * width), np.float32)
    values = np.asarray(features, dtype=np.float32)
    if values.ndim not in (2, 3) or values.shape[:2] != (height, width):
        raise ValueError(
            f"features must be {height} x {width} or {height} x {width} x K like the image, "
            f"not {values.shape}"
        )
    planes = np.atleast_3d(values).transpose(2, 0, 1)
    return np.require(planes, requirements=["C", "A", "W"]).reshape(len(planes), height * width)


def as_count(name: str, value: int) -> int:
    """Return a positive whole number."""
    try:
        count = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if count < 1:
        raise ValueError(f"{name} must be at least 1, not {count}")
    return count


def as_superpixel_count(value: int, n_pixels: int, limit: int) -> int:
    """Return how many superpixels to aim for: at most one for each pixel."""
    count = min(as_count("n_superpixels", value), n_pixels)
    if count > limit:
        raise ValueError(f"n_superpixels must be at most {limit:,}, not {value:,}")
    return count
