"""Fuzzy c-means and its indices, written slowly from their definitions."""

from itertools import combinations
from math import exp, log, sqrt
from statistics import fmean, median

import numpy as np


def squared(a, b):
    return float(sum((p - q) ** 2 for p, q in zip(a, b)))


def memberships(points, centers, m):
    def of(point):
        d = [squared(point, center) for center in centers]
        if 0 in d:
            return [(each == 0) / d.count(0) for each in d]
        return [1 / sum((each / other) ** (1 / (m - 1)) for other in d) for each in d]

    return np.array([of(point) for point in points])


def centers_of(points, shares, m):
    return np.array([np.average(points, axis=0, weights=column**m) for column in shares.T])


def indices(points, shares, centers, m):
    n, c = shares.shape
    u, pairs = shares.T, list(combinations(range(c), 2))
    d = np.array([[squared(point, center) for point in points] for center in centers])
    s = [[squared(a, b) for b in centers] for a in centers]
    g = [squared(center, points.mean(axis=0)) for center in centers]
    gaps = [s[i][k] for i, k in pairs]
    sizes, squares = u.sum(axis=1), (u**2).sum(axis=1)
    stretched = [s[i][k] * max(sizes[i] / sizes[k], sizes[k] / sizes[i]) for i, k in pairs]
    objective, pc = (u**m * d).sum(), squares.sum() / n
    overlap = sum(np.minimum(u[i], u[k]).mean() for i, k in pairs)
    nearest = [min(s[i][k] for k in range(c) if k != i) for i in range(c)]
    doubts = [(1 - max(u[:, j])) / sqrt(min(d[:, j])) for j in range(n) if min(d[:, j]) > 0]
    return {
        "hy": (objective + overlap / c) / ((u**m).sum(axis=1).min() + min(gaps)),
        "partition_coefficient": pc,
        "partition_entropy": -sum(each * log(each) for each in u.flat if each) / n,
        "modified_partition_coefficient": 1 - c / (c - 1) * (1 - pc),
        "xie_beni": objective / (n * min(gaps)),
        "chen_linkens": u.max(axis=0).mean() - overlap / len(pairs),
        "bensaid": sum((u[i] ** m @ d[i]) / (sizes[i] * sum(s[i])) for i in range(c)),
        "fukuyama_sugeno": objective - sum(g[i] * sum(u[i] ** m) for i in range(c)),
        "kwon": ((u**2 * d).sum() + fmean(g)) / min(gaps),
        "pcaes": sum(squares[i] / max(squares) - exp(-nearest[i] / fmean(g)) for i in range(c)),
        "hf": (objective + fmean(gaps)) / (n / (2 * c) * (min(gaps) + median(gaps))),
        "zhu": sum(doubts) / (2 * fmean(map(sqrt, g))),
        "imi": sum(u[i] ** 2 @ d[i] / sizes[i] for i in range(c))
        / (min(stretched) + median(stretched)),
    }


def ecs(points, fits, m):
    """`fits` holds the memberships and centres of each candidate."""

    def parts(u, centers):
        d = np.array([[squared(point, center) for center in centers] for point in points])
        g = fmean(squared(center, points.mean(axis=0)) for center in centers)
        pc = (u**2).sum() / len(u)
        return (u * d).sum() / len(u) / g, np.log(u**m + (1 - u) ** m).sum() / len(u) / (1 - m) / pc

    sc, pec = np.transpose([parts(*fit) for fit in fits])
    return (sc - sc.min()) / np.ptp(sc) + (pec - pec.min()) / np.ptp(pec)
