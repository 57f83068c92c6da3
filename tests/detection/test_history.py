import numpy as np
import pytest

from monitor.detection.history import History

AGES_S = (0.4, 1.2, 4, 15, 60)


def flat(level):
    return np.full((16, 32, 3), level, np.uint8)


def pattern(seed):
    return np.random.default_rng(seed).integers(0, 256, (10, 16, 1), np.uint8).repeat(3, 2)


def watch(history, pictures, start_s=0, fps=5, keep_background=False):
    for index, picture in enumerate(pictures):
        planes = history.planes(picture, start_s + index / fps, keep_background=keep_background)
    return planes


def test_colour_planes_are_the_picture():
    picture = np.random.default_rng(0).integers(0, 256, (16, 32, 3), np.uint8)
    assert np.array_equal(watch(History(AGES_S), [picture])[:3], picture.transpose(2, 0, 1))


@pytest.mark.parametrize("fps", [1, 2.5])
def test_earlier_planes_have_about_the_wanted_ages(fps):
    planes = watch(History(AGES_S), map(flat, range(250)), fps=fps)
    ages_s = (249 - planes[3:, 0, 0]) / fps
    assert ages_s == pytest.approx(np.maximum(AGES_S, 1 / fps), rel=0.2)


def test_the_background_does_not_absorb_confirmed_smoke():
    history = History(AGES_S)
    watch(history, [flat(10)] * 100, fps=1)
    planes = watch(history, [flat(200)] * 300, start_s=100, fps=1, keep_background=True)
    assert planes[3:, 0, 0].tolist() == [200, 200, 200, 200, 10]


def test_a_moved_camera_starts_afresh_but_a_dimmed_lamp_does_not():
    for after, background in ((pattern(1), pattern(1)), (pattern(0) // 2, pattern(0))):
        planes = watch(History(AGES_S), [pattern(0)] * 20 + [after] * 10)
        assert np.array_equal(planes[-1], background[..., 0])


def test_smoke_that_was_seen_coming_is_not_a_new_view():
    history = History(AGES_S)
    for index, picture in enumerate([pattern(0)] * 20 + [pattern(0) * 0 + 150] * 10):
        planes = history.planes(picture, index / 5, keep_background=False)
        history.note_smoke(0.3)
    assert np.array_equal(planes[-1], pattern(0)[..., 0])


def test_the_shape_may_change():
    assert watch(History(AGES_S), [flat(1), pattern(0)]).shape == (8, 10, 16)


def test_the_switch_to_or_from_infrared_starts_afresh():
    night = pattern(0).repeat(16, 0).repeat(16, 1) // 2 + 60
    day = night.copy()
    day[:80, :, 0] += 20
    day[80:, :, 2] += 20
    for before, after in ((day, night), (night, day)):
        planes = watch(History(AGES_S), [before] * 20 + [after] * 10)
        assert np.array_equal(planes[-1], planes[3])
