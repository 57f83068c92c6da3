"""What other thresholds would have made of a zone's recorded smoke area."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from monitor.alerts.levels import Level, level_changes
from monitor.settings.analysis import AlertSettings
from monitor.web.resting import resting

# Replaying costs as much as the alert stage did, so a longer restless history is thinned.
_MOST_SAMPLES = 10_000
_MARGIN_S = 1
_REST_S = 0.002

Series = NDArray[np.float64]


def as_arrays(pieces: Iterable[list[tuple[float, float]]]) -> tuple[Series, Series]:
    """Times and areas. Taken piece by piece, a day of samples holds up no other thread."""
    flat = (chain.from_iterable(piece) for piece in resting(pieces, 10 * _REST_S))
    samples = np.concatenate([np.fromiter(piece, np.float64) for piece in flat])
    times, first = np.unique(samples[::2], return_index=True)  # pieces overlap by a sample
    return times, samples[1::2][first]


def replay_levels(
    times: Series, areas: Series, alerts: AlertSettings
) -> tuple[list[tuple[float, Level]], bool]:
    """`level_changes` of the samples that matter, and whether all of those were replayed."""
    kept = np.flatnonzero(_may_change_level(times, areas, alerts))
    stride = len(kept) // _MOST_SAMPLES + 1
    history = zip(times[kept[::stride]].tolist(), areas[kept[::stride]].tolist(), strict=True)
    return level_changes(resting(history, _REST_S, every=16), alerts), stride == 1


def _may_change_level(times: Series, areas: Series, alerts: AlertSettings) -> NDArray[np.bool_]:
    """Nothing more happens once the area has stayed between the same two thresholds for long."""
    thresholds = np.array([alerts.warning_threshold, alerts.alarm_area])
    bands = np.digitize(areas, np.sort([*thresholds, *thresholds * (1 - alerts.hysteresis)]))
    entered = np.diff(bands, prepend=-1) != 0
    stayed_s = times - np.maximum.accumulate(np.where(entered, times, -np.inf))
    smoky = bands > 0
    waits_s = np.where(smoky, 0, alerts.clear_seconds) + alerts.confirm_seconds + _MARGIN_S
    unsettled = (stayed_s <= waits_s) | (smoky & (alerts.growth_per_second is not None))
    # Samples may be a minute apart: keep the one on either side of each stretch too.
    return np.asarray(unsettled | np.roll(unsettled, 1) | np.roll(unsettled, -1))
