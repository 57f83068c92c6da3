"""Ctrl-C, and the signals by which a service manager says stop and reload."""

import atexit
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass


@dataclass
class Requests:
    """Plain flags, since a signal handler that takes a lock can deadlock."""

    stop: bool = False
    reload: bool = False
    # Until the monitor runs nothing polls `stop`, so the signal interrupts instead.
    polled: bool = False

    def on_stop(self, *_: object) -> None:
        repeated, self.stop = self.stop, True
        if not self.polled and not repeated:
            raise KeyboardInterrupt

    def on_reload(self, *_: object) -> None:
        self.reload = True


@contextmanager
def listening(*, hangup_stops: bool = False) -> Iterator[Requests]:
    """Take over the signals for the rest of the program. A stop ends the block quietly."""
    requests = Requests()
    handlers = dict.fromkeys(["SIGINT", "SIGTERM", "SIGBREAK"], requests.on_stop)
    handlers["SIGHUP"] = requests.on_stop if hangup_stops else requests.on_reload
    # SIGBREAK is Ctrl-Break on Windows, which has no SIGHUP.
    for name in handlers.keys() & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], handlers[name])
    status = 1
    try:
        with suppress(KeyboardInterrupt):
            yield requests
        status = 0
    finally:
        # A camera read cannot be interrupted, and PyAV's timeout calls from it into Python. That
        # crashes once the interpreter is torn down, so the program ends just before.
        atexit.register(_exit_at_once, status)


def _exit_at_once(status: int) -> None:
    from monitor.live.logs import flush_logs  # slow to import, and `--help` imports this file

    flush_logs()
    os._exit(status)
