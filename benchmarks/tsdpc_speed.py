"""tsdpc beside its peers: one thread, 500 superpixels, colour conversion included.

IMAGES is a folder of photographs. Needs `uv sync --group bench`.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pydpc
from fast_slic.avx2 import SlicAvx2
from skimage import segmentation

import tsdpc
from benchmarks.paper.data import print_table, resize
from monitor.capture.images import list_files, read_image


def photographs(folder, count):
    """The `count` that are spread most evenly over the larger half, so that few are enlarged."""
    paths = sorted(list_files(folder), key=lambda path: path.stat().st_size)
    picks = np.linspace(len(paths) // 2, len(paths) - 1, count).astype(int)
    return [read_image(paths[pick]) for pick in picks]


def milliseconds(function, inputs, rounds=5):
    """The mean over the inputs, in the median round. No input is seen twice in a row."""
    function(inputs[-1])
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        for each in inputs:
            function(each)
        times.append(time.perf_counter() - started)
    return 1e3 * np.median(times) / len(inputs)


def fast_slic(image):
    return SlicAvx2(500, num_threads=1).iterate(image)


def peers_times(images):
    """fast-slic, pydpc and scikit-image. Averaging the colours for pydpc is not counted."""
    colors = [tsdpc.segment(image).means.astype(float) for image in images]
    jitter = np.random.default_rng(0).normal  # pydpc refuses many equal points
    colors = [each + jitter(0, 1e-4, each.shape) for each in colors]
    return (
        milliseconds(fast_slic, images),
        milliseconds(lambda points: pydpc.Cluster(points, autoplot=False), colors, 3),
        milliseconds(lambda image: segmentation.slic(image, 500), images[::4], 1),
    )


def rows(originals):
    for size in (320, 240), (640, 360), (1280, 720):
        images = [resize(image, size) for image in originals]
        slic, segment = milliseconds(tsdpc.slic, images), milliseconds(tsdpc.segment, images)
        fast, peaks, scikit = peers_times(images)
        yield [
            "{} x {}".format(*size),
            *[f"{slic:.2f}", f"{fast:.2f}", f"{fast / slic:.1f}x"],
            *[f"{segment:.2f}", f"{fast + peaks:.1f}", f"{(fast + peaks) / segment:.1f}x"],
            f"{scikit:.0f}",
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", metavar="IMAGES", type=Path)
    originals = photographs(parser.parse_args().images, 20)
    header = ["Size", "slic", "fast-slic", "Ratio", "segment", "fast-slic + pydpc", "Ratio"]
    print_table("Milliseconds per image", [*header, "scikit-image SLIC"], rows(originals))


if __name__ == "__main__":
    main()
