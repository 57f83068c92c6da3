"""From one camera's frames to smoke masks."""

from dataclasses import dataclass

import cv2
import numpy as np

from monitor.arrays import Evidence, Mask, Picture, Size
from monitor.settings.analysis import DetectionSettings


@dataclass(frozen=True)
class Detection:
    evidence: Evidence
    mask: Mask


class Detector:
    """Marks grey places that differ from a slowly learnt background."""

    def __init__(self, settings: DetectionSettings) -> None:
        self.settings = settings
        self._background: np.ndarray | None = None

    def analysis_size(self, size: Size) -> Size:
        scale = (256 * 160 / (size[0] * size[1])) ** 0.5
        return max(round(size[0] * scale / 16), 1) * 16, max(round(size[1] * scale / 16), 1) * 16

    def detect(self, picture: Picture, time_s: float, *, smoke_confirmed: bool) -> Detection:
        current = cv2.blur(picture, (7, 7)).astype(np.float32)
        if self._background is None or self._background.shape != current.shape:
            self._background = current.copy()
        cv2.accumulateWeighted(current, self._background, 0.003)
        change = cv2.cvtColor(cv2.absdiff(current, self._background), cv2.COLOR_RGB2GRAY)
        grey = cv2.cvtColor(current, cv2.COLOR_RGB2HSV)[..., 1] < 0.25
        evidence = (np.minimum(change / 30, 1) * grey).astype(np.float32)
        return Detection(evidence, evidence > 0.5)
