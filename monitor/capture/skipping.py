"""Keeps from the decoder the packets that no sampled frame is built on."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

import av

from monitor.capture.containers import VideoPackets
from monitor.capture.nal_units import CODECS, units_of
from monitor.capture.source import Sampler
from monitor.capture.timeline import Timeline

# H.264 stores a frame at most this many places from where it is shown.
_REORDER_WINDOW = 16
# A longer step may be a jump of the clock. The timeline learns of it when the decoder gives that
# frame back, some packets later; until then nobody knows which frames will be sampled.
_STEADY_STEP_S = 0.5
_PACKETS_IN_DOUBT = 2 * _REORDER_WINDOW
_MOST_HELD = 1000


class Skipper:
    def __init__(self, packets: VideoPackets, timeline: Timeline, sampler: Sampler) -> None:
        self._packets, self._timeline, self._sampler = packets, timeline, sampler
        self._decoder = packets.stream.codec_context
        self._recent: deque[tuple[int, float]] = deque(maxlen=_REORDER_WINDOW)
        self._in_doubt = 0

    def __iter__(self) -> Iterator[av.Packet[av.VideoStream]]:
        """Each packet is to be decoded before the next is asked for."""
        held: list[av.Packet[av.VideoStream]] = []
        for packet in self._packets:
            needed = self._may_be_sampled(packet)
            if held and not self._in_doubt and self._starts_afresh(packet):
                held.clear()
            if needed or len(held) == _MOST_HELD:
                yield from self._decoding(held, shown=False)
                held = []
            if needed:
                yield from self._decoding([packet], shown=True)
            else:
                held.append(packet)
        yield from self._decoding(held, shown=False)

    def _decoding(
        self, packets: list[av.Packet[av.VideoStream]], *, shown: bool
    ) -> list[av.Packet[av.VideoStream]]:
        # Only H.264 marks exactly those frames that no other is built on.
        if self._decoder.name == "h264":
            self._decoder.skip_frame = "DEFAULT" if shown else "NONREF"
        return packets

    def _starts_afresh(self, packet: av.Packet[av.VideoStream]) -> bool:
        """Being a key frame is not enough: the frames after some kinds still look further back."""
        codec = CODECS.get(self._decoder.name)
        if not codec or not packet.is_keyframe:
            return self._decoder.codec.intra_only
        has_lengths = (self._decoder.extradata or b"").startswith(b"\1")
        units = units_of(bytes(packet), has_lengths=has_lengths)
        return any(codec.type_of(unit) in codec.fresh_starts for unit in units)

    def _may_be_sampled(self, packet: av.Packet[av.VideoStream]) -> bool:
        """False if an earlier frame of the same sampling slot has already gone by."""
        time_s = self._timeline.expected(self._packets.seconds(packet.pts))
        if time_s is None:
            return True
        steady = not self._recent or abs(time_s - self._recent[-1][1]) <= _STEADY_STEP_S
        self._in_doubt = max(self._in_doubt - 1, 0) if steady else _PACKETS_IN_DOUBT
        slot = self._sampler.slot(time_s)
        beaten = any(other == slot and other_s < time_s for other, other_s in self._recent)
        self._recent.append((slot, time_s))
        return not beaten or self._in_doubt > 0
