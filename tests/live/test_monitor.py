"""The monitor in this process, with HTTP cameras, so that these tests need no other program."""

import json
import os
import threading
import time
from contextlib import ExitStack
from functools import cache

import pytest

from monitor.capture.lazy_decoder import LazyDecoder
from monitor.capture.stream import NO_SOUND_PICTURE, READ_TIMEOUT_S, NetworkStream
from monitor.demo import SAMPLE, SMOKE_ONSET_S
from monitor.errors import SettingsError
from monitor.live import camera as camera_module
from monitor.live import monitor as monitor_module
from monitor.live.camera import OUTAGE_GRACE_S
from monitor.live.monitor import Monitor
from monitor.pipeline import Pipeline
from monitor.settings.loading import load_settings
from tests.servers.footage import SMALL, pictures_of
from tests.servers.http_camera import HttpCamera
from tests.servers.waiting import wait_until

QUICK = {"confirm_seconds": 0.5, "clear_seconds": 1}


@cache
def yard(smoke):
    return list(pictures_of(SAMPLE, SMALL, SMOKE_ONSET_S + 5 if smoke else 0, 8 if smoke else 3))


class Site:
    def __init__(self, folder, stack):
        self.path, self.events, self.monitor = folder / "site.yaml", [], None
        self._stack = stack

    def camera(self):
        return self._stack.enter_context(HttpCamera(yard(smoke=False)))

    def write(self, cameras, **sections):
        self.path.write_text(json.dumps({"cameras": cameras, "alerts": QUICK} | sections))

    def start(self):
        self.monitor = Monitor(load_settings(self.path), self.path, self.events.append)
        self.monitor.start()

    def status(self, name):
        return self.monitor.statuses()[name]

    def wait_for(self, name, state):
        wait_until(lambda: self.status(name).state == state, f"{name} to be {state}")

    def told(self, name):
        return [e["type"] for e in self.events if e["camera"] == name and e["type"] != "warning"]

    def wait_to_be_told(self, name, *kinds):
        wait_until(lambda: len(self.told(name)) >= len(kinds), f"{kinds} of {name}")
        assert self.told(name) == list(kinds)

    def alarming_camera(self, name):
        camera = self.camera()
        self.write({name: camera.settings("video")})
        self.start()
        self.wait_for(name, "clear")
        camera.show(yard(smoke=True))
        self.wait_to_be_told(name, "alarm")
        return camera


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr(camera_module, "OUTAGE_GRACE_S", 0.2)
    monkeypatch.setattr(monitor_module, "_TICK_S", 0.05)
    with ExitStack() as stack:
        site = Site(tmp_path, stack)
        yield site
        site.monitor.stop()


def test_a_stall_is_a_fault_in_under_15_seconds():
    assert READ_TIMEOUT_S + OUTAGE_GRACE_S + monitor_module._TICK_S < 15


def test_a_camera_that_is_down_at_the_start_is_never_clear_and_disturbs_no_other(site):
    good, late = site.camera(), site.camera()
    late.down = True
    site.write({"good": good.settings("snapshot.jpg"), "late": late.settings("video")})
    site.start()
    assert site.status("late").state in ("connecting", "fault")
    site.wait_for("good", "clear")
    site.wait_to_be_told("late", "fault")
    assert site.monitor.healthy
    late.down = False
    site.wait_to_be_told("late", "fault", "restored")
    assert (site.status("late").state, site.status("late").reconnects) == ("clear", 1)
    assert site.told("good") == []


def test_an_alarm_outlasts_the_camera_a_reload_and_a_restart(site, caplog):
    camera = site.alarming_camera("yard")
    camera.down = True
    site.wait_to_be_told("yard", "alarm", "fault")
    site.write({"yard": camera.settings("snapshot.jpg")}, alerts=QUICK | {"alarm_area": "2%"})
    site.monitor.reload()
    time.sleep(1.5 * QUICK["clear_seconds"])
    assert site.status("yard").state == "alarm"
    site.monitor.stop()
    camera.show(yard(smoke=False))
    site.start()
    assert site.status("yard").state == "alarm"
    assert "yard: the alarm from the last run stands" in caplog.text
    camera.down = False
    wait_until(lambda: "clear" in site.told("yard"))
    assert [kind for kind in site.told("yard") if kind != "fault"] == ["alarm", "restored", "clear"]


def test_a_saved_edit_is_followed_without_reconnecting_and_a_bad_one_is_refused(site):
    kept, dropped, added = site.camera(), site.camera(), site.camera()
    site.write({"kept": kept.settings("video"), "dropped": dropped.settings("video")})
    site.start()
    site.wait_for("kept", "clear")
    cameras = {"kept": kept.settings("video"), "added": added.settings("video")}
    site.write(cameras, alerts={"alarm_area": "3%"})
    wait_until(lambda: "added" in site.monitor.statuses())
    site.wait_for("added", "clear")
    wait_until(lambda: "capture dropped" not in [t.name for t in threading.enumerate()])

    site.write(cameras, alerts={"alarm_aera": "3%"})
    wait_until(lambda: "alarm_aera" in "".join(site.monitor.problems))
    with pytest.raises(SettingsError):
        site.monitor.reload()
    assert site.monitor.settings.cameras["kept"].alerts.alarm_area == 0.03
    assert (list(site.monitor.statuses()), kept.requests) == (["kept", "added"], 1)

    site.write(cameras)
    wait_until(lambda: "alarm_aera" not in "".join(site.monitor.problems))
    assert site.events == []


def test_an_emptied_file_ends_no_watch_and_no_alarm(site):
    site.alarming_camera("yard")
    site.path.write_text("")
    wait_until(lambda: "no cameras" in "".join(site.monitor.problems))
    assert (site.status("yard").state, site.told("yard")) == ("alarm", ["alarm"])


def test_overload_lowers_every_rate_alike_says_so_and_builds_no_delay(site, monkeypatch):
    def slow(pipeline, frame, process=Pipeline.process):
        time.sleep(0.15)
        return process(pipeline, frame)

    camera, names = site.camera(), "abcd"
    site.write(dict.fromkeys(names, camera.settings("video")))
    monkeypatch.setattr(monitor_module, "usable_cores", lambda: 1)
    monkeypatch.setattr(Pipeline, "process", slow)
    site.start()
    wait_until(lambda: all(site.status(name).overloaded for name in names))
    statuses = site.monitor.statuses().values()
    rates = [status.fps for status in statuses]
    assert 0 < max(rates) < 1.4 * min(rates) < 3
    assert max(status.age_s for status in statuses) < 2 / min(rates) + 0.5
    assert "overloaded" in site.monitor.problems[0]


@pytest.mark.parametrize(
    ("part", "method", "stand_in", "cause"),
    [
        (
            NetworkStream,
            "arrivals",
            lambda _, stop: (_ for _ in iter(stop.wait, True)),
            "no picture",
        ),
        (LazyDecoder, "newest_frame", lambda _: None, NO_SOUND_PICTURE),
        (Pipeline, "process", lambda *_: 1 / 0, "analysis failed"),
    ],
    ids=["a read that blocks", "nothing decodes", "a bug"],
)
def test_the_watchdog_needs_no_word_from_the_reader(
    site, monkeypatch, part, method, stand_in, cause
):
    site.write({})
    site.start()
    monkeypatch.setattr(camera_module, "LONGEST_BLINDNESS_S", 1)
    monkeypatch.setattr(part, method, stand_in)
    site.write({"yard": site.camera().settings("video")})
    site.monitor.reload()
    wait_until(lambda: cause in (site.status("yard").fault or ""))
    assert site.status("yard").state == "fault"


def test_a_hung_analysis_is_a_fault_and_unhealthy(site, monkeypatch):
    site.write({"yard": site.camera().settings("video")})
    site.start()
    site.wait_for("yard", "clear")
    released = threading.Event()
    monkeypatch.setattr(monitor_module, "_HANG_S", 0.5)
    monkeypatch.setattr(camera_module, "LONGEST_BLINDNESS_S", 0.5)
    monkeypatch.setattr(Pipeline, "process", lambda *_: released.wait())
    try:
        wait_until(lambda: not site.monitor.healthy)
        site.wait_to_be_told("yard", "fault")
    finally:
        released.set()


def test_a_recording_plays_in_real_time(site):
    site.write({"file": {"source": os.fspath(SAMPLE)}})
    site.start()
    wait_until(lambda: site.status("file").fps and site.status("file").age_s < 0.1)
    time.sleep(1)
    assert 0 < site.status("file").fps < 8
    assert site.events == []
