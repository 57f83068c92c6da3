"""The capture thread: reads one live source, and reconnects for ever."""

import logging
import random
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from monitor.capture.live_source import Arrival, LiveSource
from monitor.capture.stream import LoginRefusedError
from monitor.errors import SourceError

_log = logging.getLogger(__name__)

_FIRST_RETRY_S = 0.5
_LONGEST_RETRY_S = 5.0
_LONGEST_LOGIN_RETRY_S = 60.0


@dataclass(frozen=True)
class Outage:
    cause: str
    since_s: float


def retry_delay_s(failures: int, error: Exception) -> float:
    """Doubles with each failure in a row. The spread keeps cameras from all retrying at once."""
    login = isinstance(error, LoginRefusedError)
    doubled_s = _FIRST_RETRY_S * 2.0 ** min(failures + (3 if login else 0), 10)
    longest_s = _LONGEST_LOGIN_RETRY_S if login else _LONGEST_RETRY_S
    return min(doubled_s, longest_s) * random.uniform(0.8, 1)


class CaptureThread(threading.Thread):
    def __init__(
        self, camera: str, source: LiveSource, on_arrival: Callable[[Arrival], None]
    ) -> None:
        # A daemon, because a read cannot be interrupted and must not hold up the exit.
        super().__init__(name=f"capture {camera}", daemon=True)
        self.outage: Outage | None = None
        self.reconnects = 0
        self._camera = camera
        self._source = source
        self._on_arrival = on_arrival
        self._stopping = threading.Event()
        self._failures = 0

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._read()
            except Exception as error:
                self._note(error)
                self._stopping.wait(retry_delay_s(self._failures, error))
                self._failures += 1

    def _read(self) -> None:
        with closing(self._source.arrivals(self._stopping)) as arrivals:
            for arrival in arrivals:
                if self._stopping.is_set():
                    return
                if self.outage:
                    _log.info("%s: connected", self._camera)
                    self.outage, self._failures = None, 0
                    self.reconnects += 1
                self._on_arrival(arrival)

    def _note(self, error: Exception) -> None:
        expected = isinstance(error, SourceError)
        cause = str(error) if expected else f"reading failed ({type(error).__name__}); see the log"
        if not self._stopping.is_set() and (not self.outage or self.outage.cause != cause):
            _log.warning("%s: %s", self._camera, cause, exc_info=not expected)
        self.outage = Outage(cause, self.outage.since_s if self.outage else time.monotonic())
