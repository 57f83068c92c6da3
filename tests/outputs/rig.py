"""Outputs on a temporary store, fed with hand-made analyses."""

import time
from dataclasses import replace

import numpy as np

from monitor.alerts.camera import ZoneStatus
from monitor.alerts.events import Event
from monitor.capture.frame import ArrayFrame
from monitor.outputs.hub import Outputs
from monitor.pipeline import Analysis
from monitor.redaction import keep_secret
from monitor.settings.loading import settings_from
from tests.servers.waiting import wait_until

GREEN = np.full((90, 160, 3), (40, 160, 60), np.uint8)
BOX = (0.25, 0.2, 0.5, 0.6)


def settings_for(folder, cameras=("yard",), storage=None, **sections):
    if not isinstance(cameras, dict):
        cameras = dict.fromkeys(cameras, {})  # noqa: RUF024
    return settings_from(
        {
            "cameras": {name: {"source": "0", **keys} for name, keys in cameras.items()},
            "storage": {"path": str(folder), **(storage or {})},
            **sections,
        }
    )


def analysis_of(camera="yard", state="clear", *, event=None, time_s=None, zone="all"):
    time_s = time.monotonic() if time_s is None else time_s
    mask = np.zeros(GREEN.shape[:2], np.bool_)
    mask[18:54, 40:80] = state in ("warning", "alarm")
    area = float(mask.mean())
    events = [Event(event, camera, time_s, zone, area)] if event else []
    if event in ("warning", "alarm"):
        events = [replace(events[0], box=BOX, trigger="area", duration_s=3.0, confidence=0.9)]
    return Analysis(
        frame=ArrayFrame(GREEN, time_s),
        picture=GREEN,
        evidence=mask.astype(np.float32),
        mask=mask,
        area=area,
        state=state,
        fault=None,
        zones={zone: ZoneStatus(state, area)},
        events=events,
    )


class Rig(Outputs):
    def __init__(self, folder, **sections):
        self.announced = []
        self.settings = settings_for(folder, **sections)
        keep_secret(self.settings)
        super().__init__(self.settings, self.announced.append)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.close()

    def see(self, state="clear", camera="yard", **keys):
        self.analysis(camera, analysis_of(camera, state, **keys))

    def raise_(self, kind, camera="yard", cause="the stream was lost", **keys):
        """Make an event, wait until it is announced, and return its id."""
        before = len(self.announced)
        if kind == "fault":
            self.events([Event("fault", camera, time.monotonic(), cause=cause)])
        else:
            self.see("clear" if kind == "restored" else kind, camera, event=kind, **keys)
        found = wait_until(
            lambda: [
                event
                for event in self.announced[before:]
                if (event["type"], event["camera"]) == (kind, camera)
            ],
            f"the {kind}",
        )
        return found[0]["id"]

    def settle(self):
        """Wait until nothing is left to deliver."""
        wait_until(lambda: not any(each.waiting for each in self.delivery_status().values()))


def to_webhook(webhook, **keys):
    return {"destinations": {"hook": {"webhook": webhook.url}}, **keys}
