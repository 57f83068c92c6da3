"""The monitor's log: standard error and a rotating file, with no secret in either."""

import logging
import sys
import threading
from logging.handlers import RotatingFileHandler
from pathlib import Path

from monitor.redaction import redact

LOG_NAME = "monitor.log"
LOG_BYTES = 5_000_000
_OLD_LOGS = 4


class _RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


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


def log_to_file(folder: Path) -> logging.Handler:
    handler = RotatingFileHandler(
        folder / LOG_NAME, maxBytes=LOG_BYTES, backupCount=_OLD_LOGS, encoding="utf-8", delay=True
    )
    _add(handler, "%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z")
    return handler


def _add(handler: logging.Handler, layout: str, time_layout: str) -> None:
    handler.setFormatter(_RedactingFormatter(layout, time_layout))
    logging.getLogger().addHandler(handler)
