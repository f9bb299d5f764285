"""Kinds of data that look like tables of measurements and like embeddings."""

import numpy as np
from numpy.random import Generator

from clustval.datasets import clouds, draws
from clustval.datasets.draws import count, log_uniform, pick
from clustval.datasets.labelled import Sketch
from clustval.runtime.arrays import Floats

PROFILES = (clouds.gaussian, clouds.gaussian, clouds.skewed, clouds.heavy_tailed, clouds.peaked)


def table(rng: Generator, n: int) -> Sketch:
    """Overlapping classes in 4 to 60 correlated columns: skewed, rounded, binary or irrelevant."""
    d, k = count(rng, 4, 60, max(4, n / 5)), count(rng, 2, 10, n / 40)
    n_factors = count(rng, 2, 8, min(d - 1, k + 3))
    classes = clouds.mixture(
        rng,
        draws.sizes(rng, n, k, ratio=12),
        n_factors,
        log_uniform(rng, 1.3, 2.8),
        profile=pick(rng, PROFILES),
        stretch=log_uniform(rng, 1.2, 4),
        width_ratio=log_uniform(rng, 1.2, 3),
        slack=pick(rng, [1.2, 2, 4]),
    )
    if rng.random() < 0.3:
        classes = _growing(rng, classes)
    sketch = Sketch(classes)
    n_unrelated = int((d - n_factors - 1) * pick(rng, [0, 0, 0.2, 0.4]))
    measured = _measurements(rng, sketch.points, d - n_unrelated)
    points = _recorded(rng, np.hstack([measured, unrelated_columns(rng, n, n_unrelated)]))
    return sketch.moved_to(rng.permutation(points, axis=1))


def _growing(rng: Generator, classes: list[Floats]) -> list[Floats]:
    """Bend the classes so that those further along one direction are also more spread out."""
    everything = np.vstack(classes)
    middle, axis = everything.mean(axis=0), classes[0].mean(axis=0) - classes[-1].mean(axis=0)
    axis *= rng.uniform(0.15, 0.5) / (everything @ axis).std()
    return [
        (each - middle) * np.exp((each - middle) @ axis).clip(0.6, 4)[:, None] for each in classes
    ]


def _measurements(rng: Generator, factors: Floats, d: int) -> Floats:
    """Return columns that each mix the hidden factors, with an error of their own."""
    n, n_factors = factors.shape
    loadings = draws.rotation(rng, n_factors, d) * (d / n_factors) ** 0.5
    # More columns average out more error, so each may have more without merging the classes.
    error = rng.uniform(0.15, 0.5) * (d / n_factors) ** 0.4 * draws.spread(rng, d, 3)
    # Causes that the classes share, such as overall size, correlate the columns within a class.
    n_shared = count(rng, 1, max(1, d // 3))
    shared = clouds.heavy_tailed(rng, n, n_shared) @ draws.directions(rng, n_shared, d)
    shared *= rng.uniform(0, 1.2) * (d / n_factors) ** 0.5
    errors = pick(rng, [clouds.gaussian, clouds.gaussian, clouds.heavy_tailed])(rng, n, d) * error
    if rng.random() < 0.25:  # a few rows are far off in a few columns
        errors[np.outer(rng.random(n) < 0.015, rng.random(d) < 0.3)] *= rng.uniform(5, 20)
    return factors @ loadings + shared + errors


def unrelated_columns(rng: Generator, n: int, d: int) -> Floats:
    return pick(rng, [clouds.gaussian, clouds.boxy, clouds.skewed])(rng, n, d)


def _standardised(points: Floats) -> Floats:
    centred = points - points.mean(axis=0)
    centred /= centred.std(axis=0)
    return centred


def in_mixed_units(rng: Generator, points: Floats) -> Floats:
    d = points.shape[1]
    return (points + rng.uniform(0, 6, d) * points.std(axis=0)) * 10 ** rng.uniform(-2, 3, d)


def _recorded(rng: Generator, points: Floats, binary: bool = True) -> Floats:
    """Return the columns as a person would have recorded them."""
    d = points.shape[1]
    widths = points.std(axis=0)
    points = _standardised(points)
    skew = rng.uniform(0.1, 0.7, d)
    points = np.where(
        rng.random(d) < pick(rng, [0, 0.3, 0.8]), np.exp(skew * points) / skew, points
    )
    if binary and d >= 8 and rng.random() < 0.3:
        flags = rng.permutation(d)[: count(rng, 1, d // 4)]
        cuts = np.quantile(points[:, flags], rng.uniform(0.5, 0.9), axis=0)
        points[:, flags] = 2 * (points[:, flags] > cuts)
    steps = 0.03 * 10 ** rng.random(d)
    rounded = rng.random(d) < pick(rng, [0, 0.4, 1])
    points = np.where(rounded, np.round(points / steps) * steps, points)
    return pick(rng, [points * widths, _standardised(points), in_mixed_units(rng, points)])


def embedding(rng: Generator, n: int) -> Sketch:
    """Topics among vectors of 24 to 768 columns, often of unit length and grouped in themes."""
    d, k = count(rng, 24, 768), count(rng, 3, 50, n / 25)
    rank = min(d, 48)
    spectrum = np.arange(1, rank + 1) ** -rng.uniform(0.1, 0.5)
    spectrum /= np.linalg.norm(spectrum)
    centres = draws.directions(rng, k, rank) * spectrum * rank**0.5
    levels = [np.arange(k)]
    if k >= 6 and rng.random() < 0.35:
        levels.append(np.arange(k) % count(rng, 2, k // 3))
        centres += draws.directions(rng, k, rank)[levels[1]] * rng.uniform(1.2, 2)
    width = log_uniform(rng, 0.35, 1.2)
    groups = []
    for size, centre in zip(draws.sizes(rng, n, k, ratio=15), centres):
        own_axes = draws.directions(rng, 4, rank) * rng.uniform(0.1, 0.25)
        offsets = rng.normal(size=(size, rank)) * spectrum + rng.normal(size=(size, 4)) @ own_axes
        groups.append(centre + offsets * width * rng.lognormal(rng.normal(0, 0.12), 0.2, (size, 1)))
    sketch = Sketch(groups, tuple(levels))
    points = sketch.points @ draws.rotation(rng, rank, d)
    points += rng.normal(0, width * rng.uniform(0.2, 1) / d**0.5, points.shape)
    points += draws.directions(rng, 1, d) * rng.uniform(0, 2)
    if rng.random() < 0.7:
        points /= np.linalg.norm(points, axis=1, keepdims=True)
    return sketch.moved_to(points)


def no_clusters(rng: Generator, n: int) -> Sketch:
    """One cloud in 1 to 50 columns: uniform, Gaussian, skewed or heavy-tailed, often correlated."""
    d = pick(rng, [2, count(rng, 1, 6), count(rng, 3, 50)])
    points = pick(rng, [*PROFILES, clouds.boxy, clouds.boxy, clouds.flat])(rng, n, d)
    if rng.random() < 0.6:
        points *= draws.spread(rng, d, log_uniform(rng, 2, 15))
        points = pick(rng, [points, points @ draws.rotation(rng, d)])
    if rng.random() < 0.3:
        points = _recorded(rng, points, binary=False)
    return Sketch([points])
