import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.alerts.levels import LevelTracker, level_changes
from monitor.settings.analysis import AlertSettings

RULES = AlertSettings(alarm_area=0.02, warning_area=0.01, confirm_seconds=3, clear_seconds=10)


def course(*spells, fps=5):
    """(time, area) pairs from (seconds, area) spells."""
    areas = [area for seconds, area in spells for _ in range(round(seconds * fps))]
    return [(index / fps, area) for index, area in enumerate(areas)]


def levels(history, rules=RULES):
    return [level for _, level in level_changes(history, rules)]


@pytest.mark.parametrize("fps", [1, 2, 5, 25])
def test_alarm_comes_after_the_confirmation_time_at_any_frame_rate(fps):
    [(time_s, level)] = level_changes(course((2, 0), (8, 0.05), fps=fps), RULES)
    assert level == "alarm"
    assert time_s == pytest.approx(5, abs=0.1)


def test_short_puffs_never_add_up():
    assert levels(course(*[(2, 0.2), (2, 0)] * 20)) == []


def test_one_lost_frame_delays_the_alarm_without_restarting_the_count():
    [(time_s, _)] = level_changes(course((2.4, 0.05), (0.2, 0), (5, 0.05)), RULES)
    assert 3 < time_s < 4


def test_warning_comes_first_and_both_end_in_one_clear():
    history = course((5, 0.009), (5, 0.015), (5, 0.03), (5, 0.015), (12, 0))
    assert levels(history) == ["warning", "alarm", "clear"]


def test_a_fire_that_flickers_about_the_threshold_is_one_alarm():
    assert levels(course((5, 0.03), *[(8, 0), (1, 0.03)] * 10)) == ["alarm"]


def test_smoke_just_under_the_warning_area_keeps_an_alarm_up():
    assert levels(course((5, 0.03), (60, 0.006))) == ["alarm"]
    assert levels(course((5, 0.03), (60, 0.004))) == ["alarm", "clear"]


def test_fast_growth_alarms_below_the_alarm_area_only_when_asked_to():
    history = [(step / 5, 0.01 + 0.004 * step / 5) for step in range(25)]
    patient = AlertSettings(alarm_area=0.2, warning_area=0.01)
    assert levels(history, patient) == ["warning"]
    assert levels(history, patient.model_copy(update={"growth_per_second": 0.003})) == ["alarm"]
    assert levels(history, patient.model_copy(update={"growth_per_second": 0.005})) == ["warning"]


@pytest.mark.parametrize(("columns_per_frame", "level"), [(0, "alarm"), (2, "clear")])
def test_smoke_has_to_stay_in_one_place(columns_per_frame, level):
    tracker = LevelTracker(RULES)
    mask = np.zeros((50, 200), bool)
    mask[:, :10] = True
    for step in range(80):
        tracker.update(np.roll(mask, step * columns_per_frame, 1), 0.05, 0.2)
    assert tracker.level == level


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 12), st.sampled_from([0, 0.007, 0.015, 0.1])), max_size=12)
)
def test_levels_only_rise_or_clear_and_clear_only_after_the_clearing_time(spells):
    history = course(*spells)
    previous = "clear"
    for time_s, level in level_changes(history, RULES):
        assert level != previous
        assert (previous, level) != ("alarm", "warning")
        if level == "clear":
            assert not any(area for at_s, area in history if time_s - 9.7 < at_s <= time_s)
        previous = level
