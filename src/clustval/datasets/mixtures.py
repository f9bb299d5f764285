"""Kinds of data made of clouds."""

import numpy as np
from numpy.random import Generator

from clustval.datasets import clouds, draws
from clustval.datasets.clouds import mixture
from clustval.datasets.draws import count, log_uniform, pick
from clustval.datasets.labelled import Sketch

COLUMNS = (2, 2, 2, 2, 2, 3, 3, 4, 5, 8, 12)


def _few(
    rng: Generator, n: int, profile: clouds.Profile, stretch: float, closest: float = 1.8
) -> Sketch:
    sizes = draws.sizes(rng, n, count(rng, 2, 14, n / 25))
    separation = log_uniform(rng, closest, 5)
    d = pick(rng, COLUMNS)
    return Sketch(mixture(rng, sizes, d, separation, profile=profile, stretch=stretch))


def round_clouds(rng: Generator, n: int) -> Sketch:
    """Round Gaussian clusters, from touching to far apart."""
    return _few(rng, n, clouds.gaussian, stretch=1)


def stretched(rng: Generator, n: int) -> Sketch:
    """Long Gaussian clusters, parallel or at any angle."""
    return _few(rng, n, clouds.gaussian, stretch=log_uniform(rng, 4, 16), closest=2.1)


def skewed(rng: Generator, n: int) -> Sketch:
    """Clusters with a tail on one side."""
    return _few(rng, n, clouds.skewed, stretch=2.5, closest=2)


def heavy_tailed(rng: Generator, n: int) -> Sketch:
    """Clusters with a dense core and far-flung members."""
    return _few(rng, n, pick(rng, [clouds.heavy_tailed, clouds.peaked]), stretch=2)


def solids(rng: Generator, n: int) -> Sketch:
    """Evenly filled balls, boxes and rods."""
    profile = pick(rng, [clouds.flat, clouds.boxy])
    return _few(rng, n, profile, stretch=pick(rng, [1, 3, 8]), closest=2.7)


def touching(rng: Generator, n: int) -> Sketch:
    """A few clusters that overlap, with only a dip in density between them."""
    sizes = draws.sizes(rng, n, count(rng, 2, 9, n / 60), ratio=3)
    d, separation = pick(rng, COLUMNS[:-2]), rng.uniform(1.45, 2.1)
    return Sketch(mixture(rng, sizes, d, separation, stretch=pick(rng, [1, 2, 4]), slack=1.15))


def mixed_gaps(rng: Generator, n: int) -> Sketch:
    """Clusters of which some overlap while others lie far off."""
    sizes = draws.sizes(rng, n, count(rng, 3, 10, n / 40), ratio=4)
    clusters = mixture(
        rng,
        sizes,
        pick(rng, COLUMNS[2:]),
        rng.uniform(1.4, 1.9),
        profile=pick(rng, [clouds.gaussian, clouds.gaussian, clouds.peaked]),
        stretch=pick(rng, [1, 2.5, 5]),
        width_ratio=pick(rng, [1.3, 2.5]),
        slack=1.3,
    )
    middle, width = np.vstack(clusters).mean(axis=0), np.mean([c.std(axis=0) for c in clusters])
    # The outermost move further out, so that they meet no other.
    by_distance = np.argsort([-np.linalg.norm(c.mean(axis=0) - middle) for c in clusters])
    for far in by_distance[: count(rng, 1, max(1, len(sizes) // 2))]:
        outwards = clusters[far].mean(axis=0) - middle
        clusters[far] += outwards / np.linalg.norm(outwards) * width * rng.uniform(3, 12)
    return Sketch(clusters)


def uneven(rng: Generator, n: int) -> Sketch:
    """Clusters of very different sizes and densities."""
    k = count(rng, 2, 10, n / 40)
    size_ratio, width_ratio = pick(rng, [(60, 1.5), (60, 5), (3, 10), (15, 8)])
    sizes = draws.share_out(n, draws.spread(rng, k, size_ratio))
    d, separation = pick(rng, COLUMNS[:-1]), log_uniform(rng, 2, 4.5)
    return Sketch(mixture(rng, sizes, d, separation, stretch=1.7, width_ratio=width_ratio, slack=2))


def many(rng: Generator, n: int) -> Sketch:
    """From 12 to 100 clusters, most of them touching."""
    sizes = draws.sizes(rng, n, count(rng, 12, 100, n / 18), ratio=2.5)
    d, separation = pick(rng, [2, 2, 2, 2, 2, 3, 5]), 1.5 + log_uniform(rng, 0.1, 2.5)
    profile = pick(rng, [clouds.gaussian, clouds.gaussian, clouds.peaked])
    stretch = pick(rng, [1, 1, 2, 3.5])
    return Sketch(mixture(rng, sizes, d, separation, profile=profile, stretch=stretch))


def grid(rng: Generator, n: int) -> Sketch:
    """Up to 100 equal clusters on a square or hexagonal grid, a circle or a wavy line."""
    k = count(rng, 6, 100, n / 18)
    if rng.random() < 0.65 and k >= 4:
        rows = int(rng.integers(max(2, int(k**0.5) - 2), int(k**0.5) + 1))
        across, up = np.divmod(np.arange(k - k % rows), rows)
        centres = across + pick(rng, [1j * up, up % 2 / 2 + 0.87j * up])
    else:
        circle = 2 * np.pi * np.arange(k) / k
        wave = rng.uniform(0, 1) * np.sin(np.arange(k) / rng.uniform(1, 4))
        centres = np.cumsum(np.exp(1j * pick(rng, [circle, wave])))
    closest = 1.45 + (8 * len(centres) / n) ** 0.5
    width = 0.5 / log_uniform(rng, closest, 4.5)
    places = np.column_stack([centres.real, centres.imag])
    places += rng.uniform(-1, 1, places.shape) * pick(rng, [0, 0.06])
    sizes = draws.sizes(rng, n, len(places), ratio=1.6)
    return Sketch([rng.normal(place, width, (size, 2)) for place, size in zip(places, sizes)])


def nested(rng: Generator, n: int) -> Sketch:
    """Families of clusters, so that both the clusters and the families are right."""
    n_families = count(rng, 2, 6, n / 70)
    members = rng.integers(1, count(rng, 2, 6, n / n_families / 20) + 1, n_families)
    members[0] = max(members[0], 2)
    family_of = np.repeat(np.arange(n_families), members)
    sizes, d = draws.sizes(rng, n, len(family_of), ratio=3), pick(rng, COLUMNS)
    separation = log_uniform(rng, 2, 4)
    families = [mixture(rng, sizes[family_of == f], d, separation) for f in range(n_families)]
    middles = np.array([np.vstack(family).mean(axis=0) for family in families])
    radius = max(
        np.linalg.norm(np.vstack(family) - middle, axis=1).max()
        for family, middle in zip(families, middles)
    )
    # Clouds of unit width stand in for the families while their places are found.
    stand_ins = mixture(rng, np.full(n_families, 200), d, 2, width_ratio=1)
    places = np.array([each.mean(axis=0) for each in stand_ins]) * radius * rng.uniform(0.7, 1.6)
    groups = [
        cloud - middle + place
        for family, middle, place in zip(families, middles, places)
        for cloud in family
    ]
    return Sketch(groups, (np.arange(len(groups)), family_of))


def dense_in_sparse(rng: Generator, n: int) -> Sketch:
    """Tight clusters inside a thin one, or at its edge."""
    d, k = pick(rng, [2, 2, 2, 3]), pick(rng, [1, 1, 1, 2, 3])
    sparse_size, *dense_sizes = draws.share_out(n, np.append(k, draws.spread(rng, k, 8)), 20)
    sparse = pick(rng, [clouds.gaussian, clouds.flat, clouds.boxy])(rng, sparse_size, d)
    angles = 2 * np.pi * np.arange(k) / k
    radius = rng.uniform(0 if k == 1 else 1.1, 2.8)
    places = radius * np.column_stack([np.cos(angles), np.sin(angles)]) @ draws.rotation(rng, 2, d)
    groups = []
    for size, place in zip(dense_sizes, places):
        contrast = log_uniform(rng, 15, 200)
        width = min(0.25, (size / sparse_size / contrast) ** (1 / d))
        dense = place + width * pick(rng, [clouds.gaussian, clouds.flat])(rng, size, d)
        swallowed = np.linalg.norm(sparse - place, axis=1) < 2 * width
        groups.append(np.vstack([dense, sparse[swallowed]]))
        sparse = sparse[~swallowed]
    return Sketch([sparse, *groups])


def crossing(rng: Generator, n: int) -> Sketch:
    """Long thin clusters that cross, or that fan out from one place."""
    fan = rng.random() < 0.35
    k = count(rng, 3, 6, n / 50) if fan else count(rng, 2, 4, n / 70)
    angles = (np.arange(k) + rng.uniform(-0.2, 0.2, k)) * (2 if fan else 1) * np.pi / k
    width = 1 / log_uniform(rng, 7 if fan else 4 * k, 40)
    profile = pick(rng, [clouds.gaussian, clouds.boxy])
    d, stagger = pick(rng, [2, 2, 2, 3]), 0 if fan else pick(rng, [0, 0.6])
    groups = []
    for size, angle in zip(draws.sizes(rng, n, k, ratio=2), angles):
        points = rng.normal(0, width, (size, d))
        start = rng.uniform(1.8, 2.3) if fan else rng.uniform(-0.8, 0.8)
        along = (profile(rng, size, 1) + start) * rng.uniform(0.7, 1.3)
        points[:, :2] += along * [np.cos(angle), np.sin(angle)]
        groups.append(points + rng.normal(0, stagger, d) * (np.arange(d) < 2))
    turn = draws.rotation(rng, d)
    return Sketch([group @ turn for group in groups])


def one_column(rng: Generator, n: int) -> Sketch:
    """Peaks along a single column."""
    sizes = draws.sizes(rng, n, count(rng, 2, 7, n / 30))
    profile = pick(rng, [clouds.gaussian, clouds.gaussian, clouds.skewed])
    return Sketch(mixture(rng, sizes, 1, log_uniform(rng, 2, 5), profile=profile, width_ratio=2.5))


def high_dimensional(rng: Generator, n: int) -> Sketch:
    """Gaussian clusters in 16 to 512 columns."""
    d, k = count(rng, 16, 512), count(rng, 2, 30, n / 25)
    sizes = draws.sizes(rng, n, k)
    # Distances within a cluster grow with d, and would hide a fixed separation.
    separation = (1.6 + 0.3 * d**0.25 + (d / sizes.min()) ** 0.25) * log_uniform(rng, 1, 5)
    centres = draws.directions(rng, k, d) * separation * 2**0.5
    widths = draws.spread(rng, k, pick(rng, [1, 1.3, 2]))
    axes = draws.spread(rng, d, pick(rng, [1, 3]))
    return Sketch(
        [
            rng.normal(size=(size, d)) * axes * width + centre
            for size, width, centre in zip(sizes, widths, centres)
        ]
    )


def noisy(rng: Generator, n: int) -> Sketch:
    """Clusters in uniform background noise, which is up to a third of the rows."""
    n_noise = int(n * rng.uniform(0.04, 0.33))
    sketch = _few(rng, n - n_noise, clouds.gaussian, pick(rng, [1, 2, 6]), closest=2.4)
    return sketch.with_noise(draws.background(rng, sketch.points, n_noise))
