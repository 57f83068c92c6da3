"""The methods that the paper compares with. Each maps an RGB image to cluster labels.

The paper names them and gives no settings, so every choice here is ours. Each is asked for two
clusters, the number that TSDPC nearly always finds.
"""

import numpy as np
import pydpc
from scipy.sparse import csgraph
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from skfuzzy import cmeans
from skimage import color, filters, segmentation
from sklearn.cluster import KMeans
from sklearn.preprocessing import minmax_scale

import tsdpc


def _lab_pixels(image):
    return color.rgb2lab(image).reshape(-1, 3)


def fcm(image):
    """Fuzzy c-means on Lab pixels, with the usual fuzziness of 2."""
    memberships = cmeans(_lab_pixels(image).T, 2, 2, error=0.05, maxiter=100, seed=0)[1]
    return memberships.argmax(axis=0).reshape(image.shape[:2])


def k_means(image):
    """K-means on Lab pixels."""
    return KMeans(2, random_state=0).fit_predict(_lab_pixels(image)).reshape(image.shape[:2])


def mean_iteration_threshold(image):
    """The grey level midway between the means of the two sides it makes (Ridler and Calvard)."""
    grey = color.rgb2gray(image)
    return (grey > filters.threshold_isodata(grey)).astype(int)


def watershed(image):
    """Flood the gradient from two markers: the outer half of each of Otsu's classes."""
    grey = filters.gaussian(color.rgb2gray(image))
    bright = grey > filters.threshold_otsu(grey)
    markers = (grey <= np.median(grey[~bright])) + 2 * (grey >= np.median(grey[bright]))
    return segmentation.watershed(filters.sobel(grey), markers) - 1


def pso(image, particles=20, steps=40):
    """A particle swarm seeks the two Lab colours with the least mean distance to the pixels."""
    rng, pixels = np.random.default_rng(0), _lab_pixels(image)
    sample = rng.choice(pixels, 1000)
    places = rng.choice(sample, (particles, 2))
    speeds, bests, least = np.zeros_like(places), places.copy(), np.full(particles, np.inf)
    for _ in range(steps):
        costs = cdist(places.reshape(-1, 3), sample).reshape(particles, 2, -1).min(1).mean(1)
        better = costs < least
        bests[better], least[better] = places[better], costs[better]
        own, social = 1.49 * rng.random((2, *places.shape))
        speeds = 0.72 * speeds + own * (bests - places) + social * (bests[least.argmin()] - places)
        places += speeds
    return cdist(pixels, bests[least.argmin()]).argmin(axis=1).reshape(image.shape[:2])


def _two_peaks(order, parents, gamma):
    """Split a tree of denser neighbours below the point of highest gamma other than its root."""
    second = order[1:][gamma[order[1:]].argmax()]
    clusters = np.zeros(len(order), int)
    for i in order[1:]:
        clusters[i] = i == second or clusters[parents[i]]
    return clusters


def density_peaks(colors):
    """Rodriguez and Laio's clustering with their 2% cutoff; gamma replaces the choice by eye."""
    # pydpc refuses a picture in which 2% of the pairs have the very same colour.
    jitter = np.random.default_rng(0).normal(0, 1e-4, colors.shape)
    graph = pydpc.Cluster(colors + jitter, autoplot=False)
    return _two_peaks(graph.order, graph.neighbour, graph.density * graph.delta)


def dpc(image):
    """Classic density peaks on the Lab colours of TSDPC's superpixels."""
    regions = tsdpc.segment(image)
    return density_peaks(regions.means)[regions.superpixels]


def pgdpc(image, k=20):
    """Peak-graph density peaks (Guan et al., 2021) on the Lab colours of TSDPC's superpixels.

    Points climb to local peaks through their k nearest neighbours. Peaks are as far apart as the
    fewest hops between them, along those climbs and across mutual neighbours.
    """
    regions = tsdpc.segment(image)
    colors = minmax_scale(regions.means)
    n = len(colors)
    distances, neighbors = KDTree(colors).query(colors, k + 1)
    density = np.exp(-distances[:, 1:]).sum(axis=1)
    order = np.argsort(-density, kind="stable")
    ranks = np.argsort(order)
    denser = ranks[neighbors] < ranks[:, None]
    is_peak, parents = ~denser.any(axis=1), neighbors[np.arange(n), denser.argmax(axis=1)]
    summits = np.arange(n)
    for i in order[~is_peak[order]]:
        summits[i] = summits[parents[i]]
    near = np.zeros((n, n), bool)
    near[np.arange(n)[:, None], neighbors] = True
    links = near & near.T & (summits[:, None] != summits)
    links[~is_peak, parents[~is_peak]] = True
    peaks = order[is_peak[order]]
    hops = csgraph.shortest_path(links, directed=False, unweighted=True, indices=peaks)[:, peaks]
    hops[np.isinf(hops)] = 1.5 * max(hops[np.isfinite(hops)].max(), 1)
    delta = np.zeros(n)
    for rank, peak in enumerate(peaks[1:], start=1):
        delta[peak], parents[peak] = hops[rank, :rank].min(), peaks[hops[rank, :rank].argmin()]
    return _two_peaks(order, parents, density * delta)[regions.superpixels]
