"""A video file, decoded as fast as it goes."""

from collections.abc import Generator, Iterator
from pathlib import Path

import av
from av.container import InputContainer

from monitor.capture.decoding import (
    DECODER_OPTIONS,
    DecodedFrame,
    configure_decoder,
    hardware_decoder,
)
from monitor.capture.frame import MAX_PIXELS, Frame
from monitor.capture.source import Sampler
from monitor.capture.timeline import Timeline
from monitor.errors import SourceError
from monitor.settings.decoding import DecodingSettings

_FALLBACK_FPS = 25


class VideoFile:
    """Yields the frames sampled at `fps`, or all of them."""

    def __init__(
        self,
        path: Path,
        fps: float | None = None,
        decoding: DecodingSettings | None = None,
        threads: int = 1,
    ) -> None:
        self.path = path
        self.notes: list[str] = []
        self.progress = 0.0
        self.duration_s = 0.0
        self._fps = fps
        self._decoding = decoding or DecodingSettings()
        self._threads = threads

    def frames(self) -> Generator[Frame, None, None]:
        with av.open(str(self.path), hwaccel=hardware_decoder(self._decoding)) as container:
            stream = container.streams.video[0]
            configure_decoder(stream, self._decoding, self._threads)
            timeline = Timeline(1 / float(stream.guessed_rate or _FALLBACK_FPS))
            sampler = Sampler(self._fps) if self._fps else None
            for frame in container.decode(stream):
                time_s = self.duration_s = timeline.place(frame.time)
                if not sampler or sampler.take(time_s):
                    yield DecodedFrame(frame, time_s, stream.sample_aspect_ratio)
