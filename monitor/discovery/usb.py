"""The USB cameras of this computer. None is opened for capture."""

import sys
from pathlib import Path

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from monitor.discovery.found import Found

_BACKENDS = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION}
# Linux renumbers cameras when they are plugged in again; these links follow them.
LASTING_LINKS = Path("/dev/v4l/by-id")


def usb_cameras() -> list[Found]:
    links = {str(link.resolve()): str(link) for link in LASTING_LINKS.glob("*")}
    cameras = enumerate_cameras(_BACKENDS.get(sys.platform, cv2.CAP_V4L2))
    return [
        Found(camera.name, f"{camera.name} on USB", links.get(camera.path or "", camera.index))
        for camera in sorted(cameras, key=lambda camera: camera.index)
    ]
