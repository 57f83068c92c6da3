"""A rising plume: particles carried by eddies that rise with them. Lengths are pixels."""

import cv2
import numpy as np

from monitor.arrays import Size
from monitor.demo.noise import Field, fractal_noise, look_up

_PARTICLES_PER_S = 120_000
_LIFE_S = 7.0
_RISE, _WIND = 52.0, 13.0  # pixels a second
_TILE = 256
# Sheets of smoke at different depths, each stirred by eddies of its own.
_SHEETS = 5
_LIT, _SHADED = np.array([232, 231, 228], np.float32), np.array([126, 127, 132], np.float32)


class Plume:
    def __init__(self, random: np.random.Generator, source: tuple[float, float], size: Size):
        self._random, self._source, self._size = random, source, size
        # The curl of a smooth field stirs without piling up.
        streams = [fractal_noise(random, _TILE, 60, 5, 1.25) for _ in range(_SHEETS)]
        curls = [
            (np.roll(s, 1, 0) - np.roll(s, -1, 0), np.roll(s, -1, 1) - np.roll(s, 1, 1))
            for s in streams
        ]
        self._eddies = [(across / across.std(), down / down.std()) for across, down in curls]
        self._sheets = [np.zeros((3, 0), np.float32) for _ in range(_SHEETS)]  # x, y, age
        self._burning_s = 0.0

    def advance(self, step_s: float) -> None:
        self._burning_s += step_s
        for index, sheet in enumerate(self._sheets):
            sheet = np.hstack([sheet[:, sheet[2] < _LIFE_S], self._puff(index, step_s)])
            x, y, age = sheet
            lift = 0.75 * _RISE * self._burning_s
            across, down = (
                look_up(e, x + 9 * self._burning_s, y + lift) for e in self._eddies[index]
            )
            stirring = 13 + 7 * age.clip(0, 1.5)
            jitter = self._random.standard_normal((2, len(x)), np.float32) * 5
            x += step_s * (stirring * across + _WIND * np.sqrt(age) + jitter[0])
            y += step_s * (stirring * down - _RISE * (1 - 0.07 * age) + jitter[1])
            age += step_s
            self._sheets[index] = sheet

    def over(self, scene: Field) -> tuple[Field, Field]:
        """The scene seen through the smoke, and the smoke's opacity."""
        width, height = self._size
        picture, clearness = scene, np.ones((height, width), np.float32)
        for x, y, age in self._sheets:
            seen = (x >= 0) & (x < width) & (y >= 0) & (y < height)
            cells = y[seen].astype(int) * width + x[seen].astype(int)
            counts = np.bincount(cells, 1 - age[seen] / _LIFE_S, width * height)
            density = counts.reshape(height, width).astype(np.float32)
            depth = 0.06 * cv2.GaussianBlur(density, (0, 0), 1.2) + 0.025 * cv2.blur(
                density, (13, 13)
            )
            opacity = (1 - np.exp(-depth))[..., None]
            # The sun is up and to the left, so smoke in that direction casts shade.
            shade = np.exp(-1.8 * np.roll(cv2.blur(depth, (5, 5)), (4, 4), (0, 1)))[..., None]
            picture = picture + opacity * (_SHADED + shade * (_LIT - _SHADED) - picture)
            clearness *= 1 - opacity[..., 0]
        return picture, 1 - clearness

    def _puff(self, sheet: int, step_s: float) -> Field:
        pulse = 1 + 0.5 * np.sin(self._burning_s * (3.1 + 0.9 * sheet) + sheet)
        strength = min(self._burning_s / 0.6, 1) * (0.8 + 0.02 * self._burning_s) * pulse
        count = round(_PARTICLES_PER_S / _SHEETS * step_s * strength)
        places = self._random.normal([*self._source, 0], [10, 2, 0], (count, 3))
        return places.T.astype(np.float32)
