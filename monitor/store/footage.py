"""A camera's last seconds, kept compressed in memory in case an alarm needs them."""

import threading
from collections import deque
from dataclasses import dataclass

import av
from av.stream import Stream

from monitor.capture.frame import Frame, fit_within
from monitor.capture.images import encode_jpeg

# Half a minute of a 4K main stream. Past it, the clip starts later rather than memory growing.
_MOST_BYTES = 48_000_000
# The alarm reaches the clip's thread a moment after its frame arrived.
_MARGIN_S = 3.0
# At a frame a minute, ten seconds show nothing: such a clip is the last frames analysed.
_TIME_LAPSE_BELOW_FPS = 0.2
_TIME_LAPSE_FRAMES = 10
_LONGEST_SIDE = 960
_PACKETS_CEASED_S = 5.0


@dataclass(frozen=True, eq=False)
class Encoding:
    """How to decode a run of pieces. Each connection to a camera has its own."""

    codec: str
    extradata: bytes = b""


@dataclass(frozen=True, slots=True)
class Piece:
    """One compressed frame."""

    data: bytes
    encoding: Encoding
    is_key: bool
    arrival_s: float
    shown_s: float | None = None  # by the camera's own clock


_JPEG = Encoding("mjpeg")


class Footage:
    """Takes the camera's own packets if it has any, and else the analysed frames."""

    def __init__(self) -> None:
        self.before_s = 0.0
        self._time_lapse = False
        self._lock = threading.Lock()
        self._groups: deque[list[Piece]] = deque()  # each starts with a key frame
        self._bytes = 0
        self._followers: dict[int, deque[Piece]] = {}
        self._stream: Stream | None = None
        self._encoding = _JPEG
        self._last_packet_s = float("-inf")

    def configure(self, before_s: float, fps: float) -> None:
        self._time_lapse = fps < _TIME_LAPSE_BELOW_FPS
        self.before_s = max(before_s, _TIME_LAPSE_FRAMES / fps) if self._time_lapse else before_s

    def add_packet(self, packet: "av.Packet[Stream]", arrival_s: float) -> None:
        if self._time_lapse or not packet.size:
            return
        if packet.stream is not self._stream:
            self._stream, context = packet.stream, packet.stream.codec_context
            self._encoding = Encoding(context.codec.canonical_name, context.extradata or b"")
        self._last_packet_s = arrival_s
        # Motion JPEG carries no time; FFmpeg makes up 25 frames a second for it.
        is_jpeg = self._encoding.codec == "mjpeg"
        shown_s = None
        if packet.pts is not None and packet.time_base and not is_jpeg:
            shown_s = packet.pts * float(packet.time_base)
        is_key = packet.is_keyframe or is_jpeg
        self._add(Piece(bytes(packet), self._encoding, is_key, arrival_s, shown_s))

    def add_frame(self, frame: Frame) -> None:
        if frame.time_s - self._last_packet_s > _PACKETS_CEASED_S:
            size = fit_within(frame.size, _LONGEST_SIDE * (2 if self._time_lapse else 1))
            self._add(Piece(encode_jpeg(frame.rgb(size)), _JPEG, True, frame.time_s))

    def follow(self, start_s: float) -> deque[Piece]:
        """The pieces from the key frame before `start_s` on; new ones join until `unfollow`."""
        with self._lock:
            groups = list(self._groups)
            while len(groups) > 1 and groups[1][0].arrival_s <= start_s:
                del groups[0]
            pieces = deque(piece for group in groups for piece in group)
            self._followers[id(pieces)] = pieces
            return pieces

    def unfollow(self, pieces: deque[Piece]) -> None:
        with self._lock:
            self._followers.pop(id(pieces), None)

    def _add(self, piece: Piece) -> None:
        with self._lock:
            groups = self._groups
            if piece.is_key:
                groups.append([])
            elif not groups or groups[-1][0].encoding is not piece.encoding:
                return  # undecodable without its key frame
            groups[-1].append(piece)
            self._bytes += len(piece.data)
            for follower in self._followers.values():
                follower.append(piece)
            oldest_s = piece.arrival_s - self.before_s - _MARGIN_S
            while groups and (self._bytes > _MOST_BYTES or groups[0][-1].arrival_s < oldest_s):
                self._bytes -= sum(len(old.data) for old in groups.popleft())
