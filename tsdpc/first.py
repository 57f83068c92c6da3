"""Plain kernels for SLIC and density peaks."""

# mypy: ignore-errors
import cv2
import numpy as np
from numba import njit

kernel = njit(nogil=True, cache=True, fastmath=True, error_model="numpy")


def superpixels(rgb, count):
    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab).transpose(2, 0, 1).astype(np.float32, order="C")
    lab[0] *= 100 / 255
    lab[1:] -= 128
    return _slic(lab, count), lab


@kernel
def _slic(lab, count):
    _, h, w = lab.shape
    step = max(1.0, np.sqrt(h * w / count))
    rows, cols = max(1, round(h / step)), max(1, round(w / step))
    n = rows * cols
    sums = np.zeros((n, 6), np.float32)
    labels = np.empty((h, w), np.int32)
    for y in range(h):
        for x in range(w):
            labels[y, x] = y * rows // h * cols + x * cols // w
    weight = np.float32((10 / step) ** 2)
    for _ in range(3):
        sums[:] = 0
        for y in range(0, h, 1 + (step > 6)):
            for x in range(0, w, 1 + (step > 6)):
                k = labels[y, x]
                sums[k, 0] += 1
                sums[k, 1] += y
                sums[k, 2] += x
                for c in range(3):
                    sums[k, 3 + c] += lab[c, y, x]
        best = np.full((h, w), 1e30, np.float32)
        for k in range(n):
            m = sums[k, 0]
            if m == 0:
                continue
            cy, cx = sums[k, 1] / m, sums[k, 2] / m
            cl, ca, cb = sums[k, 3] / m, sums[k, 4] / m, sums[k, 5] / m
            x0, x1 = max(0, int(cx - step)), min(w, int(cx + step) + 1)
            for y in range(max(0, int(cy - step)), min(h, int(cy + step) + 1)):
                for x in range(np.uint64(x0), np.uint64(x1)):
                    d = weight * ((np.float32(y) - cy) ** 2 + (np.float32(x) - cx) ** 2)
                    d += (lab[0, y, x] - cl) ** 2 + (lab[1, y, x] - ca) ** 2
                    d += (lab[2, y, x] - cb) ** 2
                    labels[y, x] = k if d < best[y, x] else labels[y, x]
                    best[y, x] = min(d, best[y, x])
    out = np.full((h, w), -1, np.int32)
    queue = np.empty((h * w, 2), np.int32)
    found = 0
    for y in range(h):
        for x in range(w):
            if out[y, x] >= 0:
                continue
            out[y, x], queue[0, 0], queue[0, 1] = found, y, x
            head, tail = 0, 1
            while head < tail:
                py, px = queue[head, 0], queue[head, 1]
                head += 1
                for dy, dx in ((0, 1), (1, 0), (0, -1), (-1, 0)):
                    v, u = py + dy, px + dx
                    if 0 <= v < h and 0 <= u < w and out[v, u] < 0 and labels[v, u] == labels[y, x]:
                        out[v, u], queue[tail, 0], queue[tail, 1] = found, v, u
                        tail += 1
            if tail < step * step * 0.35 and found:
                near = out[y, x - 1] if x else out[y - 1, x]
                for i in range(tail):
                    out[queue[i, 0], queue[i, 1]] = near
            else:
                found += 1
    return out


@kernel
def describe(labels, lab, extra):
    n, depth = labels.max() + 1, extra.shape[2]
    sizes, sums = np.zeros(n, np.int32), np.zeros((n, 5 + depth))
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            k = labels[y, x]
            sizes[k] += 1
            sums[k, 0] += y
            sums[k, 1] += x
            for c in range(3):
                sums[k, 2 + c] += lab[c, y, x]
            for c in range(depth):
                sums[k, 5 + c] += extra[y, x, c]
    sums /= sizes.reshape(n, 1)
    return sizes, sums[:, :2].astype(np.float32), sums[:, 2:].astype(np.float32)


@kernel
def _distances(points):
    n = len(points)
    out = np.zeros((n, n), np.float32)
    axes = points.T.copy()
    for i in range(n):
        for c in range(len(axes)):
            for j in range(n):
                out[i, j] += (axes[c, j] - points[i, c]) ** 2
    out = np.sqrt(out)
    return out / max(out.max(), np.float32(1e-20))


@kernel
def cluster(positions, means, wanted):
    n = len(means)
    space, colour = _distances(positions), _distances(means)
    rho = np.zeros((20, n))
    table = np.empty((513, 20), np.float32)
    for q in range(513):
        for c in range(20):
            table[q, c] = np.exp(-((q / 512 * 20 / (c + 1)) ** 2))
    for i in range(n):
        total = np.zeros(20, np.float32)
        for j in range(n):
            q, gate = int(space[i, j] * 512 + 0.5), colour[i, j] * np.float32(20)
            for c in range(20):
                total[c] += table[q, c] if gate <= np.float32(c + 1) else np.float32(0)
        rho[:, i] = total
    entropy = np.empty(20)
    for c in range(20):
        share = rho[c] / rho[c].sum()
        entropy[c] = -(share * np.log(share)).sum()
    best = entropy.argmin()
    density = rho[best].astype(np.float32)
    order = np.argsort(-density, kind="mergesort")
    delta, parent = np.empty(n, np.float32), np.zeros(n, np.int32)
    delta[order[0]] = colour[order[0]].max()
    for r in range(1, n):
        i = order[r]
        delta[i] = 2
        for j in order[:r]:
            if colour[i, j] < delta[i]:
                delta[i], parent[i] = colour[i, j], j
    gamma = density * delta
    ranked = np.argsort(-gamma, kind="mergesort")
    count = wanted
    if not wanted and n > 2 and gamma.max() > gamma.min():
        g = (gamma[ranked] - gamma.min()) / (gamma.max() - gamma.min())
        i = np.arange(1, n - 1)
        count = 2 + (np.abs((1 - g[1:-1]) / i - g[1:-1] / (n - 1 - i)) / i**2).argmax()
    centers = ranked[: max(1, min(count, (gamma > 0).sum()))].astype(np.int32)
    clusters = np.full(n, -1, np.int32)
    for c in range(len(centers)):
        clusters[centers[c]] = c
    for i in order:
        if clusters[i] < 0:
            clusters[i] = max(0, clusters[parent[i]])
    return clusters, density, delta, gamma, centers, best, entropy
