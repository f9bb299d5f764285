"""Kinds of data made by disturbing another kind."""

import numpy as np
from numpy.random import Generator

from clustval.datasets import curves, draws, mixtures, scenes, tabular
from clustval.datasets.draws import count, log_uniform, pick
from clustval.datasets.labelled import Sketch

CLOUDS = (mixtures.round_clouds, mixtures.round_clouds, mixtures.skewed, mixtures.solids)
CURVES = (curves.rings, curves.arcs, curves.lines, curves.spirals, scenes.enclosed)


def outliers(rng: Generator, n: int) -> Sketch:
    """Clusters with a few stray rows, or tiny groups that may count as clusters or as noise."""
    in_groups = rng.random() < 0.6
    n_places = count(rng, 1, 5, n / 100) if in_groups else count(rng, 1, 15, n / 40)
    sizes = rng.integers(3, max(4, min(12, n // 50)), n_places) if in_groups else [1] * n_places
    sketch = pick(rng, [*CLOUDS, *CURVES, scenes.scene])(rng, n - sum(sizes))
    middle = sketch.points.mean(axis=0)
    radius = np.linalg.norm(sketch.points - middle, axis=1).max()
    # Each lies further out than the last, so that no two groups meet.
    distances = radius * (log_uniform(rng, 1.2, 2.5) + 0.2 * np.arange(n_places)[:, None])
    places = middle + distances * draws.directions(rng, n_places, len(middle))
    strays = [
        rng.normal(place, 0.02 * radius, (size, len(middle))) for place, size in zip(places, sizes)
    ]
    if not in_groups:
        return sketch.with_noise(np.vstack(strays))
    as_clusters = np.arange(len(sketch.groups) + n_places)
    as_noise = np.where(as_clusters < len(sketch.groups), as_clusters, -1)
    return Sketch([*sketch.groups, *strays], (as_noise, as_clusters))


def noisy_curves(rng: Generator, n: int) -> Sketch:
    """Rings, arcs, lines or spirals in background noise."""
    n_noise = int(n * rng.uniform(0.03, 0.18))
    sketch = pick(rng, CURVES)(rng, n - n_noise)
    return sketch.with_noise(draws.background(rng, sketch.points, n_noise))


def bent(rng: Generator, n: int) -> Sketch:
    """Flat shapes bent and turned into 3 to 20 columns."""
    sketch = pick(rng, [*CURVES, scenes.scene, scenes.scene])(rng, n)
    flat = sketch.points - sketch.points.mean(axis=0)
    flat /= flat.std()
    curved = np.column_stack([flat, rng.uniform(0, 1) * np.sin(flat @ rng.normal(0, 0.8, 2))])
    points = curved @ draws.rotation(rng, 3, count(rng, 3, 20))
    return sketch.moved_to(points + rng.normal(0, 0.015 / points.shape[1] ** 0.5, points.shape))


def irrelevant_columns(rng: Generator, n: int) -> Sketch:
    """Clusters in some columns, and noise in up to three times as many others."""
    sketch = pick(rng, CLOUDS)(rng, n)
    d = sketch.points.shape[1]
    within = np.mean([group.std(axis=0).mean() for group in sketch.groups])
    extra = tabular.unrelated_columns(rng, n, count(rng, 1, 3 * d)) * within * rng.uniform(0.6, 1.5)
    return sketch.moved_to(rng.permutation(np.hstack([sketch.points, extra]), axis=1))


def mixed_units(rng: Generator, n: int) -> Sketch:
    """Clusters whose columns are in units up to 100,000 times apart."""
    sketch = pick(rng, CLOUDS)(rng, n)
    return sketch.moved_to(tabular.in_mixed_units(rng, sketch.points))
