"""The shipped weights and default settings, over the demo's yard."""

from functools import cache
from itertools import islice

import cv2
import numpy as np
import pytest

from monitor.capture.frame import ArrayFrame
from monitor.capture.recordings import open_recording
from monitor.demo import SAMPLE
from monitor.detection.regions import regions, smoke_mask
from monitor.detection.stills import segment_still
from monitor.pipeline import Pipeline
from monitor.settings.analysis import AnalysisSettings
from tests.detection import stagings

LEAD_IN_S = 3


@cache
def clear_yard():
    frames = islice(open_recording(SAMPLE, stagings.FPS).frames(), 10)
    return [frame.rgb(stagings.SIZE) for frame in frames]


def watch(frames, **settings):
    pipeline = Pipeline("yard", AnalysisSettings(**settings))
    return [pipeline.process(frame) for frame in frames]


def staged(staging, seconds, begins_s=LEAD_IN_S):
    return stagings.staged(clear_yard(), staging, begins_s, begins_s + seconds)


def announced(analyses):
    return [event.type for analysis in analyses for event in analysis.events]


@pytest.mark.parametrize("staging", stagings.SMOKE)
def test_smoke_is_one_alarm(staging):
    begins_s = 0 if staging is stagings.plume_already_there else LEAD_IN_S
    analyses = watch(staged(staging, stagings.SMOKE[staging], begins_s))
    assert announced(analyses) in (["alarm"], ["warning", "alarm"])
    assert not any(a.area for a in analyses if a.frame.time_s < begins_s)


def test_a_room_full_of_smoke_stays_an_alarm_and_is_no_covered_lens():
    analyses = watch(staged(stagings.room_fills, 90))
    assert analyses[-1].picture.std() < 3
    assert analyses[-1].state == "alarm"
    assert not {"fault", "clear"} & set(announced(analyses))


def test_a_picture_that_stays_blank_is_a_fault_in_the_end_and_the_alarm_stands():
    pipeline, blank = Pipeline("yard", AnalysisSettings(), {"all": "alarm"}), stagings.lens_covered
    frames = islice(staged(blank, 330, begins_s=0), 10, None, 5 * stagings.FPS)
    (fault,) = [event for frame in frames for event in pipeline.process(frame).events]
    assert (fault.type, pipeline.alerts.state) == ("fault", "alarm")
    assert fault.time_s > 300


def test_a_covered_lens_is_a_fault():
    assert announced(watch(staged(stagings.lens_covered, 40))) == ["fault"]


@pytest.mark.parametrize("staging", stagings.NUISANCES)
def test_a_nuisance_is_no_alarm(staging):
    assert "alarm" not in announced(watch(staged(staging, 12)))


def test_a_photograph_of_smoke_is_no_alarm():
    *_, last = staged(stagings.white_plume, 8)
    frames = stagings.staged([last.picture], lambda _: lambda picture, _: picture, 0, 10)
    assert "alarm" not in announced(watch(frames))


def test_the_mask_lies_on_the_smoke():
    last = watch(staged(stagings.white_plume, 8))[-1]
    clear = ArrayFrame(clear_yard()[0], 0).rgb(last.mask.shape[::-1])
    veiled = cv2.blur(cv2.absdiff(last.picture, clear).max(axis=2), (5, 5))
    assert last.mask[veiled > 30].mean() > 0.7
    assert (veiled[last.mask] > 4).mean() > 0.8


def test_sensitivity_orders_the_areas():
    low, normal, high = (
        sum(a.area for a in watch(staged(stagings.thin_plume, 6), detection={"sensitivity": s}))
        for s in ("low", "normal", "high")
    )
    assert low < normal < high


def test_a_mask_follows_the_edge_in_the_picture_and_not_the_blur_in_the_evidence():
    picture = np.full((144, 256, 3), 40, np.uint8)
    picture[:, 128:] = 220
    evidence = np.zeros((144, 256), np.float32)
    evidence[:, 131:] = 1
    mask = smoke_mask(regions(picture, cv2.blur(evidence, (21, 1)), 500), 0.5)
    assert np.array_equal(mask, picture[..., 0] == 220)


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (333, 127)])
def test_a_flat_still_of_any_shape_has_an_empty_mask_of_that_shape(shape):
    mask = segment_still(np.full((*shape, 3), 90, np.uint8)).mask
    assert mask.shape == shape
    assert not mask.any()
