"""The paper's comparisons, superpixel sweep and ablation, as Markdown tables of percentages.

Each SET is a folder with images/NAME.* and masks/NAME.png. Needs `uv sync --group bench`.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import tsdpc
from benchmarks.paper import baselines
from benchmarks.paper.data import load_set, print_table, resize

ABLATION_SIDE = 80
COLUMNS = ["Acc", "P", "R", "F1", "mIoU", "VOE", "Blind Acc", "Blind F1", "CPU ms"]


def tsdpc_labels(image, n_superpixels=500):
    return tsdpc.segment(image, n_superpixels).labels


METHODS = {
    "TSDPC": tsdpc_labels,
    "FCM": baselines.fcm,
    "K-means": baselines.k_means,
    "DPC": baselines.dpc,
    "Watershed": baselines.watershed,
    "Mean-iteration threshold": baselines.mean_iteration_threshold,
    "PGDPC": baselines.pgdpc,
    "PSO": baselines.pso,
    "Every pixel is smoke": lambda image: np.zeros(image.shape[:2], int),
}


def score(method, pairs):
    """Means over the images: the truth picking the cluster, then the brightest cluster, blind."""
    scores, seconds = [], []
    for image, truth in pairs:
        started = time.process_time()
        labels = method(image)
        seconds.append(time.process_time() - started)
        clusters = [labels == label for label in np.unique(labels)]
        measured = [tsdpc.measures(cluster, truth) for cluster in clusters]
        blind = measured[np.argmax([image[cluster].mean() for cluster in clusters])]
        scores.append([*max(measured, key=lambda each: each.f1), blind.accuracy, blind.f1])
    return [*(f"{100 * mean:.1f}" for mean in np.mean(scores, 0)), f"{1e3 * np.mean(seconds):.2f}"]


def compare(pairs):
    return ([name, *score(method, pairs)] for name, method in METHODS.items())


def sweep(pairs):
    for count in 50, 100, 200, 300, 400, 500, 700, 1000, 2000:
        yield [f"{count} superpixels", *score(partial(tsdpc_labels, n_superpixels=count), pairs)]


def ablation(pairs):
    size = ABLATION_SIDE, ABLATION_SIDE
    small = [(resize(i, size), resize(mask * np.uint8(255), size) > 127) for i, mask in pairs]
    yield ["80 x 80, 500 superpixels", *score(tsdpc_labels, small)]
    every_pixel = partial(tsdpc_labels, n_superpixels=ABLATION_SIDE**2)
    yield ["80 x 80, no superpixels", *score(every_pixel, small)]


def main():
    parts = {part.__name__: part for part in (compare, sweep, ablation)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.paper", description=__doc__)
    parser.add_argument("sets", metavar="SET", type=Path, nargs="+")
    parser.add_argument("--only", choices=parts, help="run one of the three parts")
    parser.add_argument("--long-side", type=int, default=320, help="pixels; 0 keeps the own size")
    arguments = parser.parse_args()
    tsdpc.warm_up()
    for folder in arguments.sets:
        pairs = load_set(folder, arguments.long_side)
        for name in [arguments.only] if arguments.only else parts:
            title = f"{folder.resolve().name}, {len(pairs)} images: {name}"
            with threadpool_limits(1):
                print_table(title, ["Method", *COLUMNS], parts[name](pairs))


if __name__ == "__main__":
    main()
