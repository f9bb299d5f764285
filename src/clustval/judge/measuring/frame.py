"""Prepared rows about their mean, at unit total variance, with the wildest pulled in."""

from functools import cache
from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.points import Points
from clustval.runtime.arrays import Floats
from clustval.runtime.settings import Settings

USUAL_SHARE = 0.98
WILD = 30  # times the radius that holds the usual rows
SQUARABLE = 1e150  # a new row can hold the greatest float, as a code for "missing"


class Frame(NamedTuple):
    """Beyond `wild` from the origin, distance grows as a logarithm. `unit` becomes 1."""

    origin: Floats
    wild: float
    unit: float

    @classmethod
    def around(cls, values: Floats) -> "Frame":
        """Without the taming, one code for "missing" would shrink the other rows to a dot."""
        middle = np.median(values[:500], axis=0)
        usual = np.quantile(_lengths(values - middle), USUAL_SHARE, method="lower")
        tamed = cls(middle, WILD * float(usual) or np.inf, 1.0)
        return tamed._replace(unit=float(np.sqrt(tamed.place(values).var(axis=0).sum())) or 1.0)

    def place(self, values: Floats) -> Floats:
        offsets = values - self.origin
        if not np.isfinite(lengths := _lengths(offsets)).all():
            offsets = np.nan_to_num(offsets)
            offsets /= np.maximum(np.abs(offsets).max(axis=1, keepdims=True) / SQUARABLE, 1.0)
            lengths = _lengths(offsets)
        excess = np.maximum(lengths / self.wild, 1.0)
        offsets *= ((1 + np.log(excess)) / (excess * self.unit))[:, None]
        return offsets


def plain_dataset(values: Floats, settings: Settings) -> Dataset:
    return Dataset(Points.of_array(np.ascontiguousarray(values)), settings)


def row_keys(values: Floats, weights: Floats | float = 1.0) -> Floats:
    """Return a number for each row that is equal, in practice, only for equal rows."""
    return np.einsum("ij,j->i", values, _direction(values.shape[1]) * weights)


@cache
def _direction(d: int) -> Floats:
    return np.random.default_rng(0).uniform(1, 2, d)


def _lengths(offsets: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
