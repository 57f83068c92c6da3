"""OpenCV reads a file here in the device's place: no test has met a real USB camera."""

import subprocess
import sys

import cv2
import pytest

from monitor.capture.cameras import grab_frame
from monitor.capture.usb import UsbCamera
from monitor.demo import SAMPLE
from monitor.errors import SourceError
from monitor.settings.source import SourceSettings
from tests.servers.footage import pictures_of


@pytest.fixture
def opened(monkeypatch):
    """What OpenCV was asked to open."""
    asked, real = [], cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda what, *_: asked.append(what) or real(SAMPLE))
    return asked


def test_a_number_is_a_device_and_its_colours_are_rgb(opened):
    picture = grab_frame(SourceSettings(source=1)).rgb((64, 36)).astype(int)
    assert opened == [1]
    assert abs(picture - next(pictures_of(SAMPLE, (64, 36)))).mean() < 4


def test_a_link_is_followed_afresh_after_a_replug(opened, tmp_path):
    link = tmp_path / "usb-camera-index0"
    camera = UsbCamera(str(link), 0.2)
    for device in ("video0", "video2"):
        link.unlink(missing_ok=True)
        link.symlink_to(tmp_path / device)
        next(camera.frames())
    assert opened == [str(tmp_path / "video0"), str(tmp_path / "video2")]


def test_a_camera_that_stops_is_an_error(opened):
    with pytest.raises(SourceError, match="unplugged"):
        list(UsbCamera("0", 0.2).frames())


def test_a_missing_camera_is_an_error(tmp_path):
    with pytest.raises(SourceError, match="cannot open USB camera"):
        next(UsbCamera(str(tmp_path / "absent"), 0.2).frames())


def test_windows_is_told_to_open_cameras_quickly_before_opencv_loads():
    script = """
import atexit, os, sys, monitor.cli
name = "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"
os.environ.pop(name, None)
atexit.register(lambda: print("cv2" in sys.modules, os.environ[name]))
monitor.cli.main()
"""
    printed = subprocess.check_output([sys.executable, "-c", script, "--version"], text=True)
    assert printed.endswith("False 0\n")
