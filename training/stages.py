"""The stages of training. Each keeps its result in the work folder and is skipped once done."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor, nn

from monitor.detection.planes import COLOUR_PLANES, PLANES
from training import catalogue, footage
from training.export import export
from training.fit import evidence_loss, fit, mask_loss, run
from training.footage import Reel
from training.network import EvidenceNetwork, StillsNetwork, resized_like
from training.simulation.library import Library
from training.simulation.recipes import Sources, lookout_batch, site_batch, stills_batch
from training.simulation.shots import Shots
from training.teacher import Teacher, opinions

_FRAME_SIZE = (320, 240)
_LOOKOUT_FRAME_SIZE = (768, 576)
STEPS = {"teacher": 1500, "stills": 4000, "base": 5000, "site": 1200, "lookout": 2000}


class Training:
    def __init__(self, data: Path, work: Path, effort: float) -> None:
        self._data, self._work, self._effort = data, work, effort
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        work.mkdir(parents=True, exist_ok=True)

    def label(self) -> None:
        """Have the teacher draw masks on everything that has none."""
        if not (self._work / "opinions.pt").exists():
            drawn = opinions(self._teacher, self._stills + self._site_clips)
            torch.save(
                drawn | opinions(self._teacher, self._lookout_clips), self._work / "opinions.pt"
            )

    def stills(self) -> None:
        """The network for single pictures, which follows the teacher on every crop it sees."""
        teacher, network = self._teacher, self._placed(StillsNetwork(pretrained=True))
        batches = self._batches(stills_batch, self._sources(self._opinions), 96)

        def loss() -> Tensor:
            shots = next(batches)
            with torch.no_grad():
                seen = resized_like(
                    run(teacher, shots.planes[:, :3]).float(), shots.looks
                ).sigmoid()
            return mask_loss(
                run(network, shots.planes), (seen + shots.looks) / 2, shots.looks_trust
            )

        self._fit(network, loss, "stills", 4e-3, 2e-3)
        export(network, COLOUR_PLANES, self._work / "stills.onnx")

    def base(self) -> None:
        """Stills and simulation only, so that it has seen no clip and every fold can start here."""
        network = EvidenceNetwork()
        network.load_state_dict(self._resumed(StillsNetwork(), "stills").state_dict(), strict=False)
        network = self._placed(network)
        self._fit_evidence(network, site_batch, self._sources(self._opinions), 192, "base", 4e-3)

    def site(self, held_out_fold: int | None = None) -> None:
        clips = [reel for reel in self._site_clips if reel.fold != held_out_fold]
        sources = self._sources(self._opinions, clips)
        name = "site" if held_out_fold is None else f"site-without-fold-{held_out_fold}"
        self._fit_evidence(
            self._resumed(EvidenceNetwork(), "base"), site_batch, sources, 192, name, 1.5e-3
        )

    def lookout(self) -> None:
        sources = self._sources(self._opinions, [r for r in self._site_clips if not r.smoky])
        sources.lookout_clips = Library(self._lookout_clips, self._opinions, self._device)
        self._fit_evidence(
            self._resumed(EvidenceNetwork(), "base"), lookout_batch, sources, 80, "lookout", 2e-3
        )

    @cached_property
    def _teacher(self) -> Teacher:
        teacher = self._placed(Teacher())
        exact = [reel for reel in self._stills if reel.exact or reel.drawn.any()]
        batches = self._batches(stills_batch, self._sources({}, stills=exact), 48)

        def loss() -> Tensor:
            shots = next(batches)
            return mask_loss(run(teacher, shots.planes[:, :3]), shots.looks, shots.looks_trust)

        self._fit(teacher, loss, "teacher", 1e-3, 2.5e-5)
        return teacher

    @cached_property
    def _opinions(self) -> dict[str, Tensor]:
        return torch.load(self._work / "opinions.pt")

    @cached_property
    def _stills(self) -> list[Reel]:
        return footage.load(
            [s for s in catalogue.stills(self._data) if not s.validation], _FRAME_SIZE
        )

    @cached_property
    def _site_clips(self) -> list[Reel]:
        return self._clips("site", _FRAME_SIZE)

    @cached_property
    def _lookout_clips(self) -> list[Reel]:
        return self._clips("lookout", _LOOKOUT_FRAME_SIZE)

    def _clips(self, profile: str, size: tuple[int, int]) -> list[Reel]:
        clips = catalogue.clips(self._data)
        return footage.load([c for c in clips if c.trainable and c.profile == profile], size)

    def _sources(
        self,
        drawn: dict[str, Tensor],
        clips: list[Reel] | None = None,
        stills: list[Reel] | None = None,
    ) -> Sources:
        def library(reels: Iterable[Reel]) -> Library | None:
            chosen = list(reels)
            return Library(chosen, drawn, self._device) if chosen else None

        def libraries(reels: list[Reel]) -> list[Library | None]:
            return [
                library(reel for reel in reels if not reel.smoky),
                library(reel for reel in reels if reel.smoky),
                library(reel for reel in reels if reel.weather),
            ]

        return Sources(self._device, *libraries(stills or self._stills), *libraries(clips or []))

    def _batches(
        self, recipe: Callable[[Sources, int], Shots], sources: Sources, size: int
    ) -> Iterator[Shots]:
        # A GPU simulates four batches nearly as quickly as one.
        at_once = 4 if self._device.type == "cuda" else 1
        while True:
            shots = recipe(sources, size * at_once)
            # Simulating costs as much as learning, so each shot is used twice.
            for version in (shots, shots.mirrored()):
                for chosen in torch.randperm(len(shots), device=self._device).chunk(at_once):
                    yield version[chosen]

    def _placed(self, network: nn.Module) -> nn.Module:
        return network.to(self._device, memory_format=torch.channels_last)

    def _resumed(self, network: nn.Module, stage: str) -> nn.Module:
        saved = torch.load(self._work / f"{stage}.pt", map_location="cpu")
        network.load_state_dict(saved["network"])
        return self._placed(network)

    def _fit_evidence(
        self,
        network: nn.Module,
        recipe: Callable[[Sources, int], Shots],
        sources: Sources,
        batch_size: int,
        name: str,
        rate: float,
    ) -> None:
        batches = self._batches(recipe, sources, batch_size)
        self._fit(network, lambda: evidence_loss(network, next(batches)), name, rate, rate / 2)
        export(network, PLANES, self._work / f"{name}.onnx")

    def _fit(
        self,
        network: nn.Module,
        loss: Callable[[], Tensor],
        name: str,
        rate: float,
        backbone_rate: float,
    ) -> None:
        steps = max(round(STEPS[name.split("-")[0]] * self._effort), 1)
        fit(network, loss, self._work / f"{name}.pt", steps, rate, backbone_rate)
