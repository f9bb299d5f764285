"""Rows of many columns, like embeddings: topics of very unequal size, or one cloud."""

import numpy as np

from clustval.datasets.draws import count, log_uniform, pick


def topics(rng):
    """Return the points, and the labels of the topics and perhaps of their families."""
    n, d = count(rng, 300, pick(rng, [1500, 5000])), count(rng, 30, 500)
    k = count(rng, 3, n // 8)
    shares = (np.arange(k) + log_uniform(rng, 2, 50)) ** -rng.uniform(0, 1.2)
    labels = rng.choice(k, n, p=shares / shares.sum())
    families, kinship = rng.integers(max(1, k // count(rng, 3, 20)), size=k), rng.uniform(0, 0.75)
    centers = kinship * rng.normal(size=(k, d))[families]
    centers += (1 - kinship**2) ** 0.5 * rng.normal(size=(k, d))
    widths = log_uniform(rng, 0.2, 0.45) * d**0.25 * rng.lognormal(0, rng.uniform(0, 0.15), k)
    points = centers[labels] + rng.normal(size=(n, d)) * widths[labels, None]
    if rng.random() < 0.5:  # each topic varies along a few axes of its own
        for _ in range(3):
            axes = rng.normal(size=(k, d)) * rng.uniform(0.05, 0.3)
            points += rng.normal(size=(n, 1)) * axes[labels]
    return _finished(rng, points * _spectrum(rng, d, 0.35)), (labels,)


def cloud(rng):
    n, d = count(rng, 60, 3000), count(rng, 30, 800)
    rank = pick(rng, [d, count(rng, 2, d)])
    points = rng.standard_t(pick(rng, [5, 100, 100]), (n, rank)) * _spectrum(rng, rank, 1.2)
    if rank < d or rng.random() < 0.6:
        points = points @ rng.normal(size=(rank, d))
        points += rng.normal(size=(n, d)) * points.std() * log_uniform(rng, 0.05, 1)
    points *= rng.lognormal(0, pick(rng, [0, 0, 0.3]), (n, 1))
    if rng.random() < 0.2:
        points = np.maximum(points, 0)
    return _finished(rng, points), (np.zeros(n, np.int64),)


def _spectrum(rng, d, steepest):
    return np.arange(1, d + 1) ** -rng.uniform(0, steepest)


def _finished(rng, points):
    points = points + rng.normal(size=points.shape[1]) * points.std() * pick(rng, [0, 0.5])
    lengths = np.linalg.norm(points, axis=1, keepdims=True) + 1e-9
    return points / lengths if rng.random() < 0.6 else points
