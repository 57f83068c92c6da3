"""A video file's compressed packets, or a plain word on why it has none."""

from __future__ import annotations

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer

from monitor.capture.decoding import DECODER_OPTIONS, hardware_decoder
from monitor.capture.frame import MAX_PIXELS
from monitor.capture.salvage import Salvage, salvage
from monitor.errors import SourceError
from monitor.settings.decoding import DecodingSettings

# FFmpeg renders text files as pictures of a terminal.
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}
# A playlist must not make a replay reach for the network.
_OPEN_OPTIONS = DECODER_OPTIONS | {"protocol_whitelist": "file"}
_FALLBACK_FPS = 25
# Encoders write their clock's rate in place of a frame rate that varies.
_HIGHEST_REAL_FPS = 240
_HEADER_ROUNDING_S = 0.25
_REORDERING_S = 1.0
_TRANSPORT_PACKET_SIZES = (188, 192, 204)


class VideoPackets:
    """Iterates over one stream's packets, as far as the file can be read."""

    def __init__(
        self, container: InputContainer, stream: av.VideoStream, size: int, interval_s: float | None
    ) -> None:
        self.stream = stream
        self.progress = 0.0
        self.damaged = False
        self.notes: list[str] = []
        # Matroska's writer goes back to fill in the length when it closes the file.
        self.unfinished = container.format.name.startswith("matroska") and not container.duration
        self.last_stamp_s: float | None = None
        self._container, self._size = container, size
        self._end_s = 0.0
        flags = av.format.Flags(container.format.flags)
        self._broadcast = av.format.Flags.ts_discont in flags
        self.stamped = av.format.Flags.no_timestamps not in flags
        # AVI and bare streams count packets in stored order, which may not be the order shown.
        counted = not self.stamped or container.format.name == "avi"
        self.stamped_as_shown = not counted or stream.codec_context.codec.intra_only
        rates = [None if self.stamped else stream.codec_context.framerate, stream.guessed_rate]
        rate = next((rate for rate in rates if rate and rate <= _HIGHEST_REAL_FPS), _FALLBACK_FPS)
        self.interval_s = self.mean_interval_s = float(1 / rate)
        if not self.stamped and interval_s:
            self.interval_s = self.mean_interval_s = interval_s
        elif self.stamped and stream.average_rate:
            self.mean_interval_s = float(1 / stream.average_rate)
        self._tick = (stream.time_base or 1) if self.stamped else self.interval_s

    def __iter__(self) -> Iterator[av.Packet[av.VideoStream]]:
        try:
            for number, packet in enumerate(self._video_packets()):
                if not self.stamped:
                    packet.pts = number
                self.progress = min((packet.pos or 0) / self._size, 1) or self.progress
                self.damaged |= packet.is_corrupt
                # Half a packet can cost the frames that the decoder still holds.
                if self._broadcast or not packet.is_corrupt:
                    self._note_stamp(self.seconds(packet.pts))
                    yield packet
        except (av.FFmpegError, IndexError):  # IndexError: damage made a new stream appear
            self.damaged = True
        if self._container.format.name == "mpegts":
            self.damaged |= all(self._size % whole for whole in _TRANSPORT_PACKET_SIZES)

    def seconds(self, ticks: int | None) -> float | None:
        return None if ticks is None else float(ticks * self._tick)

    @property
    def missing_s(self) -> float:
        """How much less was read than the header promised."""
        if self._broadcast or not self.stamped:  # no header; FFmpeg only estimates
            return 0
        stated_s = (self._container.duration or 0) / av.time_base
        if self._container.format.name == "avi":  # FFmpeg shortens the duration to fit the file
            stated_s = float(self.stream.frames * self._tick)
        missing_s = stated_s - self._end_s
        return missing_s if missing_s > _HEADER_ROUNDING_S + 2 * self.interval_s else 0

    def _video_packets(self) -> Iterator[av.Packet[av.VideoStream]]:
        for packet in self._container.demux():
            if packet.pts is not None:  # of any stream: sound may outlast the picture
                end = packet.pts + (packet.duration or 0)
                self._end_s = max(self._end_s, end * float(packet.time_base))
            if packet.stream_index == self.stream.index and packet.size:
                yield packet  # type: ignore[misc]

    def _note_stamp(self, stamp_s: float | None) -> None:
        reordering_s = _REORDERING_S + 4 * self.interval_s
        if stamp_s is not None and not 0 < (self.last_stamp_s or 0) - stamp_s < reordering_s:
            self.last_stamp_s = stamp_s


@contextmanager
def open_video(
    path: Path, decoding: DecodingSettings, interval_s: float | None = None
) -> Iterator[VideoPackets]:
    """`interval_s` is the time between frames, used only if the file has no timestamps."""
    container, salvaged = _open(path, decoding)
    with container:
        covers = av.stream.Disposition.attached_pic
        streams = [stream for stream in container.streams.video if not stream.disposition & covers]
        if not streams or container.format.name in _TEXT_FORMATS:
            raise SourceError(f"{path}: not a video")
        stream = streams[0]
        if stream.codec_context is None:
            raise SourceError(f"{path}: no decoder for its codec; export it as H.264")
        if stream.width * stream.height > MAX_PIXELS:
            raise SourceError(f"{path}: the picture has over {MAX_PIXELS // 10**6} million pixels")
        interval_s = interval_s or (salvaged.interval_s if salvaged else None)
        packets = VideoPackets(container, stream, path.stat().st_size, interval_s)
        if interval_s and packets.stamped:
            packets.notes.append("it has its own timestamps, so --frame-interval was not used")
        packets.notes += [salvaged.note] if salvaged else []
        yield packets


def _open(path: Path, decoding: DecodingSettings) -> tuple[InputContainer, Salvage | None]:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise SourceError(f"{path}: a pipe or a device; only a saved file can be read")
        with path.open("rb") as file:
            start = file.read(8)
    except OSError as error:
        raise SourceError(f"{path}: {error.strerror}") from None
    if not start:
        raise SourceError(f"{path}: the file is empty")
    hardware = hardware_decoder(decoding)
    try:
        # With the prefix, a name such as 12:30.mp4 is not taken for a URL.
        container = av.open(
            f"file:{path}", options=_OPEN_OPTIONS, metadata_errors="replace", hwaccel=hardware
        )
    except (av.FFmpegError, RuntimeError) as error:
        if hardware and not isinstance(error, av.InvalidDataError):
            problem = f"the {decoding.hardware_decoding} decoder did not start; check its driver"
        elif not start.endswith(b"ftyp"):
            problem = "not a video"
        elif salvaged := salvage(path):
            return salvaged.open(), salvaged
        else:
            problem = (
                "cut off before the recorder wrote its index; "
                "put a whole recording from the same camera beside it, to take the format from"
            )
        raise SourceError(f"{path}: {problem}") from None
    return container, None
