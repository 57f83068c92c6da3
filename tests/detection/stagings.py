"""Smoke and nuisances staged over any clear footage, for tests and benchmarks.

These share no code with the training simulator, so passing them is not recognising it. Each takes
a seeded generator and returns a function of (float picture of SIZE, seconds since it began).
"""

from functools import cache

import cv2
import numpy as np

from monitor.capture.frame import ArrayFrame
from monitor.demo.noise import fractal_noise
from monitor.demo.plume import Plume

SIZE = (320, 180)
FPS = 5
_X, _Y = np.meshgrid(*(np.arange(side, dtype=np.float32) / SIZE[1] for side in SIZE))
_PLUME_S = 14


def staged(backgrounds, staging, begins_s, ends_s, seed=0):
    """Frames of `backgrounds`, played to and fro, with `staging` over them from `begins_s`."""
    random = np.random.default_rng(seed)
    change, loop = staging(random), [*backgrounds, *backgrounds[-2:0:-1]]
    grain = random.normal(0, 1.2, (7, SIZE[1], SIZE[0], 1)).astype(np.float32)
    for index in range(round(ends_s * FPS)):
        picture, time_s = loop[index % len(loop)].astype(np.float32), index / FPS
        if time_s >= begins_s:
            picture = change(picture, time_s - begins_s)
        yield ArrayFrame((picture + grain[index % 7]).clip(0, 255).astype(np.uint8), time_s)


@cache
def _plume_frames():
    """Opacity and brightness, from 0 to 1, of a plume whose source is at (160, 170)."""
    plume, frames = Plume(np.random.default_rng(7), (300, 340), (640, 360)), []
    for _ in range(_PLUME_S * FPS):
        for _ in range(2):
            plume.advance(0.5 / FPS)
        lit, opacity = plume.over(np.zeros((360, 640, 3), np.float32))
        shade = lit[..., 1] / 231 / np.maximum(opacity, 1e-3)
        frames.append(cv2.resize(np.dstack([opacity, shade]), SIZE, interpolation=cv2.INTER_AREA))
    return frames


def _plume(random, level, density, head_start_s=0):
    scale, side = random.uniform(0.8, 1.3), random.choice([-1, 1])
    x, y = random.uniform(70, 250), random.uniform(120, 175)
    placing = np.array([[side * scale, 0, x - 160 * side * scale], [0, scale, y - 170 * scale]])

    def change(picture, since_s):
        frame = _plume_frames()[round((since_s + head_start_s) * FPS)]
        opacity, shade = np.dsplit(cv2.warpAffine(frame, placing, SIZE), 2)
        return picture + (1 - (1 - opacity) ** density) * (level * shade - picture)

    return change


def white_plume(random):
    return _plume(random, 235, 1.3)


def thin_plume(random):
    return _plume(random, 215, 0.5)


def black_plume(random):
    return _plume(random, 35, 1.5)


def plume_already_there(random):
    return _plume(random, 225, 1.3, head_start_s=5)


def _billows(random):
    sheets = [cv2.resize(fractal_noise(random, 128, 40, 4, 1.0), (384, 384)) for _ in range(2)]
    sheets = [(sheet - sheet.mean()) / sheet.std() for sheet in sheets]

    def at(time_s):
        slid = [
            cv2.remap(
                sheet, _X * 180 + dx * time_s, _Y * 180 + dy * time_s, 1, None, cv2.BORDER_WRAP
            )
            for sheet, (dx, dy) in zip(sheets, [(5, 4), (-4, 6)], strict=True)
        ]
        return (slid[0] + slid[1]) * 0.7

    return at


def _veiled(picture, density, level):
    return picture + (1 - np.exp(-density.clip(0)))[..., None] * (level - picture)


def small_plume(random):
    return _small_plume(random, 2.0, 0.72)


def small_faint_plume(random):
    return _small_plume(random, 0.6, 1)


def _small_plume(random, thickness, width):
    """Soft puffs that cover 1.4% of the view after two seconds, and then no more."""
    x, y = random.uniform(0.3, 1.5), random.uniform(0.5, 0.9)
    wander, level = random.normal(0, 0.02, 200), random.choice([60, 190, 225])

    def change(picture, since_s):
        density = np.zeros_like(_X)
        for puff in range(max(round(since_s * 5) - 10, 0), round(since_s * 5) + 1):
            age_s = max(since_s - puff / 5, 0)
            place = x + (0.02 + wander[puff]) * age_s, y - 0.1 * age_s
            size = (0.015 + 0.016 * age_s) * width
            density += _spot(*place, size)[..., 0] * thickness / (1 + age_s)
        return _veiled(picture, density, level)

    return change


def smooth_cloud(random):
    """It swells with hardly any billows, like smoke seen out of focus or from afar."""
    billows, x, y = _billows(random), random.uniform(0.4, 1.4), random.uniform(0.5, 0.8)

    def change(picture, s):
        body = _spot(x + s / 80, y - s / 50, 0.04 + s / 40)[..., 0]
        return _veiled(picture, body * min(s / 2, 1.2) * (1 + 0.15 * billows(s * 2)), 200)

    return change


def slow_haze(random):
    """Half the contrast is gone after two minutes."""
    billows = _billows(random)
    return lambda picture, s: _veiled(picture, s / 170 * (1 + 0.15 * billows(s / 2)), 175)


def ceiling_layer(random):
    billows = _billows(random)
    return lambda picture, s: _veiled(
        picture, ((s / 60 * (1 + 0.2 * billows(s)) - _Y) * 9).clip(0, 2.5), 70
    )


def room_fills(random):
    """A grey blank after about fifteen seconds."""
    billows, distance = _billows(random), np.hypot(_X - random.uniform(0.3, 1.4), _Y - 0.7)
    return lambda picture, s: _veiled(
        picture, (s / 7 * (1 + 0.12 * billows(s * 3)) - distance) * 6, 170
    )


def _spot(x, y, size):
    return np.exp(-((_X - x) ** 2 + (_Y - y) ** 2) / size**2)[..., None]


def lights_off(random):
    shadow = 0.6 - 0.35 * _spot(random.uniform(0, 1.8), 0.3, 0.7)
    return lambda picture, _: picture * shadow


def lamp_on(random):
    pool = _spot(random.uniform(0.3, 1.5), random.uniform(0.3, 0.8), 0.35)
    return lambda picture, _: picture * (1 + pool) + 15 * pool


def exposure_hunts(random):
    return lambda picture, s: picture * (1.2 + 0.3 * np.sin(s * 1.5) * np.exp(-s / 8))


def infrared_switch(random):
    lamp = 0.5 + 0.6 * _spot(0.9, 0.5, 0.8)
    return lambda picture, _: (
        25 + 0.8 * lamp * (picture @ np.float32([[0.6], [0.35], [0.05]])).repeat(3, 2)
    )


def _shifted(picture, across, down):
    shift = np.float32([[1, 0, across], [0, 1, down]])
    return cv2.warpAffine(picture, shift, SIZE, borderMode=cv2.BORDER_REFLECT)


def shake(random):
    return lambda picture, _: _shifted(picture, *random.normal(0, 1.5, 2))


def camera_moved(random):
    return lambda picture, s: _shifted(picture, min(s, 2) * 30, min(s, 2) * 8)


def cloud_shadow(random):
    billows = _billows(random)(0)
    return lambda picture, s: (
        picture * (0.8 - 0.2 * np.tanh((s / 5 - _X + 0.08 * billows) * 5))[..., None]
    )


def headlights(random):
    y = random.uniform(0.4, 0.8)

    def change(picture, s):
        x = min(s / 4, 1)
        return (
            picture
            + 110 * _spot(x, y, 0.3)
            + 300 * (_spot(x - 0.07, y, 0.04) + _spot(x + 0.07, y, 0.04))
        )

    return change


def insect(random):
    place = random.uniform(0.4, 0.8, 2)

    def change(picture, _):
        place[:] += random.normal(0, 0.012, 2)
        return picture + (_spot(*place, 0.09) * 2.5).clip(0, 0.9) * (240 - picture)

    return change


def raindrops(random):
    wet = sum(_spot(random.uniform(0, 1.8), random.uniform(0, 1), 0.09) for _ in range(6))
    return lambda picture, _: (
        picture + (wet * 3 - 0.6).clip(0, 1) * (cv2.blur(picture, (17, 17)) + 12 - picture)
    )


def lens_covered(random):
    return lambda picture, s: _veiled(picture, (s * 3 - _X) * 60, 120)


def night_falls(random):
    """The lights go out, and the camera turns up its gain and with it the noise."""

    def change(picture, s):
        grain = cv2.resize(random.normal(0, 5, (90, 160)).astype(np.float32), SIZE)[..., None]
        return picture * (0.1 + 0.25 * min(s / 4, 1)) + (10 + grain) * min(s / 4, 1)

    return change


def focus_hunts(random):
    return lambda picture, s: cv2.GaussianBlur(picture, (0, 0), 0.3 + 3 * abs(np.sin(s / 3)))


def van_parks(random):
    def change(picture, s):
        left = round(min(s, 3) * 40)
        picture[80:140, left : left + 100] = np.linspace(225, 195, 60)[:, None, None]
        return picture

    return change


# With how many seconds each is watched for.
SMOKE = {
    white_plume: 13,
    thin_plume: 13,
    black_plume: 13,
    plume_already_there: 8,
    small_plume: 12,
    small_faint_plume: 12,
    smooth_cloud: 13,
    ceiling_layer: 30,
    room_fills: 25,
    slow_haze: 150,
}
NUISANCES = [
    *(lights_off, lamp_on, exposure_hunts, infrared_switch, shake, camera_moved),
    *(cloud_shadow, headlights, insect, raindrops, lens_covered, van_parks),
    *(night_falls, focus_hunts),
]
