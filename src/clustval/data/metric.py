"""What a distance means. `statistics.distances` computes it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustval.data.arrays import Floats
from clustval.data.errors import require_choice

_SYNONYMS = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan"}
_OF_DIFFERENCES = ("euclidean", "sqeuclidean", "manhattan", "chebyshev")
_OF_ANGLES = ("cosine", "correlation")
METRICS = (*_OF_DIFFERENCES, *_OF_ANGLES, "braycurtis", "canberra", "hamming", "precomputed")


@dataclass(frozen=True, eq=False)
class Metric:
    """A named metric, a user's function of two rows, or a matrix of distances.

    Under a matrix, the only coordinate of a point is its row number in that matrix.
    """

    name: str = "euclidean"
    function: Callable[[Any, Any], float] | None = None
    matrix: Floats | None = None

    @classmethod
    def parse(cls, metric: str | Callable[[Any, Any], float]) -> "Metric":
        if callable(metric):
            return cls("callable", function=metric)
        name = _SYNONYMS.get(str(metric).lower(), str(metric).lower())
        require_choice("metric", name, METRICS)
        return cls(name)

    @property
    def ignores_origin(self) -> bool:
        """Whether shifting the data, or dropping a constant column, changes nothing."""
        return self.name in _OF_DIFFERENCES

    @property
    def is_angular(self) -> bool:
        """Whether rows are stored at unit length, where the distance is half a squared chord."""
        return self.name in _OF_ANGLES

    @property
    def follows_euclidean(self) -> bool:
        """Whether the distance rises with the Euclidean distance between the stored rows."""
        return self.name in ("euclidean", "sqeuclidean", *_OF_ANGLES)

    def from_euclidean(self, lengths: Floats) -> Floats:
        """Turn Euclidean lengths into this metric's distances, given `follows_euclidean`."""
        if self.name == "euclidean":
            return lengths
        return np.square(lengths) * (0.5 if self.is_angular else 1.0)
