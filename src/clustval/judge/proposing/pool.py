"""The candidates of one preprocessing: each cluster gets a quality, and the best are recombined."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from clustval.data.labels import by_first_appearance
from clustval.judge.boosted_trees import BoostedTrees
from clustval.judge.measuring import graph_kernels
from clustval.judge.measuring.cluster_features import (
    cluster_features,
    cluster_table,
    graph_features,
)
from clustval.judge.measuring.density_graph import DensityGraph
from clustval.judge.measuring.overlaps import best_jaccard
from clustval.judge.preparing.columns import SMALLEST_CLUSTER, Columns
from clustval.judge.preparing.preprocessing import Preprocessing
from clustval.judge.proposing.candidate import Family, Proposal, ScoredCandidate, varied
from clustval.judge.proposing.mixtures import Mixtures
from clustval.judge.proposing.proposals import Proposer, kmeans_fits, kmeans_from
from clustval.runtime.arrays import Ints
from clustval.runtime.settings import Settings
from clustval.runtime.threads import stop_if_abandoned

ROUNDS, LEADERS, SAME_LEADER = 2, 3, 0.9
WORTHLESS, FAIR, CONVINCING, PLAIN, SETTLED = 0.12, 0.5, 0.9, 0.95, 0.98  # qualities
SAME_CLUSTER = 0.9  # Jaccard index
FIRST_KS = 10
NEAR, FAR = 1.25, 1.5  # times the k of the finest such candidate, with and without conviction
PROMISING = 0.55  # of the best quality
# Sizes to these powers weigh the qualities, so that assembling yields a fine and a coarse answer.
SIZE_BIASES = (-0.05, 0.03, 0.2)
MAX_OVERLAP, NEARLY_ALL = 0.2, 0.97
CRUMB_SIZE = 0.2  # of the usual row's cluster
# A cluster is strays if it has fewer rows than all of: ten, 5% of the rows, and half the usual.
STRAY_SHARE = 0.05


class CandidatePool:
    """The distinct proposals for one preprocessing of the sample."""

    def __init__(
        self,
        columns: Columns,
        preprocessing: Preprocessing,
        settings: Settings,
        model: BoostedTrees,
    ) -> None:
        values = preprocessing.apply(columns.blurred(columns.values, settings.rng()))
        flags = np.flatnonzero(columns.is_flag[preprocessing.used])
        self.preprocessing, self.model = preprocessing, model
        self.graph = DensityGraph(values, settings, values[:, flags] if len(flags) else None)
        self.mixtures = Mixtures(columns, preprocessing, self.graph)
        # Whitening sharpens chance too, the more so the fewer rows it has for each column.
        fitted = 0 if preprocessing.whitening is None else values.shape[1] / len(values)
        self.context = graph_features(self.graph) | {"root whitened columns per row": fitted**0.5}
        self._candidates: dict[bytes, ScoredCandidate] = {}

    @cached_property
    def proposer(self) -> Proposer:
        return Proposer(self.graph, self.mixtures)

    @property
    def ranked(self) -> list[ScoredCandidate]:
        return sorted(self._candidates.values(), key=lambda each: -each.quality)

    def add(self, proposals: Iterable[Proposal]) -> list[ScoredCandidate | None]:
        """Score the proposals, and return the candidate of each: None if it has one cluster."""
        added: list[ScoredCandidate | None] = []
        new: list[ScoredCandidate] = []
        for given, family, is_independent in list(proposals):  # making them may read the pool
            stop_if_abandoned()
            labels = by_first_appearance(given if family is Family.GIVEN else self.tidied(given))
            key = labels.astype(np.int16).tobytes()
            if key not in self._candidates and labels.any():
                features = cluster_features(self.graph, labels)
                new.append(ScoredCandidate(labels, family, features, np.empty(0)))
                self._candidates[key] = new[-1]
            added.append(candidate := self._candidates.get(key))
            if candidate and is_independent:
                candidate.finders.append(family)
        if new:
            table = cluster_table([each.features for each in new], self.context)
            qualities = self.model.predict(*table).clip(0, 1)
            for each, part in zip(new, np.split(qualities, np.cumsum([each.k for each in new]))):
                each.qualities = part
        return added

    def glance(self) -> ScoredCandidate | None:
        """Score the first communities. Return the finest if its clusters are beyond doubt."""
        main_axis = self.graph.values[:, 0].argsort().argsort()
        halves = 2 * main_axis // len(main_axis)  # so that the pool is never empty
        self.add([Proposal(halves, Family.KMEANS, is_independent=False)])
        self.add(self.proposer.communities(every=2))
        flawless = [e for e in self.ranked if e.quality > PLAIN and e.qualities.min() > CONVINCING]
        finest = max(flawless, key=lambda each: each.k, default=None)
        return None if finest is None or self._has_parts(finest) else finest

    def search(self) -> None:
        """After `glance`, score the other proposals, then recombine and repair the best."""
        self.add(self.proposer.communities(every=2, first=1))
        self._add_upwards()
        self.add(self._nearby_kmeans())
        repaired: list[ScoredCandidate] = []
        for _ in range(ROUNDS):
            assembled = map(self._assembled, SIZE_BIASES)
            self.add(Proposal(labels, Family.ASSEMBLED, False) for labels in assembled)
            leaders = varied(
                [each for each in self.ranked if each not in repaired], LEADERS, SAME_LEADER
            )
            repaired += leaders
            repairs = (each for leader in leaders for each in self._repairs(leader))
            self.add(each._replace(is_independent=False) for each in repairs)
            if not FAIR < self.ranked[0].quality < SETTLED:
                break

    def tidied(self, labels: Ints) -> Ints:
        """Give the rows of stray clusters to their neighbours."""
        sizes, n = np.bincount(labels), len(labels)
        is_stray = sizes < max(
            2, min(SMALLEST_CLUSTER, STRAY_SHARE * n, float(sizes @ sizes) / n / 2)
        )
        return self._spread(np.where(is_stray[labels], -1, labels)) if sizes @ is_stray else labels

    def _has_parts(self, whole: ScoredCandidate) -> bool:
        """Whether some finer candidate cuts its clusters into parts of a fair quality."""
        for each in (each for each in self.ranked if each.k > whole.k):
            is_part = best_jaccard(each.labels, whole.labels, each.k) < SAME_CLUSTER
            if (each.qualities - FAIR) * is_part @ each.sizes > 0:
                return True
        return False

    def _add_upwards(self) -> None:
        """Go from few clusters to many, but not far beyond any candidate that shows promise."""
        proposer = self.proposer
        found, ks = list(proposer.communities()), range(2, FIRST_KS + 1)
        while ks:
            self.add(proposer.between(ks, found))
            ranked = self.ranked
            is_convinced = ranked[0].quality > CONVINCING
            bar = FAIR if is_convinced else PROMISING * ranked[0].quality
            finest = max((each.k for each in ranked if each.qualities.mean() > bar), default=0)
            most = round(NEAR * finest) + 2 if is_convinced else round(FAR * finest) + FIRST_KS
            ks = range(ks.stop, min(most, proposer.most) + 1)

    def _nearby_kmeans(self) -> Iterator[Proposal]:
        """Fill in the steps of k around the best k-means proposal."""
        tried = [each.k for each in self.ranked if Family.KMEANS in each.finders]
        if tried:
            reach = max(1, round(0.07 * tried[0]))  # half a step of the ladder
            around = range(max(2, tried[0] - reach), tried[0] + reach + 1)
            for _, labels in kmeans_fits(self.graph.data, [k for k in around if k not in tried]):
                yield Proposal(labels, Family.KMEANS, is_independent=False)

    def _assembled(self, size_bias: float) -> Ints:
        """Take the best clusters of all candidates that hardly overlap, and spread them."""
        ranked, n = self.ranked, self.graph.n_rows
        members = np.concatenate([each.members for each in ranked])
        sizes = np.concatenate([each.sizes for each in ranked])
        qualities = np.concatenate([each.qualities for each in ranked])
        order = np.argsort(-qualities * sizes**size_bias, kind="stable")
        order = order[((qualities >= WORTHLESS) & (sizes < NEARLY_ALL * n))[order]]
        labels = np.full(n, -1)
        graph_kernels.assemble(members, np.append(0, sizes.cumsum()), order, MAX_OVERLAP, labels)
        return self._spread(labels)

    def _repairs(self, leader: ScoredCandidate) -> Iterator[Proposal]:
        labels, family, sizes = leader.labels, leader.family, leader.sizes
        for weakest in leader.qualities.argsort()[: min(2, leader.k - 2)]:
            rival = leader.features.rivals[weakest]
            yield Proposal(np.where(labels == weakest, rival, labels), family)
            yield Proposal(self._spread(np.where(labels == weakest, -1, labels)), family)
        is_crumb = (leader.qualities < FAIR) & (sizes < CRUMB_SIZE * sizes @ sizes / len(labels))
        yield Proposal(self._spread(np.where(is_crumb[labels], -1, labels)), family)
        smoothed = labels.copy()
        graph_kernels.vote(self.graph.neighbors, smoothed, leader.k, rounds=3)
        yield Proposal(smoothed, family)
        yield Proposal(kmeans_from(self.graph.data, labels, rounds=10), Family.KMEANS)
        yield from self.mixtures.refitted(labels)

    def _spread(self, labels: Ints) -> Ints:
        edges = self.graph.densities[0]
        graph_kernels.spread_labels(edges.first, edges.second, labels)
        return labels.clip(min=0)
