"""The life of the `run` and `demo` programs, from start to a clean exit."""

import gc
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from monitor.errors import UserError
from monitor.live import systemd
from monitor.live.logs import log_to_file
from monitor.live.monitor import Monitor
from monitor.live.signals import Requests

_log = logging.getLogger(__name__)

_POLL_S = 0.25


@contextmanager
def running(monitor: Monitor) -> Iterator[None]:
    """Start the monitor and its page, and stop both on the way out."""
    with ExitStack() as stack:
        server = None
        if monitor.settings.web.enabled:
            from monitor.web.server import WebServer  # slow to import

            server = WebServer(monitor)
        log_to_file(monitor.settings.storage.path)
        monitor.start()
        stack.callback(monitor.stop)
        if server:
            server.start()
            stack.callback(server.stop)
        # Else each full collection, and the exit, walks every object of the loaded libraries.
        gc.freeze()
        count = len(monitor.settings.cameras)
        page = f"; the page is at {server.url}" if server else ""
        _log.info("Watching %d camera%s%s", count, "" if count == 1 else "s", page)
        systemd.notify("READY=1")
        yield
        systemd.notify("STOPPING=1")
        _log.info("Stopping")


def serve(monitor: Monitor, requests: Requests, seconds: float = float("inf")) -> None:
    """Keep going until asked to stop, or for `seconds`."""
    requests.polled = True
    end_s = time.monotonic() + seconds
    while not requests.stop and time.monotonic() < end_s:
        if requests.reload:
            requests.reload = False
            with suppress(UserError):  # logged, and shown on the page
                monitor.reload()
        if monitor.healthy:
            systemd.notify("WATCHDOG=1")
        # Not `time.sleep`, which fails under libfaketime when the fault drill steps the clock.
        threading.Event().wait(_POLL_S)
