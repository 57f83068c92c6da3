"""The store's chores: saving history, retention, and watching the free space."""

import logging
import shutil
import sqlite3
import time

from monitor.settings.outputs import StorageSettings
from monitor.store.history import History
from monitor.store.retention import enforce_retention
from monitor.store.store import Store
from monitor.worker import Worker

log = logging.getLogger(__name__)

_INTERVAL_S = 60.0
_LOW_BYTES = 200_000_000
_LOW_SHARE = 0.02


def disk_problem(free_bytes: float, total_bytes: int) -> str | None:
    is_full = free_bytes < min(_LOW_BYTES, _LOW_SHARE * total_bytes)
    return "the disk is full; evidence may be lost" if is_full else None


class Housekeeping:
    def __init__(self, store: Store, history: History, settings: StorageSettings) -> None:
        self.free_bytes: int | None = None
        self._store = store
        self._history = history
        self._settings = settings
        self._disk_problem: str | None = None
        self._next_round = 0.0
        self._worker = Worker("housekeeping", self._tick, interval_s=1)

    @property
    def fault(self) -> str | None:
        """Why evidence cannot be kept, in words for the operator."""
        problem = self._store.writer.fault
        return self._disk_problem or (problem and f"events cannot be stored: {problem}")

    def apply(self, settings: StorageSettings) -> None:
        self._settings, self._next_round = settings, 0.0

    def close(self, deadline: float) -> None:
        self._worker.submit(self._history.save)
        self._worker.close(deadline)

    def _tick(self) -> None:
        self._check_disk()
        if time.monotonic() >= self._next_round:
            self._next_round = time.monotonic() + _INTERVAL_S
            self._store.save_clock()
            try:
                self._history.save()
                enforce_retention(self._store, self._settings)
            except sqlite3.Error as error:
                log.warning("The store could not be tidied: %s", error)

    def _check_disk(self) -> None:
        try:
            usage = shutil.disk_usage(self._store.folder)
        except OSError as error:
            self._disk_problem = f"the storage folder cannot be reached: {error.strerror}"
            return
        self.free_bytes = usage.free
        # It takes twice the room to end the fault, so that it does not flicker.
        self._disk_problem = disk_problem(
            usage.free / (2 if self._disk_problem else 1), usage.total
        )
