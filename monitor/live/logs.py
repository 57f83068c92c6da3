"""The monitor's log: standard error and a rotating file, with no secret in either."""

import logging
import sys
import threading
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path

from monitor.redaction import redact
from monitor.worker import Worker

LOG_NAME = "monitor.log"
LOG_BYTES = 5_000_000
_OLD_LOGS = 4
_LONGEST_FLUSH_S = 0.25


class _RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


class _InBackground(logging.Handler):
    """A paused terminal or a stalled disk must not hold up the thread that logs."""

    def __init__(self, handler: logging.Handler) -> None:
        super().__init__()
        self._handler = handler
        self._worker = Worker("log")

    def emit(self, record: logging.LogRecord) -> None:
        self._worker.submit(partial(self._handler.handle, record))

    def flush(self) -> None:
        written = threading.Event()
        self._worker.submit(written.set)
        written.wait(_LONGEST_FLUSH_S)


def log_to_console() -> None:
    """Also takes over uncaught errors and warnings, which Python would print unredacted."""
    # A failing handler would otherwise print the raw record, on a full disk for one.
    logging.raiseExceptions = False
    logging.captureWarnings(True)
    log = logging.getLogger("monitor")
    log.setLevel(logging.INFO)
    sys.excepthook = lambda kind, error, trace: log.critical(
        "The monitor failed", exc_info=(kind, error, trace)
    )
    threading.excepthook = lambda failure: log.critical(
        "A thread failed", exc_info=failure.exc_value
    )
    _add(logging.StreamHandler(), "%(asctime)s  %(message)s", "%H:%M:%S")


def log_to_file(folder: Path) -> None:
    handler = RotatingFileHandler(
        folder / LOG_NAME, maxBytes=LOG_BYTES, backupCount=_OLD_LOGS, encoding="utf-8", delay=True
    )
    _add(handler, "%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z")


def flush_logs() -> None:
    for handler in logging.getLogger().handlers:
        handler.flush()


def _add(handler: logging.Handler, layout: str, time_layout: str) -> None:
    handler.setFormatter(_RedactingFormatter(layout, time_layout))
    logging.getLogger().addHandler(_InBackground(handler))
