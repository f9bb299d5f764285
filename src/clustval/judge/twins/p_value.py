"""A p-value from many twins."""

import numpy as np

from clustval.judge.twins.contrast import KS, TwinSource, grouping


def twin_test(source: TwinSource, n_twins: int) -> tuple[float, float]:
    """Return by how many deviations k-means explains more than in twins, at its best k, and p.

    Each twin is given its own best k too, so the p-value allows for that choice.
    """
    found = source.settings.map(
        lambda each: grouping(each, source.settings), source.tables(n_twins)
    )
    table = np.array([[each[f"unexplained {k}"] for k in KS] for each in found])
    excess = (table.mean(axis=0) - table).T / table.std(axis=0).clip(min=1e-9)[:, None]
    best = excess.max(axis=0)
    own = (table[1:].mean(axis=0) - table[0]) / table[1:].std(axis=0).clip(min=1e-9)
    return float(own.max()), float(np.mean(best >= best[0]))
