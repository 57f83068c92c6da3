"""The evidence network: how smoke-like each place looks, and how smoke-like it behaves."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from monitor.detection.planes import COLOUR_PLANES, GREY_WEIGHTS, PLANES

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
_EARLIER = PLANES - COLOUR_PLANES
# A change of this much (of 255) is half-way to saturating, so faint smoke counts beside cars.
_HALF_CHANGE = 16 / 255
_DETAIL_FLOOR = 2 / 255


def _conv(
    inputs: int, outputs: int, kernel: int = 3, stride: int = 1, groups: int = 1
) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def _separable(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Module:
    return nn.Sequential(_conv(inputs, inputs, kernel, stride, inputs), _conv(inputs, outputs, 1))


def resized_like(coarse: Tensor, fine: Tensor) -> Tensor:
    return F.interpolate(coarse, size=fine.shape[-2:], mode="bilinear")


def _doubled(coarse: Tensor) -> Tensor:
    return F.interpolate(coarse, scale_factor=2.0, mode="nearest")


class Appearance(nn.Module):
    """Features of the current picture alone, at 1/8 and 1/16 of its size."""

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        self.backbone = timm.create_model(
            BACKBONE, pretrained=pretrained, features_only=True, out_indices=(2, 3)
        )
        del self.backbone.blocks[3:]  # the last stages hold most of the weights
        self.wide = nn.Sequential(_separable(96, 192, 5, 2), _separable(192, 96, 5))
        self.scene = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(96, 96, 1))
        self.coarse = _separable(96, 64, 5)
        self.fine = nn.Sequential(_conv(64, 32, 1), _separable(32, 32))

    def forward(self, rgb: Tensor) -> tuple[Tensor, Tensor]:
        eighth, sixteenth = self.backbone((rgb - 0.45) / 0.225)
        wide = self.wide(sixteenth)
        coarse = self.coarse(sixteenth + resized_like(wide + self.scene(wide), sixteenth))
        return self.fine(eighth + _doubled(coarse)), coarse


class Change(nn.Module):
    """Features of how the picture differs from the earlier ones, at 1/8 of its size."""

    grey_now: Tensor
    edge_kernels: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("grey_now", torch.tensor(GREY_WEIGHTS).view(1, 3, 1, 1))
        across = torch.tensor([[0.5, -0.5], [0.5, -0.5]])
        each_plane = torch.eye(1 + _EARLIER)[..., None, None]
        self.register_buffer(
            "edge_kernels", torch.cat([each_plane * across, each_plane * across.T])
        )
        self.first = nn.Sequential(_conv(1 + _EARLIER, 16, 2, 2), _conv(16, 32, 3, 2))
        self.fading = _conv(1 + _EARLIER, 32, 1)
        self.second = nn.Sequential(_conv(32, 48, 3, 2), _separable(48, 48))

    def forward(self, planes: Tensor) -> Tensor:
        # Half precision would drown changes of a grey level or two.
        with torch.autocast(planes.device.type, enabled=False):
            now = F.conv2d(planes[:, :COLOUR_PLANES], self.grey_now)
            earlier = planes[:, COLOUR_PLANES:]
            changes = F.softsign((now - earlier) / _HALF_CHANGE)
            edges = F.conv2d(torch.cat([now, earlier], 1), self.edge_kernels, stride=2).abs()
            across, down = F.avg_pool2d(edges, 2).chunk(2, 1)
            detail = torch.log(across + down + _DETAIL_FLOOR)
            # Smoke fades the edges behind it; a change of light keeps them.
            fading = torch.cat([detail[:, :1], detail[:, :1] - detail[:, 1:]], 1)
        return self.second(self.first(torch.cat([now, changes], 1)) + self.fading(fading))


class EvidenceNetwork(nn.Module):
    """Planes in 0..1, sides a multiple of 16, in; smoke logits at 1/8 of the size out.

    In training it also says what the current picture alone looks like, which keeps its
    appearance features tied to real smoke.
    """

    def __init__(self) -> None:
        super().__init__()
        self.appearance = Appearance(pretrained=False)
        self.looks = nn.Conv2d(32, 1, 3, padding=1, padding_mode="replicate")
        self.change = Change()
        self.down = _conv(48, 64, 3, 2)
        self.coarse = nn.Sequential(_conv(128, 96, 1), _separable(96, 96, 5))
        self.wide = nn.Sequential(_separable(96, 96, 5, 2), _separable(96, 96, 5))
        self.scene = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(96, 96, 1))
        self.up = _separable(96, 48)
        self.smoke = nn.Sequential(_conv(128, 48, 1), _separable(48, 32), nn.Conv2d(32, 1, 1))

    def forward(self, planes: Tensor) -> Tensor:
        fine_look, coarse_look = self.appearance(planes[:, :COLOUR_PLANES])
        change = self.change(planes)
        coarse = self.coarse(torch.cat([self.down(change), coarse_look], 1))
        wide = self.wide(coarse)
        context = self.up(coarse + resized_like(wide + self.scene(wide), coarse))
        smoke = self.smoke(torch.cat([change, fine_look, _doubled(context)], 1))
        return torch.cat([smoke, self.looks(fine_look)], 1) if self.training else smoke


class StillsNetwork(nn.Module):
    """The appearance half alone, for single pictures."""

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.appearance = Appearance(pretrained)
        self.looks = nn.Conv2d(32, 1, 3, padding=1, padding_mode="replicate")

    def forward(self, planes: Tensor) -> Tensor:
        return self.looks(self.appearance(planes[:, :COLOUR_PLANES])[0])
