"""The units that H.264 and H.265 are made of (table 7-1 of each standard)."""

from collections.abc import Iterator
from dataclasses import dataclass

START_CODE = b"\0\0\1"
LENGTH_BYTES = 4


@dataclass(frozen=True)
class Codec:
    name: str
    type_shift: int
    type_mask: int
    fresh_starts: tuple[int, ...]  # IDR: no later picture is built on anything before it
    parameter_sets: tuple[int, ...]
    # Patterns for the first bytes of any unit, and of a unit that can open a frame.
    any_header: bytes
    opening_header: bytes

    def type_of(self, unit: bytes) -> int:
        return unit[0] >> self.type_shift & self.type_mask


CODECS = {
    codec.name: codec
    for codec in (
        Codec(
            "h264",
            type_shift=0,
            type_mask=31,
            fresh_starts=(5,),
            parameter_sets=(7, 8),
            any_header=rb"[\x01\x06\x09\x0c\x21\x25\x27\x28\x41\x45\x47\x48\x61\x65\x67\x68]",
            opening_header=rb"[\x01\x21\x41\x61][\x88\x9a-\x9f\xa8-\xbf\xe0-\xff]"
            rb"|[\x25\x45\x65][\x88\xb8-\xbf]|[\x27\x47\x67][\x42\x4d\x64\x6e\x7a\xf4]",
        ),
        Codec(
            "hevc",
            type_shift=1,
            type_mask=63,
            fresh_starts=(19, 20),
            parameter_sets=(32, 33, 34),
            any_header=rb"[\x00-\x50][\x01-\x07]",
            opening_header=rb"[\x00\x02\x04\x06\x10\x12\x26\x28\x2a][\x01\x02][\x80-\xff]|\x40\x01",
        ),
    )
}


def units_of(packet: bytes, *, has_lengths: bool) -> Iterator[bytes]:
    """MP4 and Matroska put a length before each unit; other files put a start code."""
    if not has_lengths:
        yield from filter(None, packet.split(START_CODE)[1:])
        return
    start = LENGTH_BYTES
    while start < len(packet) and (length := int.from_bytes(packet[start - LENGTH_BYTES : start])):
        yield packet[start : start + length]
        start += length + LENGTH_BYTES
