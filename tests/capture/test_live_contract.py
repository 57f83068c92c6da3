import time

import cv2
import pytest

from monitor.capture.cameras import open_camera
from monitor.settings.source import SourceSettings
from tests.capture.contract import SourceContract
from tests.capture.media import card
from tests.servers.footage import encode
from tests.servers.http_camera import HttpCamera
from tests.servers.rtsp import MISSING, RtspServer
from tests.servers.waiting import free_port


def live(settings):
    return open_camera(SourceSettings(**settings), fps=30)


@pytest.mark.skipif(bool(MISSING), reason=str(MISSING))
class TestRtsp(SourceContract):
    @pytest.fixture(scope="class", params=["h264", "hevc"])
    @classmethod
    def source(cls, request, tmp_path_factory):
        with RtspServer(tmp_path_factory.mktemp("rtsp")) as server:
            footage = encode([card()] * 6, request.param, fps=30, gop=3)
            yield live(server.camera("card", footage).settings)

    @pytest.fixture
    def absent(self):
        return live({"source": f"rtsp://127.0.0.1:{free_port()}/card"})


class TestHttp(SourceContract):
    @pytest.fixture(params=["video", "snapshot.jpg"])
    def source(self, request):
        with HttpCamera([card()], fps=30) as camera:
            yield live(camera.settings(request.param))

    @pytest.fixture
    def absent(self):
        return live({"source": f"http://127.0.0.1:{free_port()}/video"})


class TestPlayback(SourceContract):
    @pytest.fixture
    def source(self, tmp_path):
        """Two images, so that four frames go round twice."""
        for name in ("1.png", "2.png"):
            cv2.imwrite(tmp_path / name, card()[..., ::-1])
        return live({"source": tmp_path})

    @pytest.fixture
    def absent(self, tmp_path):
        return live({"source": tmp_path / "absent.mp4"})


class TestUsb(SourceContract):
    class Device:
        """Stands in for OpenCV's capture of camera 0."""

        def __init__(self, number):
            self.isOpened = lambda: number == 0

        def grab(self):
            time.sleep(0.02)
            return True

        def retrieve(self):
            return True, card()[..., ::-1].copy()

        def release(self):
            pass

    @pytest.fixture
    def source(self, monkeypatch):
        monkeypatch.setattr(cv2, "VideoCapture", self.Device)
        return live({"source": 0})

    @pytest.fixture
    def absent(self, source):
        return live({"source": 1})
