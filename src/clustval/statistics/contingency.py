"""The table of two labelings against each other, which serves every external index."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.data.labels import encode_labels
from clustval.kernels.contingency import count_small_labels
from clustval.statistics.base import Takes

SMALL_TABLE = 128


class PairCounts(NamedTuple):
    """The pairs of rows that are together in both labelings, in one of them, or in neither."""

    both: int
    reference_only: int
    labels_only: int
    neither: int


@dataclass(frozen=True, eq=False)
class Contingency:
    """The occupied cells: `counts[i]` rows are in class `classes[i]` and cluster `clusters[i]`.

    Classes and clusters are numbered from 0, with none empty. Unassigned rows form one of them.
    """

    cost: ClassVar[str] = "n"
    takes: ClassVar[Takes] = Takes.EVERYTHING
    kind: ClassVar[str] = "external"

    classes: Ints
    clusters: Ints
    counts: Ints

    @classmethod
    def of(cls, reference: Any, labels: Any, weights: Floats | None = None) -> "Contingency":
        """Count two flat arrays of equal length."""
        if weights is None and reference.dtype.kind == labels.dtype.kind == "i":
            table = np.zeros((SMALL_TABLE, SMALL_TABLE), np.int64)
            first, second = (np.ascontiguousarray(each, np.int64) for each in (reference, labels))
            if count_small_labels(first, second, table):
                return cls._from_cells(table.ravel(), np.arange(table.size), SMALL_TABLE)
        (first, first_names), (second, second_names) = map(encode_labels, (reference, labels))
        width = len(second_names) + 1
        cells = (first + 1) * width + second + 1
        if (len(first_names) + 1) * width <= 4 * len(cells):
            counts = np.bincount(cells, weights)
            return cls._from_cells(counts, np.arange(len(counts)), width)
        distinct, inverse = np.unique(cells, return_inverse=True)
        return cls._from_cells(np.bincount(inverse, weights), distinct, width)

    @classmethod
    def _from_cells(cls, counts: Ints, cells: Ints, width: int) -> "Contingency":
        occupied = np.flatnonzero(counts)
        classes, clusters = np.divmod(cells[occupied], width)
        return cls(encode_labels(classes)[0], encode_labels(clusters)[0], counts[occupied])

    @cached_property
    def class_sizes(self) -> Ints:
        return np.bincount(self.classes, self.counts).astype(self.counts.dtype)

    @cached_property
    def cluster_sizes(self) -> Ints:
        return np.bincount(self.clusters, self.counts).astype(self.counts.dtype)

    @property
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
        neither = total - in_reference - in_labels + both
        return PairCounts(both, in_reference - both, in_labels - both, neither)

    def ratio(self, numerator: float, denominator: float) -> float:
        """Divide, reading 0/0 as 1 if the labelings are the same and as 0 if not."""
        return numerator / denominator if denominator else float(self.is_identity)


def _count_pairs(sizes: Ints) -> int:
    twice = (sizes @ (sizes - 1)).item()
    pairs: int = twice // 2 if sizes.dtype.kind == "i" else twice / 2
    return pairs
