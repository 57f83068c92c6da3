"""Network cameras: RTSP, HTTP video such as MJPEG, and addresses that give one JPEG a request."""

import errno
import logging
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from functools import cached_property

import av
from av.codec.hwaccel import HWAccel
from av.container import InputContainer

from monitor.capture.decoding import DECODER_OPTIONS, configure_decoder, hardware_decoder
from monitor.capture.lazy_decoder import LazyDecoder, Packet
from monitor.capture.live_source import Arrival, LiveSource
from monitor.capture.playback import Pacer
from monitor.errors import SourceError
from monitor.settings.source import SourceSettings

_log = logging.getLogger(__name__)

# Opening includes waiting for a first picture, to learn its size.
OPEN_TIMEOUT_S = 8.0
READ_TIMEOUT_S = 5.0
# A camera that changes its encoding may describe the new one only to a new connection.
_UNDECODABLE_S = 30.0

NO_SOUND_PICTURE = "video arrives, but it is damaged or its key frames are too far apart"

PacketSink = Callable[[Packet, float], None]  # with its time of arrival


class LoginRefusedError(SourceError):
    """Cameras lock an account that keeps failing, so this one is retried slowly."""


class NetworkStream(LiveSource):
    def __init__(
        self, settings: SourceSettings, interval_s: float, on_packet: PacketSink | None = None
    ) -> None:
        """A snapshot address is asked every `interval_s`. `on_packet` sees all compressed video."""
        self._settings = settings
        self._interval_s = interval_s
        self._on_packet = on_packet
        self._rtsp = settings.source.startswith("rtsp")

    def arrivals(self, stop: threading.Event) -> Generator[Arrival, None, None]:
        while True:
            asked_s, count = time.monotonic(), 0
            with closing(self._read_connection(stop)) as arrivals:
                for arrival in arrivals:
                    count += 1
                    yield arrival
                    if stop.is_set():
                        return
            if self._rtsp or count != 1:
                raise SourceError(f"{self._settings.address} ended the stream")
            if stop.wait(asked_s + self._interval_s - time.monotonic()):
                return

    def _read_connection(self, stop: threading.Event) -> Generator[Arrival, None, None]:
        connected, started_s = False, time.monotonic()
        try:
            with self._open() as container:
                connected = True
                yield from self._read(container, stop)
        except av.FFmpegError as error:
            # FFmpeg calls an RTSP server that never answers "invalid data".
            silent = not connected and time.monotonic() - started_s >= OPEN_TIMEOUT_S
            timed_out = silent or isinstance(error, av.ExitError | TimeoutError)
            # The library's message quotes the URL, password and all.
            raise self._explain(error, connected=connected, timed_out=timed_out) from None

    @cached_property
    def _hardware(self) -> HWAccel | None:
        """A broken graphics driver must not blind the camera."""
        if self._settings.hardware_decoding is None:
            return None
        with suppress(av.FFmpegError, SourceError, NotImplementedError):
            device = hardware_decoder(self._settings)
            if av.CodecContext.create("h264", "r", hwaccel=device).is_hwaccel:
                return device
        _log.warning(
            "%s: %s decoding does not work on this computer; using the processor",
            self._settings.address,
            self._settings.hardware_decoding,
        )
        return None

    def _open(self) -> InputContainer:
        # The frame rate is of no use to us, and measuring it would delay the first picture.
        options = {"fpsprobesize": "0", "analyzeduration": "3000000"}
        if self._rtsp:
            options |= {"rtsp_transport": self._settings.transport, "allowed_media_types": "video"}
        return av.open(
            self._settings.url,
            options=DECODER_OPTIONS,
            container_options=options,
            # FFmpeg's socket timeout would not do: RTCP reports go on during a stall.
            timeout=(OPEN_TIMEOUT_S, READ_TIMEOUT_S),
            metadata_errors="replace",
            hwaccel=self._hardware,
        )

    def _read(
        self, container: InputContainer, stop: threading.Event
    ) -> Generator[Arrival, None, None]:
        stream = next(iter(container.streams.video), None)
        if stream is None or stream.codec_context is None:
            raise SourceError(f"{self._settings.address} sends no video that can be decoded")
        configure_decoder(stream, self._settings)
        if self._settings.transport == "udp" and stream.codec_context.codec.name == "hevc":
            # The H.265 decoder reports damage only this way. It then also refuses the malformed
            # side data that many cameras send, so it is kept for where damage is likely.
            stream.codec_context.options |= {"err_detect": "explode"}
        key_frames_only = self._settings.key_frames_only
        decoder = LazyDecoder(stream.codec_context, key_frames_only=key_frames_only)
        # A video file or a playlist on a web server arrives faster than it plays.
        pacer = Pacer() if container.format.name == "hls" or container.duration else None
        for packet in _until_stalled(container.demux(stream)):
            if not packet.size:
                continue
            if pacer and packet.dts is not None:
                pacer.wait_for(float(packet.dts * packet.time_base), stop)
            time_s = time.monotonic()
            if self._on_packet:
                self._on_packet(packet, time_s)
            decoder.add(packet, time_s)
            if time_s - (decoder.failing_since_s or time_s) > _UNDECODABLE_S:
                raise SourceError(NO_SOUND_PICTURE)
            yield decoder

    def _explain(self, error: av.FFmpegError, *, connected: bool, timed_out: bool) -> SourceError:
        address = self._settings.address
        if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
            return LoginRefusedError(f"{address} refused the login; check username and password")
        if isinstance(error, av.HTTPNotFoundError | av.HTTPBadRequestError):
            return SourceError(f"{address} has no stream at that path; check the rest of the URL")
        if connected and timed_out:
            return SourceError(f"the stream from {address} has stalled")
        if connected:
            return SourceError(f"the connection to {address} was lost")
        if timed_out:
            return SourceError(f"cannot reach {address}: no answer; check the address and cable")
        if isinstance(error, av.InvalidDataError | EOFError):
            return SourceError(f"{address} answers, but not with video; check the port and path")
        if isinstance(error, OSError):
            # FFmpeg reports a failed name look-up or TLS handshake as a bare I/O error.
            reason = "unknown name or broken link" if error.errno == errno.EIO else error.strerror
            return SourceError(f"cannot reach {address}: {reason}; check the address and port")
        return SourceError(f"{address} would not send video: {error.strerror}")


def _until_stalled(packets: Iterator[Packet]) -> Iterator[Packet]:
    """A read that times out first gives the frame that FFmpeg's parser held back, as if new."""
    asked_s = time.monotonic()
    for packet in packets:
        if time.monotonic() - asked_s >= READ_TIMEOUT_S:
            raise av.ExitError(errno.ETIMEDOUT, "stalled")
        yield packet
        asked_s = time.monotonic()
