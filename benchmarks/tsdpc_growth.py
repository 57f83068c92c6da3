"""How tsdpc.segment's time and memory grow, how it scales over threads, and how soon it starts.

IMAGES is a folder of photographs. Needs `uv sync --group bench`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import tsdpc
from benchmarks.paper.data import print_table, resize
from benchmarks.tsdpc_speed import milliseconds, photographs

CASES = [
    ((256, 144), 500),
    ((320, 240), 500),
    ((1024, 768), 2000),
    *[(size, count) for size in [(1920, 1080), (3840, 2160)] for count in (500, 5000)],
]


def peak_megabytes(function, image):
    """numba allocates through Python's raw allocator, which tracemalloc sees."""
    tracemalloc.start()
    function(image)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def two_thread_gain(function, images, rounds):
    with ThreadPoolExecutor(2) as pool:
        alone = pool.submit(milliseconds, function, images, rounds).result()
        both = [pool.submit(milliseconds, function, images, rounds) for _ in range(2)]
        return sum(alone / each.result() for each in both)


def growth(originals):
    for size, count in CASES:
        images = [resize(image, size) for image in originals[:: 1 if size[0] < 1500 else 5]]
        evidence = images[0][..., 0].astype(np.float32)
        # As the smoke detector calls it.
        segment = partial(tsdpc.segment, n_superpixels=count, features=evidence, n_centers=24)
        rounds = max(3, 3_000_000 // evidence.size)
        yield [
            "{} x {}".format(*size),
            count,
            f"{milliseconds(segment, images, rounds):.2f}",
            f"{peak_megabytes(segment, images[0]):.1f}",
            f"{two_thread_gain(segment, images, rounds):.2f}x",
        ]


def starts():
    with tempfile.TemporaryDirectory() as cache:
        for name in "First", "Later":
            started = time.perf_counter()
            command = [sys.executable, "-c", "import tsdpc; tsdpc.warm_up()"]
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            subprocess.run(command, env=environment, check=True, capture_output=True)
            yield [name, f"{time.perf_counter() - started:.1f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", metavar="IMAGES", type=Path)
    originals = photographs(parser.parse_args().images, 20)
    header = ["Size", "Superpixels", "ms", "Peak MB", "Two threads"]
    print_table("segment, with one feature and 24 centres", header, growth(originals))
    print_table("From starting Python to the first result", ["Start", "Seconds"], starts())


if __name__ == "__main__":
    main()
