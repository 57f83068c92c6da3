"""A warehouse yard, ray-traced from boxes. Lengths are metres: x right, y up, z away."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from monitor.arrays import Size
from monitor.demo.noise import Field, fractal_noise, look_up

Triple = tuple[float, float, float]

_EYE = np.array([-7.0, 6.5, 0.0], np.float32)
_TURN, _TILT, _FOCAL_LENGTH = 0.36, 0.15, 0.86  # radians, radians, picture widths
_SUN = np.array([-0.55, 0.68, -0.48], np.float32)
_SUPERSAMPLING = 3


class Block(NamedTuple):
    corner: Triple
    extent: Triple
    colour: Triple
    finish: str = "plain"


def _blocks(random: np.random.Generator) -> Iterator[Block]:
    yield Block((-300, -1, -10), (600, 1, 400), (104, 101, 98), "asphalt")
    yield Block((-9, 0, 31), (36, 3.0, 16), (150, 82, 58), "brick")
    yield Block((-9, 3.0, 31), (36, 4.6, 16), (52, 88, 116), "ribbed")
    yield Block((-9.2, 7.6, 30.8), (36.4, 0.3, 16.4), (200, 202, 200))
    yield Block((-9, 0, 29.4), (36, 0.25, 1.6), (160, 155, 145))
    for x in (-6.5, 0.5, 7.5, 14.5, 21.5):
        yield Block((x - 0.2, 0, 30.85), (4.0, 4.4, 0.2), (225, 180, 40))
        yield Block((x, 0.25, 30.8), (3.6, 3.95, 0.2), (70, 78, 84), "slatted")
        yield Block((x - 0.5, 4.6, 29.9), (4.6, 0.12, 1.1), (190, 192, 195))
        for pane in range(4):
            yield Block((x + pane * 0.92, 5.7, 30.9), (0.82, 0.9, 0.2), (24, 36, 48))
        for side in (-0.6, 4.0):
            yield Block((x + side, 0, 29.0), (0.2, 1.1, 0.2), (235, 190, 30))
    yield Block((13, 0, 15), (2.44, 2.6, 9), (160, 52, 38), "ribbed")
    yield Block((15.8, 0, 14), (2.44, 2.6, 12), (32, 104, 84), "ribbed")
    yield Block((15.8, 2.63, 16), (2.44, 2.6, 9), (206, 124, 36), "ribbed")
    yield Block((-8.5, 0, 20), (2.44, 2.6, 6), (36, 78, 140), "ribbed")
    yield Block((0.2, 0.1, 18), (2.8, 1.15, 1.7), (40, 96, 58), "ribbed")  # the skip that burns
    yield Block((0.32, 1.2, 18.12), (2.56, 0.06, 1.46), (34, 30, 28))
    for x, z in ((4.4, 18.2), (5.8, 18.4), (5.2, 20.2), (8.5, 26), (9.9, 26), (-3, 26.5), (9, 13)):
        pallets = int(random.integers(3, 9))
        yield Block((x, 0, z), (1.2, 0.16 * pallets, 1.0), (186, 146, 96), "pallets")
        if pallets < 6:
            yield Block((x + 0.08, 0.16 * pallets, z + 0.05), (1.04, 0.8, 0.9), (172, 128, 80))
    yield Block((-4.6, 0, 27.5), (0.14, 8.6, 0.14), (150, 154, 158))
    yield Block((-4.7, 8.6, 26.5), (0.34, 0.12, 1.2), (150, 154, 158))
    yield Block((-60, 0, 50), (51, 2.2, 0.3), (128, 116, 100), "ribbed")


def _rays(size: Size) -> Field:
    width, height = size
    x, y = np.meshgrid(np.arange(width) - width / 2, height / 2 - np.arange(height))
    rays = np.stack([x + 0.5, y - 0.5, np.full_like(x, _FOCAL_LENGTH * width)], -1).reshape(-1, 3)
    tilt, turn = (cv2.Rodrigues(np.array(axis))[0] for axis in ([_TILT, 0, 0], [0, _TURN, 0]))
    return np.asarray(rays @ (turn @ tilt).T / width, np.float32)


def _trace(blocks: list[Block], origins: Field, rays: Field) -> tuple[Field, Field, Field]:
    """For each ray: how far it goes, the block it meets (or -1), and the axis of that face."""
    distance = np.full(len(rays), 1e4, np.float32)
    met, axis = np.full_like(distance, -1), np.zeros_like(distance)
    origins, inverse = np.ascontiguousarray(origins.T), np.ascontiguousarray(1 / rays.T)
    for index, block in enumerate(blocks):
        near = (np.array(block.corner, np.float32)[:, None] - origins) * inverse
        far = near + np.array(block.extent, np.float32)[:, None] * inverse
        entries = np.minimum(near, far)
        entry = entries.max(0)
        hit = (entry > 0) & (entry < np.maximum(near, far).min(0)) & (entry < distance)
        distance[hit], met[hit], axis[hit] = entry[hit], index, entries[:, hit].argmax(0)
    return distance, met, axis


def _paint(block: Block, points: Field, axis: Field, grain: Field, stains: Field) -> Field:
    x, y, z = points.T
    along, up = np.where(axis == 0, z, x), np.where(axis == 1, z, y)
    streak = np.where(axis == 1, 22, 5).astype(np.float32)
    tone = 1 + 0.07 * look_up(stains, along * 22, up * streak)
    tone += 0.05 * look_up(grain, along * 40, up * 40)
    colour = np.tile(np.array(block.colour, np.float32), (len(points), 1))
    if block.finish == "ribbed":
        tone *= 1 + 0.16 * np.sin(along * 19).clip(-0.8, 0.8)
    elif block.finish == "slatted":
        tone *= np.where(up % 0.33 < 0.06, 0.6, 1)
    elif block.finish == "pallets":
        tone *= np.where((up % 0.16 < 0.08) & ((along - block.corner[0]) % 0.55 > 0.12), 0.3, 1)
    elif block.finish == "brick":
        column = along / 0.45 + up // 0.2 * 0.5
        tone *= 1 + 0.1 * look_up(grain, column // 1 * 7, up // 0.2 * 7)
        colour[(up % 0.2 < 0.03) | (column % 1 < 0.06)] = 165, 150, 132
    elif block.finish == "asphalt":
        unworn = look_up(grain, x * 14, z * 14) < 0.9
        tone *= np.where(abs(look_up(stains, x * 9 + 99, z * 9) - 0.4) < 0.02, 0.72, 1)
        colour[(x % 3.5 < 0.13) & (z > 22.5) & (z < 29) & (x > -5) & unworn] = 215, 215, 205
        hatched = (abs(x - 3.4) < 4) & (abs(z - 15.6) < 1.2)
        stripes = ((x + z) % 1.1 < 0.18) | (abs(x - 3.4) > 3.88) | (abs(z - 15.6) > 1.08)
        colour[hatched & stripes & unworn] = 214, 178, 52
        colour[(x < -10.5) | (z > 50)] = 78, 104, 48
    return np.asarray(colour * tone[:, None], np.float32)


def _backdrop(rays: Field, grain: Field, stains: Field) -> Field:
    """A blue sky over a line of trees."""
    bearing = np.arctan2(rays[:, 0], rays[:, 2])
    rise = rays[:, 1] / np.linalg.norm(rays, axis=1)
    sky = np.array([176, 204, 230]) + rise.clip(0, 1)[:, None] * np.array([-440, -290, -90])
    leaves = look_up(grain, bearing * 600, rise * 600)
    leaves += look_up(stains, bearing * 3e3, rise * 3e3)
    crowns = 0.035 + 0.012 * look_up(stains, bearing * 700, rise * 400) + 0.002 * leaves
    trees = np.array([56, 82, 46]) * (1 + 0.2 * leaves[:, None])
    return np.asarray(np.where((rise < crowns)[:, None], trees, sky), np.float32)


def render_yard(random: np.random.Generator, size: Size) -> Field:
    """Height x width x RGB, 0 to 255."""
    width, height = (side * _SUPERSAMPLING for side in size)
    blocks, rays = list(_blocks(random)), _rays((width, height))
    grain, stains = fractal_noise(random, 512, 6, 1), fractal_noise(random, 512, 150, 2, 0.6)
    distance, met, axis = _trace(blocks, _EYE[None], rays)
    points = _EYE + rays * distance[:, None]
    normals = -np.sign(rays) * (axis[:, None] == np.arange(3))
    outside = points + 0.01 * normals
    sunlit = _trace(blocks, outside, np.broadcast_to(_SUN, rays.shape))[1] < 0
    # One ray towards a random part of the sky; averaging the samples darkens the corners.
    skyward = (normals + random.normal(0, 0.6, rays.shape)).astype(np.float32)
    open_sky = (_trace(blocks, outside, skyward)[0] / 2.5).clip(0.3, 1)
    light = np.outer(sunlit * (normals @ _SUN).clip(0), [0.88, 0.8, 0.66])
    light += np.outer(open_sky, [0.52, 0.56, 0.64])
    picture = _backdrop(rays, grain, stains)
    for index, block in enumerate(blocks):
        here = (met == index) & (distance < 70)
        picture[here] = _paint(block, points[here], axis[here], grain, stains) * light[here]
    small = cv2.resize(picture.reshape(height, width, 3), size, interpolation=cv2.INTER_AREA)
    # A camera's colours are duller than paint's.
    return np.asarray(0.75 * small + 0.25 * small.mean(2, keepdims=True), np.float32)
