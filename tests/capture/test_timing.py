import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.capture.source import Sampler
from monitor.capture.timeline import Timeline


@pytest.mark.parametrize(
    ("stamps", "times"),
    [
        ([7, 7.1, 7.2], [0, 0.1, 0.2]),
        ([None, None, None], [0, 0.1, 0.2]),
        ([None, 5, 5.1], [0, 0.1, 0.2]),
        ([0, None, 0.2, 0.3], [0, 0.1, 0.2, 0.3]),
        ([0, 0, 0], [0, 0.1, 0.2]),
        ([0, 0.2, 0.1, 0.3], [0, 0.2, 0.2, 0.3]),
        ([0, 0.1, 60, 60.1], [0, 0.1, 60, 60.1]),
        ([0, 0.1, 7200, 7200.1], [0, 0.1, 0.2, 0.3]),
        ([90, 90.1, 0, 0.1], [0, 0.1, 0.2, 0.3]),
        ([0, 0.1, 7200, 0.3, 0.4], [0, 0.1, 0.2, 0.3, 0.4]),
    ],
)
def test_stamps_become_seconds_from_the_first_frame(stamps, times):
    assert list(map(Timeline(0.1).place, stamps)) == pytest.approx(times)


@given(st.lists(st.none() | st.floats(-1e6, 1e6), min_size=1))
def test_time_starts_at_zero_and_never_goes_back(stamps):
    times = list(map(Timeline(0.04).place, stamps))
    assert times[0] == 0
    assert times == sorted(times)


@given(st.floats(5, 120), st.sampled_from([0.5, 1, 2, 5]))
def test_sampling_holds_its_rate_whatever_the_sources(source_fps, fps):
    sampler = Sampler(fps)
    stamps = (round(index / source_fps, 3) for index in range(round(20 * source_fps)))
    assert sum(map(sampler.take, stamps)) == pytest.approx(20 * fps, abs=1)


def test_a_slow_source_loses_no_frame():
    assert all(map(Sampler(5).take, [0, 0.5, 1, 1.5]))
    assert all(map(Sampler(5, source_interval_s=0.2).take, [0, 0.18, 0.43, 0.58, 0.8]))
