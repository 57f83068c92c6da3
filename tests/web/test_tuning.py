"""Saving from the page. The cameras need not answer for that."""

import os
import stat

import pytest

from tests.servers.waiting import free_port

TRIANGLE = [[0, 0], [1, 0], [1, 0.5]]
TYPED = """\
# Our site
cameras:
    yard:   # by the gate
        source: rtsp://127.0.0.1:${CAMERA_PORT}/yard
        username: viewer
        password: ${YARD_PASSWORD}
        alerts:
            alarm_area:   2%   # tuned in März
    hall: {source: "rtsp://127.0.0.1:${CAMERA_PORT}/hall"}

ignore:
    clock: [[0, 0], [0.2, 0], [0.2, 0.1]]
web: {port: 0}
"""


@pytest.fixture
def start(site, monkeypatch):
    monkeypatch.setenv("CAMERA_PORT", str(free_port()))
    monkeypatch.setenv("YARD_PASSWORD", "hunter22")

    def start(text=TYPED, encoding="utf-8"):
        site.path.write_bytes(text.encode(encoding))
        site.start()

    return start


def save(site, tuning, **query):
    return site.client.patch("api/tuning", params={"camera": "yard"} | query, json=tuning)


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\t\xa0\n")],
)
def test_only_the_changed_value_changes_in_the_file(site, start, encoding, newline):
    typed = TYPED.replace("\n", newline)
    start(typed, encoding)
    site.path.chmod(0o640)
    mode = stat.S_IMODE(site.path.stat().st_mode)
    save(site, {"alerts": {"alarm_area": 0.035}}).raise_for_status()
    assert site.path.read_bytes() == typed.replace("2% ", "3.5% ").encode(encoding)
    assert stat.S_IMODE(site.path.stat().st_mode) == mode
    assert site.monitor.settings.cameras["yard"].alerts.alarm_area == 0.035


def test_zones_of_any_name_stay_text_and_leave_other_cameras_alone(site, start):
    start()
    hall = site.monitor.settings.cameras["hall"]
    names = ["${YARD_PASSWORD}", "no", "01", "a: b # c", "<<", "*x", "煙", "'\"", " edge "]
    zones = {name: {"polygon": TRIANGLE} for name in names}
    ignore = site.get("tuning", camera="yard")["tuning"]["ignore"] | {"vent": TRIANGLE}
    save(site, {"zones": zones, "ignore": ignore}).raise_for_status()
    tuning = site.get("tuning", camera="yard")["tuning"]
    assert (tuning["zones"], list(tuning["ignore"])) == (zones, ["clock", "vent"])
    assert site.monitor.settings.cameras["hall"] == hall
    assert set(TYPED.splitlines()) < set(site.path.read_text("utf-8").splitlines())
    save(site, {"zones": {}, "ignore": {}}).raise_for_status()
    yard = site.monitor.settings.cameras["yard"]
    assert not yard.zones and not yard.ignore


def test_what_is_refused_leaves_the_file_as_it_was(site, start):
    start()
    refused = {
        "source": {"source": "rtsp://127.0.0.1:1/"},
        "notify": {"notify": {"destinations": {"siren": {"command": ["true"]}}}},
        "detection.fps": {"detection": {"fps": 0.001}},
        "alerts.alarm_area": {"alerts": {"alarm_area": "${YARD_PASSWORD}"}},
        "is above alarm_area": {"alerts": {"warning_area": "5%"}},
        "on one line": {"ignore": {"flat": [[0, 0], [0.5, 0.5], [1, 1]]}},
        "32": {"zones": {str(number): {"polygon": TRIANGLE} for number in range(33)}},
    }
    for reason, tuning in refused.items():
        response = save(site, tuning)
        assert response.status_code == 422 and reason in response.json()["detail"]
    assert site.path.read_text("utf-8") == TYPED


def test_an_edit_by_hand_is_never_overwritten(site, start):
    start()
    revision = site.get("tuning", camera="yard")["revision"]
    site.path.write_text(edited := TYPED.replace("2%", "4%"), "utf-8")
    assert save(site, {"alerts": {"alarm_area": "3%"}}, revision=revision).status_code == 409
    assert site.path.read_text("utf-8") == edited


def test_a_section_that_another_camera_borrows_is_not_changed(site, start):
    start(TYPED.replace("alerts:", "alerts: &usual").replace('hall"}', 'hall", alerts: *usual}'))
    assert "YAML anchor" in save(site, {"alerts": {"alarm_area": "3%"}}).json()["detail"]
    assert site.monitor.settings.cameras["hall"].alerts.alarm_area == 0.02


def test_a_failing_disk_leaves_the_old_file_whole(site, start, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    start()
    files = set(site.path.parent.iterdir())
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "No space left" in save(site, {"alerts": {"alarm_area": "3%"}}).json()["detail"]
    assert site.path.read_text("utf-8") == TYPED
    assert set(site.path.parent.iterdir()) == files
