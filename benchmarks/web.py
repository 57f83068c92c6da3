"""What the page costs a monitor with 32 RTSP cameras, 4 in alarm, and a million stored events.

python -m benchmarks.web [--cameras N] [--smoking N] [--events N] [--seconds S] [--keep FOLDER]

The cameras, the RTSP server and Chromium run on the same cores. Needs mediamtx and chromium.
"""

import argparse
import itertools
import json
import shutil
import socket
import statistics
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks.store import END, SPAN, stock_events
from monitor.settings.outputs import StorageSettings
from monitor.store.history import History
from monitor.store.store import DAY_S, Store
from tests.servers.footage import clear_yard, smoking_yard
from tests.servers.program import Program
from tests.servers.rtsp import RtspServer
from tests.servers.waiting import wait_until
from tests.web.browser import chromium

SIZE = (640, 360)
FULL_HD = {"width": 1920, "height": 1080}
STALLED = 50
COUNT_PAINTS = """
window.paints = new Map();
new MutationObserver((changes) => {
  for (const { target } of changes) paints.set(target, (paints.get(target) ?? 0) + 1);
}).observe(document, { subtree: true, attributeFilter: ["data-picture"] });
"""
WHEN_SHOWN = """([selector, text]) => new Promise((resolve) => setInterval(() => {
  if (document.querySelector(selector)?.textContent.includes(text)) resolve(Date.now() / 1000);
}, 10))"""


def stock(folder, events):
    with closing(Store(StorageSettings(path=folder))) as store:
        stock_events(store, events)


def stock_restless_day(folder):
    """The most work for the tuning view: an area that keeps crossing the thresholds."""
    with closing(Store(StorageSettings(path=folder))) as store:
        history, now = History(store), time.time()
        for tick, area in enumerate(np.random.default_rng(0).uniform(0, 0.02, 5 * DAY_S)):
            history.add("camera-0", "all", now - tick / 5, area)
        history.save()


@contextmanager
def table_row(name, program):
    """Prints how detection fared meanwhile."""
    process = psutil.Process(program.process.pid)
    before, started_s = program.metrics(), time.monotonic()
    process.cpu_percent(), psutil.cpu_percent()
    yield
    cores = process.cpu_percent() / 100, psutil.cpu_percent() / 100 * psutil.cpu_count()
    after, elapsed_s = program.metrics(), time.monotonic() - started_s

    def gain(metric, label=""):
        return after[metric][label] - before[metric][label]

    frames = [gain("frames_analyzed_total", label) for label in after["frames_analyzed_total"]]
    count = gain("decision_delay_seconds_count")
    print(
        f"| {name} | {statistics.mean(frames) / elapsed_s:.1f}, {min(frames) / elapsed_s:.1f} "
        f"| {gain('decision_delay_seconds_bucket', '0.25') / count:.1%} "
        f"| {1000 * gain('decision_delay_seconds_sum') / count:.0f} ms "
        f"| {cores[0]:.2f}, {cores[1]:.2f} |",
        flush=True,
    )


@contextmanager
def stalled_browsers(port, names):
    """Connections that ask for large answers and then read nothing, as on a dying phone link."""
    wall = json.dumps([{"camera": name} for name in names])
    head = f"HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n"
    requests = [
        f"POST /api/pictures {head}Content-Type: application/json\r\n"
        f"Content-Length: {len(wall)}\r\n\r\n{wall}"
    ] * (STALLED - 1) + [f"GET /api/events/export {head}\r\n"]
    with ExitStack() as stack:
        for request in requests:
            link = stack.enter_context(socket.socket())
            link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            link.connect(("127.0.0.1", port))
            link.sendall(request.encode())
        yield


def time_event_lists(client, events):
    mixes = itertools.product(
        [{}, {"camera": "camera-0"}, {"camera": "rare"}],
        [{}, {"type": "alarm"}],
        [{}, {"since": END - timedelta(days=1)}, {"until": END - SPAN * 0.99}],
        [{}, {"acknowledged": False}, {"false_alarm": True}],
        [{}, {"before": events // 2}],
    )
    times = []
    for mix in mixes:
        query = {key: value for part in mix for key, value in part.items()}
        answer = client.get("api/events", params=query).raise_for_status()
        times.append(1000 * answer.elapsed.total_seconds())
        time.sleep(0.05)
    return (
        f"The event list, {len(times)} mixes of filters over {events:,} events: "
        f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"
    )


def drag_threshold(client, seconds):
    times, end_s = [], time.monotonic() + seconds
    while time.monotonic() < end_s:
        query, alerts = {"camera": "camera-0", "seconds": DAY_S}, {"alarm_area": "1.5%"}
        answer = client.post("api/what-if", params=query, json=alerts).raise_for_status()
        times.append(answer.elapsed.total_seconds())
    return f"Other thresholds over a restless day: {statistics.median(times):.2f} s"


def export_events(client, seconds):
    started_s, rows = time.monotonic(), 0
    with client.stream("GET", "api/events/export") as answer:
        for piece in answer.iter_bytes():
            rows += piece.count(b"\n")
            if time.monotonic() > started_s + seconds:
                break
    return f"Export to CSV: {rows / (time.monotonic() - started_s):,.0f} events a second"


def watch_wall(page, program, count, seconds):
    page.add_init_script(COUNT_PAINTS)
    started_s = time.monotonic()
    page.goto(f"http://127.0.0.1:{program.port}/")
    wait_until(lambda: page.evaluate("paints.size") == count, "every tile to show")
    opened_s = time.monotonic() - started_s
    with table_row(f"The wall of {count}, in Chromium", program):
        page.evaluate("paints.clear()")
        time.sleep(seconds)
        paints = page.evaluate("[...paints.values()]")
    slowest = min(paints) / seconds if len(paints) == count else 0
    return f"The wall: whole after {opened_s:.1f} s; slowest tile {slowest:.1f} pictures a second"


def time_news(page, program, name, camera):
    camera.footage = smoking_yard(SIZE)
    shown = page.evaluate(WHEN_SHOWN, [".banner.alarm", name])
    raised = datetime.fromisoformat(program.wait_for("alarm", name)["time"]).timestamp()
    process, losses = psutil.Process(program.process.pid), []
    for stop in (process.suspend, process.kill):
        process.resume()
        page.locator(".banner.lost").wait_for(state="detached")
        stopped = time.time()
        stop()
        losses.append(page.evaluate(WHEN_SHOWN, [".banner.lost", "No connection"]) - stopped)
    return (
        f"On the page: an alarm after {shown - raised:.2f} s, "
        f"a hung monitor after {losses[0]:.1f} s, a killed one after {losses[1]:.2f} s"
    )


def measure(program, cameras, options):
    client = httpx.Client(base_url=f"http://127.0.0.1:{program.port}", trust_env=False, timeout=60)
    print(
        "| Who looks | Analyses a second: mean, slowest camera | Decided within 250 ms "
        "| Mean delay | Cores: monitor, all |\n|---|---|---|---|---|"
    )
    with table_row("Nobody", program):
        time.sleep(options.seconds)
    with table_row(f"{STALLED} stalled browsers", program), stalled_browsers(program.port, cameras):
        time.sleep(options.seconds)
    with table_row("Somebody filters events", program):
        notes = [time_event_lists(client, options.events)]
    with table_row("Somebody drags a threshold over a day", program):
        notes.append(drag_threshold(client, options.seconds))
    with table_row("Somebody exports every event", program):
        notes.append(export_events(client, options.seconds))
    with chromium() as browser:
        page = browser.new_page(viewport=FULL_HD)
        notes.append(watch_wall(page, program, len(cameras), options.seconds))
        notes.append(time_news(page, program, *list(cameras.items())[-1]))
    print("", *notes, sep="\n")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--cameras", type=int, default=32)
    parser.add_argument("--smoking", type=int, default=4, help="fewer than --cameras")
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=float, default=15, help="measured per row")
    parser.add_argument("--keep", type=Path, help="build the store here, or copy the one there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, RtspServer(Path(scratch)) as server:
        folder = Path(scratch)
        stocked = options.keep or folder / "stocked"
        if not stocked.exists():
            stock(stocked, options.events)
        stock_restless_day(shutil.copytree(stocked, folder / "recordings"))
        cameras = {}
        for index in range(options.cameras):
            footage = (smoking_yard if index < options.smoking else clear_yard)(SIZE)
            cameras[f"camera-{index}"] = server.camera(f"open{index}", footage, wait=False)
            time.sleep(1 / options.cameras)  # spreads their key frames
        settings = {
            "cameras": {name: {"source": camera.url} for name, camera in cameras.items()},
            "storage": {"clip_after_seconds": 1},
        }
        with Program(folder, settings) as program:
            wait_until(lambda: len(program.seen("alarm")) >= options.smoking, "the alarms")
            time.sleep(5)  # for their clips
            measure(program, cameras, options)


if __name__ == "__main__":
    main()
