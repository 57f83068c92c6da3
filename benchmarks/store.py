"""Time the store with a million events and a week of history, and an alarm's way to a webhook.

python -m benchmarks.store [--events N] [--keep FOLDER]
"""

import argparse
import itertools
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import quote

import numpy as np

from monitor.alerts.events import Event
from monitor.demo import SAMPLE
from monitor.settings.outputs import StorageSettings
from monitor.store.database import FILE_NAME
from monitor.store.events import EventFilter, EventReader
from monitor.store.history import History
from monitor.store.store import DAY_S, Store
from tests.outputs.rig import Rig, analysis_of, to_webhook
from tests.servers.program import Program
from tests.servers.waiting import wait_until
from tests.servers.webhook import Webhook

CAMERAS = [f"camera-{number}" for number in range(32)]
END = datetime(2027, 1, 31).astimezone()
SPAN = timedelta(days=30)


def stock_events(store, count):
    """Mostly faults, as on a real site. The very first event is the only one of its camera."""
    pick = random.Random(0)
    store.add(Event("alarm", "rare", 0.0, time=END - SPAN))
    for index in range(1, count):
        kind = pick.choice(["fault", "restored"] * 3 + ["warning", "alarm", "clear"])
        event = Event(kind, pick.choice(CAMERAS), index, time=END - SPAN * (1 - index / count))
        if kind == "fault":
            event = replace(event, cause="the stream from rtsp://192.0.2.10/stream2 has stalled")
        elif kind != "restored":
            zone, box = pick.choice(["door", "roof"]), (0.41, 0.2, 0.58, 0.55)
            event = replace(event, zone=zone, area=0.031, box=box, duration_s=3.2, confidence=0.9)
        stored = store.add(event)
        if kind == "alarm":
            store.save_review(replace(stored, acknowledged=END, false_alarm=pick.random() < 0.001))
        if index % 10_000 == 0:
            store.writer.flush()
    wait_until(store.writer.flush)


def stock_history(store):
    """A week at 5 frames a second, with smoke in one minute of a hundred."""
    history, noise, end_s = History(store), np.random.default_rng(0), END.timestamp()
    for tick in range(100 * 300):
        area = noise.uniform(0.01, 0.05) if tick < 300 else 0.0
        history.add("model", "all", end_s + tick / 5 + noise.uniform(0, 0.1), area)
    history.save()
    model = store.query("SELECT peak, areas FROM history ORDER BY minute")
    for minute in range(1, 7 * 1440 + 1):
        peak, areas = model[minute % 100]
        for camera in CAMERAS:
            row = camera, "all", int(end_s // 60) - minute, peak, 0, areas
            store.writer.write("INSERT INTO history VALUES (?, ?, ?, ?, ?, ?)", *row)
        if minute % 500 == 0:
            store.writer.flush()
    wait_until(store.writer.flush)


def milliseconds(action, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def time_lists(reader, count):
    spans = [(None, None), (END - timedelta(hours=1), None), (None, END - SPAN * 0.99)]
    mixes = itertools.product(
        [(), CAMERAS[:1], ["rare"], CAMERAS[:16]],
        [(), ["roof"]],
        [(), ["alarm"], ["alarm", "fault"]],
        spans,
        [(None, None), (False, None), (True, False), (None, True)],
        [None, count // 2],
    )
    times = []
    for cameras, zones, types, span, review, before in mixes:
        wanted = EventFilter(cameras, zones, types, *span, *review)
        times.append(milliseconds(lambda w=wanted, b=before: reader.events(w, b)))
    print(
        f"A page of 50 events, {len(times)} mixes of filters: "
        f"median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms"
    )


def time_api(folder, scratch):
    """As the page asks for it, from a monitor that is watching a camera meanwhile."""
    settings = {"cameras": {"yard": {"source": str(SAMPLE)}}, "storage": {"path": str(folder)}}
    hour_ago = quote((END - timedelta(hours=1)).isoformat())
    mixes = itertools.product(
        ["", "camera=rare", "camera=camera-0&camera=camera-1"],
        ["", "type=alarm", "type=alarm&type=fault"],
        ["", "false_alarm=true", "acknowledged=false"],
        ["", f"since={hour_ago}", f"until={hour_ago}"],
    )
    with Program(scratch, settings) as program:
        paths = [f"/api/events?{'&'.join(filter(None, mix))}" for mix in mixes]
        times = [milliseconds(lambda path=path: program.get(path), repeats=1) for path in paths]
    print(
        f"A page over HTTP, {len(times)} mixes, each asked once: "
        f"median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms"
    )


def time_history(store):
    history, end_s = History(store), END.timestamp()
    for name, span_s in {"minute": 60, "hour": 3600, "day": DAY_S, "week": 7 * DAY_S}.items():
        took = milliseconds(lambda s=span_s: history.peaks(CAMERAS[0], "all", end_s - s, end_s))
        print(f"History of the last {name}: {took:.1f} ms")
    took = milliseconds(lambda: history.samples(CAMERAS[0], "all", end_s - 3600, end_s))
    print(f"Every frame of the last hour: {took:.1f} ms")


def time_command(folder):
    for options in ("", "--camera rare", "--format jsonl", "--format csv"):
        command = [sys.executable, "-m", "monitor", "events", folder, *options.split()]
        quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "check": True}
        repeats = 1 if "format" in options else 3
        took = milliseconds(lambda c=command, q=quietly: subprocess.run(c, **q), repeats)
        print(f"smoke-monitor events {options}: {took / 1000:.2f} s")


def time_alarms(folder):
    arrived, delays = [], []
    with Webhook() as webhook, Rig(folder, cameras=CAMERAS, notify=to_webhook(webhook)) as rig:
        webhook.answer = lambda body: arrived.append(time.perf_counter()) or 200
        for camera in CAMERAS:
            start = time.perf_counter()
            rig.analysis(camera, analysis_of(camera, "alarm", event="alarm"))
            wait_until(lambda: len(arrived) > len(delays))
            delays.append(1000 * (arrived[-1] - start))
    print(
        "From an alarm to a webhook on loopback, stored and with its snapshot: "
        f"median {statistics.median(delays):.0f} ms, slowest {max(delays):.0f} ms"
    )


def megabytes(folder):
    return sum(path.stat().st_size for path in folder.glob(f"{FILE_NAME}*")) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="build the store here, or use the one there")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch) / "large"
        if not (folder / FILE_NAME).exists():
            with closing(Store(StorageSettings(path=folder))) as store:
                stock_history(store)
            history_mb = megabytes(folder)
            with closing(Store(StorageSettings(path=folder))) as store:
                stock_events(store, arguments.events)
            print(f"A week of history for {len(CAMERAS)} cameras: {history_mb:.0f} MB")
            print(f"{arguments.events:,} events: {megabytes(folder) - history_mb:.0f} MB")
        time_lists(EventReader(folder), arguments.events)
        with closing(Store(StorageSettings(path=folder))) as store:
            time_history(store)
        time_command(folder)
        time_api(folder, Path(scratch))
        time_alarms(Path(scratch) / "alarms")


if __name__ == "__main__":
    main()
