"""Real RTSP cameras on loopback: mediamtx, fed by PyAV."""

import itertools
import json
import random
import shutil
import socket
import subprocess
import threading
import time
from contextlib import suppress
from fractions import Fraction

import av

from tests.servers.waiting import free_port, wait_until

USERNAME = "viewer"
PASSWORD = "p@ss#word+2"
MISSING = None if shutil.which("mediamtx") else "mediamtx is not installed"


class RtspServer:
    """Anybody may publish. Watching takes the password, except for paths that start `open`."""

    def __init__(self, folder, udp=False):
        self.port = free_port()
        self.process = None
        self._cameras = []
        self._config = folder / f"mediamtx-{self.port}.yml"
        rtp_port = free_port() // 2 * 2
        anybody = [{"action": "publish"}, {"action": "read", "path": "~^open"}]
        config = {
            "logLevel": "error",
            "readTimeout": "60s",
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspTransports": ["tcp", "udp"] if udp else ["tcp"],
            "rtpAddress": f"127.0.0.1:{rtp_port}",
            "rtcpAddress": f"127.0.0.1:{rtp_port + 1}",
            **dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False),
            "authInternalUsers": [
                {"user": "any", "permissions": anybody},
                {"user": USERNAME, "pass": PASSWORD, "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        self._config.write_text(json.dumps(config))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        for camera in self._cameras:
            camera.stopping.set()
        self.kill()
        for camera in self._cameras:
            camera.join()

    def start(self):
        self.process = subprocess.Popen(
            ["mediamtx", self._config], cwd=self._config.parent, stdout=subprocess.DEVNULL
        )
        wait_until(self._listening, "mediamtx to listen")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def url(self, path):
        return f"rtsp://127.0.0.1:{self.port}/{path}"

    def camera(self, path, footage, wait=True):
        camera = RtspCamera(self.url(path), footage)
        self._cameras.append(camera)
        camera.start()
        if wait:
            wait_until(camera.on_air.is_set, f"{path} to publish")
        return camera

    def _listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class RtspCamera(threading.Thread):
    """Publishes footage in real time, and misbehaves as its attributes say."""

    def __init__(self, url, footage):
        super().__init__(daemon=True)
        self.url = url
        self.footage = footage  # a change takes effect at the next key frame, as on a camera
        self.stalled = False  # stays connected and sends nothing
        self.offline = False
        self.damaged_share = self.lost_share = 0.0  # of the frames
        self.clock_offset_s = 0
        self.sent_s = {}  # when each frame of the footage last left, by its index
        self.on_air = threading.Event()
        self.stopping = threading.Event()
        self._random = random.Random(0)

    @property
    def settings(self):
        return {"source": self.url, "username": USERNAME, "password": PASSWORD}

    def run(self):
        while not self.stopping.is_set():
            if not self.offline:
                with suppress(av.FFmpegError):
                    self._publish()
            self.on_air.clear()
            self.stopping.wait(0.1)

    def _publish(self):
        options = {"rtsp_transport": "tcp", "timeout": "5000000"}
        with av.open(self.url, "w", "rtsp", container_options=options) as output:
            (width, height), fps = self.footage.size, self.footage.fps
            stream = output.add_mux_stream(self.footage.codec, fps, width=width, height=height)
            start_s = time.monotonic()
            for count, (position, chunk) in enumerate(self._chunks()):
                if self.stopping.wait(start_s + count / fps - time.monotonic()) or self.offline:
                    return
                if self.stalled or self._random.random() < self.lost_share:
                    continue
                damaged = self._random.random() < self.damaged_share
                packet = chunk.packet(damage(chunk.data) if damaged else None)
                packet.stream, packet.time_base = stream, Fraction(1, fps)
                packet.dts = count + self.clock_offset_s * fps
                packet.pts = packet.dts + chunk.index - position + 2  # room for reordered frames
                self.sent_s[chunk.index] = time.monotonic()
                output.mux_one(packet)
                self.on_air.set()

    def _chunks(self):
        while True:
            footage = self.footage
            for position, chunk in itertools.cycle(enumerate(footage.chunks)):
                if chunk.is_keyframe and footage is not self.footage:
                    break
                yield position, chunk


def damage(data):
    """A frame that has lost a network packet from its latter part."""
    return data[: len(data) * 6 // 10] + data[len(data) * 8 // 10 :]
