"""The one thread that writes to SQLite, so that nobody else waits for the disk."""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from monitor.errors import UserError
from monitor.store.database import FILE_NAME, connect_to_write, set_aside_if_damaged

log = logging.getLogger(__name__)

Statement = tuple[str, Sequence[object]]

_RETRY_S = 1.0
# A disk that takes longer than this is treated as failed, so that alarms go out regardless.
_PATIENCE_S = 2.0
# A busy disk stalls for seconds now and then, which is no reason to wake anybody.
_LONGEST_STALL_S = 15.0
_NOT_RESPONDING = "the disk is not responding"
# What may wait in memory for a failed disk: some tens of thousands of events.
_MOST_WAITING = 200_000


class Writer:
    """Commits statements in order. While the disk fails, it keeps them and tries again."""

    def __init__(self, folder: Path) -> None:
        self.problem: str | None = None
        self._stalled_at = 0.0
        self._folder = folder
        self._connection: sqlite3.Connection | None = None
        self._changed = threading.Condition()
        self._waiting: list[Statement] = []
        self._committed = 0
        self._open_transactions = 0
        self._closing = False
        self._thread = threading.Thread(target=self._run, name="store", daemon=True)
        self._thread.start()

    @property
    def fault(self) -> str | None:
        """The problem, unless it is a stall that may yet pass."""
        problem = self.problem
        may_pass = time.monotonic() - self._stalled_at < _LONGEST_STALL_S
        return None if problem == _NOT_RESPONDING and may_pass else problem

    def write(self, sql: str, *values: object) -> None:
        with self._changed:
            if len(self._waiting) < _MOST_WAITING:
                self._waiting.append((sql, values))
                self._changed.notify_all()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Whatever is written inside reaches the disk together or not at all."""
        with self._changed:
            self._open_transactions += 1
        try:
            yield
        finally:
            with self._changed:
                self._open_transactions -= 1
                self._changed.notify_all()

    def flush(self) -> bool:
        """Wait until all written so far is on disk, or the disk has failed. Says which."""
        with self._changed:
            goal = self._committed + len(self._waiting)
            if not self._changed.wait_for(
                lambda: self._committed >= goal or self.problem, _PATIENCE_S
            ):
                self.problem, self._stalled_at = _NOT_RESPONDING, time.monotonic()
            return self._committed >= goal

    def close(self, timeout_s: float) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self._thread.join(timeout_s)
        if self._waiting:
            log.error("The latest events were not stored: %s", self.problem)

    def _run(self) -> None:
        closing = False
        while not closing:
            with self._changed:
                self._changed.wait_for(
                    lambda: self._closing or (self._waiting and not self._open_transactions)
                )
                closing, batch = self._closing, self._waiting[:]
            problem = self._commit(batch)
            with self._changed:
                self.problem = problem
                if not problem:
                    del self._waiting[: len(batch)]
                    self._committed += len(batch)
                self._changed.notify_all()
                if problem:
                    self._changed.wait_for(lambda: self._closing, _RETRY_S)
        self._disconnect()

    def _commit(self, batch: list[Statement]) -> str | None:
        try:
            if not (self._folder / FILE_NAME).exists():
                # Somebody has deleted it, and the connection would write into the void.
                self._disconnect()
                self._folder.mkdir(exist_ok=True)
            self._connection = self._connection or connect_to_write(self._folder)
            with self._connection:
                for sql, values in batch:
                    self._connection.execute(sql, values)
        except (sqlite3.Error, OSError, UserError) as error:
            # Closing also empties the write-ahead log, which may free the room that is needed.
            self._disconnect()
            set_aside_if_damaged(self._folder, error)
            return str(error)
        return None

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
