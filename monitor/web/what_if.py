"""What other thresholds would have made of a zone's recorded smoke area."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from monitor.alerts.levels import Level, level_changes
from monitor.settings.analysis import AlertSettings

# Replaying costs as much as the alert stage did, so longer smoky stretches are thinned.
_MOST_SAMPLES = 10_000


Series = NDArray[np.float64]


def as_arrays(pieces: Iterable[list[tuple[float, float]]]) -> tuple[Series, Series]:
    """Times and areas. Taken piece by piece, a day of samples holds up no other thread."""
    samples = np.concatenate([np.fromiter(chain(*piece), np.float64) for piece in pieces])
    times, first = np.unique(samples[::2], return_index=True)  # pieces overlap by a sample
    return times, samples[1::2][first]


def replay_levels(times: Series, areas: Series, alerts: AlertSettings) -> list[tuple[float, Level]]:
    """`level_changes`, skipping the stretches in which nothing can happen."""
    smoky = areas >= alerts.warning_threshold * (1 - alerts.hysteresis)
    last_smoke = np.maximum.accumulate(np.where(smoky, times, -np.inf))
    next_smoke = np.minimum.accumulate(np.where(smoky, times, np.inf)[::-1])[::-1]
    margin_s = alerts.confirm_seconds + 1
    near = (times - last_smoke <= alerts.clear_seconds + margin_s) | (
        next_smoke - times <= margin_s
    )
    # Samples may be a minute apart: keep the one on either side of each stretch too.
    kept = np.flatnonzero(near | np.roll(near, 1) | np.roll(near, -1))
    kept = kept[:: len(kept) // _MOST_SAMPLES + 1]
    return level_changes(zip(times[kept].tolist(), areas[kept].tolist(), strict=True), alerts)
