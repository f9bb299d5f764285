"""A clustering of the sample, the method behind it, and how it agrees with others."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clustval.judge.measuring.agreement_kernels import adjusted_rand_table
from clustval.judge.measuring.cluster_features import ClusterFeatures
from clustval.runtime.arrays import Floats, Ints

# A sample comes in random order, so its first rows stand for it. These give an index to ±0.02.
COMPARED_ROWS = 1000


class Family(StrEnum):
    KMEANS = "k-means"
    SMOOTHED_KMEANS = "smoothed k-means"
    MIXTURE = "Gaussian mixture"
    TIED_MIXTURE = "tied Gaussian mixture"
    FACTOR_MIXTURE = "factor mixture"
    LATENT_CLASSES = "latent classes"
    WARD = "Ward"
    LEIDEN = "Leiden"
    REFINED_LEIDEN = "refined Leiden"
    GRAPH = "graph linkage"
    DENSITY = "density basins"
    GAPS = "spanning tree"
    ASSEMBLED = "assembled"
    GIVEN = "given"


class Proposal(NamedTuple):
    """`is_independent` is false for one that was derived from the leaders, and so echoes them."""

    labels: Ints
    family: Family
    is_independent: bool = True


@dataclass(eq=False)
class ScoredCandidate:
    """`qualities` says how nearly each cluster is a true one. `finders` arrived at it alone."""

    labels: Ints
    family: Family
    features: ClusterFeatures
    qualities: Floats
    finders: list[Family] = field(default_factory=list)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.labels)

    @cached_property
    def members(self) -> Ints:
        """The rows, cluster by cluster."""
        return self.labels.astype(np.int16).argsort(kind="stable")

    @property
    def k(self) -> int:
        return len(self.sizes)

    @cached_property
    def quality(self) -> float:
        """The clusters' mean quality, by their rows or by the pairs that they separate.

        The lower counts: one good cluster does not redeem the other, whichever is larger.
        """
        separated = self.sizes * (len(self.labels) - self.sizes)
        return min(float(self.qualities @ each / each.sum()) for each in (separated, self.sizes))

    @cached_property
    def compared(self) -> tuple[Ints, float]:
        """The labels of the compared rows, and the pairs of them that lie together."""
        labels = self.labels[:COMPARED_ROWS].astype(np.uint16)
        sizes = np.bincount(labels)
        return labels, float(sizes @ (sizes - 1) / 2)


def agreements(
    firsts: Sequence[ScoredCandidate], seconds: Sequence[ScoredCandidate], max_ratio: float = 1e9
) -> Floats:
    """Return the adjusted Rand index of each first with each second.

    It is left at 0 where one puts more than `max_ratio` times as many pairs together as the other.
    """
    table = np.zeros((len(firsts), len(seconds)))
    if table.size:
        (ones, one_pairs), (others, other_pairs) = (
            map(np.array, zip(*(each.compared for each in side))) for side in (firsts, seconds)
        )
        counts = np.zeros((int(ones.max()) + 1, int(others.max()) + 1), np.int32)
        adjusted_rand_table(ones, others, one_pairs, other_pairs, max_ratio, counts, table)
    return table


def varied(
    candidates: Sequence[ScoredCandidate], count: int, alike: float
) -> list[ScoredCandidate]:
    """Return the first candidates that agree less than `alike` with each one taken before."""
    taken: list[ScoredCandidate] = []
    while candidates and len(taken) < count:
        taken.append(candidates[0])
        (row,) = agreements(candidates[:1], candidates[1:], max_ratio=2 / alike - 1)
        candidates = [each for each, agreement in zip(candidates[1:], row) if agreement < alike]
    return taken
