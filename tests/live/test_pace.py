import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.live.pace import Pace


@settings(derandomize=True, deadline=None)
@given(st.sampled_from([1, 4, 5, 6, 7.5, 12.5, 15, 25, 29.97, 60]), st.integers(0, 100))
def test_the_rate_is_right_whatever_the_cameras_own_and_its_jitter(camera_fps, seed):
    pace, jitter, taken = Pace(5), random.Random(seed), 0
    for index in range(round(60 * camera_fps)):
        time_s = (index + jitter.uniform(0, 0.3)) / camera_fps
        if time_s >= pace.due_s:
            pace.analysed(time_s, 0.01)
            taken += 1
    assert taken / 60 == pytest.approx(min(camera_fps, 5), rel=0.02)
    assert pace.fps(time_s) == pytest.approx(min(camera_fps, 5), rel=0.05)
    assert pace.fps(time_s + 30) == 0


def test_a_gap_is_not_made_up_for():
    pace = Pace(5)
    pace.analysed(0, 0)
    pace.analysed(100, 0)
    assert pace.due_s >= 100.1


def test_overload_takes_lasting_waits_and_ends_when_they_do():
    pace, states = Pace(5), []
    for waits_s in ([0.01] * 20 + [30], [0.4] * 20, [0.15] * 50, [0.01] * 20):
        for waited_s in waits_s:
            pace.analysed(0, waited_s)
        states.append(pace.overloaded)
    assert states == [False, True, True, False]
