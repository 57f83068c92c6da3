"""A real MQTT broker on loopback, with a password: mosquitto."""

import getpass
import json
import shutil
import socket
import subprocess

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.servers.waiting import free_port, wait_until

USERNAME = "monitor"
PASSWORD = "br0ker-s3cret"
_MOSQUITTO = shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin")
MISSING = None if _MOSQUITTO else "mosquitto is not installed"


class Broker:
    """It forgets its retained messages when killed. `tls` is a (certificate, key) pair."""

    def __init__(self, folder, tls=None):
        self.port, self.tls_port = free_port(), free_port()
        self.settings = {
            "host": "127.0.0.1",
            "port": self.port,
            "username": USERNAME,
            "password": PASSWORD,
        }
        self._process = None
        self._listeners = []
        self._config, passwords = folder / f"{self.port}.conf", folder / f"{self.port}.passwords"
        subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, USERNAME, PASSWORD], check=True)
        lines = [
            f"user {getpass.getuser()}",
            f"password_file {passwords}",
            "log_dest none",
            f"listener {self.port} 127.0.0.1",
        ]
        if tls:
            lines += [
                f"listener {self.tls_port} 127.0.0.1",
                f"certfile {tls[0]}",
                f"keyfile {tls[1]}",
            ]
        self._config.write_text("\n".join(lines) + "\n")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        for listener in self._listeners:
            listener.client.disconnect()
        self.kill()

    def start(self):
        self._process = subprocess.Popen([_MOSQUITTO, "-c", self._config])
        wait_until(self._listening, "mosquitto to listen")

    def kill(self):
        self._process.kill()
        self._process.wait()

    def listen(self):
        """A subscriber to every topic, which reconnects by itself."""
        listener = Listener(self.port)
        self._listeners.append(listener)
        wait_until(lambda: listener.subscribed, "the subscription")
        return listener

    def _listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Listener:
    def __init__(self, port):
        self.messages = []  # (topic, payload)
        self.subscribed = False
        self.client = client = Client(CallbackAPIVersion.VERSION2)
        client.username_pw_set(USERNAME, PASSWORD)
        client.reconnect_delay_set(0.02, 0.02)  # back before the monitor is
        client.on_connect = lambda *_: client.subscribe("#", qos=1)
        client.on_subscribe = lambda *_: setattr(self, "subscribed", True)
        client.on_message = lambda _c, _d, got: self.messages.append((got.topic, got.payload))
        client.connect("127.0.0.1", port)
        client.loop_start()

    @property
    def latest(self):
        """Each topic's last payload, less those that were cleared."""
        return {topic: payload for topic, payload in dict(self.messages[:]).items() if payload}

    @property
    def events(self):
        return [json.loads(text) for topic, text in self.messages[:] if topic.endswith("/event")]
