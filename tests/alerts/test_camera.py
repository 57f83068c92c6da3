import numpy as np
import pytest

from monitor.alerts.camera import CameraAlerts
from monitor.alerts.zones import fill
from monitor.settings.analysis import AnalysisSettings

LEFT = [(0, 0), (0.5, 0), (0.5, 1), (0, 1)]
RIGHT = [(0.5, 0), (1, 0), (1, 1), (0.5, 1)]
EVIDENCE = np.full((100, 100), 0.9, np.float32)
NOTHING = np.zeros((100, 100), bool)
ON_THE_LEFT = NOTHING.copy()
ON_THE_LEFT[20:40, 10:30] = True


def alerts_for(**settings):
    return CameraAlerts("yard", AnalysisSettings(**settings))


def show(alerts, mask, start_s, seconds, obscured=False):
    times = np.arange(start_s, start_s + seconds, 0.2).tolist()
    return [e for t in times for e in alerts.update(mask, EVIDENCE, t, obscured=obscured)]


def test_an_alarm_says_where_and_why():
    [event] = show(alerts_for(alerts={"confirm_seconds": 3}), ON_THE_LEFT, 0, 5)
    assert event.to_dict() == {
        "type": "alarm",
        "camera": "yard",
        "zone": "all",
        "time_s": 3.0,
        "area": 0.04,
        "box": (0.1, 0.2, 0.3, 0.4),
        "trigger": "area",
        "duration_s": 3.0,
        "growth_per_second": 0,
        "confidence": 0.9,
    }


def test_each_zone_has_its_own_thresholds():
    zones = {
        "left": {"polygon": LEFT},
        "tolerant": {"polygon": LEFT, "alerts": {"alarm_area": "6%"}},
        "right": {"polygon": RIGHT},
    }
    events = show(alerts_for(zones=zones), ON_THE_LEFT, 0, 5)
    assert {(event.zone, event.type) for event in events} == {
        ("left", "alarm"),
        ("tolerant", "warning"),
    }


def test_ignored_smoke_is_neither_counted_nor_shown():
    alerts = alerts_for(ignore={"chimney": LEFT, "again": LEFT})
    assert show(alerts, ON_THE_LEFT, 0, 10) == []
    assert not alerts.watched(ON_THE_LEFT).any()


def test_a_polygon_covers_its_share_of_the_picture():
    assert fill([[(0, 0), (1, 0), (0, 1)]], (256, 144)).mean() == pytest.approx(0.5, abs=0.01)


def test_an_alarm_outlasts_a_lost_camera():
    alerts = alerts_for(alerts={"clear_seconds": 10})
    show(alerts, ON_THE_LEFT, 0, 5)
    show(alerts, NOTHING, 5, 8)
    assert [event.type for event in alerts.set_fault("gone", 13)] == ["fault"]
    assert alerts.set_fault("gone", 14) == []
    assert alerts.state == "alarm"
    assert [event.type for event in alerts.set_fault(None, 600)] == ["restored"]
    assert show(alerts, NOTHING, 600, 9) == []
    assert [event.type for event in show(alerts, NOTHING, 609, 2)] == ["clear"]


def test_an_obscured_picture_never_clears_an_alarm():
    alerts = alerts_for(alerts={"clear_seconds": 1})
    show(alerts, ON_THE_LEFT, 0, 5)
    speck = NOTHING.copy()
    speck[0, 0] = True
    assert show(alerts, NOTHING, 5, 30, obscured=True) == []
    assert show(alerts, speck, 35, 30, obscured=True) == []


def test_a_blind_camera_never_reads_as_clear():
    alerts = alerts_for()
    alerts.set_fault("gone", 0)
    assert alerts.state == "fault"


def test_two_frames_far_apart_confirm_nothing():
    alerts = alerts_for()
    assert show(alerts, ON_THE_LEFT, 0, 0.1) + show(alerts, ON_THE_LEFT, 3600, 0.1) == []


def test_new_settings_keep_the_alarm_and_the_fault():
    alerts = alerts_for()
    show(alerts, ON_THE_LEFT, 0, 5)
    alerts.set_fault("gone", 5)
    changed = alerts.with_settings(AnalysisSettings(alerts={"alarm_area": "50%"}))
    assert (changed.state, changed.fault) == ("alarm", "gone")
