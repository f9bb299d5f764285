"""Clouds with one peak each, and how to place them a given distance apart."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from clustval.datasets import draws
from clustval.runtime.arrays import Floats, Ints

# Each draws (n, d) points centred on zero, with a spread of about one along every axis.
Profile = Callable[[Generator, int, int], Floats]

PLACES_TRIED = 24


def gaussian(rng: Generator, n: int, d: int) -> Floats:
    return rng.normal(size=(n, d))


def flat(rng: Generator, n: int, d: int) -> Floats:
    return draws.ball(rng, n, d) * (d + 2) ** 0.5


def boxy(rng: Generator, n: int, d: int) -> Floats:
    return rng.uniform(-(3**0.5), 3**0.5, (n, d))


def skewed(rng: Generator, n: int, d: int) -> Floats:
    shapes = 1.2 * 6 ** rng.random(d)
    return (rng.gamma(shapes, size=(n, d)) - shapes) / shapes**0.5


def heavy_tailed(rng: Generator, n: int, d: int) -> Floats:
    freedom = rng.uniform(3, 7)
    return 0.8 * rng.normal(size=(n, d)) / np.sqrt(rng.chisquare(freedom, (n, 1)) / freedom)


def peaked(rng: Generator, n: int, d: int) -> Floats:
    """A dense core in a wider halo."""
    return rng.normal(size=(n, d)) * rng.uniform(0.25, 1.5, (n, 1))


def mixture(
    rng: Generator,
    sizes: Ints,
    d: int,
    separation: float,
    *,
    profile: Profile = gaussian,
    stretch: float = 1,
    width_ratio: float = 1.5,
    slack: float = 1.3,
) -> list[Floats]:
    """Return clouds whose nearest neighbours lie 1 to `slack` times `separation` away.

    Separation is the distance between two centres over the sum of the two standard deviations.
    Two equal Gaussians have one peak up to 1, a clear dip at 1.5, and a gap from about 3.
    `stretch` bounds a cloud's longest axis over its shortest, and `width_ratio` the widest cloud
    over the narrowest.
    """
    shapes = _shapes(rng, len(sizes), d, stretch, width_ratio)
    covariances = shapes.transpose(0, 2, 1) @ shapes
    centres = _centres(rng, covariances, _needed(sizes, d, separation), slack)
    return [
        profile(rng, size, d) @ shape + centre
        for size, shape, centre in zip(sizes, shapes, centres)
    ]


def _shapes(rng: Generator, k: int, d: int, stretch: float, width_ratio: float) -> Floats:
    """Return the linear map of each cloud. In a third of the draws all lie the same way."""

    def shape() -> Floats:
        lengths = (stretch ** rng.uniform(0.3, 1)) ** (np.linspace(1, 0, d) ** (d / 2) - 0.5)
        return lengths[:, None] * draws.rotation(rng, d)

    shapes = [shape()] * k if rng.random() < 1 / 3 else [shape() for _ in range(k)]
    return np.array(shapes) * draws.spread(rng, k, width_ratio)[:, None, None]


def _needed(sizes: Ints, d: int, separation: float) -> Floats:
    """Return each pair's separation: more if one cloud dwarfs the other, or rows are few."""
    imbalance = np.abs(np.log(sizes[:, None] / sizes))
    fewest = np.minimum(sizes[:, None], sizes)
    visible = 1.25 + 0.2 * imbalance + np.sqrt((4 + d) / fewest)
    return np.maximum(separation, visible)


def _centres(rng: Generator, covariances: Floats, needed: Floats, slack: float) -> Floats:
    """Put each cloud beside an earlier one and clear of the rest, in a heap or straggling."""
    k, d, _ = covariances.shape
    centres = np.zeros((k, d))
    heaped = rng.random() < (0.5 if k < 12 else 0.9)
    for new in range(1, k):
        precisions = np.linalg.inv(2 * (covariances[:new] + covariances[new]))
        places = _free_places(rng, centres[:new], precisions, needed[new, :new], slack)
        from_middle = np.linalg.norm(places - centres[:new].mean(axis=0), axis=1)
        centres[new] = places[from_middle.argmin() if heaped else 0]
    return centres


def _free_places(
    rng: Generator, centres: Floats, precisions: Floats, needed: Floats, slack: float
) -> Floats:
    reach = slack ** rng.random() * 1.001
    while True:
        beside = rng.integers(len(centres), size=PLACES_TRIED)
        steps = draws.directions(rng, PLACES_TRIED, centres.shape[1])
        lengths = np.sqrt(np.einsum("pi,pij,pj->p", steps, precisions[beside], steps))
        places = centres[beside] + steps * (reach * needed[beside] / lengths)[:, None]
        offsets = places - centres[:, None]
        separations = np.sqrt((offsets @ precisions * offsets).sum(axis=2))
        free = (separations >= needed[:, None]).all(axis=0)
        if free.any():
            return places[free]
        reach *= 1.05
