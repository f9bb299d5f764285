"""The table of two labelings against each other, which serves every external index."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from clustval.data.dataset import Cost, Takes, Undefined
from clustval.data.labels import encode_labels, unknown_rows
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.chunks import by_chunk, cut_like, is_dask
from clustval.runtime.errors import InputError, counted
from clustval.statistics.contingency_kernels import (
    count_small_labels,
    expected_information,
    occupied_cells,
)

SMALL_TABLE = 128
MAX_MATCHED_CELLS = 10**8


class PairCounts(NamedTuple):
    """The pairs of rows that are together in both labelings, in one of them, or in neither."""

    both: int
    reference_only: int
    labels_only: int
    neither: int


@dataclass(frozen=True, eq=False)
class Contingency:
    """The occupied cells: `counts[i]` rows are in class `classes[i]` and cluster `clusters[i]`.

    Classes and clusters are numbered from 0, with none empty. Unassigned rows form a cluster, and
    -1 is a class. The `n_unknown` rows whose class is missing are left out.
    """

    cost: ClassVar[str] = Cost.ROWS
    takes: ClassVar[Takes] = Takes.EVERYTHING
    kind: ClassVar[str] = "external"

    classes: Ints
    clusters: Ints
    counts: Ints
    n_unknown: int = 0

    @classmethod
    def of(cls, reference: Any, labels: Any, weights: Floats | None = None) -> "Contingency":
        """Count two flat arrays of equal length."""
        if is_dask(reference) or is_dask(labels) or is_dask(weights):
            return cls._of_chunks(reference, labels, weights)
        if weights is None and reference.dtype.kind == labels.dtype.kind == "i":
            side = min(SMALL_TABLE, 2 * math.isqrt(len(labels)) + 2)
            table = np.zeros((side, side), np.int64)
            first, second = (np.ascontiguousarray(each, np.int64) for each in (reference, labels))
            if count_small_labels(first, second, table):
                return cls(*occupied_cells(table))
        if n_unknown := int(np.count_nonzero(is_unknown := unknown_rows(reference))):
            known = ~is_unknown
            _require_known(len(known) - n_unknown)
            rest = reference[known], labels[known], None if weights is None else weights[known]
            return replace(cls.of(*rest), n_unknown=n_unknown)
        (first, first_names), (second, second_names) = map(encode_labels, (reference, labels))
        height, width = len(first_names) + 1, len(second_names) + 1
        if height * width <= 4 * len(first):
            counts = shared_rows(first + 1, height, second + 1, width, weights).ravel()
            return cls._from_cells(counts, np.arange(len(counts)), width)
        distinct, inverse = np.unique((first + 1) * width + second + 1, return_inverse=True)
        return cls._from_cells(np.bincount(inverse, weights), distinct, width)

    @classmethod
    def _of_chunks(cls, reference: Any, labels: Any, weights: Any) -> "Contingency":
        model = next(filter(is_dask, (labels, reference, weights)))
        arrays = [
            cut_like(each, model) for each in (reference, labels, weights) if each is not None
        ]
        *pairs, unknown = zip(*by_chunk(_distinct_pairs, arrays))
        if n_unknown := sum(unknown):
            _require_known(len(model) - n_unknown)
        table = cls.of(*map(np.concatenate, pairs))
        counts = table.counts.astype(np.int64) if weights is None else table.counts
        return replace(table, counts=counts, n_unknown=n_unknown)

    @classmethod
    def _from_cells(cls, counts: Ints, cells: Ints, width: int) -> "Contingency":
        occupied = np.flatnonzero(counts)
        if not len(occupied):
            raise InputError("Every row whose reference label is known has a weight of 0.")
        classes, clusters = np.divmod(cells[occupied], width)
        return cls(encode_labels(classes)[0], encode_labels(clusters)[0], counts[occupied])

    @cached_property
    def class_sizes(self) -> Ints:
        return np.bincount(self.classes, self.counts).astype(self.counts.dtype)

    @cached_property
    def cluster_sizes(self) -> Ints:
        return np.bincount(self.clusters, self.counts).astype(self.counts.dtype)

    @cached_property
    def n_points(self) -> int:
        n_points: int = self.counts.sum().item()
        return n_points

    @property
    def is_identity(self) -> bool:
        """Whether the two labelings differ in names only."""
        return len(self.counts) == len(self.class_sizes) == len(self.cluster_sizes)

    @cached_property
    def pairs(self) -> PairCounts:
        """As Python integers, whose products cannot overflow."""
        both, in_reference, in_labels, total = map(
            _count_pairs,
            (self.counts, self.class_sizes, self.cluster_sizes, np.array([self.n_points])),
        )
        if both < 0 or total <= 0:
            raise Undefined("a weight counts rows, and these are too small to make pairs")
        counts = (
            both,
            in_reference - both,
            in_labels - both,
            total - in_reference - in_labels + both,
        )
        return PairCounts(*(max(count, 0) for count in counts))  # weights can round below 0

    @cached_property
    def class_entropy(self) -> float:
        return self._mean_log(self.n_points / self.class_sizes[self.classes])

    @cached_property
    def cluster_entropy(self) -> float:
        return self._mean_log(self.n_points / self.cluster_sizes[self.clusters])

    @cached_property
    def mutual_information(self) -> float:
        if min(len(self.class_sizes), len(self.cluster_sizes)) == 1:
            return 0.0
        shares = self.counts / self.class_sizes[self.classes]
        information = self._mean_log(shares * (self.n_points / self.cluster_sizes[self.clusters]))
        return min(information, self.class_entropy, self.cluster_entropy)

    @cached_property
    def conditional_entropies(self) -> tuple[float, float]:
        """The entropy of the class given the cluster, and of the cluster given the class."""
        return (
            self._mean_log(self.cluster_sizes[self.clusters] / self.counts),
            self._mean_log(self.class_sizes[self.classes] / self.counts),
        )

    @cached_property
    def expected_information(self) -> float:
        """The mean of `mutual_information` over all orders of the rows of one labeling."""
        if (self.counts % 1).any():
            raise Undefined("it counts rows, so it takes whole numbers only as sample_weight")
        # Only the sizes matter, and n rows make fewer than sqrt(2 n) different ones.
        (sizes, repeats), (others, other_repeats) = (
            np.unique(each.astype(np.int64), return_counts=True)
            for each in (self.class_sizes, self.cluster_sizes)
        )
        n = int(self.n_points)
        by_size = [expected_information(size, others, other_repeats, n) for size in sizes]
        return float(repeats @ by_size)

    def best_match(self, gains: Floats) -> float:
        """Return the largest sum of the cells' gains, taking at most one per class and cluster."""
        shape = len(self.class_sizes), len(self.cluster_sizes)
        if math.prod(shape) <= SMALL_TABLE**2:
            return _match(self.classes, self.clusters, gains)
        from scipy.sparse import coo_array, csgraph

        # Classes and clusters that share no rows never compete, so the problem falls apart.
        graph = coo_array((gains, (self.classes, shape[0] + self.clusters)), (sum(shape),) * 2)
        parts = csgraph.connected_components(graph, directed=False)[1][self.classes]
        is_alone = np.bincount(parts)[parts] == 1
        rest = np.flatnonzero(~is_alone)
        rest = rest[parts[rest].argsort()]
        # Small parts are matched several at a time.
        starts = np.unique(parts[rest].searchsorted(parts[rest[::SMALL_TABLE]]))
        matched = 0.0
        for some in np.split(rest, starts)[1:]:
            rows, columns = (
                np.unique_inverse(each[some])[1] for each in (self.classes, self.clusters)
            )
            matched += _match(rows, columns, gains[some])
        return float(gains[is_alone].sum() + matched)

    def ratio(self, numerator: float, denominator: float) -> float:
        """Divide, reading 0/0 as 1 if the labelings are the same and as 0 if not."""
        return numerator / denominator if denominator else float(self.is_identity)

    def _mean_log(self, by_cell: Floats) -> float:
        return max(float(self.counts @ np.log(by_cell)) / self.n_points, 0.0)


def shared_rows(
    labels: Ints, k: int, others: Ints, other_k: int, weights: Floats | None = None
) -> Ints:
    """Return the whole table of two labelings that are numbered from 0: k rows by `other_k`."""
    return np.bincount(labels * other_k + others, weights, k * other_k).reshape(k, other_k)


def unknown_truth_remarks(n_unknown: int) -> list[str]:
    if not n_unknown:
        return []
    return [f"Agreement leaves out {counted(n_unknown, 'row')} of unknown truth."]


def _distinct_pairs(
    reference: Any, labels: Any, weights: Any = None
) -> tuple[Any, Any, Floats, int]:
    """Return each pair of labels that occurs, how often, and how many rows have no class."""
    known = ~unknown_rows(reference)
    if n_unknown := len(known) - int(np.count_nonzero(known)):
        reference, labels = reference[known], labels[known]
        weights = None if weights is None else weights[known]
    (first, _), (second, names) = map(encode_labels, (reference, labels))
    cells, occupied = encode_labels((first + 1) * (len(names) + 1) + second + 1)
    rows = np.empty(len(occupied), np.int64)
    rows[cells] = np.arange(len(cells))
    return reference[rows], labels[rows], np.bincount(cells, weights).astype(np.float64), n_unknown


def _require_known(n_known: int) -> None:
    if n_known < 2:
        raise InputError("Agreement needs at least two rows whose reference label is known.")


def _match(rows: Ints, columns: Ints, gains: Floats) -> float:
    from scipy.optimize import linear_sum_assignment

    height, width = int(rows.max()) + 1, int(columns.max()) + 1
    if height * width > MAX_MATCHED_CELLS:
        raise Undefined(
            f"matching {height:,} overlapping classes with {width:,} clusters takes a table of "
            f"over {MAX_MATCHED_CELLS:,} cells; adjusted_rand has no such limit"
        )
    table = np.zeros((height, width))
    table[rows, columns] = gains
    return float(table[linear_sum_assignment(table, maximize=True)].sum())


def _count_pairs(sizes: Ints) -> int:
    twice = sizes.dot(sizes - 1).item()
    pairs: int = twice // 2 if sizes.dtype.kind == "i" else twice / 2
    return pairs
