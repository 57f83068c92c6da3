"""Holds a stream's packets, and decodes only those that the newest picture depends on."""

import threading
from contextlib import suppress
from typing import Any, TypeAlias

import av
from av.video.codeccontext import VideoCodecContext

from monitor.capture.decoding import DecodedFrame
from monitor.capture.frame import Frame
from monitor.capture.h264_gaps import H264Gaps

Packet: TypeAlias = "av.Packet[Any]"

# Starting afresh at a key frame costs a stream with reordered frames its next few pictures, and
# one with intra refresh a whole cycle, so a backlog shorter than this is decoded instead.
_WORTH_SKIPPING_S = 0.5


class LazyDecoder:
    """The capture thread adds packets; whichever thread wants a picture does the decoding.

    So reading never falls behind, and however late a picture is asked for, it costs at most the
    frames since the last key frame.
    """

    def __init__(self, decoder: VideoCodecContext, *, key_frames_only: bool) -> None:
        self.failing_since_s: float | None = None  # since when requests have got no picture
        self._decoder = decoder
        self._key_frames_only = key_frames_only
        self._independent = key_frames_only or decoder.codec.intra_only
        is_h264 = decoder.codec.name == "h264"
        self._gaps = H264Gaps(decoder.extradata or b"") if is_h264 else None
        self._lock = threading.Lock()
        self._waiting: list[tuple[Packet, float]] = []
        self._skipped = False
        self._needs_keyframe = True

    def add(self, packet: Packet, time_s: float) -> None:
        with self._lock:
            if packet.is_keyframe and self._waiting:
                backlog_s = time_s - self._waiting[0][1]
                if self._independent or backlog_s > _WORTH_SKIPPING_S:
                    self._waiting, self._skipped = [], True
            if packet.is_keyframe or not self._key_frames_only:
                self._waiting.append((packet, time_s))

    def newest_frame(self) -> Frame | None:
        with self._lock:
            waiting, self._waiting = self._waiting, []
            skipped, self._skipped = self._skipped, False
        if skipped:
            self._decoder.flush_buffers()
        newest = None
        for packet, time_s in waiting:
            for picture in self._decode(packet, shown=packet is waiting[-1][0]):
                newest = DecodedFrame(picture, time_s, self._decoder.sample_aspect_ratio)
        if newest:
            self.failing_since_s = None
        elif waiting and self.failing_since_s is None:
            self.failing_since_s = waiting[-1][1]
        return newest

    def _decode(self, packet: Packet, *, shown: bool) -> list[av.VideoFrame]:
        """Damage smears every picture up to the next key frame, and smears look like smoke."""
        if self._gaps and self._gaps.follows_gap(
            memoryview(packet), is_keyframe=packet.is_keyframe
        ):
            self._needs_keyframe = True
        if self._needs_keyframe and not packet.is_keyframe:
            return []
        self._decoder.skip_frame = "DEFAULT" if shown else "NONREF"
        with suppress(av.FFmpegError):
            pictures = self._decoder.decode(packet)
            if self._key_frames_only:
                # Else the decoder holds the picture back for frames that will never be sent.
                pictures += self._decoder.decode(None)
                self._decoder.flush_buffers()
            if not (packet.is_corrupt or any(picture.is_corrupt for picture in pictures)):
                self._needs_keyframe = False
                return pictures
        self._needs_keyframe = True
        self._decoder.flush_buffers()
        return []
