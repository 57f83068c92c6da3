"""The pictures in an MP4 whose recorder lost power before it wrote the index.

The frames are all there, each unit behind its length, with sound between them. Their times are
lost, and so are the codec's parameters unless the camera repeats them in the stream. If it does
not, those of the recording beside it are tried.
"""

import io
import mmap
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import av
from av.bitstream import BitStreamFilterContext
from av.container import InputContainer

from monitor.capture.decoding import DECODER_OPTIONS
from monitor.capture.images import list_files, natural_order
from monitor.capture.nal_units import CODECS, LENGTH_BYTES, START_CODE, Codec, units_of

_NEIGHBOURS_TRIED = 3
_FRAMES_TRIED = 5
# Sound can look like the start of a unit. Most such lengths are far beyond any seen so far.
_LONGEST_GROWTH = 4
_SHORT_UNIT_BYTES = 2**16
# The first frame comes right after the header, or after a first chunk of sound.
_FIRST_FRAME_WITHIN = 2**20


@dataclass(frozen=True)
class Salvage:
    path: Path
    codec: Codec
    neighbour: Path | None = None
    parameters: bytes = b""
    interval_s: float | None = None

    @property
    def note(self) -> str:
        borrowed = f", with the format of {self.neighbour.name}" if self.neighbour else ""
        return f"cut off before the recorder wrote its index; read what was there{borrowed}"

    def open(self) -> InputContainer:
        """As a bare stream."""
        return av.open(_Parts(self._bare_stream()), "r", self.codec.name, DECODER_OPTIONS)

    def works(self) -> bool:
        """The wrong codec, or another camera's parameters, do not get through the first frames."""
        with suppress(av.FFmpegError), self.open() as container:
            container.streams.video[0].codec_context.options |= {"err_detect": "explode"}
            frames = list(islice(container.decode(video=0), _FRAMES_TRIED))
            return bool(frames) and not any(frame.is_corrupt for frame in frames)
        return False

    def _bare_stream(self) -> Iterator[bytes]:
        with (
            self.path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            yield self.parameters
            for unit in _units(data, self.codec):
                yield START_CODE + unit


def salvage(path: Path) -> Salvage | None:
    return next(filter(Salvage.works, _attempts(path)), None)


def _attempts(path: Path) -> Iterator[Salvage]:
    yield from (Salvage(path, codec) for codec in CODECS.values())
    others = list_files(path.parent, frozenset({path.suffix.lower()}))
    earlier = [other for other in others if natural_order(other) < natural_order(path)]
    for neighbour in [*reversed(earlier), *others[len(earlier) + 1 :]][:_NEIGHBOURS_TRIED]:
        with suppress(av.FFmpegError, IndexError, KeyError, ValueError):
            yield _borrowing(path, neighbour)


def _borrowing(path: Path, neighbour: Path) -> Salvage:
    with av.open(
        f"file:{neighbour}", "r", "mp4", DECODER_OPTIONS, metadata_errors="replace"
    ) as mp4:
        stream = mp4.streams.video[0]
        codec = CODECS[stream.codec_context.name]
        with_start_codes = BitStreamFilterContext(f"{codec.name}_mp4toannexb", stream)
        first = with_start_codes.filter(next(mp4.demux(stream)))[0]
        units = units_of(bytes(first), has_lengths=False)
        parameters = [START_CODE + u for u in units if codec.type_of(u) in codec.parameter_sets]
        interval_s = float(1 / stream.average_rate) if stream.average_rate else None
    return Salvage(path, codec, neighbour, b"".join(parameters), interval_s)


def _units(data: mmap.mmap, codec: Codec) -> Iterator[bytes]:
    following = re.compile(rb"(?s)\0...(?:%b)" % codec.any_header)
    after_sound = re.compile(rb"(?s)\0...(?:%b)" % codec.opening_header)
    at, longest = data.find(b"mdat", 0, _FIRST_FRAME_WITHIN) + len(b"mdat"), 0
    while True:
        end = len(data) if longest else at + _FIRST_FRAME_WITHIN
        follows = following.match(data, at)
        if not (found := follows or after_sound.search(data, at, end)):
            return
        start = found.start() + LENGTH_BYTES
        length = int.from_bytes(data[found.start() : start])
        likely = follows or not longest or length < _LONGEST_GROWTH * longest + _SHORT_UNIT_BYTES
        unit = data[start : start + length] if likely else b""
        # No unit holds three zero bytes in a row, and half a frame would only smear.
        if length > 1 and len(unit) == length and b"\0\0\0" not in unit[:-LENGTH_BYTES]:
            yield unit
            at, longest = start + length, max(longest, length)
        else:
            at = found.start() + 1


class _Parts:
    """What PyAV needs of a file to read it once, from start to end."""

    def __init__(self, parts: Iterator[bytes]) -> None:
        self._parts = filter(None, parts)
        self._part = io.BytesIO()

    def read(self, count: int) -> bytes:
        if not (data := self._part.read(count)):
            self._part = io.BytesIO(next(self._parts, b""))
        return data or self._part.read(count)
