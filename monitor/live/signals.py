"""Ctrl-C, and the signals by which a service manager says stop and reload."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

# Not every system has each: SIGBREAK is Ctrl-Break on Windows, which lacks SIGHUP.
_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGBREAK")
_RELOAD_SIGNALS = ("SIGHUP",)


@dataclass
class Requests:
    """Plain flags, since a signal handler that takes a lock can deadlock."""

    stop: bool = False
    reload: bool = False
    # Until the monitor runs nothing polls `stop`, so the signal interrupts instead.
    polled: bool = False

    def _on_stop(self, *_: object) -> None:
        repeated, self.stop = self.stop, True
        if not self.polled and not repeated:
            raise KeyboardInterrupt

    def _on_reload(self, *_: object) -> None:
        self.reload = True


@contextmanager
def listening() -> Iterator[Requests]:
    """Take over the signals for the rest of the program. A stop ends the block quietly."""
    requests = Requests()
    for names, handler in (
        (_STOP_SIGNALS, requests._on_stop),
        (_RELOAD_SIGNALS, requests._on_reload),
    ):
        for name in signal.Signals.__members__.keys() & names:
            signal.signal(signal.Signals[name], handler)
    with suppress(KeyboardInterrupt):
        yield requests
