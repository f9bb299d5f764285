"""What a distance means. Each kind of storage computes it."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustval.runtime.arrays import Floats
from clustval.runtime.errors import InputError, require_choice

_SYNONYMS = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan"}
_BY_EXPONENT = {1: "manhattan", 2: "euclidean", math.inf: "chebyshev"}
_OF_DIFFERENCES = ("euclidean", "sqeuclidean", "manhattan", "chebyshev", "minkowski")
_OF_ANGLES = ("cosine", "correlation")
_OF_SETS = ("jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
_OTHERS = (
    "braycurtis",
    "canberra",
    "hamming",
    "jensenshannon",
    "haversine",
    "gower",
    "precomputed",
)
WHITENING = ("seuclidean", "mahalanobis")  # `Points` turns these into Euclidean coordinates
SPARSE_METRICS = ("euclidean", "sqeuclidean", "manhattan", "cosine", *_OF_SETS)
METRICS = (*_OF_DIFFERENCES, *WHITENING, *_OF_ANGLES, *_OF_SETS, *_OTHERS)


@dataclass(frozen=True, eq=False)
class Metric:
    """A named metric, or a user's function of two rows.

    `p` is Minkowski's exponent. Under haversine, rows are stored as unit vectors, `latitude` is a
    column's number, and `radius` is 1 if the angles are in radians.
    """

    name: str = "euclidean"
    function: Callable[[Any, Any], float] | None = None
    p: float = 2.0
    latitude: int = 0
    radius: float = 1.0

    @classmethod
    def parse(cls, metric: str | Callable[[Any, Any], float]) -> "Metric":
        if callable(metric):
            return cls("callable", function=metric)
        name, _, setting = str(metric).lower().partition(":")
        name = _SYNONYMS.get(name, name)
        require_choice("metric", name, METRICS)
        if name != "minkowski" and not setting:
            return cls(name)
        found = re.fullmatch(r"p=(\d+\.?\d*|inf)", setting.replace(" ", "") or "p=2")
        if name != "minkowski" or not found or (p := float(found[1])) == 0:
            raise InputError(
                f"The metric {metric!r} cannot be read. Only minkowski has a parameter, a positive "
                "exponent, as in 'minkowski:p=3'."
            )
        return cls(_BY_EXPONENT.get(p, name), p=p)

    @property
    def ignores_origin(self) -> bool:
        """Whether shifting the data, or dropping a constant column, changes nothing."""
        return self.name in _OF_DIFFERENCES

    @property
    def measures_differences(self) -> bool:
        """Whether it goes by the differences in each column, in whatever unit."""
        return self.name in (*_OF_DIFFERENCES, *WHITENING)

    @property
    def is_angular(self) -> bool:
        """Whether rows are stored at unit length, where the distance is half a squared chord."""
        return self.name in _OF_ANGLES

    @property
    def is_boolean(self) -> bool:
        """Whether rows are stored as 0 and 1, for absent and present."""
        return self.name in _OF_SETS

    @property
    def square_factor(self) -> float | None:
        """The distance over the squared Euclidean one between stored rows, if that is constant."""
        return 0.5 if self.is_angular else 1.0 if self.name == "sqeuclidean" else None

    @property
    def follows_euclidean(self) -> bool:
        """Whether the distance rises with the Euclidean distance between the stored rows."""
        return self.name in ("euclidean", "sqeuclidean", "haversine", *_OF_ANGLES)

    @property
    def is_euclidean_power(self) -> bool:
        """Whether it is the Euclidean distance, or `square_factor` times its square."""
        return self.name == "euclidean" or self.square_factor is not None

    def from_euclidean(self, lengths: Floats) -> Floats:
        """Turn Euclidean lengths into this metric's distances, given `follows_euclidean`."""
        if self.name == "haversine":
            arcs = 2 * self.radius * np.arcsin(np.minimum(lengths / 2, 1.0))
            return np.where(np.isinf(lengths), lengths, arcs)
        factor = self.square_factor
        return lengths if factor is None else np.square(lengths) * factor

    def to_euclidean(self, distances: Any) -> Floats:
        """The inverse of `from_euclidean`, up to rounding."""
        if self.name == "haversine":
            return 2 * np.sin(np.minimum(distances / self.radius, math.pi) / 2)
        factor = self.square_factor
        return distances if factor is None else np.sqrt(distances / factor)
