"""What a training batch is made of, for each profile."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from monitor.detection.planes import AGES_S, COLOUR_PLANES
from training.simulation import camera, landscape, nuisances, smoke
from training.simulation.library import Library
from training.simulation.shots import Shots

Mix = Sequence[tuple[float, Callable[[Shots], None]]]
Cutter = Callable[[Library | None, float, tuple[float, float]], Shots]

SITE_SIZE = (224, 160)
STILLS_SIZE = (256, 192)
LOOKOUT_SIZE = (320, 224)
# Effects are written for seconds. A lookout's scenes change about this much more slowly.
_LOOKOUT_SLOWNESS = 100

_SITE_SCENERY: Mix = ((0.12, nuisances.ripple), (0.14, nuisances.drifting_sky))
_SKIES: Mix = ((0.8, nuisances.drifting_sky), (0.3, nuisances.ripple), (0.25, landscape.clouds))
_SITE_SMOKE: Mix = (
    (0.24, smoke.plume),
    (0.13, smoke.wisp),
    (0.1, smoke.puffs),
    (0.05, smoke.ceiling_layer),
    (0.07, smoke.haze),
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
    (0.07, nuisances.darkness),
    (0.025, nuisances.smear),
    (0.02, nuisances.lens_covered),
)
_LOOKOUT_EFFECTS: Mix = (
    (0.45, landscape.clouds),
    (0.15, nuisances.cloud_shadows),
    (0.2, landscape.mast),
    (0.15, camera.housing),
    (0.1, nuisances.passer_by),
    (0.12, nuisances.glare),
    (0.05, nuisances.insect),
    (0.04, nuisances.drops),
    (0.3, nuisances.shake),
    (0.03, nuisances.camera_moved),
    (0.4, nuisances.exposure),
    (0.04, nuisances.darkness),
)
_CAMERA: Mix = (
    (1, camera.colour_response),
    (0.25, camera.soft_lens),
    (0.07, camera.low_resolution),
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
    weather_stills: Library | None = None
    # Without clips, stills take their place.
    clear_clips: Library | None = None
    smoky_clips: Library | None = None
    weather_clips: Library | None = None
    lookout_clips: Library | None = None

    def cutter(self, profile: str, size: tuple[int, int], count: int) -> Cutter:
        """Cuts a share of a batch of `count` shots from a library, with their ages in seconds."""

        def cut(library: Library | None, share: float, views: tuple[float, float]) -> Shots:
            assert library is not None
            ages_s = _ages(profile, max(round(count * share), 1), self.device)
            slowness = _LOOKOUT_SLOWNESS if profile == "lookout" else 1
            # Only a lookout's own clips are long enough to be cut at its pace.
            shots = library.cut(
                ages_s / (1 if library is self.lookout_clips else slowness), size, views
            )
            shots.ages[:, COLOUR_PLANES:, 0, 0] = ages_s / slowness
            return shots

        return cut

    def lifting(self, effect: Callable[[Shots, Shots], None]) -> Callable[[Shots], None]:
        def lift(shots: Shots) -> None:
            height, width = shots.planes.shape[-2:]
            ages_s = shots.ages[:, COLOUR_PLANES:, 0, 0]
            effect(shots, self.smoky_stills.cut(ages_s, (width, height), (1, 1.2)))

        return lift


def site_batch(sources: Sources, count: int) -> Shots:
    cut, views = sources.cutter("site", SITE_SIZE, count), (0.55, 1.15)
    clear = [
        _applied(_SITE_SCENERY * 2, cut(sources.clear_stills, 0.26, views)),
        _applied(_SKIES, cut(sources.weather_stills, 0.07, views)),
        cut(sources.clear_clips or sources.clear_stills, 0.33, views),
        cut(sources.weather_clips or sources.weather_stills, 0.04, views),
    ]
    parts = [_applied([*_SITE_SMOKE, (0.08, sources.lifting(smoke.lift))], Shots.joined(clear))]
    parts.append(cut(sources.smoky_stills, 0.22 if sources.smoky_clips else 0.3, views))
    parts[-1].sometimes(0.82, smoke.churn)
    if sources.smoky_clips:
        parts.append(cut(sources.smoky_clips, 0.08, views))
    return _recorded(_applied(_SITE_NUISANCES, Shots.joined(parts)))


def lookout_batch(sources: Sources, count: int) -> Shots:
    cut = sources.cutter("lookout", LOOKOUT_SIZE, count)
    land = [
        cut(sources.lookout_clips, 0.56, (0.3, 0.7)),
        cut(sources.clear_stills, 0.14, (0.8, 1.15)),
        cut(sources.clear_clips, 0.08, (0.7, 1.15)),
    ]
    skies = [
        _applied(_SKIES, cut(sources.weather_stills, 0.16, (0.6, 1.15))),
        cut(sources.weather_clips, 0.06, (0.6, 1.15)),
    ]
    shots = Shots.joined([_with_distant_smoke(sources, Shots.joined(land)), *skies])
    shots.sometimes(0.35, sources.lifting(smoke.lift_as_cloud))
    return _recorded(_applied(_LOOKOUT_EFFECTS, shots))


def stills_batch(sources: Sources, count: int) -> Shots:
    cut, views = sources.cutter("site", STILLS_SIZE, count), (0.5, 1.2)
    parts = [cut(sources.smoky_stills, 0.8, views), cut(sources.clear_stills, 0.2, views)]
    return _recorded(Shots.joined(parts))


def _with_distant_smoke(sources: Sources, land: Shots) -> Shots:
    mix = (
        (0.5, landscape.sun_patches),
        (0.35, landscape.aerial_haze),
        (0.55, smoke.distant_plume),
        (0.3, sources.lifting(smoke.lift_distant)),
    )
    return _applied(mix, land)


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
