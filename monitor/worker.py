"""A background thread that does one job after another."""

import logging
import queue
import threading
import time
from collections.abc import Callable

log = logging.getLogger(__name__)

Job = Callable[[], object]

_MOST_WAITING = 10_000


class Worker:
    """Unlike an executor's thread, one that hangs cannot keep the program from ending.

    It also calls `tick` every `interval_s`. A job that fails is logged, and the next one runs.
    """

    def __init__(self, name: str, tick: Job = lambda: None, interval_s: float = 3600) -> None:
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._thread = threading.Thread(
            target=self._run, args=(tick, interval_s), name=name, daemon=True
        )
        self._thread.start()

    def submit(self, job: Job) -> None:
        if self._jobs.qsize() < _MOST_WAITING:
            self._jobs.put(job)

    def close(self, deadline: float) -> None:
        """Finish the waiting jobs, but return by the monotonic `deadline`."""
        self._jobs.put(None)
        self._thread.join(seconds_until(deadline))

    def _run(self, tick: Job, interval_s: float) -> None:
        next_tick = time.monotonic()
        while True:
            try:
                job = self._jobs.get(timeout=seconds_until(next_tick))
            except queue.Empty:
                pass
            else:
                if job is None:
                    return
                self._attempt(job)
            if time.monotonic() >= next_tick:
                next_tick = time.monotonic() + interval_s
                self._attempt(tick)

    def _attempt(self, job: Job) -> None:
        try:
            job()
        except Exception:
            log.exception("Unexpected error in the %s thread", self._thread.name)


def seconds_until(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0.0)
