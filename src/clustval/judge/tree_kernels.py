"""Predicting with boosted trees."""

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel

ROWS_ABREAST = 64


@kernel
def predict(
    rows: Floats,
    roots: Ints,
    depths: Ints,
    features: Ints,
    thresholds: Floats,
    children: Ints,
    leaves: Floats,
    nodes: Ints,
    out: Floats,
) -> None:
    """Add each tree's leaf to `out`. A leaf is its own child, so that no step needs a branch."""
    for start in range(0, len(rows), ROWS_ABREAST):
        width = min(ROWS_ABREAST, len(rows) - start)
        for tree in range(len(roots)):
            nodes[:] = roots[tree]
            for _ in range(depths[tree]):
                for i in range(width):
                    node = nodes[i]
                    goes_right = rows[start + i, features[node]] > thresholds[node]
                    nodes[i] = children[2 * node + goes_right]
            for i in range(width):
                out[start + i] += leaves[nodes[i]]
