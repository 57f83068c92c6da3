"""The detector with parts taken away, and footage with its format changed."""

import io
from pathlib import Path

import av
import cv2
import numpy as np

from monitor.capture.decoding import DecodedFrame
from monitor.capture.frame import ArrayFrame
from monitor.capture.source import Sampler
from monitor.detection import network
from monitor.detection.detector import Detector


class WithoutTsdpc(Detector):
    """The evidence, thresholded pixel by pixel."""

    def _mask(self, picture, evidence):
        return evidence >= self._threshold


class WithoutTime(Detector):
    """The network for stills, on each frame."""

    def _evidence(self, planes):
        return network.evidence(network.WEIGHTS / "stills.onnx", planes[:3])


class WithoutAppearance(Detector):
    """No network: what OpenCV's MOG2 finds moving, if it is grey, is the evidence."""

    def __init__(self, settings, weights: Path | None = None):
        super().__init__(settings, weights)
        self._subtractor = cv2.createBackgroundSubtractorMOG2(detectShadows=False)

    def _evidence(self, planes):
        picture = cv2.merge(list(planes[:3]))
        moving = self._subtractor.apply(picture, learningRate=1 / 500) > 0
        grey = cv2.cvtColor(picture, cv2.COLOR_RGB2HSV)[..., 1] < 80
        smoke = (moving & grey).astype(np.float32)
        return cv2.resize(smoke, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)


class BackgroundSubtraction(WithoutAppearance, WithoutTsdpc):
    """The classical baseline."""


def _half_size(frames):
    for frame in frames:
        yield ArrayFrame(frame.rgb((frame.size[0] // 2, frame.size[1] // 2)), frame.time_s)


def _two_fps(frames):
    sampler = Sampler(2)
    return (frame for frame in frames if sampler.take(frame.time_s))


def _greyscale(frames):
    for frame in frames:
        grey = cv2.cvtColor(frame.rgb(frame.size), cv2.COLOR_RGB2GRAY)
        yield ArrayFrame(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), frame.time_s)


def _mpeg4(frames):
    """An older codec with blockier artefacts, at a coarse fixed quantiser."""
    file, times_s = io.BytesIO(), []
    with av.open(file, "w", format="avi") as video:
        stream = video.add_stream("mpeg4", rate=5, options={"qmin": "8", "qmax": "8"})
        for frame in frames:
            if not times_s:
                stream.width, stream.height = (side // 2 * 2 for side in frame.size)
            times_s.append(frame.time_s)
            picture = frame.rgb((stream.width, stream.height))
            video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        video.mux(stream.encode())
    file.seek(0)
    with av.open(file) as video:
        for decoded, time_s in zip(video.decode(video=0), times_s, strict=True):
            yield DecodedFrame(decoded, time_s, None)


DETECTORS = {
    "product": Detector,
    "without-tsdpc": WithoutTsdpc,
    "without-time": WithoutTime,
    "without-appearance": WithoutAppearance,
    "background-subtraction": BackgroundSubtraction,
}
FORMATS = {
    "original": lambda frames: frames,
    "half-size": _half_size,
    "2-fps": _two_fps,
    "mpeg4": _mpeg4,
    "greyscale": _greyscale,
}
