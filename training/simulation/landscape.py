"""Where ground and sky are in a picture, and the weather over a wide view."""

import torch
from torch import Tensor
from torch.nn import functional as F

from training.simulation.shots import Shots, blurred, grey, turned


def groundness(shots: Shots) -> Tensor:
    """Ground has fine detail or is dark, and is neither bright nor sky blue."""
    now = grey(shots.planes)
    red, _, blue = blurred(shots.planes[:, :3], 4).chunk(3, 1)
    light = blurred(now, 4)
    textured = blurred((now - blurred(now, 2)).abs(), 4) * 160 + (0.25 - light).clamp(min=0) * 8
    sky_blue = ((blue - red - 0.17) * 12).clamp(0, 1)
    return textured.clamp(max=1) * ((0.8 - light) * 6).clamp(0, 1) * (1 - sky_blue)


def below_horizon(ground: Tensor) -> Tensor:
    """Wide bands of ground, unbroken from the bottom up. Masts and clouds do not count."""
    bands = F.avg_pool2d(F.avg_pool2d(ground, 4), (1, 41), 1, (0, 20), count_include_pad=False)
    below = (bands * 5 - 1.5).clamp(0, 1).flip(2).cummin(2).values.flip(2)
    return F.interpolate(below, ground.shape[-2:], mode="bilinear")


def offsets_from_source(shots: Shots, stride: int = 2) -> tuple[Tensor, Tensor, Tensor]:
    """Coordinates from a place where a distant fire could be, and whether there is one."""
    land = below_horizon(groundness(shots))
    # Most of the land in a wide view lies just under the horizon.
    depth = land.cumsum(2) / land.shape[2]
    in_view = shots.coordinates(1)[1] > -0.35
    odds = land**4 * in_view * (1 + 8 * torch.exp(-depth * 10))
    return *_offsets_from(shots, odds, stride), odds.mean((2, 3), keepdim=True) > 0.05


def offsets_from_sky(shots: Shots) -> tuple[Tensor, Tensor, Tensor]:
    """Coordinates from a place well above the horizon, and whether there is one."""
    sky = _skyness(shots)
    clearance = sky.shape[2] // 8
    odds = (sky * F.pad(sky[:, :, clearance:], (0, 0, 0, clearance))) ** 4
    return *_offsets_from(shots, odds, 1), odds.mean((2, 3), keepdim=True) > 0.15


def aerial_haze(shots: Shots) -> None:
    """Distance pales the land towards the horizon, and the paleness wavers."""
    land = below_horizon(groundness(shots))
    far = torch.exp(-land.cumsum(2) / land.shape[2] / shots.uniform(0.1, 0.8)) * land
    veil = far * shots.uniform(0.2, 0.7) * (1 + shots.jitter() * 0.02)
    shots.planes = torch.lerp(shots.planes, shots.colour(shots.uniform(0.4, 0.9), 0.08), veil)


def clouds(shots: Shots) -> None:
    """Heaps or streaks of cloud that drift, form and fade in the sky."""
    sky = _skyness(shots)
    x, y = shots.coordinates()
    x, y = turned(x, y, shots.uniform(-0.25, 0.25))
    size, drift = shots.log_uniform(0.12, 0.9), shots.ages * shots.log_uniform(0.01, 0.25)
    x, y = x + drift * shots.uniform(-1, 1), y + drift * shots.uniform(-0.4, 0.4)
    change = shots.ages * shots.log_uniform(0.02, 0.4)
    billow, _, slope = shots.noise(x / size, y / size * shots.log_uniform(1.2, 6), change, 4)
    body = ((billow - shots.uniform(-0.3, 1.7)) * shots.log_uniform(0.4, 6)).clamp(0, 1)
    level = torch.where(shots.chance(0.75), shots.uniform(0.8, 1.15), shots.uniform(0.4, 0.8))
    shade = 1 + slope * shots.uniform(0, 0.07) - billow.clamp(min=0) * shots.uniform(0, 0.1)
    opacity = shots.enlarged(body) * shots.uniform(0.4, 1) * sky * (1 - shots.smoke)
    shots.cover(opacity, (shots.colour(level, 0.03) * shots.enlarged(shade)).clamp(0, 1))


def sun_patches(shots: Shots) -> None:
    """Broken cloud lights some slopes and shades others."""
    land = below_horizon(groundness(shots))
    x, y = shots.coordinates(4)
    size, drift = shots.log_uniform(0.07, 1), shots.ages * shots.log_uniform(0.03, 1)
    across = x / size + drift * shots.uniform(-1, 1)
    down = y / size * shots.log_uniform(1.5, 8) + drift * shots.uniform(-1, 1)
    gaps = shots.noise(across, down, drift * 0.3, octaves=2)[0]
    sun = torch.sigmoid((gaps - shots.uniform(-1.2, 2.2)) * shots.log_uniform(2, 10))
    light = (shots.enlarged(sun) - shots.uniform(0.1, 0.9)) * shots.uniform(0.1, 0.8)
    # The air in front of the land keeps its own light.
    air = blurred(shots.planes, 8) * shots.uniform(0, 0.7)
    shots.planes = shots.planes + (shots.planes - air) * light * land


def mast(shots: Shots) -> None:
    """A pole or cable near the camera, which sways and glints."""
    x, y = turned(*shots.offsets(1), shots.uniform(-1, 1) ** 3 * 1.5)
    sway = shots.jitter() * shots.log_uniform(0.001, 0.02)
    across = (x + sway + y**2 * shots.uniform(-0.4, 0.4)) / shots.log_uniform(0.004, 0.05)
    glint = 1 + shots.jitter() * shots.uniform(0, 0.2) + across.clamp(-1, 1) * shots.uniform(0, 0.6)
    opacity = torch.sigmoid((1 - across.abs()) * shots.uniform(2, 8))
    shots.cover(opacity, shots.colour(shots.uniform(0.1, 1) ** 2, 0.05) * glint)


def _skyness(shots: Shots) -> Tensor:
    ground = groundness(shots)
    return (1 - below_horizon(ground)) * (1 - ground)


def _offsets_from(shots: Shots, odds: Tensor, stride: int) -> tuple[Tensor, Tensor]:
    """Coordinates from a point drawn with the given odds for each pixel."""
    x, y = shots.coordinates(stride)
    odds = odds[..., ::stride, ::stride].flatten(1) + 1e-6
    point = torch.multinomial(odds, 1).view(-1, 1, 1, 1)
    return x - x.flatten()[point % x.numel()], y - y.flatten()[point // x.numel()]
