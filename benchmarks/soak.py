"""The soak: cameras that keep dropping out and smoking, and what that does to the process.

python -m benchmarks.soak [--minutes 30] [--cameras 8] [--reconnects 200]

Half the cameras send H.264 and half H.265. Every tenth outage is long enough to be a fault, and
fires come and go, so clips, snapshots, the webhook and MQTT are all at work. Needs mediamtx and
mosquitto. Exits 1 if memory, threads or handles grow from the second fifth of the run to the last.
"""

import argparse
import itertools
import signal
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil

from tests.servers.broker import Broker
from tests.servers.footage import clear_yard, smoking_yard
from tests.servers.program import Program
from tests.servers.rtsp import RtspServer
from tests.servers.waiting import wait_until
from tests.servers.webhook import Webhook

SHORT_OUTAGE_S, LONG_OUTAGE_S = 1, 15
FIRE_S, FIRE_EVERY_S = 40, 45
PERIODS = 5
ALLOWED_MEMORY_GROWTH = 0.05
ALLOWED_EXTRA_THREADS_OR_HANDLES = 2


def later(seconds, camera, **attributes):
    timer = threading.Timer(seconds, vars(camera).update, [attributes])
    timer.daemon = True
    timer.start()


def disturb(cameras, process, seconds, reconnects):
    """Returns the megabytes, threads and handles at each outage."""
    samples, started_s, next_fire_s = [], time.monotonic(), 0
    to_burn = itertools.cycle(cameras)
    for count, camera in zip(range(reconnects), itertools.cycle(cameras), strict=False):
        due_s = count * seconds / reconnects
        time.sleep(max(started_s + due_s - time.monotonic(), 0))
        handles = process.num_handles() if psutil.WINDOWS else process.num_fds()
        samples.append((process.memory_info().rss / 1e6, process.num_threads(), handles))
        camera.offline = True
        later(LONG_OUTAGE_S if count % 10 == 5 else SHORT_OUTAGE_S, camera, offline=False)
        if due_s >= next_fire_s:
            next_fire_s += FIRE_EVERY_S
            burning = next(to_burn)
            burning.footage = smoking_yard(codec=burning.footage.codec)
            later(FIRE_S, burning, footage=clear_yard(codec=burning.footage.codec))
    time.sleep(seconds / reconnects + SHORT_OUTAGE_S + 5)
    return np.array(samples)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--cameras", type=int, default=8)
    parser.add_argument("--reconnects", type=int, default=200)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server, broker, webhook = map(
            stack.enter_context, [RtspServer(folder), Broker(folder), Webhook()]
        )
        codecs = itertools.islice(itertools.cycle(["h264", "hevc"]), options.cameras)
        cameras = [
            server.camera(f"c{i}", clear_yard(codec=codec)) for i, codec in enumerate(codecs)
        ]
        settings = {
            "cameras": {f"camera {i}": camera.settings for i, camera in enumerate(cameras)},
            "mqtt": broker.settings,
            "notify": {"destinations": {"hook": {"webhook": webhook.url}}},
        }
        program = stack.enter_context(Program(folder, settings))
        wait_until(lambda: all(program.frames_analysed().values()), "every camera")
        process = psutil.Process(program.process.pid)
        samples = disturb(cameras, process, options.minutes * 60, options.reconnects)
        frames = sum(program.frames_analysed().values())
        status, _ = program.stop(signal.SIGTERM)
        reconnects = program.log.count(": connected")

    print("| Minutes | Memory | Threads | Handles |\n|---|---|---|---|")
    medians = [np.median(period, axis=0) for period in np.array_split(samples, PERIODS)]
    for index, (megabytes, threads, handles) in enumerate(medians):
        start, end = (options.minutes * edge / PERIODS for edge in (index, index + 1))
        print(f"| {start:g} to {end:g} | {megabytes:.0f} MB | {threads:.0f} | {handles:.0f} |")
    counts = ", ".join(f"{len(program.seen(kind))} {kind}s" for kind in ("alarm", "fault"))
    print(f"{reconnects} reconnects, {frames:.0f} frames analysed, {counts}; exit status {status}")
    growth = medians[-1] - medians[1]
    leaks = growth[0] > ALLOWED_MEMORY_GROWTH * medians[1][0]
    sys.exit(bool(leaks or growth[1:].max() > ALLOWED_EXTRA_THREADS_OR_HANDLES or status))


if __name__ == "__main__":
    main()
