"""A monitor and its web server in this process, with HTTP cameras on loopback."""

from contextlib import ExitStack
from functools import cache

import httpx
import yaml

from monitor.demo import SAMPLE, SMOKE_ONSET_S
from monitor.live.monitor import Monitor
from monitor.settings.loading import load_settings
from monitor.web.server import WebServer
from tests.servers.footage import SMALL, pictures_of
from tests.servers.http_camera import HttpCamera
from tests.servers.waiting import wait_until

QUICK = {
    "alerts": {"confirm_seconds": 0.5, "clear_seconds": 1},
    "storage": {"clip_after_seconds": 1},
}


@cache
def yard(smoke):
    return list(pictures_of(SAMPLE, SMALL, SMOKE_ONSET_S + 5 if smoke else 0, 8 if smoke else 3))


class Site(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.path = folder / "site.yaml"
        self.cameras = {}

    def camera(self, name):
        """Returns the new camera's settings."""
        self.cameras[name] = self.enter_context(HttpCamera(yard(smoke=False), fps=5))
        return self.cameras[name].settings("video")

    def write(self, *names, web=None, **sections):
        cameras = {name: self.camera(name) for name in names}
        values = QUICK | {"cameras": cameras, "web": {"port": 0} | (web or {})} | sections
        self.path.write_text(yaml.safe_dump(values, sort_keys=False))

    def start(self):
        self.monitor = Monitor(load_settings(self.path), self.path)
        self.monitor.start()
        self.callback(self.monitor.stop)
        server = WebServer(self.monitor)
        server.start()
        self.callback(server.stop)
        self.url = server.url
        self.client = self.new_client()
        for name in self.cameras:
            self.wait_for(name, "clear")

    def new_client(self, **options):
        client = httpx.Client(base_url=self.url, trust_env=False, timeout=60, **options)
        self.callback(client.close)
        return client

    def get(self, path, **query):
        return self.client.get(f"api/{path}", params=query).raise_for_status().json()

    def wait_for(self, name, state):
        wait_until(lambda: self.monitor.statuses()[name].state == state, f"{name} to be {state}")

    def smoke(self, name):
        """Returns the alarm, once its whole clip is stored."""

        def stored():
            events = self.monitor.outputs.store.events()
            alarms = [e for e in events if e.event.camera == name and e.clip and e.snapshot]
            return [e.to_dict() for e in alarms if not e.clip.endswith("-start.mp4")]

        self.cameras[name].show(yard(smoke=True))
        return wait_until(stored, f"an alarm of {name}")[0]
