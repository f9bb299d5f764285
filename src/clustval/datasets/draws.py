"""Random draws that all the generators use."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from clustval.runtime.arrays import Floats, Ints

Option = TypeVar("Option")


def pick(rng: Generator, options: Sequence[Option]) -> Option:
    """Return one of the options. One listed twice is twice as likely."""
    return options[int(rng.integers(len(options)))]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def count(rng: Generator, low: int, high: int, most: float = np.inf) -> int:
    """Return a whole number from `low` to `high`, favouring small ones, and within `most`.

    The cap is there for small data sets, and never goes below two.
    """
    high = int(min(high, max(most, 2)))
    return int(log_uniform(rng, min(low, high), high + 1))


def spread(rng: Generator, size: int, ratio: float) -> Floats:
    """Return factors around 1, of which the largest is at most `ratio` times the smallest."""
    return ratio ** rng.uniform(-0.5, 0.5, size)


def share_out(n_rows: int, weights: Floats, least: int = 12) -> Ints:
    """Split the rows between clusters by weight, giving each `least` first if there are enough."""
    least = min(least, n_rows // len(weights))
    ends = np.round(np.cumsum(weights) / weights.sum() * (n_rows - least * len(weights)))
    return least + np.diff(ends, prepend=0).astype(np.int64)


def sizes(rng: Generator, n_rows: int, k: int, ratio: float = 6, least: int = 12) -> Ints:
    """Return cluster sizes: equal in a third of the draws, else differing up to `ratio` times."""
    ratio = pick(rng, [1, ratio**0.5, ratio])
    return share_out(n_rows, spread(rng, k, ratio), least)


def directions(rng: Generator, n: int, d: int) -> Floats:
    """Return points spread evenly over the unit sphere."""
    points = rng.normal(size=(n, d))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return points


def ball(rng: Generator, n: int, d: int) -> Floats:
    """Return points that fill the unit ball evenly."""
    return directions(rng, n, d) * rng.random((n, 1)) ** (1 / d)


def rotation(rng: Generator, d: int, into: int | None = None) -> Floats:
    """Return a matrix that turns rows of `d` columns, into a larger space if one is given."""
    basis, triangle = np.linalg.qr(rng.normal(size=(into or d, d)))
    return (basis * np.sign(np.diag(triangle))).T


def background(rng: Generator, points: Floats, n: int) -> Floats:
    """Return noise that is uniform over the box around the points, or a little beyond it."""
    low, high = points.min(axis=0), points.max(axis=0)
    margin = (high - low) * rng.uniform(0, 0.15)
    return rng.uniform(low - margin, high + margin, (n, points.shape[1]))
