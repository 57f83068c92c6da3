import itertools

import av
import cv2
import numpy as np
import pytest

from monitor.demo import SAMPLE
from monitor.detection.picture_check import (
    BLINDED,
    COVERED,
    DARK,
    DEFOCUSED,
    FROZEN,
    PictureCheck,
)
from tests.servers.footage import encode, pictures_of

SCENE = next(pictures_of(SAMPLE, (256, 144)))
SPOILT = {
    DARK: SCENE * 0.05,
    BLINDED: 240 + SCENE * 0.2,
    COVERED: np.linspace(60, 110, 256)[None, :, None] + np.zeros(SCENE.shape),
    DEFOCUSED: cv2.GaussianBlur(SCENE, (0, 0), 6),
}


def filmed(scene, noise=1.5, count=7):
    """With sensor noise, and a clock printed on top."""
    rng = np.random.default_rng(0)
    noisy = (scene + rng.normal(0, noise, (count, *scene.shape))).clip(0, 255).astype(np.uint8)
    return [cv2.putText(p, "2027-01-02 18:20", (4, 10), 0, 0.3, (255, 255, 255)) for p in noisy]


def watch(*spells, interval_s=0.2):
    """Show each (pictures, seconds) in turn. Returns (time, verdict) for every frame."""
    check, times_s, verdicts = PictureCheck(), itertools.count(0, interval_s), []
    for pictures, seconds in spells:
        for picture in itertools.islice(itertools.cycle(pictures), round(seconds / interval_s)):
            time_s = next(times_s)
            verdicts.append((time_s, check.update(picture, time_s)))
    return verdicts


def changes(verdicts):
    return [next(run) for _, run in itertools.groupby(verdicts, lambda pair: pair[1].fault)][1:]


@pytest.mark.parametrize("cause", SPOILT)
def test_a_spoilt_picture_is_one_fault_within_a_minute_and_then_restored(cause):
    verdicts = watch((filmed(SCENE), 10), (filmed(SPOILT[cause]), 90), (filmed(SCENE), 15))
    (fault_s, fault), (restored_s, restored) = changes(verdicts)
    assert (fault.fault, fault.could_be_smoke, restored.fault) == (cause, True, None)
    assert 20 < fault_s < 70
    assert 100 < restored_s < 110
    assert all(verdict.obscured for time_s, verdict in verdicts if 11.5 < time_s < 100)


@pytest.mark.parametrize("cause", SPOILT)
def test_a_picture_that_is_spoilt_from_the_start_is_a_fault(cause):
    assert watch((filmed(SPOILT[cause], noise=0.7), 60))[-1][1].fault == cause


def test_a_frozen_picture_holds_an_alarm_early_and_is_a_fault_within_a_minute():
    verdicts = watch((filmed(SCENE), 10), ([SCENE], 70), (filmed(SCENE), 1))
    (fault_s, fault), (restored_s, _) = changes(verdicts)
    assert (fault.fault, fault.could_be_smoke) == (FROZEN, False)
    assert fault_s < 70
    assert restored_s == pytest.approx(80)
    assert all(verdict.obscured for time_s, verdict in verdicts if 16 < time_s < 79.9)


def test_a_still_scene_through_a_live_encoder_is_not_frozen():
    footage = encode(filmed(SCENE, noise=0.7, count=40), fps=5, gop=20, kbps=20)
    decoder = av.CodecContext.create("h264", "r")
    packets = [*(chunk.packet() for chunk in footage.chunks), None]
    pictures = [frame.to_ndarray(format="rgb24") for p in packets for frame in decoder.decode(p)]
    assert any(np.array_equal(a, b) for a, b in itertools.pairwise(pictures))
    assert not any(verdict.obscured for _, verdict in watch((pictures, 120)))


def test_night_and_the_switch_to_infrared_are_no_fault():
    infrared = np.repeat(SCENE.mean(axis=2, keepdims=True), 3, axis=2) * 0.5
    spells = [(filmed(SCENE), 10), (filmed(SCENE * 0.2, noise=4), 60), (filmed(infrared), 60)]
    assert not any(verdict.obscured for _, verdict in watch(*spells))


def test_somebody_standing_in_front_of_the_lens_is_no_fault():
    assert not changes(watch(*[(filmed(SCENE), 10), (filmed(SPOILT[COVERED]), 20)] * 3))


def test_a_glimpse_does_not_put_the_fault_off_or_end_it():
    verdicts = watch(*[(filmed(SPOILT[COVERED]), 12), (filmed(SCENE), 2)] * 8)
    assert [(time_s < 60, verdict.fault) for time_s, verdict in changes(verdicts)] == [
        (True, COVERED)
    ]


def test_a_lasting_change_of_trouble_changes_the_cause():
    verdicts = watch((filmed(SPOILT[DARK]), 60), (filmed(SPOILT[COVERED]), 60))
    assert [verdict.fault for _, verdict in changes(verdicts)] == [DARK, COVERED]


def test_at_a_frame_a_minute_one_repeat_or_one_bad_frame_is_no_fault():
    a, b, c = filmed(SCENE, count=3)
    dark = filmed(SPOILT[DARK])[0]
    assert not changes(watch(([a, b, b, c, dark, a, b], 7 * 60), interval_s=60))
    assert watch(([a, b, b, b], 4 * 60), interval_s=60)[-1][1].fault == FROZEN


@pytest.mark.parametrize("shape", [(1, 1, 3), (16, 640, 3), (768, 1024, 3)])
def test_any_size_of_blank_picture_is_obscured(shape):
    assert PictureCheck().update(np.full(shape, 128, np.uint8), 0).obscured
