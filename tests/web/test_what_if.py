import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.alerts.levels import level_changes
from monitor.settings.analysis import AlertSettings
from monitor.web.what_if import replay_levels

STRETCHES = st.lists(
    st.tuples(st.sampled_from([0, 0.001, 0.003, 0.005, 0.007, 0.01, 0.2]), st.integers(1, 50)),
    max_size=12,
)
ALERTS = st.builds(
    AlertSettings,
    confirm_seconds=st.sampled_from([0, 1, 3]),
    clear_seconds=st.sampled_from([0, 2, 6]),
    hysteresis=st.sampled_from([0, 0.3, 0.5]),
    growth_per_second=st.sampled_from([None, 0.001]),
)


@settings(max_examples=150)
@given(STRETCHES, ALERTS, st.sampled_from([0.25, 1, 60]))
def test_skipping_changes_no_result(stretches, alerts, step_s):
    areas = np.array([area for area, length in stretches for _ in range(length)], float)
    times = step_s * np.arange(len(areas), dtype=float)
    everything = level_changes(zip(times.tolist(), areas.tolist(), strict=True), alerts)
    assert replay_levels(times, areas, alerts) == (everything, True)


def test_a_day_of_steady_smoke_is_exact_and_a_day_of_flicker_says_it_is_not():
    times = np.arange(0, 86400, 0.25)
    steady = np.where(times >= 100, 0.05, 0)
    assert replay_levels(times, steady, AlertSettings()) == ([(103, "alarm")], True)
    assert not replay_levels(times, steady * (times % 2 < 1), AlertSettings())[1]
