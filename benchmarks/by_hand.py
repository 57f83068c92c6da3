"""The peer of `benchmarks.cameras`: the monitor that a user would write by hand.

OpenCV capture, fast-slic and density peaks in NumPy, a thread per camera. It has no evidence
network, alerts, clips or store. Prints, each second, the frames analysed per camera as JSON.
"""

import argparse
import json
import os
import threading
import time

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = "rtsp_transport;tcp|fpsprobesize;0"

import cv2
import numpy as np
from fast_slic.avx2 import SlicAvx2

SIZE = (320, 240)
FPS = 5
CUTOFFS = np.arange(1, 21, dtype=np.float32) * 0.05


def distances(points):
    squares = (points**2).sum(axis=1)
    between = np.sqrt(np.maximum(squares[:, None] + squares - 2 * points @ points.T, 0))
    return between / max(between.max(), 1e-6)


def entropy(density):
    shares = density / density.sum()
    return -(shares * np.log(shares + 1e-12)).sum()


def segment(rgb, slic, cutoffs):
    superpixels = slic.iterate(rgb)
    centres = slic.slic_model.clusters
    position = distances(np.float32([centre["yx"] for centre in centres]))
    colour = distances(np.float32([centre["color"] for centre in centres]))
    densities = [(np.exp(-((position / c) ** 2)) * (colour <= c)).sum(axis=1) for c in cutoffs]
    density = min(densities, key=entropy)
    to_denser = np.where(density > density[:, None], colour, np.float32(1))
    parents = to_denser.argmin(axis=1)
    peaks = np.argsort(-density * to_denser.min(axis=1))[:2]
    parents[peaks] = peaks
    for _ in range(9):
        parents = parents[parents]
    return parents[superpixels]


def watch(url, cutoffs, counts):
    slic = SlicAvx2(num_components=500, compactness=10, num_threads=1)
    capture = cv2.VideoCapture(url, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    slot = None
    while capture.grab():
        # By the stream's clock: frames that are late still count, which favours this peer.
        previous, slot = slot, int(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 * FPS + 0.02)
        if slot != previous:
            small = cv2.resize(capture.retrieve()[1], SIZE)
            segment(cv2.cvtColor(small, cv2.COLOR_BGR2RGB), slic, cutoffs)
            counts[url] += 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("urls", nargs="+")
    parser.add_argument("--fixed-cutoff", action="store_true", help="skip the entropy search")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    cutoffs = CUTOFFS[1:2] if arguments.fixed_cutoff else CUTOFFS
    counts = dict.fromkeys(arguments.urls, 0)
    for url in counts:
        threading.Thread(target=watch, args=(url, cutoffs, counts), daemon=True).start()
    while True:
        time.sleep(1)
        print(json.dumps(counts), flush=True)


if __name__ == "__main__":
    main()
