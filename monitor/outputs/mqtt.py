"""The connection to an MQTT broker. It reconnects for ever, and then says everything again."""

import json
import logging
import secrets
import threading
import time
from collections.abc import Mapping
from contextlib import suppress

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from monitor.notify.message import Message
from monitor.notify.senders import DeliveryError
from monitor.outputs.condition import Condition
from monitor.outputs.mqtt_topics import Topics
from monitor.settings.outputs import MqttSettings

log = logging.getLogger(__name__)

KEEPALIVE_S = 20
_ANSWER_S = 5.0
_AREA_INTERVAL_S = 2.0
_NAMESAKE_S = 60.0  # it counts as gone once it has not been seen for this long
_NAMESAKE = "another monitor on this broker has the same name; give each its own `name`"


def new_client(settings: MqttSettings, client_id: str = "") -> Client:
    client = Client(CallbackAPIVersion.VERSION2, client_id)
    if settings.username:
        password = settings.password.get_secret_value() if settings.password else None
        client.username_pw_set(settings.username, password)
    if settings.tls:
        client.tls_set_context(settings.tls_context())
    return client


def publish_event(client: Client, topics: Topics, message: Message) -> None:
    """Returns once the broker has the event."""
    receipt = client.publish(topics.event, json.dumps(message.to_dict()), qos=1)
    with suppress(RuntimeError):  # the connection broke just now
        receipt.wait_for_publish(_ANSWER_S)
        if receipt.is_published():
            return
    raise DeliveryError("the broker did not confirm the event")


class MqttPublisher:
    def __init__(self, settings: MqttSettings, name: str) -> None:
        self.settings = settings
        self.name = name
        self._topics = topics = Topics(settings, name)
        self._connected = threading.Event()
        self._publishing = threading.Lock()
        self._problem: str | None = None
        self._run_id = secrets.token_hex(8)
        self._run_id_arrived = False
        self._namesake_until = 0.0
        self._pictures: dict[str, bytes] = {}
        self._cameras: list[str] = []
        self._discovery: dict[str, str] = topics.discovery([])
        # The network thread only leaves word here; `update` does all the retained publishing.
        self._say_again = threading.Event()
        self._found: set[str] = set()
        self._published: dict[str, str | bytes] = {}
        self._areas_due = 0.0
        self._client = client = new_client(settings, topics.node)
        client.will_set(topics.status, "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, 15)
        client.on_connect = lambda _client, _data, _flags, reason, _more: self._on_connect(reason)
        client.on_message = lambda _client, _data, message: self._on_message(message)
        client.on_connect_fail = lambda *_: self._fail("the broker cannot be reached")
        client.on_disconnect = lambda *_: self._fail(self._problem or "the connection was lost")
        client.connect_async(settings.host, settings.port_number, KEEPALIVE_S)
        client.loop_start()

    @property
    def connected(self) -> bool:
        return self._connected.is_set()

    @property
    def problem(self) -> str | None:
        return _NAMESAKE if time.monotonic() < self._namesake_until else self._problem

    def show(self, camera: str, jpeg: bytes) -> None:
        self._pictures[camera] = jpeg

    def update(self, cameras: Mapping[str, Condition], storage_fault: bool) -> None:
        """Publish whatever has changed. Call it often."""
        with self._publishing:
            if self.connected:
                self._update(cameras, storage_fault)

    def send_event(self, message: Message) -> None:
        if not self._connected.wait(_ANSWER_S):
            raise DeliveryError(self._problem or "not connected")
        publish_event(self._client, self._topics, message)

    def close(self) -> None:
        client = self._client
        client.on_connect = client.on_disconnect = client.on_connect_fail = None
        with self._publishing, suppress(RuntimeError):  # raised if there is no connection
            self._connected.clear()
            client.publish(self._topics.status, "offline", 1, retain=True).wait_for_publish(0.3)
        # Its thread ends by itself. Joining it could mean waiting out a connection attempt.
        client.disconnect()

    def _update(self, cameras: Mapping[str, Condition], storage_fault: bool) -> None:
        topics = self._topics
        if self._say_again.is_set():
            self._say_again.clear()
            self._published = {}
        if list(cameras) != self._cameras:
            self._cameras, self._discovery = list(cameras), topics.discovery(cameras)
            self._pictures = {c: p for c, p in self._pictures.items() if c in cameras}
        wanted: dict[str, str | bytes] = {
            **{topics.camera(camera, "snapshot"): p for camera, p in self._pictures.items()},
            **topics.states(cameras, storage_fault),
            **self._discovery,
            topics.status: "online",  # last, so that nobody takes the previous run's states as new
        }
        self._remove_leftovers(wanted)
        areas_due = time.monotonic() >= self._areas_due
        if areas_due:
            self._areas_due = time.monotonic() + _AREA_INTERVAL_S
        for topic, payload in wanted.items():
            resting = not areas_due and topic.endswith("/area") and topic in self._published
            if self._published.get(topic) != payload and not resting:
                # Not QoS 1: after a reconnect, paho would send stale states over the new ones.
                self._client.publish(topic, payload, retain=True)
                self._published[topic] = payload

    def _remove_leftovers(self, wanted: Mapping[str, object]) -> None:
        """Clear the topics of cameras that are gone, or Home Assistant would show them for ever."""
        known = set(self._published)
        while self._found:
            known.add(self._found.pop())
        if leftovers := known - wanted.keys():
            last_snapshots = {self._topics.camera(camera, "snapshot") for camera in self._cameras}
            for topic in leftovers - last_snapshots:
                self._client.publish(topic, None, retain=True)
                self._published.pop(topic, None)

    def _on_connect(self, reason: ReasonCode) -> None:
        if reason.is_failure:
            self._fail(f"the broker refused the connection ({reason})")
            return
        topics = self._topics
        for topic in (topics.home_assistant_status, topics.own_discovery, topics.own_cameras):
            self._client.subscribe(topic)
        self._client.subscribe(topics.run)
        self._client.publish(topics.run, self._run_id, retain=True)
        if self.problem not in (None, _NAMESAKE):
            log.info("MQTT: connected")
        self._problem = None
        self._say_again.set()
        self._connected.set()

    def _on_message(self, message: MQTTMessage) -> None:
        if message.topic == self._topics.home_assistant_status:
            if message.payload == b"online":
                self._say_again.set()
        elif message.topic == self._topics.run:
            self._on_run_id(bytes(message.payload))
        elif message.retain:
            self._found.add(message.topic)

    def _on_run_id(self, run_id: bytes) -> None:
        """Namesakes push each other off the broker, and each returns to find the other's id."""
        if run_id == self._run_id.encode():
            self._run_id_arrived = True
        elif run_id and self._run_id_arrived:
            if self.problem != _NAMESAKE:
                log.error("MQTT: %s", _NAMESAKE)
            self._namesake_until = time.monotonic() + _NAMESAKE_S

    def _fail(self, problem: str) -> None:
        self._connected.clear()
        if self.problem not in (problem, _NAMESAKE):
            log.warning("MQTT: %s. Trying again", problem)
        self._problem = problem
