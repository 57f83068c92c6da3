"""The earlier pictures that the network compares the current one with."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from monitor.arrays import Picture
from monitor.detection.planes import COLOUR_PLANES

# Pictures kept for each age; the one in use is then within an eighth of that age.
_KEPT_PER_AGE = 4
# While smoke is in view the background is kept, so that it cannot absorb the smoke, up to this
# many times its usual age. Daylight has moved on by then.
_LONGEST_HOLD = 8
# The view has changed if this share of its cells differ by this many grey levels, gain aside.
_CELLS = (16, 10)
_CHANGED_SHARE = 0.6
_CHANGED_LEVELS = 12
# Or if only this share of its contrast is left: a cover may be the colour of the scene.
_BLANKED_CONTRAST = 0.2
# Or if it gains or loses nearly all its colour, as at the switch to or from infrared.
_MONOCHROME_SHARE = 0.2
_LEAST_COLOUR = 3
# Smoke that changes the whole view was seen coming: it already covered this much.
_SMOKE_SEEN_COMING = 0.02


@dataclass
class _Moment:
    time_s: float
    grey: NDArray[np.uint8]
    cells: NDArray[np.float32]
    colour: float
    smoke_area: float = 0.0


class History:
    def __init__(self, ages_s: Sequence[float]) -> None:
        self._ages_s = ages_s
        self._kept: list[deque[_Moment]] = [deque() for _ in ages_s]
        self._latest: _Moment | None = None
        self._forget_at_s: float | None = None

    def planes(
        self, picture: Picture, time_s: float, *, keep_background: bool
    ) -> NDArray[np.uint8]:
        """Remember `picture`, and return the network's input for it."""
        grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)
        cells = cv2.resize(grey, _CELLS, interpolation=cv2.INTER_AREA).astype(np.float32)
        now = _Moment(time_s, grey, cells, _colourfulness(picture))
        if self._latest is not None and self._latest.grey.shape != grey.shape:
            self._restart([])
        elif self._forget_at_s is not None and time_s >= self._forget_at_s:
            self._restart(self._kept[0])
        self._latest = now

        earlier = []
        for kept, age_s in zip(self._kept, self._ages_s, strict=True):
            held = keep_background and kept is self._kept[-1] and bool(kept)
            if held and time_s - kept[0].time_s < _LONGEST_HOLD * age_s:
                earlier.append(kept[0])
            else:
                earlier.append(_advance(kept, age_s, now))
        if self._forget_at_s is None and not keep_background and _is_new_view(earlier[1], now):
            # Moved, covered or switched to infrared: start afresh once it has settled.
            self._forget_at_s = time_s + self._ages_s[1]

        planes = np.empty((COLOUR_PLANES + len(earlier), *grey.shape), np.uint8)
        cv2.split(picture, list(planes[:COLOUR_PLANES]))
        np.stack([moment.grey for moment in earlier], out=planes[COLOUR_PLANES:])
        return planes

    def _restart(self, recent: Iterable[_Moment]) -> None:
        self._kept, self._forget_at_s = [deque(recent) for _ in self._ages_s], None

    def note_smoke(self, area: float) -> None:
        """Record how much of the latest picture turned out to be smoke."""
        assert self._latest is not None
        self._latest.smoke_area = area


def _advance(kept: deque[_Moment], age_s: float, now: _Moment) -> _Moment:
    """The kept picture nearest to `age_s` old."""
    wanted_s = now.time_s - age_s
    while len(kept) > 1 and kept[1].time_s - wanted_s <= wanted_s - kept[0].time_s:
        kept.popleft()
    if not kept or now.time_s - kept[-1].time_s >= age_s / _KEPT_PER_AGE:
        kept.append(now)
    return kept[0]


def _colourfulness(picture: Picture) -> float:
    """How much hues vary, in grey levels. An even tint, which night modes have, does not count."""
    sample = picture[::16, ::16].reshape(-1, 3).astype(np.float32)
    return float(np.diff(sample).std(axis=0).sum())


def _is_new_view(before: _Moment, now: _Moment) -> bool:
    if before.smoke_area >= _SMOKE_SEEN_COMING:
        return False
    if now.cells.std() < _BLANKED_CONTRAST * before.cells.std():
        return True
    duller, richer = sorted((before.colour, now.colour))
    if richer > _LEAST_COLOUR and duller < _MONOCHROME_SHARE * richer:
        return True
    old_light, new_light = float(before.cells.mean()) + 1, float(now.cells.mean()) + 1
    difference = np.abs(before.cells / old_light - now.cells / new_light)
    changed = difference * max(old_light, new_light) > _CHANGED_LEVELS
    return bool(np.count_nonzero(changed) > _CHANGED_SHARE * changed.size)
