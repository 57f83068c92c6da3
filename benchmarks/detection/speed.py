"""What a sampled frame with smoke in it costs, beside SLIC alone. One thread.

python -m benchmarks.detection.speed SMOKY_VIDEO...    (needs `uv sync --group bench`)
"""

from itertools import count, islice
from pathlib import Path

import cv2
import typer
from skimage import segmentation

from benchmarks.paper.data import print_table
from benchmarks.tsdpc_speed import fast_slic, milliseconds
from monitor.capture.frame import ArrayFrame
from monitor.detection.detector import Detector
from monitor.evaluation.clips import sampled_frames
from monitor.pipeline import Pipeline
from monitor.settings.analysis import AnalysisSettings


class NeverSkipping(Detector):
    """Clusters every frame, as the product does once there is any evidence."""

    _threshold = 0.0


def row(video):
    settings = AnalysisSettings()
    frames = list(islice(sampled_frames(video, settings), 60))
    detector = NeverSkipping(settings.detection)
    size = detector.analysis_size(frames[0].size)
    pictures = [frame.rgb(size) for frame in frames]
    clock = count()

    def detect(picture):
        detector.detect(picture, next(clock) / settings.fps, smoke_confirmed=False)

    pipeline = Pipeline("", settings, detector=NeverSkipping(settings.detection))
    ours = milliseconds(detect, pictures)
    fast = milliseconds(fast_slic, [frame.rgb((320, 240)) for frame in frames])
    whole = milliseconds(
        lambda picture: pipeline.process(ArrayFrame(picture, next(clock) / settings.fps)),
        [frame.rgb(frame.size) for frame in frames],
    )
    scikit = milliseconds(lambda picture: segmentation.slic(picture, 500), pictures[::6], 3)
    return [
        "{} x {}".format(*size),
        *[f"{ours:.2f}", f"{fast:.2f}", f"{ours / fast:.2f}"],
        *[f"{whole:.2f}", f"{scikit:.1f}", f"{whole / scikit:.2f}"],
    ]


def main(videos: list[Path]):
    cv2.setNumThreads(1)
    header = ["Analysis size", "Evidence + TSDPC", "fast-slic at 320 x 240", "Ratio"]
    header += ["Whole frame", "scikit-image SLIC", "Ratio"]
    print_table("Milliseconds per frame", header, map(row, videos))


if __name__ == "__main__":
    typer.run(main)
