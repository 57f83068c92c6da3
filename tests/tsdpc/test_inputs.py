import numpy as np
import pytest

import tsdpc
from tests.tsdpc.scenes import scene

RGB = scene(3, 48, 64)[0]
GREY = RGB[..., 0]


@pytest.mark.parametrize(
    "image",
    [
        np.dstack([RGB, GREY]),
        RGB / 255,
        (RGB / 255).astype(np.float32),
        (RGB / 255).astype(np.float16),
        np.asfortranarray(RGB),
        RGB[::-1, :, ::-1].copy()[::-1, :, ::-1],
        RGB.repeat(2, axis=1)[:, ::2],
        np.frombuffer(RGB.tobytes(), np.uint8).reshape(RGB.shape),
    ],
    ids=["rgba", "float64", "float32", "float16", "fortran", "reversed", "strided", "read-only"],
)
def test_every_form_of_an_image_gives_the_same_result(image):
    assert np.array_equal(tsdpc.segment(image, 50).means, tsdpc.segment(RGB, 50).means)


@pytest.mark.parametrize("image", [GREY, GREY[..., None], GREY / 255])
def test_grey_is_rgb_with_equal_channels(image):
    means = tsdpc.segment(image, 50).means
    assert np.array_equal(means, tsdpc.segment(np.dstack([GREY] * 3), 50).means)
    assert not means[:, 1:].any()


@pytest.mark.parametrize(
    ("image", "error", "words"),
    [
        (np.zeros(5, np.uint8), ValueError, r"H x W .* not \(5,\)"),
        (np.zeros((3, 8, 8), np.uint8), ValueError, r"not \(3, 8, 8\)"),
        (np.zeros((0, 8, 3), np.uint8), ValueError, r"not \(0, 8, 3\)"),
        (None, ValueError, "image must be"),
        (np.zeros((1, 70_000), np.uint8), ValueError, "65,535"),
        (np.broadcast_to(np.uint8(0), (20_000, 20_000)), ValueError, "250,000,000"),
        (np.array([[0.5, np.nan]]), ValueError, "NaN"),
        (np.array([[0.5, np.inf]]), ValueError, "infinity"),
        (RGB.astype(float), ValueError, "from 0 to 1"),
        (RGB / 127.5 - 1, ValueError, "from 0 to 1"),
        (RGB.astype(np.int64), TypeError, "not int64"),
    ],
)
@pytest.mark.parametrize("function", [tsdpc.slic, tsdpc.segment])
def test_bad_image_is_explained(function, image, error, words):
    with pytest.raises(error, match=words):
        function(image)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"n_superpixels": 0}, ValueError, "n_superpixels must be at least 1"),
        ({"n_superpixels": 2.5}, TypeError, "n_superpixels must be a whole number"),
        ({"n_centers": 0}, ValueError, "n_centers must be at least 1"),
        ({"features": GREY.T}, ValueError, "features must be 48 x 64"),
        ({"features": np.where(np.eye(48, 64), np.nan, 0)}, ValueError, "features hold NaN"),
        ({"features": np.where(np.eye(48, 64), np.inf, 0)}, ValueError, "infinity"),
        ({"features": GREY * 1e30}, ValueError, "beyond"),
    ],
)
def test_bad_option_is_explained(options, error, words):
    with pytest.raises(error, match=words):
        tsdpc.segment(RGB, **options)


def test_clustering_that_would_take_hours_is_refused():
    with pytest.raises(ValueError, match="at most 100,000"):
        tsdpc.segment(np.zeros((1000, 1000), np.uint8), 10**6)
