"""How many RTSP cameras one computer watches, beside a pipeline written by hand.

python -m benchmarks.cameras                       every table, in about twenty minutes
python -m benchmarks.cameras curve --cameras 32    one row

The cameras and the RTSP server run on the same cores. Every camera has a stream of its own, which
shows smoke all the time. Needs mediamtx, and the `bench` dependencies for the peer.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import psutil

from monitor.demo import SAMPLE, SMOKE_ONSET_S
from tests.servers.footage import FPS, encode, pictures_of
from tests.servers.program import COMMAND, Program
from tests.servers.rtsp import RtspServer
from tests.servers.waiting import wait_until

# Picture size, kbit/s, and the camera counts of the curve.
STREAMS = {
    "360p": ((640, 360), 512, [1, 8, 16, 32, 48, 64]),
    "1080p": ((1920, 1080), 4000, [1, 8, 12, 16, 32, 64]),
}
KEY_FRAME_COUNTS = [16, 32, 64]
KEY_FRAME_S = 2
# A camera is held when it gets this many of the five analyses a second that it asks for.
HELD_FPS = 4.75
SETTLE_S = 4


@dataclass
class Result:
    rates: np.ndarray
    cores: float
    megabytes: float
    all_cores: float = 0.0
    in_time: float = 1.0  # the share of decisions within 250 ms
    mean_delay_s: float = 0.0
    alarms: int = 0

    @property
    def held(self):
        return self.rates.min() >= HELD_FPS and self.in_time >= 0.99


@cache
def footage(video, start_s, stream):
    size, kbps, _ = STREAMS[stream]
    pictures = pictures_of(video, size, start_s, seconds=6 * KEY_FRAME_S)
    return encode(pictures, gop=KEY_FRAME_S * FPS, kbps=kbps)


@contextmanager
def site(options, count):
    """Cameras whose frames and key frames are spread in time, as on a real site."""
    start_s = SMOKE_ONSET_S + 5 if options.video == SAMPLE else 0
    shown = footage(options.video, start_s, options.stream)
    with tempfile.TemporaryDirectory() as name, RtspServer(Path(name)) as server:
        cameras = []
        for index in range(count):
            cameras.append(server.camera(f"open{index}", shown, wait=False))
            time.sleep(KEY_FRAME_S / count)
        wait_until(lambda: all(camera.on_air.is_set() for camera in cameras))
        yield Path(name), [camera.url for camera in cameras]


def observe(pid, read_counts, seconds):
    process = psutil.Process(pid)
    before, started_s = read_counts(), time.monotonic()
    process.cpu_percent(), psutil.cpu_percent()
    time.sleep(seconds)
    after, elapsed_s = read_counts(), time.monotonic() - started_s
    return Result(
        rates=np.array([after[name] - before[name] for name in after]) / elapsed_s,
        cores=process.cpu_percent() / 100,
        megabytes=process.memory_info().rss / 1e6,
        all_cores=psutil.cpu_percent() / 100 * psutil.cpu_count(),
    )


def ours(options, count, command=COMMAND):
    with site(options, count) as (folder, urls):
        cameras = {
            f"camera {index}": {"source": url, "key_frames_only": options.key_frames_only}
            for index, url in enumerate(urls)
        }
        with Program(folder, {"cameras": cameras}, command=command) as program:
            wait_until(lambda: all(program.frames_analysed().values()) or time.sleep(0.5))
            time.sleep(options.settle)
            before = program.metrics()
            result = observe(program.process.pid, program.frames_analysed, options.seconds)
            after = program.metrics()

    def gain(name, label=""):
        name = f"decision_delay_seconds_{name}"
        return after[name][label] - before[name][label]

    result.in_time = gain("bucket", "0.25") / gain("count")
    result.mean_delay_s = gain("sum") / gain("count")
    result.alarms = len({event["camera"] for event in program.seen("alarm")})
    return result


def by_hand(options, count, flags=()):
    with site(options, count) as (_, urls):
        command = [sys.executable, "-m", "benchmarks.by_hand", *flags, *urls]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as peer:
            try:
                return _observe_peer(peer, options)
            finally:
                peer.kill()


def _observe_peer(peer, options):
    reports = (json.loads(line) for line in peer.stdout)
    # OpenCV opens one camera at a time.
    wait_until(lambda: all(next(reports).values()), "the peer to connect", timeout_s=180)
    for _ in range(SETTLE_S):
        before = next(reports)
    started_s = time.monotonic()
    while time.monotonic() < started_s + options.seconds:
        after = next(reports)
    rates = np.array([after[url] - before[url] for url in after]) / (time.monotonic() - started_s)
    return Result(rates, 0, 0)


def curve(options):
    print(f"\n{options.stream}{', key frames only' if options.key_frames_only else ''}\n")
    print(
        "| Cameras | Analyses a second: mean, slowest camera | Decided within 250 ms | Mean delay "
        "| Cores: monitor, all | Memory | In alarm |\n|---|---|---|---|---|---|---|"
    )
    usual = KEY_FRAME_COUNTS if options.key_frames_only else STREAMS[options.stream][2]
    for count in options.cameras or usual:
        r = ours(options, count)
        print(
            f"| {count} | {r.rates.mean():.1f}, {r.rates.min():.1f} | {r.in_time:.1%} "
            f"| {r.mean_delay_s * 1000:.0f} ms | {r.cores:.2f}, {r.all_cores:.2f} "
            f"| {r.megabytes:.0f} MB | {r.alarms} |",
            flush=True,
        )


def most_held(run, guess):
    """The largest camera count found held, within about a tenth."""
    held, lost, count = 0, None, guess
    while lost is None or lost - held > max(1, held // 8):
        result = run(count)
        print(f"  {count} cameras: slowest at {result.rates.min():.2f} fps", file=sys.stderr)
        held, lost = (count, lost) if result.held else (held, count)
        count = count + max(count // 8, 1) if lost is None else (held + lost) // 2
        count = count if held else lost - max(lost // 8, 1)
    return held


def peers(options):
    contenders = {
        "smoke-monitor": lambda count: ours(options, count),
        "By hand, the paper's method": lambda count: by_hand(options, count),
        "By hand, with a fixed cutoff": lambda count: by_hand(options, count, ["--fixed-cutoff"]),
    }
    print(f"\n| Pipeline | {options.stream} cameras held | Ours over it |\n|---|---|---|")
    counts = []
    for (name, run), guess in zip(
        contenders.items(), options.cameras or [32, 16, 32], strict=False
    ):
        counts.append(most_held(run, guess))
        print(f"| {name} | {counts[-1]} | {counts[0] / max(counts[-1], 1):.1f}x |", flush=True)


def timeouts(options):
    """PyAV's timeout takes the GIL at every socket read. FFmpeg's own does not."""
    commands = {"PyAV's": COMMAND, "FFmpeg's": [sys.executable, "-m", "benchmarks.socket_timeout"]}
    print("\n| Cameras | Timeout | Analyses a second | Mean delay | Cores |\n|---|---|---|---|---|")
    for count, (name, command) in itertools.product(options.cameras or [32], commands.items()):
        r = ours(options, count, command)
        print(
            f"| {count} at {options.stream} | {name} | {r.rates.mean():.1f} "
            f"| {r.mean_delay_s * 1000:.0f} ms | {r.cores:.2f} |",
            flush=True,
        )


TABLES = {"curve": curve, "peers": peers, "timeouts": timeouts}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", nargs="?", choices=TABLES)
    parser.add_argument("--stream", choices=STREAMS, default="360p")
    parser.add_argument("--cameras", type=int, nargs="+", help="for peers: each one's first guess")
    parser.add_argument("--key-frames-only", action="store_true")
    parser.add_argument("--video", type=Path, default=SAMPLE, help="smoke from its first frame")
    parser.add_argument("--seconds", type=float, default=15, help="measured per row")
    parser.add_argument("--settle", type=float, default=SETTLE_S, help="seconds before that")
    options = parser.parse_args()
    if options.table:
        TABLES[options.table](options)
        return
    peers(options)
    timeouts(options)
    for stream, key_frames_only in [("360p", False), ("1080p", False), ("1080p", True)]:
        options.stream, options.key_frames_only = stream, key_frames_only
        curve(options)


if __name__ == "__main__":
    main()
