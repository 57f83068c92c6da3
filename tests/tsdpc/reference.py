"""The method in plain NumPy and float64, with no thought for speed. The kernels must agree."""

from types import SimpleNamespace

import numpy as np

CUTOFFS = np.arange(1, 21) * 0.05


def slic(lab, rows, columns, compactness=10, iterations=4, side=4):
    """Each pixel's nearest centre, before the clusters are made connected."""
    height, width = lab.shape[:2]
    step_y, step_x = height / rows, width / columns
    scale = compactness / np.sqrt(step_y * step_x)
    y, x = np.mgrid[:height, :width]
    pixels = np.dstack([lab, y * scale, x * scale])
    home_y, home_x = (np.mgrid[:rows, :columns].reshape(2, -1) + 0.5) * [[step_y], [step_x]] - 0.5
    centers = np.zeros((rows * columns, 5))
    centers[:, 3], centers[:, 4] = home_y * scale, home_x * scale

    def nearest(y, x):
        in_reach = (abs(y[:, None] - home_y) <= step_y) & (abs(x[:, None] - home_x) <= step_x)
        squares = ((pixels[y, x][:, None] - centers) ** 2).sum(axis=2)
        return np.where(in_reach, squares, np.inf).argmin(axis=1)

    sample_y = (np.arange(rows * side) + 0.5) * step_y / side - 1e-6
    sample_x = (np.arange(columns * side) + 0.5) * step_x / side - 1e-6
    sample_y, sample_x = np.reshape(np.meshgrid(sample_y, sample_x), (2, -1)).astype(int)
    for _ in range(iterations):
        choices = nearest(sample_y, sample_x)
        for center in np.unique(choices):
            centers[center] = pixels[sample_y, sample_x][choices == center].mean(axis=0)
    return nearest(y.ravel(), x.ravel()).reshape(height, width)


def means(superpixels, values):
    values = values.reshape(superpixels.size, -1)
    sizes = np.bincount(superpixels.ravel())
    return np.stack([np.bincount(superpixels.ravel(), axis) / sizes for axis in values.T], axis=1)


def normalized_distances(points):
    """Eq. 3, with the extremes taken over pairs of different points."""
    points = points.astype(float)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    pairs = distances[~np.eye(len(points), dtype=bool)]
    return np.maximum(distances - pairs.min(), 0) / (pairs.max() - pairs.min())


def density(d, d_lab, cutoff):
    """Eq. 4."""
    return (np.exp(-((d / cutoff) ** 2)) * (d_lab <= cutoff)).sum(axis=1)


def entropy(rho):
    """Eq. 6."""
    shares = rho / rho.sum()
    return -(shares * np.log(shares)).sum()


def count_centers(gamma):
    """Eq. 9."""
    g = np.sort(gamma)[::-1]
    g = (g - g[-1]) / (g[0] - g[-1])
    i = np.arange(2, len(g))
    tan_alpha, tan_beta = (1 - g[i - 1]) / (i - 1), g[i - 1] / (len(g) - i)
    return i[np.argmax(abs(tan_alpha - tan_beta) / (i - 1) ** 2)]


def peaks(rho, d_lab, n_centers=None):
    """Eq. 7-9 and the assignment."""
    order = np.argsort(-rho, kind="stable")
    delta, parents = np.empty(len(rho)), {}
    delta[order[0]] = d_lab[order[0]].max()
    for rank, i in enumerate(order[1:], start=1):
        parents[i] = order[d_lab[i, order[:rank]].argmin()]
        delta[i] = d_lab[i, parents[i]]
    gamma = rho * delta
    centers = np.argsort(-gamma, kind="stable")[: n_centers or count_centers(gamma)]
    clusters = np.full(len(rho), -1)
    clusters[centers] = np.arange(len(centers))
    for i in order:
        if clusters[i] < 0:
            clusters[i] = clusters[parents[i]]
    return SimpleNamespace(delta=delta, gamma=gamma, centers=centers, clusters=clusters)


def cluster(positions, colors, n_centers=None):
    d, d_lab = normalized_distances(positions), normalized_distances(colors)
    entropies = np.array([entropy(density(d, d_lab, cutoff)) for cutoff in CUTOFFS])
    cutoff = CUTOFFS[entropies.argmin()]
    rho = density(d, d_lab, cutoff)
    found = peaks(rho, d_lab, n_centers)
    return SimpleNamespace(entropy=entropies, cutoff=cutoff, density=rho, **vars(found))
