"""A large network that draws masks for the footage that has only boxes, or rough masks.

It learns from stills alone, so it has seen no clip of any fold. It is not shipped.
"""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from training.footage import Reel
from training.network import resized_like

BACKBONE = "vit_small_patch14_dinov2.lvd142m"
_PATCH = 14
# The teacher sees a patch for every this many pixels of its input.
_PIXELS_PER_PATCH = 10
_PIXELS_PER_BATCH = 5_000_000
# How much the teacher's "no smoke" counts inside a box that is said to hold some.
_TRUST_IN_DOUBT = 0.2


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = timm.create_model(BACKBONE, pretrained=True, dynamic_img_size=True)
        self.head = nn.Sequential(
            nn.Conv2d(384, 256, 1), nn.GELU(), nn.Conv2d(256, 4, 3, padding=1), nn.PixelShuffle(2)
        )

    def forward(self, rgb: Tensor) -> Tensor:
        size = [side // _PIXELS_PER_PATCH * _PATCH for side in rgb.shape[-2:]]
        picture = (F.interpolate(rgb, size, mode="bilinear") - 0.45) / 0.225
        (features,) = self.backbone.forward_intermediates(
            picture, indices=1, norm=True, intermediates_only=True
        )
        return self.head(features)


@torch.no_grad()
def opinions(teacher: Teacher, reels: list[Reel]) -> dict[str, Tensor]:
    """The teacher's masks, as bytes, for each reel that holds smoke."""
    device = next(teacher.parameters()).device
    smoky = [reel for reel in reels if reel.smoky]
    frames = torch.cat([reel.frames for reel in smoky])
    masks = []
    for batch in frames.split(_PIXELS_PER_BATCH // frames[0, 0].numel()):
        with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
            rgb = batch.to(device) / 255
            logits = (teacher.eval()(rgb) + teacher(rgb.flip(3)).flip(3)) / 2
        masks.append((resized_like(logits.float(), smoky[0].drawn).sigmoid() * 255).byte().cpu())
    by_reel = torch.cat(masks).split([len(reel.frames) for reel in smoky])
    return {reel.name: mask.clone() for reel, mask in zip(smoky, by_reel, strict=True)}


def labels(reel: Reel, opinion: Tensor | None) -> Tensor:
    """Frames x 2 x height x width: how much smoke there is, and how far to trust that."""
    if opinion is None:
        return torch.cat([reel.drawn, torch.ones_like(reel.drawn) if reel.exact else reel.drawn], 1)
    seen = opinion / 255 * reel.possible
    if reel.exact:
        return torch.cat([(reel.drawn + seen) / 2, torch.ones_like(seen)], 1)
    smoke = torch.maximum(seen, reel.drawn * 0.7)
    doubted = (reel.possible > 0) & (smoke < 0.5) & bool(reel.fps)
    # Distant smoke is often too faint for the teacher, which sees one picture at a time.
    trust = _TRUST_IN_DOUBT if reel.fps > 0.1 else 0.0
    return torch.cat([smoke, torch.where(doubted, trust, 1.0)], 1)
