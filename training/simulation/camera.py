"""What a camera and its encoder do to every picture."""

import math
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional as F

from training.simulation.shots import Shots, blurred, grey

_BLOCK = 4  # a codec's 8-pixel block, after the usual downscaling


def colour_response(shots: Shots) -> None:
    rgb, mono = shots.planes[:, :3], grey(shots.planes)
    saturation = shots.uniform(0.5, 1.3) * shots.chance(0.82)
    balanced = rgb * (1 + shots.uniform(-0.07, 0.07, 3))
    rgb = mono + (balanced - grey(balanced)) * saturation
    planes = torch.cat([rgb, shots.planes[:, 3:]], 1).clamp(1e-4, 1)
    gain = torch.where(shots.chance(0.1), shots.uniform(0.3, 0.7), shots.uniform(0.8, 1.2))
    veil = shots.uniform(0, 0.15) * shots.chance(0.25)
    shots.planes = planes ** shots.log_uniform(0.75, 1.35) * (gain - veil) + veil


def soft_lens(shots: Shots) -> None:
    shots.planes = torch.lerp(shots.planes, blurred(shots.planes, 1), shots.uniform(0.3, 1))


def low_resolution(shots: Shots) -> None:
    small = F.interpolate(
        shots.planes, scale_factor=0.22 + 0.4 * float(torch.rand(())), mode="area"
    )
    shots.planes = shots.enlarged(small)


def sensor_noise(shots: Shots) -> None:
    noise = torch.randn_like(shots.planes)
    noise[:, :3] = noise[:, :1] * 0.9 + noise[:, :3] * 0.4
    shots.planes = shots.planes + noise * shots.log_uniform(0.3 / 255, 6 / 255)


def compression(shots: Shots) -> None:
    """Quantise block cosines, and repeat blocks that barely changed, as a video encoder does."""
    cosines = _cosines(shots.planes.device)
    coefficients = F.conv2d(shots.planes.flatten(0, 1)[:, None], cosines, stride=_BLOCK)
    step = shots.log_uniform(2 / 255, 16 / 255).repeat_interleave(shots.planes.shape[1], 0)
    coded = F.conv_transpose2d((coefficients / step).round() * step, cosines, stride=_BLOCK)
    planes = coded.view_as(shots.planes)
    now, earlier = grey(planes), planes[:, 3:]
    same = F.avg_pool2d((earlier - now).abs(), _BLOCK) < shots.uniform(0, 2.5 / 255)
    same = F.interpolate((same & (shots.ages[:, 3:] < 2)).float(), scale_factor=_BLOCK)
    shots.planes = torch.cat([planes[:, :3], torch.lerp(earlier, now, same)], 1)


def black_bars(shots: Shots) -> None:
    x, y = shots.coordinates(1)
    bars = torch.where(
        shots.chance(0.5), x.abs() > shots.uniform(0.45, 0.68), y.abs() > shots.uniform(0.36, 0.48)
    )
    shots.cover(bars.float(), shots.uniform(0, 0.05))


def housing(shots: Shots) -> None:
    """The rim of a wide lens's housing, with stray light that comes and goes along it."""
    x, y = shots.coordinates(1)
    centre = shots.uniform(-1, 1).sign() * shots.uniform(0.7, 1.4)
    beyond = torch.hypot(x - centre, y - shots.uniform(-0.8, 0.8)) - centre.abs() - 0.55
    beyond = beyond + shots.jitter() * shots.log_uniform(0.001, 0.01)
    shade = torch.sigmoid(beyond / shots.log_uniform(0.008, 0.06))
    stray = shots.uniform(0, 0.3) + shots.switched(30) * shots.uniform(-0.2, 0.3)
    glow = torch.exp(
        -((beyond / shots.uniform(0.02, 0.1)) ** 2) - (y - shots.uniform(-1, 1)) ** 2 * 6
    )
    shots.cover(shade, shots.colour(shots.uniform(0, 0.3), 0.3))
    shots.planes = shots.planes + glow * stray * (1 + 0.3 * shots.jitter())


def caption(shots: Shots) -> None:
    """A line of lettering, which smoke never covers."""
    x, y = shots.offsets(1)
    line = (y.abs() < shots.uniform(0.015, 0.05)) & (x.abs() < shots.uniform(0.1, 0.5))
    strokes = shots.noise(x * 60, y * 30, x * 0)[0] > 0.2
    shots.planes = torch.where(line & strokes, shots.chance(0.8).float(), shots.planes)


@cache
def _cosines(device: torch.device) -> Tensor:
    index = torch.arange(_BLOCK, device=device)
    basis = F.normalize(torch.cos(math.pi * index[:, None] * (index + 0.5) / _BLOCK), dim=1)
    return torch.einsum("ay,bx->abyx", basis, basis).reshape(-1, 1, _BLOCK, _BLOCK)
