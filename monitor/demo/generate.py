"""Makes the bundled sample from a seed."""

from collections.abc import Iterator

import numpy as np

from monitor.arrays import Picture
from monitor.demo import SAMPLE, SMOKE_ONSET_S
from monitor.demo.noise import Field
from monitor.demo.plume import Plume
from monitor.demo.yard import render_yard
from monitor.outputs.video import VideoWriter

SIZE, FPS, DURATION_S = (640, 360), 15, 25
_SKIP = (0.565, 0.655)  # where the smoke starts, in fractions of the picture
_SENSOR_NOISE = 1.6


def sample_frames(seed: int = 1) -> Iterator[tuple[Picture, Field]]:
    """Each frame with its smoke's true opacity."""
    random = np.random.default_rng(seed)
    yard = render_yard(random, SIZE)
    plume = Plume(random, (_SKIP[0] * SIZE[0], _SKIP[1] * SIZE[1]), SIZE)
    for index in range(FPS * DURATION_S):
        if index >= SMOKE_ONSET_S * FPS:
            plume.advance(1 / FPS)
        picture, opacity = plume.over(yard)
        noise = random.normal(0, _SENSOR_NOISE, (*opacity.shape, 1))
        yield (picture + noise).clip(0, 255).astype(np.uint8), opacity


if __name__ == "__main__":
    with VideoWriter(SAMPLE, FPS, preset="slow", crf=25, key_interval_s=3) as video:
        for number, (frame, _) in enumerate(sample_frames()):
            video.write(frame, number / FPS)
