"""Compressed video for the stand-in cameras, encoded once and sent in a loop."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import av
import numpy as np

from monitor.capture.recordings import open_recording
from monitor.demo import SAMPLE, SMOKE_ONSET_S

SMALL = (320, 180)
FPS = 15
_ENCODERS = {"h264": "libx264", "hevc": "libx265"}


@dataclass(frozen=True)
class Chunk:
    data: bytes
    index: int  # of the frame, in showing order
    is_keyframe: bool

    def packet(self, data=None):
        packet = av.Packet(data or self.data)
        packet.is_keyframe = self.is_keyframe
        return packet


@dataclass(frozen=True)
class Footage:
    codec: str
    size: tuple[int, int]
    fps: int
    chunks: list[Chunk]


def encode(pictures, codec="h264", fps=FPS, gop=FPS, b_frames=0, kbps=None):
    """As cameras do it: one reference frame, and the parameter sets before each key frame."""
    encoder = av.CodecContext.create(_ENCODERS[codec], "w")
    encoder.pix_fmt, encoder.time_base, encoder.framerate = "yuv420p", Fraction(1, fps), fps
    parameters = f"keyint={gop}:min-keyint={gop}:scenecut=0:bframes={b_frames}:ref=1:open-gop=0"
    if codec == "h264":
        encoder.options = {"preset": "veryfast", "x264-params": parameters}
    else:
        encoder.options = {"preset": "ultrafast", "x265-params": f"{parameters}:log-level=none"}
    if kbps:
        encoder.bit_rate = kbps * 1000
    packets = []
    for index, picture in enumerate(pictures):
        frame = av.VideoFrame.from_ndarray(picture, "rgb24").reformat(format="yuv420p")
        if not index:
            encoder.width, encoder.height = frame.width, frame.height
        frame.pts = index
        packets += encoder.encode(frame)
    packets += encoder.encode(None)
    chunks = [Chunk(bytes(packet), packet.pts, packet.is_keyframe) for packet in packets]
    return Footage(codec, (encoder.width, encoder.height), fps, chunks)


def pictures_of(path, size, start_s=0.0, seconds=float("inf"), fps=FPS):
    """A recording's pictures at `fps`, repeated where it has fewer."""
    count = 0
    for frame in open_recording(path, fps).frames():
        while count / fps <= frame.time_s - start_s:
            if count / fps >= seconds:
                return
            count += 1
            yield frame.rgb(size)


@cache
def clear_yard(size=SMALL, codec="h264"):
    return encode(pictures_of(SAMPLE, size, seconds=SMOKE_ONSET_S - 1), codec)


@cache
def smoking_yard(size=SMALL, codec="h264"):
    return encode(pictures_of(SAMPLE, size, start_s=SMOKE_ONSET_S + 5, seconds=10), codec)


def numbered_picture(index):
    """Eight bars that spell `index` in binary, over a texture that moves."""
    texture = np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8)
    picture = np.roll(texture.repeat(8, axis=0).repeat(8, axis=1), index, axis=1)
    picture[:16] = (np.unpackbits(np.uint8([index])) * 255).repeat(16)[:, None]
    return picture


def number_in(frame):
    return int(np.packbits(frame.rgb((128, 96))[8, 8::16, 1] > 127)[0])


@cache
def numbered(codec="h264", b_frames=0):
    return encode(map(numbered_picture, range(16 * FPS)), codec, b_frames=b_frames)
