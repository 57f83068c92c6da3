from itertools import islice

import numpy as np

from monitor.capture.video_file import VideoFile
from monitor.demo import SAMPLE, SMOKE_ONSET_S
from monitor.demo.generate import FPS, SIZE, sample_frames


def test_the_shipped_sample_is_what_the_generator_draws():
    """Also that the yard is clear until the onset, and 2% smoke within three seconds of it."""
    assert SAMPLE.stat().st_size < 1_000_000
    pairs = zip(sample_frames(), VideoFile(SAMPLE).frames(), strict=True)
    for (picture, opacity), frame in islice(pairs, round((SMOKE_ONSET_S + 3) * FPS)):
        assert np.abs(frame.rgb(SIZE).astype(int) - picture).mean() < 6
        assert frame.time_s >= SMOKE_ONSET_S or not opacity.any()
    assert (opacity > 0.3).mean() > 0.02
    assert np.abs(frame.rgb(SIZE).astype(int) - picture)[opacity > 0.3].mean() < 6
