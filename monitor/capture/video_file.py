"""A video file, decoded as fast as it goes and as far as it can be."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from pathlib import Path

import av

from monitor.capture.containers import VideoPackets, open_video
from monitor.capture.decoding import DecodedFrame, configure_decoder
from monitor.capture.frame import Frame
from monitor.capture.skipping import Skipper
from monitor.capture.source import Sampler
from monitor.capture.timeline import Timeline
from monitor.errors import SourceError
from monitor.settings.decoding import DecodingSettings

# Damage this near the end is the place where the recording was cut off.
_LAST_MOMENT_S = 1.0


class VideoFile:
    """Yields the frames sampled at `fps`, or all of them."""

    def __init__(
        self,
        path: Path,
        fps: float | None = None,
        decoding: DecodingSettings | None = None,
        threads: int = 1,
        interval_s: float | None = None,
    ) -> None:
        """`interval_s` is the time between frames, used only if the file has no timestamps."""
        self.path = path
        self.notes: list[str] = []
        self.progress = 0.0
        self.duration_s = 0.0
        self._fps = fps
        self._decoding = decoding or DecodingSettings()
        self._threads = threads
        self._interval_s = interval_s

    def frames(self) -> Generator[Frame, None, None]:
        with open_video(self.path, self._decoding, self._interval_s) as packets:
            configure_decoder(packets.stream, self._decoding, self._threads)
            reading = _Reading(packets, self._fps, self._decoding.key_frames_only)
            for frame in reading.frames():
                self.progress, self.duration_s = packets.progress, frame.time_s
                yield frame
            if not reading.duration_s:
                raise SourceError(f"{self.path}: no picture in it can be decoded")
            self.progress, self.duration_s, self.notes = 1, reading.duration_s, reading.notes()


class _Reading:
    """One pass over an open file. Frames that nothing needs are not decoded."""

    def __init__(self, packets: VideoPackets, fps: float | None, key_frames_only: bool) -> None:
        self.duration_s = 0.0
        self._packets = packets
        self._decoder = packets.stream.codec_context
        self._key_frames_only = key_frames_only
        # Whether a packet's stamp says when its frame is shown.
        self._by_packet = packets.stamped_as_shown or key_frames_only
        self._timeline = Timeline(packets.interval_s)
        self._sampler = Sampler(fps, packets.mean_interval_s) if fps else None
        self._damaged_s: float | None = None

    def frames(self) -> Iterator[Frame]:
        packets, aspect = self._packets, self._packets.stream.sample_aspect_ratio
        rotation = 0
        for frame in self._decoded():
            # H.264 may state it on key frames alone.
            rotation = frame.rotation or rotation
            time_s = self._timeline.place(self._stamp(frame))
            self.duration_s = time_s + packets.interval_s
            if self._damaged_s is None and (frame.is_corrupt or packets.damaged):
                # A key frame can leave the decoder long after its packet went in.
                read_s = self._timeline.expected(packets.last_stamp_s)
                self._damaged_s = read_s if self._key_frames_only else time_s
            if not self._sampler or self._sampler.take(time_s):
                yield DecodedFrame(frame, time_s, aspect, rotation)
        if self._by_packet and (last_s := self._timeline.expected(packets.last_stamp_s)):
            self.duration_s = max(self.duration_s, last_s + packets.interval_s)

    def notes(self) -> list[str]:
        packets, notes = self._packets, [*self._packets.notes]
        if not packets.stamped:
            notes.append(f"no timestamps; taken as {1 / packets.interval_s:.4g} frames a second")
        if self._timeline.jumps:
            notes.append(f"jumps of its clock: {self._timeline.jumps}; times run on across them")
        damaged_s = self.duration_s if self._damaged_s is None else self._damaged_s
        if damaged_early := damaged_s < self.duration_s - _LAST_MOMENT_S:
            notes.append(f"damaged, first near {damaged_s:.1f} s; read what was there")
        if missing_s := packets.missing_s:
            notes.append(f"cut off at {self.duration_s:.1f} s, {missing_s:.1f} s short of its end")
        elif not damaged_early and (packets.damaged or self._damaged_s is not None):
            notes.append(f"cut off at {self.duration_s:.1f} s, in the middle of a frame")
        elif packets.unfinished:
            notes.append(f"read to {self.duration_s:.1f} s; it states no length, so may be cut off")
        return notes

    def _decoded(self) -> Iterator[av.VideoFrame]:
        packets: Iterable[av.Packet[av.VideoStream]] = self._packets
        if self._sampler and self._by_packet and not self._key_frames_only:
            packets = Skipper(self._packets, self._timeline, self._sampler)
        for packet in packets:
            yield from self._decode(packet)
        yield from self._decode(None)

    def _decode(self, packet: av.Packet[av.VideoStream] | None) -> list[av.VideoFrame]:
        try:
            return self._decoder.decode(packet)
        except av.FFmpegError:
            self._packets.damaged = True
            return []

    def _stamp(self, frame: av.VideoFrame) -> float | None:
        if self._by_packet:
            return self._packets.seconds(frame.pts)
        return self._packets.seconds(frame.dts) if self._packets.stamped else None
