"""What tsdpc's speed costs: superpixels against the peers', clusters against plain NumPy.

Each SET is a folder with images/NAME.* and masks/NAME.png. Needs `uv sync --group bench`.
"""

import argparse
from pathlib import Path

import numpy as np
from fast_slic.avx2 import SlicAvx2
from skimage import measure, segmentation

import tsdpc
from benchmarks.paper.data import load_set, print_table
from tests.tsdpc import reference

SLICS = {
    "tsdpc.slic": tsdpc.slic,
    "scikit-image": lambda image: segmentation.slic(image, 500, start_label=0),
    "fast-slic": lambda image: SlicAvx2(500, num_threads=1).iterate(image),
}


def superpixel_scores(superpixels, truth):
    sizes, smoke = np.bincount(superpixels.ravel()), np.bincount(superpixels.ravel(), truth.ravel())
    best = tsdpc.measures((2 * smoke > sizes)[superpixels], truth)
    count = np.count_nonzero(sizes)
    connected = measure.label(superpixels + 1, connectivity=1).max() == count
    return 100 * best.accuracy, 100 * best.f1, count, 100 * connected


def agreement(image):
    ours = tsdpc.segment(image)
    plain = reference.cluster(ours.positions, ours.means)
    same = ours.clusters == plain.clusters
    same_cutoff = np.isclose(ours.cutoff, plain.cutoff)
    error = np.abs(ours.density / plain.density - 1).max() if same_cutoff else 0
    return same_cutoff, same.all(), np.average(same, weights=ours.sizes), error


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", metavar="SET", type=Path, nargs="+")
    parser.add_argument("--long-side", type=int, default=320, help="pixels; 0 keeps the own size")
    arguments = parser.parse_args()
    for folder in arguments.sets:
        pairs, rows = load_set(folder, arguments.long_side), []
        for name, slic in SLICS.items():
            scores = np.mean([superpixel_scores(slic(image), truth) for image, truth in pairs], 0)
            rows.append([name, *scores.round(2)])
        header = ["SLIC", "Best accuracy", "Its F1", "Superpixels", "Images all connected, %"]
        print_table(f"{folder.resolve().name}, {len(pairs)} images", header, rows)
        cutoffs, whole, pixels, errors = np.transpose([agreement(image) for image, _ in pairs])
        print(
            f"\nAgainst NumPy: the same cutoff on {cutoffs.sum():.0f} images, the same clusters on "
            f"{whole.sum():.0f} ({pixels.mean():.4%} of pixels), density within {errors.max():.0e}."
        )


if __name__ == "__main__":
    main()
