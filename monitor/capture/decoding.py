"""PyAV's decoder and its frames, as files and camera streams both use them."""

import threading
from fractions import Fraction

import av
import numpy as np
from av.codec.hwaccel import HWAccel, hwdevices_available
from av.video.reformatter import Interpolation, VideoReformatter

from monitor.arrays import Picture, Size
from monitor.capture.frame import MAX_PIXELS
from monitor.errors import SourceError
from monitor.settings.decoding import DecodingSettings

# For `av.open`, which decodes while it probes, and for the decoder.
DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS)}
# Setting a scaler up costs more than using it, so each thread keeps those it has used.
_SCALERS_PER_THREAD = 16
_per_thread = threading.local()


def hardware_decoder(settings: DecodingSettings) -> HWAccel | None:
    """The `hwaccel` argument of `av.open`. Codecs that the device lacks use the CPU."""
    if settings.hardware_decoding is None:
        return None
    if settings.hardware_decoding not in hwdevices_available():
        choices = ", ".join(hwdevices_available()) or "none"
        raise SourceError(f"no {settings.hardware_decoding} decoding here; PyAV offers {choices}")
    return HWAccel(settings.hardware_decoding, allow_software_fallback=True)


def configure_decoder(stream: av.VideoStream, settings: DecodingSettings, threads: int = 1) -> None:
    """Call before the first packet. More threads than one delay each frame: files only."""
    decoder = stream.codec_context
    decoder.options = dict(DECODER_OPTIONS)
    decoder.thread_count = threads
    decoder.thread_type = "AUTO"
    if settings.key_frames_only:
        decoder.skip_frame = "NONKEY"


class DecodedFrame:
    """A PyAV frame. It is converted and scaled in one step, and only when asked."""

    def __init__(
        self,
        frame: av.VideoFrame,
        time_s: float,
        pixel_aspect: Fraction | None = None,
        rotation: int = 0,
    ) -> None:
        """`pixel_aspect` and `rotation`, in degrees, are the stream's."""
        self.time_s = time_s
        self._frame = frame
        self._pixel_aspect = pixel_aspect or 1
        self._quarter_turns = round((rotation or frame.rotation) / 90)
        # PyAV rewrites the frame's colour tags for the length of a conversion.
        self._converting = threading.Lock()

    @property
    def size(self) -> Size:
        stored = max(round(self._frame.width * self._pixel_aspect), 1), self._frame.height
        return self._turned(stored)

    def rgb(self, size: Size) -> Picture:
        width, height = self._turned(size)
        # FFmpeg scales two fields apart, which would keep their comb: take one of them.
        fields = 2 if self._frame.interlaced_frame else 1
        scaler = _scaler((self._frame.width, self._frame.height, width, height))
        with self._converting:
            scaled = scaler.reformat(
                self._frame,
                width,
                height * fields,
                "rgb24",
                interpolation=Interpolation.AREA,
                threads=1,
            )
        return np.ascontiguousarray(
            np.rot90(scaled.to_ndarray()[::fields], self._quarter_turns), np.uint8
        )

    def _turned(self, size: Size) -> Size:
        return (size[1], size[0]) if self._quarter_turns % 2 else size


def _scaler(sizes: tuple[int, ...]) -> VideoReformatter:
    scalers: dict[tuple[int, ...], VideoReformatter] = vars(_per_thread).setdefault("scalers", {})
    if sizes not in scalers:
        if len(scalers) >= _SCALERS_PER_THREAD:
            scalers.clear()
        scalers[sizes] = VideoReformatter()
    return scalers[sizes]
