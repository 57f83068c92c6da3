from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from skimage.color import rgb2lab

import tsdpc
from tests.tsdpc import reference
from tests.tsdpc.scenes import noise, scene


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("count", "depth", "n_centers"), [(500, 0, None), (12, 0, None), (300, 1, 16), (90, 3, 5)]
)
def test_clustering_agrees_with_numpy(seed, count, depth, n_centers):
    features = scene(seed + 100)[0][..., :depth] / 3
    result = tsdpc.segment(scene(seed)[0], count, features=features, n_centers=n_centers)
    plain = reference.cluster(result.positions, result.means, n_centers)
    assert_allclose(result.entropy, plain.entropy, atol=1e-4)
    assert result.cutoff == pytest.approx(plain.cutoff)
    assert_allclose(result.density, plain.density, rtol=1e-4)
    # Densities equal to eight digits may swap places, and take a few superpixels with them.
    assert (result.clusters == plain.clusters).mean() > 0.97
    # From the same densities, the rest is exact.
    d_lab = reference.normalized_distances(result.means)
    plain = reference.peaks(result.density, d_lab, n_centers)
    assert_allclose(result.delta, plain.delta, atol=1e-5)
    assert_allclose(result.gamma, plain.gamma, atol=1e-4)
    assert_array_equal(result.centers, plain.centers)
    assert_array_equal(result.clusters, plain.clusters)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(1, 70), st.integers(1, 130), st.integers(1, 600), st.integers(0, 3))
def test_result_describes_its_superpixels(height, width, count, depth):
    image = scene(count, height, width)[0] if count % 2 else noise(count, height, width)
    features = noise(count + 1, height, width)[..., :depth] - 100.0
    result = tsdpc.segment(image, count, features=features)
    superpixels = result.superpixels
    assert_array_equal(superpixels, tsdpc.slic(image, count))
    assert_array_equal(result.labels, result.clusters[superpixels])
    assert_array_equal(result.clusters[result.centers], np.arange(len(result.centers)))
    assert_array_equal(result.sizes, np.bincount(superpixels.ravel()))
    places = np.dstack(np.mgrid[:height, :width])
    assert_allclose(result.positions, reference.means(superpixels, places), atol=1e-4)
    values = np.dstack([rgb2lab(image), features])
    assert_allclose(result.means, reference.means(superpixels, values), atol=0.1)


def test_smoke_sized_patch_is_split_from_its_background():
    image = np.full((90, 120, 3), (40, 90, 30), np.uint8)
    image[20:60, 30:70] = 200
    result = tsdpc.segment(image)
    assert_array_equal(result.labels, image[..., 0] == 200)


def test_a_feature_splits_what_colour_cannot():
    evidence = np.zeros((100, 100), np.float32)
    evidence[20:40, 50:80] = 150
    result = tsdpc.segment(np.full((100, 100), 128, np.uint8), 100, features=evidence)
    assert_array_equal(result.labels, evidence > 0)


@pytest.mark.parametrize("count", [1, 7, 32])
def test_number_of_centers_can_be_fixed(count):
    assert len(np.unique(tsdpc.segment(scene(0)[0], n_centers=count).labels)) == count


def test_more_centers_than_superpixels():
    result = tsdpc.segment(noise(0, 4, 4), n_centers=10**30)
    assert 15 <= len(result.centers) <= 16  # Eq. 3 makes the closest pair's distance 0


@pytest.mark.parametrize("n_centers", [None, 16])
@pytest.mark.parametrize(
    ("shape", "count"), [((1, 1), 500), ((1, 2), 500), ((97, 131), 500), ((2160, 3840), 6)]
)
def test_flat_image_is_one_cluster(shape, count, n_centers):
    image = np.full((*shape, 3), (201, 37, 118), np.uint8)
    result = tsdpc.segment(image, count, features=np.full(shape, 37.3), n_centers=n_centers)
    assert len(result.centers) == 1
    assert not result.labels.any()
    assert all(np.isfinite(value).all() for value in asdict(result).values())


def test_threads_give_the_same_results_as_one():
    images = [scene(seed, 60 + 7 * seed, 200 - 9 * seed)[0] for seed in range(8)]
    alone = [asdict(tsdpc.segment(image)) for image in images]
    with ThreadPoolExecutor(8) as pool:
        together = [asdict(result) for result in pool.map(tsdpc.segment, images * 10)]
    assert_equal(together, alone * 10)
