"""The genes that mark each cluster of cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from clustval.describing.profiles import Groups
from clustval.describing.records import Marker

MAX_MARKERS, FEWEST_CELLS = 5, 3
LEAST_SHARE = 0.25  # of the cluster's cells, as in scanpy's filter
LARGEST_LOGARITHM = 30  # a matrix with larger values holds counts


def markers(matrix: Any, genes: Sequence[object], groups: Groups) -> list[tuple[Marker, ...]]:
    """Rank genes by how far their mean lies above the other cells', in pooled deviations.

    The rank is weighed by the difference in the share of cells that have the gene, since one that
    every cell has, such as a ribosomal one, marks nothing.
    """
    values = _logarithms(sparse.csr_array(matrix, dtype=np.float32, copy=True))
    cells = np.arange(len(groups.codes))
    members = sparse.csr_array((groups.weights, (groups.codes, cells)), (groups.k + 1, len(cells)))
    sums = np.array([(members @ each).toarray() for each in (values, values.power(2), values > 0)])
    overall, total = sums.sum(axis=1), groups.totals.sum()
    noise = np.sqrt(2 * np.log(len(genes) + 1))
    found: list[tuple[Marker, ...]] = [()] * groups.k
    for cluster, (weight, size) in enumerate(zip(groups.totals[:-1], groups.sizes)):
        if size < FEWEST_CELLS or size == groups.sizes.sum():
            continue
        mean, square, inside = sums[:, cluster] / weight
        other_mean, other_square, outside = (overall - sums[:, cluster]) / (total - weight)
        variances = np.array([square - mean**2, other_square - other_mean**2]).clip(min=1e-12)
        errors = np.sqrt(variances.max(axis=0) * (1 / size + 1 / (groups.sizes.sum() - size)))
        gaps = (inside - outside).clip(min=0.05)
        scores = (mean - other_mean) / np.sqrt(variances.mean(axis=0)) * np.sqrt(gaps)
        telling = np.flatnonzero((mean - other_mean > noise * errors) & (inside >= LEAST_SHARE))
        best = telling[np.argsort(-scores[telling], kind="stable")[:MAX_MARKERS]]
        found[cluster] = tuple(
            Marker(str(genes[gene]), float(inside[gene]), float(outside[gene])) for gene in best
        )
    return found


def _logarithms(values: Any) -> Any:
    """Put counts at equal depth and take logarithms. Prepared values stay as they are."""
    data = np.nan_to_num(values.data, copy=False)
    if len(data) and data.min() >= 0 and (data.max() > LARGEST_LOGARITHM or (data % 1 == 0).all()):
        depths = values.sum(axis=1)
        factors = np.median(depths[depths > 0]) / np.where(depths > 0, depths, 1)
        values.data = np.log1p(data * np.repeat(factors, np.diff(values.indptr)))
    return values
