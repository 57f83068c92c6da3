"""From one camera's frames to smoke masks."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import tsdpc
from monitor.arrays import Evidence, Mask, Picture, Size
from monitor.detection import network
from monitor.detection.history import History
from monitor.detection.planes import AGES_S
from monitor.detection.regions import regions, smoke_mask
from monitor.settings.analysis import DetectionSettings, ProfileName, Sensitivity


@dataclass(frozen=True)
class Profile:
    pixels: int
    superpixels: int
    smoothing_s: float
    # The mean evidence that a region needs to be smoke.
    thresholds: dict[Sensitivity, float]


PROFILES: dict[ProfileName, Profile] = {
    "site": Profile(256 * 144, 500, 0.4, {"low": 0.75, "normal": 0.5, "high": 0.3}),
    "lookout": Profile(768 * 576, 6000, 20, {"low": 0.7, "normal": 0.4, "high": 0.25}),
}


@dataclass(frozen=True)
class Detection:
    evidence: Evidence
    mask: Mask


class Detector:
    def __init__(self, settings: DetectionSettings, weights: Path | None = None) -> None:
        self.settings = settings
        self._profile = PROFILES[settings.profile]
        self._weights = weights or network.WEIGHTS / f"{settings.profile}.onnx"
        self._history = History(AGES_S[settings.profile])
        self._smoothed: Evidence = np.zeros((0, 0), np.float32)
        self._previous_s = 0.0
        # Otherwise the kernels would be compiled when the first smoke shows.
        tsdpc.warm_up()

    def analysis_size(self, size: Size) -> Size:
        return network.input_size(size, self._profile.pixels)

    def detect(self, picture: Picture, time_s: float, *, smoke_confirmed: bool) -> Detection:
        """`picture` is at the analysis size. Confirmed smoke is kept out of the background."""
        planes = self._history.planes(picture, time_s, keep_background=smoke_confirmed)
        coarse = self._smooth(self._evidence(planes), time_s)
        evidence = network.enlarged(coarse, (picture.shape[1], picture.shape[0]))
        if coarse.max() < self._threshold:  # then no region's mean can reach it
            return Detection(evidence, np.zeros(evidence.shape, np.bool_))
        mask = self._mask(picture, evidence)
        self._history.note_smoke(int(np.count_nonzero(mask)) / mask.size)
        return Detection(evidence, mask)

    @property
    def _threshold(self) -> float:
        return self._profile.thresholds[self.settings.sensitivity]

    def _evidence(self, planes: NDArray[np.uint8]) -> Evidence:
        return network.evidence(self._weights, planes)

    def _smooth(self, evidence: Evidence, time_s: float) -> Evidence:
        if self._smoothed.shape != evidence.shape:
            # A first frame has no past to be compared with.
            self._smoothed = np.zeros_like(evidence)
        else:
            elapsed_s = max(time_s - self._previous_s, 0)
            share = 1 - math.exp(-elapsed_s / self._profile.smoothing_s)
            self._smoothed += share * (evidence - self._smoothed)
        self._previous_s = time_s
        return self._smoothed

    def _mask(self, picture: Picture, evidence: Evidence) -> Mask:
        return smoke_mask(regions(picture, evidence, self._profile.superpixels), self._threshold)
