"""Whether a picture is fit to see smoke in."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from monitor.arrays import Picture

FROZEN = "the picture is frozen"
DARK = "the picture is too dark"
BLINDED = "the camera is blinded by light"
COVERED = "the picture is blank: the lens is covered"
DEFOCUSED = "the picture is blurred: the lens is dirty or out of focus"

_FAULT_AFTER_S = 30.0
_RESTORE_AFTER_S = 5.0
_MEASURE_EVERY_S = 1.0
# A picture that stays blank for longer is reported even if smoke seemed to cause it.
_BLAMED_ON_SMOKE_S = 300.0
# A still scene repeats exactly between key frames, but sensor noise makes each of those differ.
_SUSPECT_FROZEN_S = 5.0
_FROZEN_AFTER_S = 45.0
_FROZEN_REPEATS = 2

# In grey levels. Real footage comes no closer than: a night storm, 35 bright with coarse detail of
# 1.5; and soft clouds, with 0.35 as much fine detail as coarse.
_DARK_BELOW = 18
_BLINDED_ABOVE = 235
_BLANK_BELOW = 1.0
_BLURRED_BELOW = 0.27
# Heavy blur leaves only noise, which passes for fine detail: compare with the camera's usual.
_NOISE_DETAIL = 2.0
_LOST_DETAIL = 0.3
_USUAL_DETAIL_S = 600.0
# A picture in fault has to do this much better to leave it, so that dusk is one fault.
_RECOVERY_MARGIN = 1.2

_MEASURED_SIZE = (128, 80)
_CELLS = (16, 10)
# The best cells are left out: a clock printed on the picture stays sharp behind any cover.
_TYPICAL_BEST = 0.85


@dataclass(frozen=True)
class PictureVerdict:
    # This frame shows too little to call it clear.
    obscured: bool = False
    # The same, less a mere suspicion of being frozen: what is wrong with it.
    trouble: str | None = None
    # Set once the trouble has lasted long enough to tell somebody: the cause, in plain words.
    fault: str | None = None
    # Dense smoke would look the same (all but frozen), so the fault yields to an alarm.
    could_be_smoke: bool = False


@dataclass(frozen=True)
class Quality:
    """In grey levels: of the picture's bright and dark parts, and of its most detailed ones."""

    bright: float
    dark: float
    fine: float
    coarse: float

    @property
    def relative_detail(self) -> float:
        return self.fine / max(self.bright, 1)


def measure(picture: Picture) -> Quality:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
    small = cv2.resize(grey, _MEASURED_SIZE, interpolation=cv2.INTER_AREA)
    soft, softer = cv2.GaussianBlur(small, (0, 0), 1), cv2.GaussianBlur(small, (0, 0), 3)
    planes = cv2.merge([small, cv2.absdiff(small, soft), cv2.absdiff(soft, softer)])
    cells = np.sort(cv2.resize(planes, _CELLS, interpolation=cv2.INTER_AREA).reshape(-1, 3), axis=0)
    rank = round(len(cells) * _TYPICAL_BEST)
    bright, fine, coarse = cells[rank].tolist()
    return Quality(bright, float(cells[-rank, 0]), fine, coarse)


class PictureCheck:
    def __init__(self) -> None:
        self._pixels = b""
        self._changed_s = 0.0
        self._repeats = 0
        self._measured_s = -math.inf
        self._usual_detail: float | None = None
        self._trouble: str | None = None  # in the picture measured last
        self._trouble_since_s = 0.0  # since when that has been so
        self._spoilt_since_s: float | None = None  # since when there has been any trouble
        self._fault: str | None = None

    def update(self, picture: Picture, time_s: float) -> PictureVerdict:
        unchanged_s = self._unchanged_s(picture, time_s)
        if time_s - self._measured_s >= _MEASURE_EVERY_S:
            self._debounce(self._diagnose(measure(picture), time_s), time_s)
            self._measured_s = time_s
        if self._fault is None and unchanged_s >= _FROZEN_AFTER_S:
            return PictureVerdict(obscured=True, trouble=FROZEN, fault=FROZEN)
        trouble, since_s = self._trouble or self._fault, self._spoilt_since_s
        obscured = trouble is not None or unchanged_s >= _SUSPECT_FROZEN_S
        could_be_smoke = since_s is not None and time_s - since_s < _BLAMED_ON_SMOKE_S
        return PictureVerdict(obscured, trouble, self._fault, could_be_smoke)

    def _unchanged_s(self, picture: Picture, time_s: float) -> float:
        pixels = picture.tobytes()
        if pixels == self._pixels:
            self._repeats += 1
        else:
            self._pixels, self._changed_s, self._repeats = pixels, time_s, 0
        return time_s - self._changed_s if self._repeats >= _FROZEN_REPEATS else 0.0

    def _diagnose(self, quality: Quality, time_s: float) -> str | None:
        margin = _RECOVERY_MARGIN if self._fault else 1
        if quality.bright < _DARK_BELOW * margin:
            return DARK
        if 255 - quality.dark < (255 - _BLINDED_ABOVE) * margin:
            return BLINDED
        if quality.coarse < _BLANK_BELOW * margin:
            return COVERED
        usual = quality.relative_detail if self._usual_detail is None else self._usual_detail
        lost_detail = quality.relative_detail < usual * _LOST_DETAIL * margin
        if quality.fine < quality.coarse * _BLURRED_BELOW * margin or (
            lost_detail and quality.fine < _NOISE_DETAIL * margin
        ):
            return DEFOCUSED
        weight = min((time_s - self._measured_s) / _USUAL_DETAIL_S, 1)
        self._usual_detail = usual + weight * (quality.relative_detail - usual)
        return None

    def _debounce(self, trouble: str | None, time_s: float) -> None:
        if trouble != self._trouble:
            self._trouble, self._trouble_since_s = trouble, time_s
        steady_s = time_s - self._trouble_since_s
        if trouble is None:
            if steady_s >= _RESTORE_AFTER_S:
                self._spoilt_since_s = self._fault = None
        elif self._spoilt_since_s is None:
            self._spoilt_since_s = time_s
        # Any mix of troubles raises the fault, but only a lasting one changes its cause.
        elif (steady_s if self._fault else time_s - self._spoilt_since_s) >= _FAULT_AFTER_S:
            self._fault = trouble
