"""A batch of training samples, and the random draws and fields that effects are made from.

Every effect is a function of place and time, so a sample costs eight planes and no video.
Lengths are in picture heights, and time counts back from the present.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional as F

from monitor.detection.planes import COLOUR_PLANES, GREY_WEIGHTS, PLANES

_NOISE_SIDE = 64
_VOXELS_PER_BLOB = 4


@dataclass
class Shots:
    planes: Tensor  # shots x PLANES x height x width, 0..1
    ages: Tensor  # shots x PLANES x 1 x 1: how long ago each plane was seen
    # The rest are shots x 1 x height x width, for the present.
    smoke: Tensor
    trust: Tensor  # how far `smoke` is to be believed
    looks: Tensor  # smoke in the real picture, moving or not
    looks_trust: Tensor

    def __len__(self) -> int:
        return len(self.planes)

    def __getitem__(self, chosen: Tensor) -> "Shots":
        return Shots(*(field[chosen] for field in vars(self).values()))

    @staticmethod
    def joined(parts: Sequence["Shots"]) -> "Shots":
        return Shots(*map(torch.cat, zip(*(vars(part).values() for part in parts), strict=True)))

    def mirrored(self) -> "Shots":
        return Shots(*(field.flip(3) for field in vars(self).values()))

    def sometimes(self, share: float, effect: Callable[["Shots"], None]) -> None:
        """Apply `effect` to a random `share` of the shots."""
        count = int(share * len(self) + torch.rand(()))
        if count:
            chosen = torch.randperm(len(self), device=self.planes.device)[:count]
            part = self[chosen]
            effect(part)
            for name, field in vars(self).items():
                field[chosen] = getattr(part, name)

    def uniform(self, low: float, high: float, planes: int = 1) -> Tensor:
        return self.ages.new_empty(len(self), planes, 1, 1).uniform_(low, high)

    def log_uniform(self, low: float, high: float) -> Tensor:
        return self.uniform(math.log(low), math.log(high)).exp()

    def chance(self, share: float) -> Tensor:
        return self.uniform(0, 1) < share

    def jitter(self) -> Tensor:
        """A normal draw for each moment: the three colours of the present share theirs."""
        return self._per_plane(torch.randn_like(self.ages[:, COLOUR_PLANES - 1 :]))

    def colour(self, level: Tensor, tint: float) -> Tensor:
        """A colour near the grey `level`, as each plane would record it."""
        rgb = level * (1 + self.uniform(-tint, tint, 3))
        return torch.cat([rgb, grey(rgb).expand(-1, PLANES - COLOUR_PLANES, -1, -1)], 1)

    def switched(self, longest_ramp: float) -> Tensor:
        """Per plane, 0 before and 1 after a change at some time within the shot."""
        when = self.ages[:, -1:] * self.log_uniform(0.004, 1)
        return ((when - self.ages) / self.log_uniform(0.01, longest_ramp)).clamp(0, 1)

    def coordinates(self, stride: int = 2) -> tuple[Tensor, Tensor]:
        """Across and down from the picture's centre, for every `stride`th pixel."""
        rows, columns = (side // stride for side in self.planes.shape[-2:])
        x, y = (
            (torch.arange(count, device=self.planes.device) + 0.5 - count / 2) / rows
            for count in (columns, rows)
        )
        return x.view(1, 1, 1, -1), y.view(1, 1, -1, 1)

    def offsets(self, stride: int = 2) -> tuple[Tensor, Tensor]:
        """Coordinates from a random point in the picture."""
        x, y = self.coordinates(stride)
        return x - self.uniform(-0.7, 0.7), y - self.uniform(-0.5, 0.5)

    def noise(self, x: Tensor, y: Tensor, time: Tensor, octaves: int = 1) -> Tensor:
        """Three smooth fields of unit spread with blobs of unit size, stacked on a new first axis.

        The third is the slope of the first, which shades it as if lit from one side.
        """
        points = torch.stack(torch.broadcast_tensors(x, y, time), -1)
        points = points * (2 * _VOXELS_PER_BLOB / _NOISE_SIDE) + 2 * torch.rand_like(
            points[:, :1, :1, :1]
        )
        volume, total = _noise_volume(points.device), torch.zeros((), device=points.device)
        for octave in range(octaves):
            wrapped = (points * 2.1**octave).remainder(2).sub(1).flatten(0, 1)[None]
            total = total + 0.55**octave * F.grid_sample(volume, wrapped, align_corners=True)
        return total.view(3, *points.shape[:-1])

    def enlarged(self, field: Tensor) -> Tensor:
        return F.interpolate(field, self.planes.shape[-2:], mode="bilinear")

    def cover(self, opacity: Tensor, colour: Tensor) -> None:
        """Draw something that is not smoke, and hides any smoke behind it."""
        self.planes = torch.lerp(self.planes, colour, opacity)
        visible = 1 - opacity[:, :1]
        self.smoke, self.looks = self.smoke * visible, self.looks * visible

    def displace(self, across: Tensor, down: Tensor) -> None:
        self.planes = displaced(self.planes, self, across, down)

    @staticmethod
    def _per_plane(moments: Tensor) -> Tensor:
        return torch.cat([moments[:, :1].expand(-1, COLOUR_PLANES - 1, -1, -1), moments], 1)


def grey(rgb: Tensor) -> Tensor:
    red, green, blue = GREY_WEIGHTS
    return red * rgb[:, :1] + green * rgb[:, 1:2] + blue * rgb[:, 2:3]


def blurred(planes: Tensor, factor: int) -> Tensor:
    small = F.avg_pool2d(F.avg_pool2d(planes, factor), 3, 1, 1, count_include_pad=False)
    return F.interpolate(small, planes.shape[-2:], mode="bilinear")


def turned(x: Tensor, y: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    return x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()


def displaced(planes: Tensor, shots: Shots, across: Tensor, down: Tensor) -> Tensor:
    """Each plane as read from `across` and `down` further along."""
    x, y = shots.coordinates(1)
    height, width = planes.shape[-2:]
    x, y, _ = torch.broadcast_tensors((x + across) * (2 * height / width), (y + down) * 2, planes)
    grid = torch.stack([x, y], -1).flatten(0, 1)
    singly = planes.reshape(-1, 1, height, width)
    return F.grid_sample(singly, grid, padding_mode="reflection", align_corners=False).view_as(
        planes
    )


@cache
def _noise_volume(device: torch.device) -> Tensor:
    seeded = torch.Generator().manual_seed(0)
    white = torch.randn(2, *[_NOISE_SIDE] * 3, generator=seeded)
    squared = torch.fft.fftfreq(_NOISE_SIDE) ** 2
    frequency = (squared[:, None, None] + squared[:, None] + squared).sqrt()
    band = torch.exp(-(((frequency * _VOXELS_PER_BLOB - 0.4) / 0.25) ** 2))
    fields = torch.fft.ifftn(torch.fft.fftn(white, dim=(1, 2, 3)) * band, dim=(1, 2, 3)).real
    fields = torch.cat([fields, fields[:1].roll(1, 2) - fields[:1].roll(-1, 2)])
    fields /= fields.std((1, 2, 3), keepdim=True)
    return F.pad(fields[None], (0, 1) * 3, mode="circular").to(device)
