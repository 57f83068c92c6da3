"""USB cameras and capture cards, through OpenCV."""

import threading
import time
from collections.abc import Generator
from pathlib import Path

import cv2
import numpy as np

from monitor.capture.frame import ArrayFrame
from monitor.capture.live_source import Arrival, DecodedArrival, LiveSource
from monitor.capture.source import Sampler
from monitor.errors import SourceError


class UsbCamera(LiveSource):
    def __init__(self, device: str, interval_s: float) -> None:
        """`device` is a number, or a path such as /dev/v4l/by-id/... that survives a replug."""
        self._device = device
        self._interval_s = interval_s

    def arrivals(self, stop: threading.Event) -> Generator[Arrival, None, None]:
        capture = self._open()
        sampler = Sampler(1 / self._interval_s)
        try:
            while not stop.is_set():
                # Every frame is grabbed, or the driver would queue stale ones; few are converted.
                if not capture.grab():
                    raise SourceError(
                        f"USB camera {self._device} stopped sending; is it unplugged?"
                    )
                time_s = time.monotonic()
                if sampler.take(time_s):
                    converted, bgr = capture.retrieve()
                    if converted:
                        rgb = np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8)
                        yield DecodedArrival(ArrayFrame(rgb, time_s))
        finally:
            capture.release()

    def _open(self) -> cv2.VideoCapture:
        if self._device.isdecimal():
            capture = cv2.VideoCapture(int(self._device))
        else:
            # Followed at every attempt: a replug points the link at another number.
            capture = cv2.VideoCapture(str(Path(self._device).resolve()), cv2.CAP_V4L2)
        if not capture.isOpened():
            raise SourceError(
                f"cannot open USB camera {self._device}: it is unplugged, in use by another "
                "program, or this user may not use it"
            )
        return capture
