"""`smoke-monitor replay` as a whole program, beside a program that only decodes.

The footage is ten seconds of --video, enlarged to 1080p at 25 fps with sensor noise, encoded as a
camera would, and repeated. Times are the median of --rounds, taken in turns.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from fractions import Fraction
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np
import psutil

from monitor.capture.video_file import VideoFile
from monitor.cores import usable_cores
from monitor.demo import SAMPLE

SIZE, FPS, CLIP_S = (1920, 1080), 25, 10
ENCODINGS = {
    "H.264": ("libx264", {"preset": "veryfast", "b": "4M", "g": "50", "bf": "0"}),
    "H.264, B-frames": ("libx264", {"preset": "veryfast", "b": "4M", "g": "50"}),
    "H.265": (
        "libx265",
        {
            "preset": "ultrafast",
            "b": "2M",
            "x265-params": "keyint=50:bframes=0:open-gop=0:log-level=0",
        },
    ),
}
PROGRAM = [sys.executable, "-m", "monitor"]
DECODE_ONLY = [
    *(sys.executable, "-c"),
    """import av, sys
with av.open(sys.argv[1]) as video:
    video.streams.video[0].thread_type = "AUTO"
    for frame in video.decode(video=0): pass""",
]


class Footage:
    def __init__(self, source, folder):
        self.source, self.folder = source, folder

    def recording(self, encoding, seconds, name="camera"):
        path = self.folder / f"{name} {encoding} {seconds}.mp4"
        if not path.exists():
            repeat(self._clip(encoding), path, seconds // CLIP_S)
        return path

    def _clip(self, encoding):
        path = self.folder / f"{encoding}.mp4"
        if not path.exists():
            encode(self._pictures(), path, *ENCODINGS[encoding])
        return path

    def _pictures(self):
        """The last ten seconds, as smoke is the detector's slowest case and comes last."""
        frames = list(VideoFile(self.source, FPS).frames())[-CLIP_S * FPS :]
        noise = np.random.default_rng(0).integers(0, 9, (7, SIZE[1], SIZE[0], 1), np.uint8)
        for frame, grain in islice(zip(cycle(frames), cycle(noise.repeat(3, 3))), CLIP_S * FPS):
            yield cv2.add(frame.rgb(SIZE), grain)


def encode(pictures, path, codec, options):
    with av.open(path, "w") as video:
        stream = video.add_stream(codec, FPS, options)
        stream.width, stream.height = SIZE
        for picture in pictures:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        video.mux(stream.encode())


def repeat(clip, path, times):
    with av.open(clip) as source, av.open(path, "w") as video:
        stream = video.add_stream_from_template(source.streams.video[0])
        for number in range(times):
            source.seek(0)
            for packet in filter(lambda packet: packet.size, source.demux()):
                shift = int(Fraction(number * CLIP_S) / packet.time_base)
                packet.pts, packet.dts, packet.stream = (
                    packet.pts + shift,
                    packet.dts + shift,
                    stream,
                )
                video.mux(packet)


def run(command):
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def median_seconds(commands, rounds):
    times = [[] for _ in commands]
    for _ in range(rounds):
        for command, taken in zip(commands, times, strict=True):
            started = time.perf_counter()
            assert run(command).wait() == 0, command
            taken.append(time.perf_counter() - started)
    return [statistics.median(taken) for taken in times]


def peak_megabytes(command):
    process, peak = run(command), 0
    watched = psutil.Process(process.pid)
    while process.poll() is None:
        peak = max(peak, watched.memory_info().rss)
        time.sleep(0.05)
    assert process.returncode == 0, command
    return peak / 1e6


def replay(*arguments):
    return [*PROGRAM, "replay", *map(os.fspath, arguments)]


def decoding(footage, seconds, rounds):
    yield f"{seconds} s of 1080p", "Decoding alone", "Replay", "Speed against decoding"
    for encoding in ENCODINGS:
        path = footage.recording(encoding, seconds)
        bare, ours = median_seconds([[*DECODE_ONLY, path], replay(path)], rounds)
        yield encoding, f"{bare:.1f} s", f"{ours:.1f} s", f"{bare / ours:.0%}"


def options(footage, seconds, rounds):
    path, out = footage.recording("H.264", seconds), footage.folder / "out"
    choices = {
        "none": [],
        "--out --no-video": ["--out", out, "--no-video"],
        "--out": ["--out", out],
        "--key-frames-only": ["--key-frames-only"],
        "--profile lookout": ["--profile", "lookout"],
    }
    times = median_seconds([replay(path, *choice) for choice in choices.values()], rounds)
    yield f"Options, {seconds} s of H.264", "Replay", "Against real time"
    for name, taken in zip(choices, times, strict=True):
        yield name, f"{taken:.1f} s", f"{seconds / taken:.0f}x"


def cores(footage, seconds, rounds):
    count, length_s = 4 * usable_cores(), max(seconds // 6, CLIP_S)
    paths = [footage.recording("H.264", length_s, name) for name in range(count)]
    everywhere = psutil.Process().cpu_affinity()
    yield f"{count} files of {length_s} s", "Replay"
    for allowed in (everywhere[:1], everywhere):
        psutil.Process().cpu_affinity(allowed)
        yield f"cores: {len(allowed)}", f"{median_seconds([replay(*paths)], rounds)[0]:.1f} s"


def memory(footage, seconds, rounds):
    yield "With --out", "Peak memory"
    for length_s in (seconds // 2, seconds * 5):
        command = replay(footage.recording("H.264", length_s), "--out", footage.folder / "out")
        yield f"{length_s} s of H.264", f"{peak_megabytes(command):.0f} MB"


def start(footage, seconds, rounds):
    commands = {"--help": [*PROGRAM, "--help"], "replay of the sample": replay(SAMPLE)}
    yield "Command", "Time"
    for name, taken in zip(commands, median_seconds(commands.values(), 3 * rounds), strict=True):
        yield name, f"{taken:.2f} s"


def main():
    tables = {table.__name__: table for table in (decoding, options, cores, memory, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=tables, default=list(tables))
    parser.add_argument("--video", type=Path, default=SAMPLE, help="default: the demo's sample")
    parser.add_argument("--seconds", type=int, default=120, help="a multiple of 20")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the footage between runs")
    arguments = parser.parse_args()
    run(replay(SAMPLE)).wait()  # the kernels compile once for each install
    with TemporaryDirectory() as scratch:
        footage = Footage(arguments.video, arguments.keep or Path(scratch))
        footage.folder.mkdir(parents=True, exist_ok=True)
        for name in arguments.only:
            rows = tables[name](footage, arguments.seconds, arguments.rounds)
            for number, row in enumerate(rows):
                print(
                    "|", " | ".join(row), "|" + ("" if number else "\n" + "|---" * len(row) + "|")
                )
            print(flush=True)


if __name__ == "__main__":
    main()
