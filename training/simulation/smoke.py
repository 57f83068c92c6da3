"""Smoke with exact masks: plumes, ceiling layers, haze, floods, and real smoke set moving."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from training.simulation.landscape import offsets_from_sky, offsets_from_source
from training.simulation.shots import Shots, blurred, displaced, turned

# Smoke is labelled from this opacity, and only if it changes the picture by this much.
_LABELLED_OPACITY = 0.12
_VISIBLE_CHANGE = 5 / 255
_PUFFS = 10


def plume(shots: Shots) -> None:
    """A turbulent column from a source in or just outside the view."""
    x, y = shots.coordinates()
    sideways = torch.where(shots.chance(0.15), 2.2, 0.6)
    heading = shots.uniform(-1, 1) * sideways
    x, y = x - shots.uniform(-0.65, 0.65), y - shots.uniform(-0.25, 0.6)
    density, shade = _column(
        shots, x, y, heading, shots.log_uniform(0.22, 1.8), shots.log_uniform(1, 40)
    )
    _draw(shots, density * shots.log_uniform(0.3, 7), _smoke_colour(shots) * shade)


def wisp(shots: Shots) -> None:
    """A small, quick plume, as from a bin or a socket."""
    x, y = shots.coordinates()
    x, y = x - shots.uniform(-0.6, 0.6), y - shots.uniform(-0.25, 0.5)
    length, rise_time = shots.log_uniform(0.14, 0.5), shots.log_uniform(0.8, 8)
    density, shade = _column(shots, x, y, shots.uniform(-0.7, 0.7), length, rise_time)
    _draw(shots, density * shots.log_uniform(0.35, 4), _smoke_colour(shots) * shade)


def puffs(shots: Shots) -> None:
    """Smooth smoke: soft puffs leave a source one after another, swell and thin out."""
    x, y = shots.coordinates()
    x, y = x - shots.uniform(-0.6, 0.6), y - shots.uniform(-0.2, 0.55)
    x, y = turned(x, y, shots.uniform(-0.7, 0.7))
    length, life = shots.log_uniform(0.12, 0.9), shots.log_uniform(1.5, 14)
    mouth, swelling = length * shots.log_uniform(0.05, 0.3), length * shots.uniform(0.1, 0.45)
    begun_ago = torch.where(shots.chance(0.25), math.inf, life * shots.log_uniform(0.25, 6))
    wander, density = shots.log_uniform(0.03, 0.3) * length, torch.zeros_like(x)
    for puff in range(_PUFFS):
        phase = (puff + shots.uniform(0, 1)) / _PUFFS - shots.ages / life
        aged, born = phase.remainder(1), phase.floor()
        aside = torch.sin(born * 2.4 + shots.uniform(0, 6.3)) * wander * aged
        distance = ((x - aside) ** 2 + (y + aged * length) ** 2) / (mouth + swelling * aged) ** 2
        exists = aged * life + shots.ages < begun_ago
        density = density + torch.exp(-distance) * exists * (1 - aged**2) * (aged * 12).clamp(max=1)
    billow, shade = _drifting_billows(shots, x / length, y / length)
    uneven = (1 + billow * shots.uniform(0, 0.3)).clamp(min=0)
    _draw(
        shots, density * uneven * shots.log_uniform(0.15, 1.2), _smoke_colour(shots) * shade.sqrt()
    )


def distant_plume(shots: Shots) -> None:
    """A small pale column that rises from the ground, or lies along it in a wind."""
    x, y, grounded = offsets_from_source(shots)
    length = shots.log_uniform(0.07, 0.9)
    density, shade = _column(
        shots, x, y, shots.uniform(-1.45, 1.45), length, shots.log_uniform(1.5, 20)
    )
    density = density * shots.log_uniform(0.2, 3) * grounded
    _draw(shots, density, shots.colour(shots.uniform(0.4, 0.98), 0.07) * shade)


def ceiling_layer(shots: Shots) -> None:
    x, y = shots.coordinates()
    billow, shade = _drifting_billows(shots, x, y * 2)
    depth = shots.uniform(0.15, 0.6) * _built_up(shots, 3, 500)
    edge = depth * (1 + shots.uniform(-0.8, 0.8) * x + shots.uniform(0.05, 0.3) * billow)
    body = torch.sigmoid((edge - y - 0.5) / shots.log_uniform(0.015, 0.1)) * (depth * 10).clamp(
        max=1
    )
    density = body * (1 + 0.25 * billow).clamp(min=0) * shots.log_uniform(0.4, 4)
    _draw(shots, density, _smoke_colour(shots) * shade)


def haze(shots: Shots) -> None:
    """Smoke with no edge that thickens over seconds or minutes."""
    x, y = shots.offsets()
    billow, shade = _drifting_billows(shots, x, y)
    reach = shots.log_uniform(0.12, 3) * torch.where(
        shots.chance(0.4), _built_up(shots, 4, 60) + 0.2, 1
    )
    spread = torch.exp(-(x**2 + y**2) / reach**2)
    uneven = (1 + shots.log_uniform(0.03, 0.35) * billow).clamp(min=0)
    density = (
        _built_up(shots, 3, 500, always_new=True) * spread * uneven * shots.log_uniform(0.3, 3)
    )
    # An even black haze cannot be told from dimmed lights.
    _draw(shots, density, _smoke_colour(shots, black_share=0) * shade.sqrt())


def flood(shots: Shots) -> None:
    """A dense cloud that swells until it may fill the view."""
    x, y = shots.offsets()
    radius = shots.log_uniform(0.15, 3) * _built_up(shots, 2, 60, always_new=True)
    swelling = (radius + 0.15).sqrt()
    billow, shade = _drifting_billows(shots, x / swelling, y / swelling)
    inside = radius * (1 + 0.12 * billow) - torch.hypot(x * shots.uniform(0.6, 1.2), y)
    density = (inside / shots.log_uniform(0.03, 0.4)).clamp(0, 1.5) * shots.uniform(1, 4)
    # Deep inside, billows no longer show.
    _draw(
        shots,
        density,
        _smoke_colour(shots) * torch.lerp(shade, shade.new_ones(()), inside.clamp(0, 1)),
    )


def churn(shots: Shots) -> None:
    """Set the smoke in a still moving."""
    reach = (blurred(shots.looks, 4) * 2.5).clamp(max=1)
    across, down, flicker = swirl(shots)
    shots.displace(across * reach, down * reach)
    shots.planes = shots.planes * (1 + flicker * shots.looks)
    shots.smoke = shots.looks.clone()


def lift(shots: Shots, donors: Shots) -> None:
    """Cut real smoke out of `donors` and let it swell over these shots."""
    x, y = shots.coordinates(1)
    x, y = x - shots.uniform(-0.5, 0.5), y - shots.uniform(0, 0.5)
    _paste(shots, donors, x, y, shots.log_uniform(0.25, 1.2), shots.uniform(0.5, 1))


def lift_distant(shots: Shots, donors: Shots) -> None:
    """The same, small and paled by distance, on the ground."""
    x, y, grounded = offsets_from_source(shots, 1)
    donors.planes = torch.lerp(
        blurred(donors.planes, 1),
        shots.colour(shots.uniform(0.5, 1), 0.06),
        shots.uniform(0.2, 0.7),
    )
    x = x / shots.log_uniform(0.7, 2.2)
    _paste(shots, donors, x, y, shots.log_uniform(0.08, 0.6), shots.uniform(0.25, 1) * grounded)


def lift_as_cloud(shots: Shots, donors: Shots) -> None:
    """Not smoke: the same billows, white, swelling in the sky with nothing under them."""
    x, y, aloft = offsets_from_sky(shots)
    donors.planes = torch.lerp(
        donors.planes, shots.colour(shots.uniform(0.85, 1.1), 0.02), shots.uniform(0.5, 0.9)
    )
    smoke, trust = shots.smoke, shots.trust
    x = (x + shots.ages * shots.uniform(-0.03, 0.03)) / shots.uniform(1, 2.5)
    _paste(shots, donors, x, y, shots.log_uniform(0.08, 0.5), shots.uniform(0.6, 1.4) * aloft)
    shots.smoke, shots.trust = smoke, trust


def _paste(
    shots: Shots, donors: Shots, across: Tensor, down: Tensor, scale: Tensor, strength: Tensor
) -> None:
    """Grow each donor's smoke from its foot, which goes where `across` and `down` are 0."""
    x, y = shots.coordinates(1)
    margin = (torch.minimum(0.7 - x.abs(), 0.5 - y.abs()) * 6).clamp(0, 1)
    matte = (blurred(donors.looks, 2) * 1.5 - 0.5).clamp(0, 1) * margin
    lowest = (matte * torch.exp(y * 20)).flatten(1).argmax(1).view(-1, 1, 1, 1)
    foot_x, foot_y = x.flatten()[lowest % x.numel()], y.flatten()[lowest // x.numel()]
    grown = _built_up(shots, 1.5, 100)
    scale = scale * (0.15 + 0.85 * grown)
    eddy_across, eddy_down, flicker = swirl(shots)
    across, down = across / scale + eddy_across + foot_x, down / scale + eddy_down + foot_y
    within = (across.abs() < 0.7) & (down.abs() < 0.5)
    opacity = displaced(matte.expand_as(shots.planes), shots, across - x, down - y) * within
    opacity = opacity * strength * (grown * 5).clamp(max=1) * (1 + 2 * flicker)
    colour = displaced(donors.planes, shots, across - x, down - y) * (1 + flicker)
    _blend(shots, opacity.clamp(0, 1), colour)


def swirl(shots: Shots) -> tuple[Tensor, Tensor, Tensor]:
    """How far a churning body was from its present shape: across, down and in brightness."""
    x, y = shots.coordinates(4)
    size = shots.log_uniform(0.06, 0.25)
    turnovers = shots.ages * shots.log_uniform(0.06, 1.2)
    fields = shots.noise(x / size, y / size - turnovers, turnovers * 0.6, 2)
    across, down, light = (shots.enlarged(field - field[:, :1]) for field in fields)
    travel, eddy = size * torch.tanh(turnovers) * 0.5, size * shots.uniform(0.03, 0.14)
    return (
        across * eddy + travel * shots.uniform(-1, 1),
        down * eddy - travel * shots.uniform(0, 1),
        light * shots.uniform(0, 0.04),
    )


def _column(
    shots: Shots, x: Tensor, y: Tensor, heading: Tensor, length: Tensor, rise_time: Tensor
) -> tuple[Tensor, Tensor]:
    """Density and shading of a cone whose billows grow as they travel along it."""
    side, along = turned(x / length, -y / length, heading)
    travelled = -shots.ages / rise_time
    spread, mouth = shots.uniform(0.08, 0.5), shots.log_uniform(0.015, 0.18)
    width = mouth + spread * along.clamp(min=0)
    sway = shots.noise(along[..., ::4, ::4] * 1.2 - travelled, travelled * 0, travelled * 0.4)[0]
    sway = F.interpolate(sway, along.shape[-2:], mode="bilinear")
    side = (side - shots.uniform(-0.6, 0.6) * along**2) / width + sway * shots.uniform(0, 0.5)
    # Measured in local widths, billows keep their shape as the cone widens.
    widths_along = torch.log(width / mouth) / spread - travelled / (mouth + spread * 0.4)
    fineness = shots.uniform(0.5, 2)
    billow, _, slope = shots.noise(
        side * fineness,
        widths_along * fineness * shots.uniform(0.5, 1),
        travelled * shots.uniform(1, 3),
        octaves=3,
    )
    ragged = shots.uniform(0.08, 0.5) * billow
    crisp = ((1 - side.abs() + ragged) * shots.log_uniform(1, 4)).clamp(0, 1.5)
    soft = torch.exp(-1.5 * side**2) * (1 + ragged * 1.3).clamp(min=0)
    body = torch.where(shots.chance(0.5), crisp, soft)
    begun_ago = torch.where(shots.chance(0.35), math.inf, shots.log_uniform(0.4, 4))
    front = (begun_ago + travelled).clamp(max=1.2)
    reached = ((front * (1 + 0.3 * ragged - 0.15 * side**2) - along) * 5).clamp(0, 1)
    thinning = ((mouth + spread * 0.3) / width).clamp(max=2) ** shots.uniform(0, 1)
    density = body * reached * (front > 0) * thinning * (along / mouth + 0.5).clamp(0, 1)
    slowly = torch.where(shots.chance(0.2), _built_up(shots, 10, 500), 1.0)
    return density * slowly, 1 + slope * shots.log_uniform(0.015, 0.16)


def _drifting_billows(shots: Shots, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    size, turnovers = shots.log_uniform(0.12, 0.5), shots.ages * shots.log_uniform(0.04, 0.8)
    x, y = (
        x / size + turnovers * shots.uniform(-1, 1),
        y / size - turnovers * shots.uniform(-0.3, 1),
    )
    billow, _, slope = shots.noise(x, y, turnovers * 0.7, octaves=3)
    return billow, 1 + slope * shots.log_uniform(0.01, 0.09)


def _built_up(shots: Shots, fastest: float, slowest: float, always_new: bool = False) -> Tensor:
    """Per plane, the share of today's smoke that was there."""
    build_time = shots.log_uniform(fastest, slowest)
    if always_new:  # smoke with no shape can only be told by having arrived
        build_time = torch.minimum(build_time, shots.ages[:, -1:] * 1.5)
    return (1 - shots.ages / build_time).clamp(0, 1)


def _smoke_colour(shots: Shots, black_share: float = 0.27) -> Tensor:
    """White, grey or black, and no brighter than the scene's light allows."""
    level = torch.where(shots.chance(black_share), shots.uniform(0.03, 0.3), shots.uniform(0.4, 1))
    light = (shots.planes[:, :3].mean((1, 2, 3), keepdim=True) * 2.5 + 0.25).clamp(max=1)
    return shots.colour(level * light, 0.05)


def _draw(shots: Shots, density: Tensor, colour: Tensor) -> None:
    _blend(shots, shots.enlarged(1 - torch.exp(-density)), shots.enlarged(colour))


def _blend(shots: Shots, opacity: Tensor, colour: Tensor) -> None:
    before = shots.planes
    shots.planes = torch.lerp(before, colour.clamp(0, 1), opacity)
    change = blurred((shots.planes[:, :3] - before[:, :3]).abs().mean(1, keepdim=True), 2)
    present = opacity[:, :1]
    plain = (present > _LABELLED_OPACITY) & (change > _VISIBLE_CHANGE)
    shots.smoke = torch.maximum(shots.smoke, plain.float())
    shots.trust = torch.where(plain, 1.0, shots.trust * (present < _LABELLED_OPACITY / 2))
    shots.looks_trust = shots.looks_trust * (present < 0.02)
