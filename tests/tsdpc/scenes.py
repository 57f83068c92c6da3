"""Seeded test pictures."""

import cv2
import numpy as np


def scene(seed, height=120, width=160):
    """Soft colour, some hard-edged discs and sensor noise; also which disc each pixel shows."""
    rng = np.random.default_rng(seed)
    image = cv2.resize(rng.uniform(40, 215, (3, 4, 3)), (width, height))
    objects = np.zeros((height, width), int)
    y, x = np.mgrid[:height, :width]
    for disc in range(1, 5):
        radius = rng.uniform(0.1, 0.25) * min(height, width)
        inside = np.hypot(y - rng.uniform(0, height), x - rng.uniform(0, width)) < radius
        image[inside], objects[inside] = rng.uniform(0, 255, 3), disc
    return (image + rng.normal(0, 3, image.shape)).clip(0, 255).astype(np.uint8), objects


def noise(seed, height, width):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), dtype=np.uint8)
