"""Hands each message to the destinations that want it, and keeps the heartbeat."""

import json
import logging
import threading
import time
from collections import defaultdict
from functools import partial

from monitor.notify.destination import DeliveryStatus, Destination, Route
from monitor.notify.message import Message
from monitor.notify.senders import DeliveryError, Sender, request, sender_for
from monitor.settings.outputs import DestinationSettings, HeartbeatSettings, NotifySettings
from monitor.store.events import StoredEvent
from monitor.store.store import Store
from monitor.worker import Worker

log = logging.getLogger(__name__)

MQTT = "(mqtt)"
HEARTBEAT_TIMEOUT_S = 10.0


class Notifier:
    def __init__(self, store: Store) -> None:
        self.in_force: list[StoredEvent] = []  # replaced whole, so that any thread can read it
        self._store = store
        self._lock = threading.Lock()
        self._settings = NotifySettings()
        self._destinations: dict[str, Destination] = {}
        self._owed: dict[str, list[Message]] = defaultdict(list)
        for name, _, messages in store.last_run.outbox:
            self._owed[name] += map(Message, json.loads(messages))
        self._heart = Worker("heartbeat")
        self._next_beat = 0.0
        self._beat_problem: str | None = None

    def apply(self, settings: NotifySettings, to_mqtt: Sender | None) -> None:
        routes = {name: _route(each) for name, each in settings.destinations.items()}
        if to_mqtt:
            routes[MQTT] = Route(to_mqtt)
        with self._lock:
            self._settings, self._next_beat = settings, 0.0
            for name, route in routes.items():
                if name in self._destinations:
                    self._destinations[name].reroute(route)
                else:
                    owed = self._owed.pop(name, [])
                    self._destinations[name] = Destination(
                        name, route, self._store, owed, lambda: self.in_force
                    )
            for name in self._destinations.keys() - routes.keys():
                removed = self._destinations.pop(name)
                _warn_of_dropping(name, removed.status.waiting)
                removed.discard()
            while self._owed:
                name, messages = self._owed.popitem()
                _warn_of_dropping(name, len(messages))
                for message in messages:
                    self._store.save_outbox(name, message.subject, [])

    def post(self, message: Message) -> None:
        with self._lock:
            for name, settings in self._settings.destinations.items():
                if _wants(settings, message):
                    self._destinations[name].post(message)

    def post_to_mqtt(self, message: Message) -> None:
        """The broker gets every event, snoozed or not."""
        with self._lock:
            if MQTT in self._destinations:
                self._destinations[MQTT].post(Message(message.fields))

    def acknowledge(self, subject: str) -> None:
        with self._lock:
            for destination in self._destinations.values():
                destination.acknowledge(subject)

    def status(self) -> dict[str, DeliveryStatus]:
        with self._lock:
            return {name: each.status for name, each in self._destinations.items()}

    def beat(self) -> None:
        """Call this often from the thread that handles alarms: if that hangs, the beats stop."""
        heartbeat = self._settings.heartbeat
        if heartbeat and time.monotonic() >= self._next_beat:
            self._next_beat = float("inf")
            self._heart.submit(partial(self._send_beat, heartbeat))

    def close(self, deadline: float) -> None:
        self._heart.close(0.0)
        for destination in list(self._destinations.values()):
            destination.close(deadline)

    def _send_beat(self, heartbeat: HeartbeatSettings) -> None:
        problem = None
        next_beat = time.monotonic() + heartbeat.interval_seconds
        try:
            request(heartbeat.url, HEARTBEAT_TIMEOUT_S)
        except DeliveryError as error:
            problem = str(error)
        finally:
            self._next_beat = next_beat
        if problem and problem != self._beat_problem:
            log.warning("Cannot send the heartbeat: %s", problem)
        self._beat_problem = problem


def _route(settings: DestinationSettings) -> Route:
    if settings.command:
        return Route(sender_for(settings), is_switch=True)
    return Route(sender_for(settings), limited=True, pictures=settings.snapshot)


def _wants(settings: DestinationSettings, message: Message) -> bool:
    wanted = settings.wanted
    ends_unheard_warning = message.fields.get("ends") == "warning" and "warning" not in wanted
    return message.type in wanted and not (ends_unheard_warning and "alarm" in wanted)


def _warn_of_dropping(name: str, count: int) -> None:
    if count:
        log.warning(
            "%s is no longer in the settings: dropping its %d waiting messages", name, count
        )
