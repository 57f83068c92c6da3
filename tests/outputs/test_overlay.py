import numpy as np
import pytest

from monitor.alerts.events import Event
from monitor.capture.frame import ArrayFrame
from monitor.outputs.console import clock, describe, percent
from monitor.outputs.lettering import write
from monitor.outputs.overlay import STATE_COLOURS, Overlay, draw_mask
from monitor.pipeline import Analysis
from monitor.settings.analysis import AnalysisSettings

GREY = np.full((360, 640, 3), 120, np.uint8)
SQUARE = [(0.1, 0.5), (0.3, 0.5), (0.3, 0.9), (0.1, 0.9)]


def smoke():
    mask = np.zeros((90, 160), bool)
    mask[20:40, 80:120] = True
    return mask


def drawn(picture=GREY, state="alarm", fault=None, areas=(0.05,), **settings):
    overlay = Overlay("yard", AnalysisSettings(**settings))
    for area in areas:
        analysis = Analysis(
            frame=ArrayFrame(picture, 0),
            picture=picture,
            evidence=smoke().astype(np.float32),
            mask=smoke(),
            area=area,
            state=state,
            fault=fault,
            zones={},
            events=[],
        )
        overlay.remember(analysis)
    return overlay.draw(analysis, "00:01.0")


def test_only_the_smoke_is_tinted_and_the_picture_is_untouched():
    canvas = draw_mask(GREY, smoke())
    rows, columns = np.nonzero((canvas != GREY).any(axis=2))
    assert (rows.min(), rows.max()) == pytest.approx((80, 159), abs=2)
    assert (columns.min(), columns.max()) == pytest.approx((320, 479), abs=2)
    assert canvas[120, 400, 0] > 120 > canvas[120, 400, 2]
    assert (GREY == 120).all()


@pytest.mark.parametrize("state", STATE_COLOURS)
def test_the_state_is_shown_in_colour_and_in_letters(state):
    badge = drawn(state=state)[:28, :98]
    assert tuple(badge[0, 0]) == STATE_COLOURS[state]
    assert (badge > 240).all(axis=2).sum() > 30


@pytest.mark.parametrize(
    ("change", "place"),
    [
        ({"zones": {"dock": {"polygon": SQUARE}}}, np.s_[175:330, 60:200]),
        ({"ignore": {"kettle": SQUARE}}, np.s_[175:330, 60:200]),
        ({"fault": "too dark"}, np.s_[28:56]),
        ({"areas": [0.03] * 100 + [0.05]}, np.s_[-60:, -190:]),
    ],
)
def test_zones_faults_and_history_each_show_in_their_place(change, place):
    differs = (drawn(**change) != drawn()).any(axis=2)
    assert differs[place].sum() == differs.sum() > 100


@pytest.mark.parametrize("size", [(1, 1), (47, 33), (2000, 4), (4, 2000), (3840, 2160)])
def test_any_picture_gives_even_sides_and_legible_size(size):
    height, width = drawn(np.zeros((*size[::-1], 3), np.uint8), fault="too dark").shape[:2]
    assert (width % 2, height % 2) == (0, 0)
    assert 480 <= max(width, height) <= 1280


@pytest.mark.parametrize("name", ["Küche", "Склад", "حديقة"])
def test_other_scripts_are_not_question_marks(name):
    pictures = np.zeros((2, 40, 200, 3), np.uint8)
    write(pictures[0], name, (2, 28), 20)
    write(pictures[1], name.encode("ascii", "replace").decode(), (2, 28), 20)
    assert pictures[0].any()
    assert not np.array_equal(*pictures)


def test_wording():
    assert [clock(s) for s in (0, 59.96, 3725.4)] == ["00:00.0", "01:00.0", "1:02:05.4"]
    assert [percent(area) for area in (0, 0.0005, 0.031)] == ["0.0%", "0.05%", "3.1%"]
    alarm = Event("alarm", "yard", 9, "dock", 0.03, None, "growth", 3.2, 0.004, 0.9)
    assert describe(alarm.to_dict()) == (
        "smoke in dock over 3.0% of the view, seen for 3.2 s, growing by 0.40% a second, "
        "confidence 0.90"
    )
