"""Every probe here goes to a stand-in on loopback."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
import yaml
from typer.testing import CliRunner

from monitor.cli import app
from monitor.discovery import usb
from monitor.errors import UserError
from monitor.settings.loading import load_settings
from tests.discovery.stand_in import ENVELOPE, StandInCamera


@pytest.fixture
def camera(monkeypatch):
    stand_in = StandInCamera()
    monkeypatch.setenv("CAMERA_PASSWORD", stand_in.password)
    monkeypatch.setattr(usb, "enumerate_cameras", lambda _: [])
    yield stand_in
    stand_in.close()


def discover(camera, *options):
    target = ["--address", "127.0.0.1", "--port", str(camera.port), "--seconds", "0.3"]
    return CliRunner().invoke(app, ["discover", *target, *options])


def test_prints_settings_that_load_and_use_the_sub_stream(camera, tmp_path):
    camera.clock_error = timedelta(hours=-7)
    camera.junk = [b"not XML", ENVELOPE.format("<a:Action/>", "").encode()]
    printed = discover(camera, "--username", "viewer").stdout
    assert "# Loading Dock at 127.0.0.1, 640 x 360" in printed
    assert camera.password not in printed
    (tmp_path / "found.yaml").write_text(printed)
    found = load_settings(tmp_path / "found.yaml").cameras["loading-dock"]
    assert found.source == "rtsp://127.0.0.1:8554/one-640"
    assert (found.username, found.password.get_secret_value()) == ("viewer", camera.password)


def test_a_recorder_gives_one_camera_a_channel(camera):
    camera.password = ""
    camera.profiles = [("a", 2560, 1440), ("a", 704, 576), ("b", 160, 90), ("b", 176, 144)]
    assert yaml.safe_load(discover(camera).stdout)["cameras"] == {
        "loading-dock-1": {"source": "rtsp://127.0.0.1:8554/a-704"},
        "loading-dock-2": {"source": "rtsp://127.0.0.1:8554/b-176"},
    }


def test_what_a_device_says_stays_text_and_holds_no_password(camera):
    camera.name = "Dock\nweb: {port: 1}"
    camera.uri = "rtsp://viewer:s3cret%20pass@127.0.0.1/${HOME}?password=s3cret%20pass"
    printed = yaml.safe_load(discover(camera, "--username", "viewer").stdout)
    assert list(printed) == ["cameras"]
    source = printed["cameras"]["dock-web-port-1"]["source"]
    assert source == "rtsp://127.0.0.1/%24{HOME}?password=${CAMERA_PASSWORD}"


@pytest.mark.parametrize(
    ("options", "reason"),
    [([], "run this again with --username"), (["--username", "x"], "refused the user name")],
)
def test_a_refusal_is_explained(camera, options, reason):
    camera.password = "another"
    result = discover(camera, *options)
    assert reason in result.stdout
    assert isinstance(result.exception, UserError)


def test_a_service_that_is_down_is_explained(camera):
    camera.stop_service()
    assert "cannot be reached" in discover(camera).stdout


def test_usb_cameras_get_their_lasting_name_where_there_is_one(camera, monkeypatch, tmp_path):
    (links := tmp_path / "by-id").mkdir()
    (links / "usb-Webcam-index0").symlink_to(tmp_path / "video0")
    plugged = [SimpleNamespace(index=n, name="Webcam", path=f"{tmp_path}/video{n}") for n in (2, 0)]
    monkeypatch.setattr(usb, "enumerate_cameras", lambda _: plugged)
    monkeypatch.setattr(usb, "LASTING_LINKS", links)
    assert yaml.safe_load(discover(camera).stdout)["cameras"] == {
        "webcam": {"source": str(links / "usb-Webcam-index0")},
        "webcam-2": {"source": 2},
    }
