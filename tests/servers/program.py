"""`smoke-monitor run` as a program of its own, watched from outside as a user would."""

import json
import os
import subprocess
import sys
import threading
import time
from urllib.request import ProxyHandler, build_opener

from prometheus_client.parser import text_string_to_metric_families

from tests.servers.waiting import free_port, wait_until

COMMAND = [sys.executable, "-m", "monitor"]


class Program:
    """Each start adds to `events`, where `seen_s` is when an event was printed."""

    def __init__(self, folder, settings, environment=None, command=COMMAND):
        self.path = folder / "monitor.yaml"
        self.port = free_port()
        self.events = []
        self.process = None
        self.environment = environment or {}
        self._command = command
        self._errors = folder / "stderr.txt"
        self.write(settings)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def write(self, settings):
        self.path.write_text(json.dumps({"web": {"port": self.port}} | settings, indent=1))

    def start(self):
        with self._errors.open("a") as errors:
            self.process = subprocess.Popen(
                [*self._command, "run", self.path, "--json"],
                stdout=subprocess.PIPE,
                stderr=errors,
                env=os.environ | self.environment,
            )
        self._reader = threading.Thread(target=self._read, args=[self.process.stdout], daemon=True)
        self._reader.start()
        wait_until(self._serving, "the monitor to start", timeout_s=120)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()

    def stop(self, signal_number):
        """Returns the exit status, and how long the exit took."""
        started_s = time.monotonic()
        self.process.send_signal(signal_number)
        status = self.process.wait(60)
        self._reader.join()
        return status, time.monotonic() - started_s

    @property
    def log(self):
        return self._errors.read_text()

    def get(self, path):
        opener = build_opener(ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{self.port}{path}", timeout=30) as response:
            return response.read().decode()

    def metrics(self):
        """Values by name, then by their labels' values."""
        values = {}
        for family in text_string_to_metric_families(self.get("/metrics")):
            for sample in family.samples:
                name = sample.name.removeprefix("smoke_monitor_")
                values.setdefault(name, {})["/".join(sample.labels.values())] = sample.value
        return values

    def frames_analysed(self):
        return self.metrics()["frames_analyzed_total"]

    def seen(self, kind, camera=None, since_s=0):
        return [
            event
            for event in self.events
            if event["type"] == kind and camera in (None, event["camera"])
            if event["seen_s"] >= since_s
        ]

    def wait_for(self, kind, camera=None, since_s=0, timeout_s=60):
        what = f"{kind} on {camera or 'any camera'}"
        return wait_until(lambda: self.seen(kind, camera, since_s), what, timeout_s)[0]

    def _serving(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"the monitor exited:\n{self.log}")
        try:
            return self.get("/healthz")
        except OSError:
            time.sleep(0.1)

    def _read(self, lines):
        with lines:
            for line in lines:
                self.events.append(json.loads(line) | {"seen_s": time.monotonic()})
