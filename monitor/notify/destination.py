"""One destination's queue and thread, so that a dead one delays no other."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from monitor.notify.lane import Lane
from monitor.notify.message import Message
from monitor.notify.senders import DeliveryError, Sender
from monitor.redaction import redact
from monitor.store.events import StoredEvent
from monitor.store.store import Store
from monitor.worker import seconds_until

log = logging.getLogger(__name__)

_POLL_S = 0.5


@dataclass(frozen=True)
class Route:
    """How a destination is reached."""

    send: Sender
    limited: bool = False  # flood control, which people need and machines do not
    pictures: bool = False
    # A failing "siren on" neither holds up "siren off", nor is repeated once the alarm is over.
    is_switch: bool = False


@dataclass(frozen=True)
class DeliveryStatus:
    waiting: int
    problem: str | None
    sent: int
    failures: int


class Destination:
    def __init__(
        self,
        name: str,
        route: Route,
        store: Store,
        owed: Iterable[Message],
        in_force: Callable[[], list[StoredEvent]],
    ) -> None:
        self._name = name
        self._route = route
        self._store = store
        self._in_force = in_force
        self._changed = threading.Condition()
        self._lanes: dict[str, Lane] = {}
        for message in owed:
            self._lanes.setdefault(message.subject, Lane()).ready.append(message)
        self._problem: str | None = None
        self._sent = self._failures = 0
        self._closing = False
        self._thread = threading.Thread(target=self._run, name="notify", daemon=True)
        self._thread.start()

    @property
    def status(self) -> DeliveryStatus:
        with self._changed:
            waiting = sum(len(lane.ready) for lane in self._lanes.values())
            return DeliveryStatus(waiting, self._problem, self._sent, self._failures)

    def reroute(self, route: Route) -> None:
        """Take corrected settings. What is owed is kept, and tried again at once."""
        with self._changed:
            self._route = route
            if not self.status.waiting:
                self._problem = None
            self._retry_now()

    def post(self, message: Message) -> None:
        with self._changed:
            lane = self._lanes.setdefault(message.subject, Lane())
            lane.add(message, time.monotonic(), limited=self._route.limited)
            self._save(message.subject)
            self._changed.notify()

    def acknowledge(self, subject: str) -> None:
        with self._changed:
            if subject in self._lanes:
                self._lanes[subject].acknowledge()
                self._save(subject)

    def discard(self) -> None:
        """Forget what is owed, and stop."""
        with self._changed:
            for subject in self._lanes:
                self._lanes[subject] = Lane()
                self._save(subject)
        self.close(0.0)

    def close(self, deadline: float) -> None:
        """Send what can be sent by the deadline. The rest waits in the store for the next start."""
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join(seconds_until(deadline))

    def _run(self) -> None:
        while turn := self._next():
            message, failures = turn
            self._store.writer.flush()  # nothing is announced before it is stored
            if failures and self._is_pointless(message):
                log.warning("Giving up on %s for an alarm that is dealt with", self._name)
                with self._changed:
                    self._lanes[message.subject].done(message)
                    self._save(message.subject)
            else:
                self._deliver(message, failures)

    def _deliver(self, message: Message, failures: int) -> None:
        failure = self._attempt(message, failures)
        if failure and failures:
            # A receiver that crashes on all-clears must still get the next alarm.
            with self._changed:
                trouble = self._lanes[message.subject].trouble_behind(message)
            self._store.writer.flush()
            if trouble and not self._attempt(trouble, 0):
                message, failure = trouble, None
        with self._changed:
            self._note(message, failure)
            self._save(message.subject)

    def _next(self) -> tuple[Message, int] | None:
        with self._changed:
            while True:
                now = time.monotonic()
                for lane in self._lanes.values():
                    lane.release_due(now)
                due = [lane for lane in self._lanes.values() if lane.ready and lane.retry_at <= now]
                if due:
                    lane = min(due, key=_turn)
                    return lane.ready[0], lane.failures
                if self._closing:
                    return None
                self._changed.wait(_POLL_S)

    def _is_pointless(self, message: Message) -> bool:
        unattended = {stored.id for stored in self._in_force() if not stored.acknowledged}
        sounds = self._route.is_switch and message.type in ("warning", "alarm", "reminder")
        return sounds and message.fields["id"] not in unattended

    def _attempt(self, message: Message, failures: int) -> DeliveryError | None:
        route = self._route
        # Counted now: an all-clear that an alarm has overtaken must not switch a siren off.
        alarms = sum(stored.event.type == "alarm" for stored in self._in_force())
        message = replace(message, open_alarms=alarms)
        picture = (message.picture or self._stored_picture(message)) if route.pictures else None
        try:
            route.send(replace(message, picture=picture))
        except DeliveryError as failure:
            # It may be the picture that is too large or unwelcome; the words must still get there.
            if picture and (failure.refused or failures):
                with suppress(DeliveryError):
                    route.send(replace(message, picture=None))
                    return None
            return failure
        except Exception as error:
            return DeliveryError(f"unexpected {type(error).__name__}", refused=True)
        return None

    def _stored_picture(self, message: Message) -> bytes | None:
        with suppress(OSError, sqlite3.Error):
            stored = self._store.event(message.fields["id"])
            if stored and (path := self._store.file(stored.snapshot)):
                return path.read_bytes()
        return None

    def _note(self, message: Message, failure: DeliveryError | None) -> None:
        lane, problem = self._lanes[message.subject], redact(str(failure)) if failure else None
        if failure:
            self._failures += 1
            may_skip = failure.refused and (self._route.is_switch or message.type != "alarm")
            lane.failed(message, time.monotonic(), may_skip=may_skip)
            if problem != self._problem:
                log.warning("Cannot notify %s: %s. Trying again", self._name, problem)
        else:
            self._sent += 1
            lane.done(message)
            if self._problem:
                log.info("Notifications reach %s again", self._name)
                self._retry_now()
        self._problem = problem

    def _retry_now(self) -> None:
        for lane in self._lanes.values():
            lane.retry_at = 0.0
        self._changed.notify()

    def _save(self, subject: str) -> None:
        lane = self._lanes[subject]
        owed: list[dict[str, Any]] = [message.fields for message in lane.ready + lane.held]
        self._store.save_outbox(self._name, subject, owed)


def _turn(lane: Lane) -> tuple[bool, float]:
    """Alarms go first; otherwise, whichever lane has waited longest since it failed."""
    return all(message.type != "alarm" for message in lane.ready), lane.retry_at
