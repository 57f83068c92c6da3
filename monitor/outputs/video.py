"""H.264 video that any browser plays."""

from fractions import Fraction
from pathlib import Path
from typing import Self

import av
from av.video.reformatter import VideoReformatter

from monitor.arrays import Picture

_BT601 = 6  # what FFmpeg converts RGB with; untagged, players guess from the picture's size


class VideoWriter:
    """Takes its size, which must be even, from the first picture, and fits later ones to it."""

    def __init__(
        self,
        path: Path,
        fps: float,
        preset: str = "ultrafast",
        crf: int = 26,
        key_interval_s: int = 10,
    ) -> None:
        self._rate = Fraction(fps).limit_denominator(1000)
        self._container = av.open(f"file:{path}", "w", "mp4", {"movflags": "+faststart"})
        options = {"preset": preset, "crf": str(crf), "g": str(round(key_interval_s * fps))}
        self._stream = self._container.add_stream("libx264", self._rate, options)
        self._stream.pix_fmt = "yuv420p"
        self._stream.codec_context.colorspace = _BT601
        self._stream.codec_context.thread_count = 1
        self._converter = VideoReformatter()
        self._last_tick = -1

    def write(self, picture: Picture, time_s: float) -> float:
        """Show `picture` from the free tick of the frame rate nearest `time_s`; returns that."""
        stream = self._stream
        if self._last_tick < 0:
            stream.height, stream.width = picture.shape[:2]
        source = av.VideoFrame.from_numpy_buffer(picture, "rgb24")
        frame = self._converter.reformat(
            source, stream.width, stream.height, "yuv420p", dst_color_range="MPEG", threads=1
        )
        frame.pts = self._last_tick = max(round(time_s * self._rate), self._last_tick + 1)
        frame.time_base = 1 / self._rate
        self._container.mux(stream.encode(frame))
        return float(self._last_tick / self._rate)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._container:
            if self._last_tick >= 0:
                self._container.mux(self._stream.encode())
