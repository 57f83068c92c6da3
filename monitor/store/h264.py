"""Any camera's pieces as H.264 that a browser plays: copied if they are that, else recoded."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile
from typing import Any

import av
from av.video.reformatter import VideoReformatter

from monitor.arrays import Size
from monitor.capture.frame import fit_within
from monitor.store.footage import Encoding, Piece

TICKS_PER_S = 90_000

_PLAYABLE_FORMATS = ("yuv420p", "yuvj420p")
_SAMPLES = Encoding("h264")
_START_CODES = (b"\0\0\1", b"\0\0\0\1")
_LONGEST_SIDE = 1280
# A step in the camera's clock outside this range is a jump; B-frames step back a little.
_PLAUSIBLE_STEP_S = (-2.0, 5.0)
_SHORTEST_STEP_S = 0.001


@dataclass(frozen=True, slots=True)
class Sample:
    """One H.264 frame with start codes. Key frames carry their parameter sets."""

    data: bytes
    ticks: int  # when it is shown
    is_key: bool


class H264Track:
    """Collects a clip's samples. Its positions are on the clock of the pieces' arrival."""

    def __init__(self, start_s: float, *, may_copy: bool = True) -> None:
        self.samples: list[Sample] = []
        self.size: Size | None = None
        self._start_s = start_s
        self._may_copy = may_copy
        self._has_copies = False
        self._previous: Piece | None = None
        self._position_s = 0.0
        self._copying = False
        self._decoder: av.VideoCodecContext | None = None
        self._encoder: av.VideoCodecContext | None = None
        self._scaler = VideoReformatter()

    @property
    def is_recoding(self) -> bool:
        return self._decoder is not None

    def add(self, piece: Piece) -> None:
        if self._previous is None or piece.encoding is not self._previous.encoding:
            self._begin(piece)
        ticks = self._advance(piece)
        if self._copying:
            header = piece.encoding.extradata if piece.is_key else b""
            self.samples.append(Sample(header + piece.data, ticks, piece.is_key))
        elif self._decoder:
            packet = av.Packet(piece.data)
            packet.pts = ticks
            self._recode(_decode(self._decoder, packet))

    def finish(self) -> None:
        if self._decoder:
            self._recode(_decode(self._decoder, None))
        self._decoder = self._encoder = None

    def mended(self, no_time: Callable[[], bool]) -> "H264Track":
        """Recoded if a copied frame is damaged: a browser stops there, while FFmpeg hides it."""
        if not self._has_copies or not _is_damaged(self.samples, no_time):
            return self
        mended = H264Track(self._start_s, may_copy=False)
        for sample in self.samples:
            if no_time():
                return self
            time_s = sample.ticks / TICKS_PER_S
            mended.add(Piece(sample.data, _SAMPLES, sample.is_key, time_s, time_s))
        mended.finish()
        return mended if mended.samples else self

    def _begin(self, key: Piece) -> None:
        """Start on a new connection's pieces."""
        self.finish()
        size = _playable_size(key) if self._may_copy else None
        self._copying = size is not None and self.size in (None, size)
        self._has_copies |= self._copying
        self.size = self.size or size
        if not self._copying:
            self._decoder = _decoder_for(key.encoding)

    def _advance(self, piece: Piece) -> int:
        previous, self._previous = self._previous, piece
        if previous is None:
            self._position_s = piece.arrival_s
        else:
            self._position_s += _step_s(previous, piece)
        return round(self._position_s * TICKS_PER_S)

    def _recode(self, frames: list[av.VideoFrame]) -> None:
        for frame in frames:
            ticks = frame.pts
            if ticks is None or (self.samples and ticks <= self.samples[-1].ticks):
                continue
            if ticks < (self._start_s - 1) * TICKS_PER_S:
                continue  # decoded only for the frames that lean on it
            if self.size is None:
                self.size = fit_within((frame.width, frame.height), _LONGEST_SIDE)
            self._encoder = self._encoder or _encoder_for(self.size)
            scaled = self._scaler.reformat(
                frame, *self.size, "yuv420p", dst_color_range="MPEG", threads=1
            )
            scaled.pts, scaled.time_base = ticks, Fraction(1, TICKS_PER_S)
            scaled.pict_type = av.video.frame.PictureType.NONE
            self.samples += [
                Sample(bytes(packet), ticks, packet.is_keyframe)
                for packet in self._encoder.encode(scaled)
            ]


def _step_s(previous: Piece, piece: Piece) -> float:
    if piece.encoding is previous.encoding and None not in (piece.shown_s, previous.shown_s):
        step_s = (piece.shown_s or 0) - (previous.shown_s or 0)
        if step_s and _PLAUSIBLE_STEP_S[0] < step_s < _PLAUSIBLE_STEP_S[1]:
            return step_s
    return max(piece.arrival_s - previous.arrival_s, _SHORTEST_STEP_S)


def _playable_size(key: Piece) -> Size | None:
    """The size of a key frame that browsers play as it is."""
    if key.encoding.codec != "h264" or not (key.encoding.extradata + key.data).startswith(
        _START_CODES
    ):
        return None
    decoder = _decoder_for(key.encoding)
    for frame in _decode(decoder, av.Packet(key.data)) + _decode(decoder, None):
        if frame.format.name in _PLAYABLE_FORMATS:
            return frame.width, frame.height
    return None


def _is_damaged(samples: list[Sample], no_time: Callable[[], bool]) -> bool:
    decoder = _decoder_for(_SAMPLES)
    decoder.options = {"err_detect": "explode", "skip_loop_filter": "all"}
    try:
        for sample in takewhile(lambda _: not no_time(), samples):
            decoder.decode(av.Packet(sample.data))
    except av.FFmpegError:
        return True
    return False


def _decoder_for(encoding: Encoding) -> av.VideoCodecContext:
    decoder = av.CodecContext.create(encoding.codec, "r")
    assert isinstance(decoder, av.VideoCodecContext)
    decoder.extradata = encoding.extradata or None
    decoder.thread_count = 1  # the cores belong to detection
    return decoder


def _decode(decoder: av.VideoCodecContext, packet: "av.Packet[Any] | None") -> list[av.VideoFrame]:
    try:
        return decoder.decode(packet)
    except av.FFmpegError:  # one damaged packet must not cost the clip
        return []


def _encoder_for(size: Size) -> av.VideoCodecContext:
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height = size
    encoder.pix_fmt = "yuv420p"
    encoder.time_base = Fraction(1, TICKS_PER_S)
    encoder.framerate = Fraction(15)
    encoder.gop_size = 50
    encoder.thread_count = 1
    # With no frame held back, the samples so far always make a whole clip.
    encoder.options = {"preset": "superfast", "tune": "zerolatency", "crf": "24"}
    return encoder
