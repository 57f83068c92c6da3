"""Cuts random shots out of real footage."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from monitor.detection.planes import COLOUR_PLANES
from training.footage import Reel
from training.simulation.shots import Shots, grey
from training.teacher import labels


class Library:
    """Reels of one size. Each is drawn from equally often, however long it is."""

    def __init__(
        self, reels: Sequence[Reel], opinions: Mapping[str, Tensor], device: torch.device
    ) -> None:
        self._frames = torch.cat([reel.frames for reel in reels]).to(device)
        self._labels = torch.cat([labels(reel, opinions.get(reel.name)) for reel in reels]).to(
            device
        )
        self._lengths = torch.tensor([len(reel.frames) for reel in reels], device=device)
        self._starts = self._lengths.cumsum(0) - self._lengths
        self._fps = torch.tensor([float(reel.fps) for reel in reels], device=device)

    def cut(self, ages_s: Tensor, size: tuple[int, int], views: tuple[float, float]) -> Shots:
        """One shot for each row of ages, each showing between `views` of the frame's side."""
        count, device = len(ages_s), ages_s.device
        reel = torch.randint(len(self._lengths), (count,), device=device)
        lengths = self._lengths[reel]
        now = (1 + torch.rand(count, device=device) * (lengths - 1)).long().minimum(lengths - 1)
        steps_back = (ages_s * self._fps[reel, None]).round().long().clamp(min=1)
        earlier = self._starts[reel, None] + (now[:, None] - steps_back).clamp(min=0)
        now += self._starts[reel]
        past = grey(self._frames[earlier.flatten()]).view(count, -1, *self._frames.shape[-2:])
        grid = _random_views(count, size, views, device)
        planes = torch.cat([self._frames[now], past], 1) / 255
        planes = F.grid_sample(planes, grid, padding_mode="reflection", align_corners=False)
        known = F.grid_sample(
            self._labels[now], grid, padding_mode="reflection", align_corners=False
        )
        looks, trust = known[:, :1], known[:, 1:]
        ages = F.pad(ages_s, (COLOUR_PLANES, 0))[..., None, None]
        # Smoke in a still does not move, so until it is set moving it is only a picture of smoke.
        smoke = looks * (self._fps[reel] > 0).view(-1, 1, 1, 1)
        return Shots(planes, ages, smoke, trust.clone(), looks.clone(), trust.clone())


def _random_views(
    count: int, size: tuple[int, int], views: tuple[float, float], device: torch.device
) -> Tensor:
    def uniform(low: float, high: float, values: int) -> Tensor:
        return torch.empty(count, values, device=device).uniform_(low, high)

    sides = (uniform(*views, 1) * uniform(0.85, 1.15, 2)).clamp(max=1)
    centres = (1 - sides) * uniform(-1, 1, 2)
    sides[:, :1] *= uniform(-1, 1, 1).sign()
    tilt = (
        uniform(-0.06, 0.06, 1) * torch.tensor([[0.0, 1.0], [-1.0, 0.0]], device=device).flatten()
    )
    transform = torch.cat(
        [sides.diag_embed() + tilt.view(-1, 2, 2) * views[1], centres[..., None]], 2
    )
    return F.affine_grid(transform, [count, 1, size[1], size[0]], align_corners=False)
