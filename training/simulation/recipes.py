"""What a training batch is made of, for each profile."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from monitor.detection.planes import AGES_S
from training.simulation import camera, nuisances, smoke
from training.simulation.library import Library
from training.simulation.shots import Shots

Mix = Sequence[tuple[float, Callable[[Shots], None]]]

SITE_SIZE = (224, 160)
STILLS_SIZE = (256, 192)
LOOKOUT_SIZE = (320, 224)
# Effects are written for seconds. A lookout's scenes change about this much more slowly.
_LOOKOUT_SLOWNESS = 100

_SITE_SCENERY: Mix = ((0.12, nuisances.ripple), (0.14, nuisances.drifting_sky))
_SITE_SMOKE: Mix = (
    (0.34, smoke.plume),
    (0.05, smoke.ceiling_layer),
    (0.05, smoke.haze),
    (0.05, smoke.flood),
)
_SITE_NUISANCES: Mix = (
    (0.2, nuisances.passer_by),
    (0.1, nuisances.passer_by),
    (0.08, nuisances.cloud_shadows),
    (0.13, nuisances.lights),
    (0.09, nuisances.glare),
    (0.05, nuisances.insect),
    (0.04, nuisances.drops),
    (0.03, nuisances.defocus),
    (0.12, nuisances.shake),
    (0.08, nuisances.camera_moved),
    (0.2, nuisances.exposure),
    (0.04, nuisances.infrared),
    (0.025, nuisances.smear),
)
_LOOKOUT_EFFECTS: Mix = (
    (0.25, smoke.forming_cloud),
    (0.45, nuisances.cloud_shadows),
    (0.55, smoke.distant_plume),
    (0.15, smoke.distant_plume),
    (0.1, nuisances.passer_by),
    (0.12, nuisances.glare),
    (0.05, nuisances.insect),
    (0.04, nuisances.drops),
    (0.3, nuisances.shake),
    (0.03, nuisances.camera_moved),
    (0.4, nuisances.exposure),
)
_CAMERA: Mix = (
    (1, camera.colour_response),
    (0.25, camera.soft_lens),
    (0.7, camera.sensor_noise),
    (0.1, camera.caption),
    (0.06, camera.black_bars),
    (0.5, camera.compression),
)


@dataclass
class Sources:
    device: torch.device
    clear_stills: Library
    smoky_stills: Library
    # Without clips, stills take their place.
    clear_clips: Library | None = None
    smoky_clips: Library | None = None
    lookout_clips: Library | None = None


def site_batch(sources: Sources, count: int) -> Shots:
    def cut(library: Library | None, share: float) -> Shots:
        ages_s = _ages("site", max(round(count * share), 1), sources.device)
        return (library or sources.clear_stills).cut(ages_s, SITE_SIZE, (0.55, 1.15))

    def lift(shots: Shots) -> None:
        smoke.lift(shots, sources.smoky_stills.cut(shots.ages[:, 3:, 0, 0], SITE_SIZE, (1, 1.2)))

    scenery = _applied(_SITE_SCENERY * 2, cut(sources.clear_stills, 0.3))
    clear = Shots.joined([scenery, cut(sources.clear_clips, 0.38)])
    parts = [_applied([*_SITE_SMOKE, (0.08, lift)], clear)]
    parts.append(cut(sources.smoky_stills, 0.22 if sources.smoky_clips else 0.32))
    parts[-1].sometimes(0.78, smoke.churn)
    if sources.smoky_clips:
        parts.append(cut(sources.smoky_clips, 0.1))
    return _recorded(_applied(_SITE_NUISANCES, Shots.joined(parts)))


def lookout_batch(sources: Sources, count: int) -> Shots:
    def cut(library: Library | None, share: float, views: tuple[float, float]) -> Shots:
        assert library is not None
        ages_s = _ages("lookout", max(round(count * share), 1), sources.device)
        shots = library.cut(ages_s, LOOKOUT_SIZE, views)
        shots.ages /= _LOOKOUT_SLOWNESS
        return shots

    scenery = cut(sources.clear_stills, 0.3, (0.8, 1.15))
    scenery.sometimes(0.5, nuisances.drifting_sky)
    smoky = cut(sources.smoky_stills, 0.1, (0.9, 1.15))
    smoky.sometimes(0.8, smoke.churn)
    parts = [scenery, smoky, cut(sources.clear_clips, 0.1, (0.7, 1.15))]
    parts.append(cut(sources.lookout_clips, 0.5, (0.3, 0.65)))
    return _recorded(_applied(_LOOKOUT_EFFECTS, Shots.joined(parts)))


def stills_batch(sources: Sources, count: int) -> Shots:
    def cut(library: Library, share: float) -> Shots:
        ages_s = _ages("site", max(round(count * share), 1), sources.device)
        return library.cut(ages_s, STILLS_SIZE, (0.5, 1.2))

    return _recorded(Shots.joined([cut(sources.smoky_stills, 0.8), cut(sources.clear_stills, 0.2)]))


def _ages(profile: str, count: int, device: torch.device) -> Tensor:
    """Ages as the monitor's history would supply them, at any frame rate and soon after a start."""
    wanted = torch.tensor(AGES_S[profile], device=device)
    chance = torch.rand(4, count, 1, device=device)
    ages = wanted * torch.empty(count, len(wanted), device=device).uniform_(0.7, 1.35)
    frame_interval = wanted[0] * torch.where(chance[0] < 0.2, 1 + 2.5 * chance[1], 0.5)
    # About half the shots come from a camera that has not been watched for long.
    watched = 2 * wanted[0] * (wanted[-1] / wanted[0]) ** (1.3 * chance[2])
    return torch.minimum(ages, watched).maximum(frame_interval)


def _applied(mix: Mix, shots: Shots) -> Shots:
    for share, effect in mix:
        shots.sometimes(share, effect)
    return shots


def _recorded(shots: Shots) -> Shots:
    shots.planes = (_applied(_CAMERA, shots).planes.clamp(0, 1) * 255).round() / 255
    return shots
