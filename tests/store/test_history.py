import numpy as np
import pytest

from monitor.alerts.levels import level_changes
from monitor.settings.analysis import AlertSettings
from monitor.store.history import History
from tests.store.stock import NOON, open_store

START = NOON.timestamp()


@pytest.fixture
def history(tmp_path):
    with open_store(tmp_path) as store:
        yield History(store)


def test_replayed_thresholds_give_what_the_frames_gave(history):
    noise = np.random.default_rng(0)
    times = START + np.arange(1500) / 5 + noise.uniform(0, 0.04, 1500)
    areas = np.zeros(1500)
    areas[100:105], areas[400:700] = 0.05, np.linspace(0, 0.04, 300)
    for index, (time_s, area) in enumerate(zip(times, areas, strict=True)):
        history.add("yard", "all", time_s, area)
        history.add("yard", "door", time_s, 0.5)
        if index in (333, 555):
            history.save()
    expected = level_changes(zip(times, areas, strict=True), AlertSettings())
    replayed = level_changes(history.samples("yard", "all", START, START + 300), AlertSettings())
    assert [level for _, level in replayed] == ["warning", "alarm", "clear"]
    assert [s for s, _ in replayed] == pytest.approx([s for s, _ in expected], abs=0.45)


@pytest.mark.parametrize("span_s", [60, 3600, 86400, 7 * 86400])
@pytest.mark.parametrize("saved", [False, True])
def test_one_frame_of_smoke_shows_at_every_span_and_unwatched_time_is_a_gap(history, span_s, saved):
    for tick in range(100):
        history.add("yard", "all", START - 20 + tick / 5, 0.0005 if tick == 50 else 0.0)
    if saved:
        history.save()
    peaks = history.peaks("yard", "all", START - span_s, START, 300)
    assert len(peaks) == min(300, span_s)
    ((when, area),) = [(when, area) for when, area in peaks if area]
    assert area == pytest.approx(0.0005, rel=0.002)
    assert 0 <= START - 10 - when <= max(span_s / 300, 1)
    assert peaks[0][1] is None


def test_a_clock_set_back_overwrites_no_smoke(history):
    history.add("yard", "all", START + 1.1, 0.25)
    history.save()
    history.add("yard", "all", START + 1.1, 0.0)
    history.add("yard", "all", START + 2.1, 0.5)
    history.save()
    assert history.samples("yard", "all", START, START + 60) == [
        (START + 1, 0.25),
        (START + 2, 0.5),
    ]


def test_an_unknown_camera_has_only_gaps(history):
    assert history.samples("hall", "all", START, START + 60) == []
    assert {area for _, area in history.peaks("hall", "all", START, START + 86400)} == {None}
