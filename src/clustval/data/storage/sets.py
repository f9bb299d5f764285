"""The boolean metrics, for rows of 0 and 1 that are dense or sparse."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clustval.runtime.arrays import Floats

# Numerator and denominator, from the columns present in both rows, in each alone and in neither.
_BOOLEAN: dict[str, Callable[[Any, Any, Any, Any], tuple[Floats, Floats]]] = {
    "jaccard": lambda both, a, b, none: (a + b, a + b + both),
    "dice": lambda both, a, b, none: (a + b, a + b + 2 * both),
    "sokalsneath": lambda both, a, b, none: (2 * (a + b), 2 * (a + b) + both),
    "rogerstanimoto": lambda both, a, b, none: (2 * (a + b), 2 * (a + b) + both + none),
    "russellrao": lambda both, a, b, none: (a + b + none, a + b + none + both),
    "yule": lambda both, a, b, none: (2 * a * b, a * b + both * none),
}


def between_sets(first: Any, second: Any, both: Floats, metric: str) -> Floats:
    """Return the distances between two matrices' rows, given how many columns each two share."""
    a, b = first.sum(axis=1)[:, None] - both, second.sum(axis=1) - both
    above, below = _BOOLEAN[metric](both, a, b, first.shape[1] - both - a - b)
    return above / np.maximum(below, 1)
