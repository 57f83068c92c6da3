"""Things that change a picture and are not smoke."""

import torch
from torch import Tensor
from torch.nn import functional as F

from training.simulation.shots import Shots, blurred, displaced, grey, turned
from training.simulation.smoke import swirl


def lights(shots: Shots) -> None:
    """Lamps switched or dimmed, and patches of sun that come and go."""
    x, y = turned(*shots.offsets(), shots.uniform(0, 3.2))
    size = shots.log_uniform(0.15, 1.5)
    pool = torch.exp(-((x / size) ** 2) - (y / size * shots.uniform(0.7, 2.5)) ** 2)
    pool = torch.where(shots.chance(0.35), torch.sigmoid((pool - 0.5) * 25), pool)
    stops = shots.uniform(-1.6, 1.6) * pool + shots.uniform(-1, 0.6) * shots.chance(0.5)
    ramp = torch.where(shots.chance(0.6), shots.switched(1), shots.switched(200))
    changed = torch.where(shots.chance(0.5), ramp, 1 - ramp)
    shots.planes = shots.planes * 2 ** (shots.enlarged(stops) * changed)


def darkness(shots: Shots) -> None:
    """Night, or the last light put out: little is left but lamps and noise."""
    dark = torch.where(shots.chance(0.5), 1.0, shots.switched(3))
    dark = torch.where(shots.chance(0.8), dark, 1 - shots.switched(3))
    gain = shots.log_uniform(0.02, 0.5)
    night = (
        shots.planes.clamp(0, 1) ** shots.uniform(1, 3) * gain + shots.uniform(-0.04, 0.07)
    ).clamp(min=0)
    grain = F.interpolate(torch.randn_like(night[..., ::2, ::2]), scale_factor=2.0, mode="bilinear")
    grain[:, :3] = grain[:, :1].clone()
    shots.planes = torch.lerp(shots.planes, night + grain * shots.log_uniform(0.001, 0.03), dark)
    # Smoke that can no longer be seen is neither required nor wrong.
    shots.trust = shots.trust * (1 - shots.smoke * (dark[:, :1] > 0.5) * (gain < 0.25))
    shots.looks_trust = shots.looks_trust * (1 - shots.looks)


def exposure(shots: Shots) -> None:
    """Steps in gain and tone, and hunting."""
    before = 1 - torch.where(shots.chance(0.5), shots.switched(2), shots.switched(200))
    changed = torch.where(shots.chance(0.5), before, 1 - before)
    gain = 2 ** (
        shots.uniform(-0.9, 0.8) * changed + shots.jitter() * shots.log_uniform(0.003, 0.1)
    )
    toned = shots.planes.clamp(min=1e-4) ** (2 ** (shots.uniform(-0.4, 0.4) * changed))
    shots.planes = toned * gain + shots.uniform(-0.08, 0.12) * changed * shots.chance(0.3)


def infrared(shots: Shots) -> None:
    """The switch to or from night mode: grey, flatter, and lit from the camera."""
    x, y = shots.coordinates(1)
    mono = torch.cat([grey(shots.planes).expand(-1, 3, -1, -1), shots.planes[:, 3:]], 1).clamp(
        1e-4, 1
    )
    lamp = 1.2 - (x**2 + y**2) * shots.uniform(0, 1.2)
    materials = shots.uniform(-0.08, 0.08) * torch.sin(mono * shots.uniform(4, 10))
    night = (mono ** shots.uniform(0.55, 1.3) + materials) * lamp * shots.uniform(0.5, 1.1)
    after = shots.switched(0.5)
    shots.planes = torch.lerp(shots.planes, night, torch.where(shots.chance(0.6), after, 1 - after))


def shake(shots: Shots) -> None:
    size = shots.log_uniform(0.001, 0.02)
    across, down = shots.jitter(), shots.jitter()
    shots.displace(size * (across - across[:, :1]), size * (down - down[:, :1]))


def camera_moved(shots: Shots) -> None:
    """A knock, a pan or a zoom."""
    x, y = shots.coordinates(1)
    panning = torch.tanh(shots.ages / shots.log_uniform(1, 30))
    done = shots.switched(3)
    away = torch.where(shots.chance(0.5), panning, done[:, :1] - done) * shots.log_uniform(
        0.01, 0.6
    )
    zoom = shots.uniform(-0.5, 0.5)
    shots.displace(
        away * (shots.uniform(-1, 1) + zoom * x), away * (shots.uniform(-0.5, 0.5) + zoom * y)
    )


def cloud_shadows(shots: Shots) -> None:
    x, y = shots.coordinates(4)
    size, drift = shots.log_uniform(0.15, 1.2), shots.ages * shots.log_uniform(0.01, 0.6)
    across, down = x / size + drift * shots.uniform(-1, 1), y / size * shots.log_uniform(1, 5)
    cloud = shots.noise(across, down + drift * shots.uniform(-1, 1), drift * 0.1, octaves=2)[0]
    shadow = torch.sigmoid((cloud - shots.uniform(-0.5, 1)) * shots.log_uniform(1.5, 8))
    shots.planes = shots.planes * (1 - shots.enlarged(shadow) * shots.uniform(0.1, 0.55))


def glare(shots: Shots) -> None:
    """Headlights, a torch or the sun: a bright core, a veil around it and a lit patch."""
    x, y = _wandering(shots, speed=shots.log_uniform(0.002, 0.5))
    size = shots.log_uniform(0.04, 0.45)
    apart = shots.uniform(0, 0.12) * shots.chance(0.5)
    distance = torch.hypot((x.abs() - apart) / shots.uniform(1, 2), y) / size
    veil = torch.where(shots.chance(0.5), 1 / (1 + 3 * distance**2), torch.exp(-(distance**2)))
    core = torch.exp(-((distance * shots.uniform(3, 8)) ** 2)) * shots.chance(0.85)
    on = torch.where(shots.chance(0.5), shots.switched(30), 1.0)
    light = shots.enlarged((veil * shots.uniform(0.15, 1) + 2 * core) * on)
    lit = shots.planes * shots.uniform(0.2, 2) + shots.colour(shots.uniform(0.1, 0.9), 0.12)
    shots.planes = shots.planes + light * lit


def insect(shots: Shots) -> None:
    """A blurred body or a swaying thread of web, right on the lens."""
    x, y = _wandering(shots, speed=shots.log_uniform(0.003, 0.3))
    restless = shots.log_uniform(0.002, 0.1)
    x, y = x + shots.jitter() * restless, y + shots.jitter() * restless
    x, y = turned(x, y, shots.uniform(0, 3.2) + shots.jitter() * restless * 4)
    size = shots.log_uniform(0.02, 0.22)
    body = torch.hypot(x / size, y / size * shots.uniform(1, 2.5))
    thread = (y + x**2 * shots.uniform(-0.4, 0.4)).abs() / (size * 0.3)
    shape = torch.where(shots.chance(0.3), thread, body)
    opacity = torch.sigmoid((1 - shape) * shots.uniform(2.5, 8)) * shots.uniform(0.4, 1)
    level = torch.where(shots.chance(0.5), shots.uniform(0.7, 1), shots.uniform(0, 0.25))
    shots.cover(shots.enlarged(opacity * shots.switched(0.3)), shots.colour(level, 0.05))


def drops(shots: Shots) -> None:
    """Water on the glass: round patches that blur and bend the view, and may creep down."""
    soft = blurred(shots.planes, 4)
    soft = displaced(soft, shots, shots.uniform(-0.04, 0.04), shots.uniform(-0.08, 0.08))
    wet = torch.zeros((), device=soft.device)
    for _ in range(4):
        x, y = shots.offsets()
        y = y + shots.ages.clamp(max=20) * shots.log_uniform(0.001, 0.05) * shots.chance(0.4)
        outline = torch.hypot(x, y * shots.uniform(0.6, 1)) / shots.log_uniform(0.03, 0.22)
        wet = torch.maximum(wet, torch.sigmoid((1 - outline) * 7) * shots.switched(0.2))
    shots.cover(shots.enlarged(wet) * shots.uniform(0.6, 1), soft + shots.uniform(-0.05, 0.2))


def smear(shots: Shots) -> None:
    """Lost packets: from some row down, streaks of that row or grey blocks."""
    x, y = shots.coordinates(1)
    row = shots.uniform(-0.45, 0.4)
    streaks = displaced(shots.planes, shots, x * 0, (row - y).clamp(max=0))
    ghost = 0.5 + (shots.planes - shots.planes[:, -1:]) * 0.5
    block = shots.uniform(0.03, 0.08)
    blocks = shots.noise((x / block).floor() * 0.3, (y / block).floor() * 0.6, row)[0]
    damaged = (y > row) & ((blocks > 0) | shots.chance(0.6))
    shots.cover(damaged * shots.switched(0.05), torch.where(shots.chance(0.5), streaks, ghost))


def defocus(shots: Shots) -> None:
    soft = torch.where(shots.chance(0.5), blurred(shots.planes, 2), blurred(shots.planes, 4))
    hunting = (shots.jitter() * 0.5 + 0.6).clamp(0, 1)
    blur = torch.where(shots.chance(0.4), hunting, shots.switched(10))
    shots.planes = torch.lerp(shots.planes, soft, blur)


def passer_by(shots: Shots) -> None:
    """A solid thing that crosses the view, sways or stops: from a person to a cloth on the lens."""
    x, y = _wandering(shots, speed=shots.log_uniform(0.01, 0.6))
    x = x + shots.jitter() * shots.log_uniform(0.001, 0.02)
    size, corners = shots.log_uniform(0.05, 0.7), shots.uniform(2, 6)
    u, v = turned(x / size, y / size, shots.uniform(-0.4, 0.4))
    tall = shots.log_uniform(0.55, 1.8)
    outline = ((u * tall).abs() ** corners + (v / tall).abs() ** corners) ** (1 / corners)
    limbs, folds, _ = shots.noise(u * 1.2, v * 1.2, shots.ages * shots.log_uniform(0.01, 1.5), 2)
    inside = shots.enlarged((1 - outline + limbs * shots.uniform(0, 0.2)) * size)
    opacity = torch.sigmoid(inside / shots.log_uniform(0.001, 0.012))
    across, down = shots.coordinates()
    borrowed = shots.planes.roll(1, 0)
    borrowed = torch.cat([borrowed[:, :3], grey(borrowed).expand_as(borrowed[:, 3:])], 1)
    texture = displaced(borrowed, shots, (x - across)[..., :1], (y - down)[..., :1, :])
    plain = shots.colour(shots.uniform(0.03, 1), 0.08) * (
        1 + shots.enlarged(folds) * shots.uniform(0, 0.08)
    )
    shots.cover(opacity, torch.lerp(plain, texture, shots.uniform(-0.3, 1.6).clamp(0, 1)))


def ripple(shots: Shots) -> None:
    """Leaves, water or cloth: part of the scene churns as smoke would."""
    x, y = shots.offsets(1)
    reach = (2 - 2 * torch.hypot(x, y) / shots.log_uniform(0.2, 1.2)).clamp(0, 1)
    across, down, flicker = swirl(shots)
    strength = reach * shots.log_uniform(0.15, 1)
    shots.displace(across * strength, down * strength)
    shots.planes = shots.planes * (1 + flicker * reach)


def lens_covered(shots: Shots) -> None:
    """A hand, a cloth or a board slides over the lens within a second, and stays."""
    x, _ = turned(*shots.coordinates(1), shots.uniform(0, 6.3))
    drawn = torch.where(shots.chance(0.3), 1.0, shots.switched(1))
    opacity = torch.sigmoid((drawn * 2.6 - 1.3 - x) / shots.log_uniform(0.005, 0.08))
    shading = 1 + x * shots.uniform(-0.3, 0.3) + shots.jitter() * 0.01
    # If it came between the oldest pictures, it could as well be smoke.
    shots.trust = shots.trust * ((drawn[:, -3:-2] < 0.9) | (drawn[:, -1:] > 0.9))
    shots.cover(opacity, shots.colour(shots.uniform(0.02, 0.9), 0.1) * shading)


def drifting_sky(shots: Shots) -> None:
    """Everything above some height slides sideways and slowly changes shape."""
    _, y = shots.coordinates(1)
    sky = ((shots.uniform(-0.1, 0.9) - y) * 6).clamp(0, 1)
    drift = 0.6 * torch.tanh(shots.ages * shots.log_uniform(0.004, 0.35))
    across, down, _ = swirl(shots)
    change = shots.uniform(0, 1)
    shots.displace(
        sky * (drift * shots.uniform(-1, 1) + across * change),
        sky * (drift * shots.uniform(-0.3, 0.3) + down * change),
    )


def _wandering(shots: Shots, speed: Tensor) -> tuple[Tensor, Tensor]:
    """Coordinates from a point that moves in a line, and may have come to rest."""
    x, y = shots.offsets()
    rested = shots.ages[:, -1:] * shots.log_uniform(0.005, 1) * shots.chance(0.35)
    travel = ((shots.ages - rested).clamp(min=0) * speed).clamp(max=5)
    return x + travel * shots.uniform(-1, 1), y + travel * shots.uniform(-0.4, 0.4)
