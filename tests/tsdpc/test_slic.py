import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import color, measure, segmentation

import tsdpc
from tests.tsdpc import reference
from tests.tsdpc.scenes import noise, scene


def purity(superpixels, classes):
    """The share of pixels in their superpixel's commonest class."""
    counts = np.zeros((superpixels.max() + 1, classes.max() + 1))
    np.add.at(counts, (superpixels, classes), 1)
    return counts.max(axis=1).sum() / classes.size


def test_flat_image_gives_the_grid():
    expected = np.arange(12).reshape(3, 4).repeat(10, axis=0).repeat(10, axis=1)
    assert np.array_equal(tsdpc.slic(np.full((30, 40), 90, np.uint8), 12), expected)


def test_boundary_follows_an_edge_off_the_grid():
    image = np.zeros((20, 40), np.uint8)
    image[:, 27:] = 200
    assert np.array_equal(tsdpc.slic(image, 2), image > 0)


@pytest.mark.parametrize(("seed", "height", "width"), [(0, 60, 80), (1, 103, 139), (2, 150, 200)])
def test_agrees_with_numpy_but_for_the_merged_scraps(seed, height, width):
    image, _ = scene(seed, height, width)
    ours, plain = tsdpc.slic(image, 48), reference.slic(color.rgb2lab(image), 6, 8)
    pieces = measure.label(plain + 1, connectivity=1)
    kept = np.bincount(pieces.ravel())[pieces] >= height * width / 48 / 4
    assert kept.mean() > 0.9
    assert purity(pieces[kept], ours[kept]) > 0.995
    assert purity(ours[kept], pieces[kept]) > 0.995


def test_follows_objects_as_well_as_scikit_image():
    scenes = [scene(seed) for seed in range(6)]
    ours = np.mean([purity(tsdpc.slic(image, 200), objects) for image, objects in scenes])
    theirs = np.mean([purity(segmentation.slic(image, 200), objects) for image, objects in scenes])
    assert ours > theirs - 0.003


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(1, 90), st.integers(1, 150), st.integers(1, 2000), st.booleans())
def test_superpixels_are_connected_and_numbered_without_gaps(height, width, count, smooth):
    image = scene(count, height, width)[0] if smooth else noise(count, height, width)
    superpixels = tsdpc.slic(image, count)
    assert superpixels.shape == (height, width)
    assert np.array_equal(np.unique(superpixels), np.arange(superpixels.max() + 1))
    assert measure.label(superpixels + 1, connectivity=1).max() == superpixels.max() + 1


@pytest.mark.parametrize("shape", [(120, 160), (1, 4000), (4000, 1), (12, 2000)])
@pytest.mark.parametrize("count", [20, 500])
def test_count_is_near_the_one_asked_for(shape, count):
    assert tsdpc.slic(scene(0, *shape)[0], count).max() + 1 == pytest.approx(count, rel=0.25)


def test_more_superpixels_than_pixels_gives_one_each():
    assert np.array_equal(tsdpc.slic(noise(0, 7, 9), 10**30), np.arange(63).reshape(7, 9))
