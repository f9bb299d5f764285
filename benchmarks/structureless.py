"""Tables and vectors without groups, each of a kind that tempts a clusterer.

The judge trains on none of these functions. Each takes a generator and a number of rows.
"""

import numpy as np
import pandas as pd


def _gaussian(rng, n, d=4):
    return rng.normal(size=(n, d)) @ rng.normal(size=(d, d))


def _indicators(rng, n):
    """Nine strongly correlated columns, like those that describe countries."""
    development = rng.normal(size=(n, 1)) * rng.choice([-1, 1], 9) * rng.uniform(0.2, 3, 9)
    values = development + rng.normal(size=(n, 2)) @ rng.normal(0, 0.7, (2, 9))
    values += 0.6 * rng.normal(size=(n, 9))
    return values / values.std(axis=0) * rng.uniform(0.2, 1.5, 9)


def _one_factor(rng, n, d):
    return (
        rng.normal(size=(n, 1)) * rng.uniform(0.7, 1.5)
        + rng.normal(size=(n, d))
        + rng.normal(0, 0.4, d)
    )


def _categories(rng, n):
    sizes = rng.integers(2, 5, rng.integers(2, 6))
    return pd.DataFrame({f"q{j}": rng.choice(list("abcd")[:m], n) for j, m in enumerate(sizes)})


def _with_column(rng, n, make):
    frame = pd.DataFrame(_gaussian(rng, n, 3), columns=["age", "income", "score"])
    return frame.assign(extra=make(frame))


def _conversions(rng, n):
    visits = 1 + rng.poisson(rng.uniform(3, 15), n)
    return pd.DataFrame({"visits": visits, "rate": rng.binomial(visits, 0.2) / visits})


def _with_gaps(rng, n):
    values = _gaussian(rng, n)
    return np.where(rng.random(values.shape) < 0.3, np.nan, values)


def _baskets(rng, n):
    price, items = rng.lognormal(2, 0.6, n), 1 + rng.poisson(3, n)
    return pd.DataFrame({"price": price, "items": items, "total": price * items})


def _stretched_vectors(rng, n):
    d = rng.choice([50, 128, 384, 768])
    return rng.normal(size=(n, d)) / np.arange(1, d + 1) ** 0.5 @ rng.normal(size=(d, d))


def _sphere(rng, n):
    values = rng.normal(size=(n, rng.choice([50, 128, 384, 768])))
    return values / np.linalg.norm(values, axis=1, keepdims=True)


TABLES = {
    "uniform": lambda rng, n: rng.random((n, rng.integers(2, 10))),
    "heavy tails": lambda rng, n: rng.standard_t(rng.uniform(2.5, 6), (n, rng.integers(2, 10))),
    "correlated": lambda rng, n: _indicators(rng, n // 3),
    "correlated and skewed": lambda rng, n: np.exp(_indicators(rng, n // 3)),
    "ratings": lambda rng, n: np.digitize(_one_factor(rng, n, 10), [-1.8, -0.6, 0.6, 1.8]) + 1,
    "yes or no": lambda rng, n: (_one_factor(rng, n, 8) > 0).astype(int),
    "independent flags": lambda rng, n: rng.integers(2, size=(n, rng.integers(2, 6))),
    "independent categories": _categories,
    "counts": lambda rng, n: rng.poisson(3, (n, 3)),
    "shares": lambda rng, n: rng.dirichlet(np.full(rng.integers(3, 8), 0.3), n),
    "often zero": lambda rng, n: rng.lognormal(3, 0.8, (n, 4)) * (rng.random((n, 4)) < 0.5),
    "repeated rows": lambda rng, n: _gaussian(rng, n // 5).repeat(5, axis=0),
    "gaps": _with_gaps,
    "a code": lambda rng, n: _with_column(rng, n, lambda _: rng.choice([1, 2, 3, 9], n)),
    "bands": lambda rng, n: _with_column(rng, n, lambda frame: pd.cut(frame.age, 5).astype(str)),
    "a rate": _conversions,
    "a product": _baskets,
}
VECTORS = {"stretched vectors": _stretched_vectors, "a sphere": _sphere}
