"""Random fields that look like things in nature."""

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float32]


def fractal_noise(
    random: np.random.Generator, side: int, largest: float, smallest: float, slope: float = 1.0
) -> Field:
    """A square tile that wraps, with unit spread and features between two sizes in pixels."""
    frequency = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side))
    strength = (frequency + 1 / largest) ** -(slope + 1) * np.exp(-((frequency * smallest) ** 2))
    strength[0, 0] = 0
    field = np.fft.irfft2(np.fft.rfft2(random.normal(size=(side, side))) * strength)
    return np.asarray(field / field.std(), np.float32)


def look_up(tile: Field, x: NDArray[np.floating], y: NDArray[np.floating]) -> Field:
    """The tile's values at these places, wrapping round."""
    return np.asarray(tile[y.astype(int) % len(tile), x.astype(int) % len(tile)])
