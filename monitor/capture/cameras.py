"""The right live source for a camera's settings."""

import threading
import time
from contextlib import closing
from pathlib import Path

from monitor.capture.frame import Frame
from monitor.capture.live_source import LiveSource
from monitor.capture.playback import Playback
from monitor.capture.recordings import open_recording
from monitor.capture.stream import NO_SOUND_PICTURE, NetworkStream, PacketSink
from monitor.capture.usb import UsbCamera
from monitor.errors import SourceError
from monitor.settings.source import SourceSettings

_GRAB_TIMEOUT_S = 15.0


def open_camera(
    settings: SourceSettings, fps: float, on_packet: PacketSink | None = None
) -> LiveSource:
    """Nothing is connected until the source is read. It offers at least `fps` if it can."""
    if settings.kind == "stream":
        return NetworkStream(settings, 1 / fps, on_packet)
    if settings.kind == "device":
        return UsbCamera(settings.source, 1 / fps)
    recording = open_recording(Path(settings.source), fps, decoding=settings)
    return Playback(recording, 1 / fps)


def grab_frame(settings: SourceSettings) -> Frame:
    """One picture from a camera. Raises `SourceError` with the cause if it gives none."""
    deadline_s = time.monotonic() + _GRAB_TIMEOUT_S
    with closing(open_camera(settings, fps=1).arrivals(threading.Event())) as arrivals:
        for arrival in arrivals:
            if frame := arrival.newest_frame():
                return frame
            if time.monotonic() > deadline_s:
                break
    raise SourceError(NO_SOUND_PICTURE)
