"""Noticing that whole H.264 frames were lost. FFmpeg papers over them and reports nothing.

Reference frames are numbered in a row (`frame_num`, H.264 section 7.4.3), so a loss leaves a gap.
"""

import re

_START_CODE = re.compile(b"\0\0\1")
_SLICE, _KEY_SLICE, _SEQUENCE_PARAMETERS = 1, 5, 7
_PROFILES_WITH_CHROMA_FORMAT = {44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244}
_PARAMETER_BYTES = 512
_SLICE_HEADER_BYTES = 12


class _Bits:
    """Reads zeros past the end, so damaged data gives wrong numbers and no error."""

    def __init__(self, data: bytes) -> None:
        data = data.replace(b"\0\0\3", b"\0\0")
        self._value, self._left = int.from_bytes(data), 8 * len(data)

    def take(self, count: int) -> int:
        count = min(count, self._left)
        self._left -= count
        taken, self._value = divmod(self._value, 1 << self._left)
        return taken

    def unsigned(self) -> int:
        """An exponential-Golomb number."""
        zeros = self._left - self._value.bit_length()
        return max(self.take(2 * zeros + 1) - 1, 0)

    def signed(self) -> int:
        code = self.unsigned()
        return (code + 1) // 2 if code % 2 else -code // 2


class H264Gaps:
    """Reads start-code packets, as RTSP gives them. It finds no gap in any other kind."""

    def __init__(self, extradata: bytes) -> None:
        self._number_bits: int | None = None
        self._reference_number: int | None = None
        # MP4 puts lengths before its units, and a length can look like a start code.
        self._has_start_codes = not extradata.startswith(b"\1")
        self.follows_gap(memoryview(extradata), is_keyframe=True)

    def follows_gap(self, packet: memoryview, *, is_keyframe: bool) -> bool:
        if not self._has_start_codes:
            return False
        for start in _START_CODE.finditer(packet[:-1]):
            header, body = packet[start.end()], packet[start.end() + 1 :]
            if header & 31 == _SEQUENCE_PARAMETERS:
                self._number_bits = _number_bits(_Bits(bytes(body[:_PARAMETER_BYTES])))
            elif header & 31 in (_SLICE, _KEY_SLICE):
                gap = self._is_out_of_turn(_Bits(bytes(body[:_SLICE_HEADER_BYTES])), header)
                return gap and not is_keyframe
        return False

    def _is_out_of_turn(self, bits: _Bits, header: int) -> bool:
        if self._number_bits is None:
            return False
        for _ in ("first macroblock", "slice type", "picture parameters"):
            bits.unsigned()
        number, before = bits.take(self._number_bits), self._reference_number
        is_reference = bool(header & 0x60)
        if is_reference:
            self._reference_number = number
        # Some encoders start again from 0 before the numbers run out, and lose nothing by it.
        return before is not None and number > 1 and (number - before) % 2**self._number_bits > 1


def _number_bits(bits: _Bits) -> int | None:
    """The width of `frame_num`, from the sequence parameter set (section 7.3.2.1.1)."""
    profile = bits.take(24) >> 16
    bits.unsigned()
    if profile in _PROFILES_WITH_CHROMA_FORMAT:
        if bits.unsigned() == 3:
            return None  # 4:4:4, which no camera sends, lays its slices out differently
        bits.unsigned(), bits.unsigned(), bits.take(1)
        if bits.take(1):
            _skip_scaling_lists(bits)
    width = bits.unsigned() + 4
    return width if width <= 16 else None


def _skip_scaling_lists(bits: _Bits) -> None:
    for length in [16] * 6 + [64] * 2:
        if bits.take(1):
            scale = 8
            for _ in range(length):
                scale = (scale + bits.signed()) % 256
                if not scale:
                    break
