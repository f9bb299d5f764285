"""Hearing the proposals in one view: each cluster gets a quality, and the best are recombined."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clustval.clusterers.centers.lloyd import lloyd
from clustval.data.labels import by_first_appearance
from clustval.judge.boosted_trees import Forest
from clustval.judge.measuring import graph_kernels as ridges
from clustval.judge.measuring.cluster_features import Evidence, cluster_evidence, landscape_evidence
from clustval.judge.measuring.density_graph import GAUSSIAN_AXES, Landscape
from clustval.judge.measuring.overlaps import shared_rows
from clustval.judge.proposing.mixtures import Mixture
from clustval.judge.proposing.proposals import (
    KMEANS,
    MAX_K,
    MIXTURE,
    Proposal,
    kmeans_fits,
    propose,
)
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.threads import stop_if_abandoned

ASSEMBLED = "assembled"
ROUNDS, LEADERS = 2, 3
FAIR, CONVINCING, SETTLED = 0.5, 0.9, 0.98  # qualities
MAX_OVERLAP = 0.2


@dataclass(eq=False)
class Entry:
    """A proposal that has been heard. `qualities` says how nearly each cluster is a true one."""

    labels: Ints
    families: list[str]
    evidence: Evidence
    qualities: Floats

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.labels)

    @property
    def k(self) -> int:
        return len(self.qualities)

    @cached_property
    def quality(self) -> float:
        """The clusters' mean quality, each weighing as the pairs of rows that it separates."""
        separated = self.sizes * (len(self.labels) - self.sizes)
        return float(self.qualities @ separated / separated.sum())

    @cached_property
    def _together(self) -> float:
        return float(self.sizes @ (self.sizes - 1.0))

    def shared_rows(self, other: "Entry") -> Ints:
        return shared_rows(self.labels, self.k, other.labels, other.k)

    def agreement(self, other: "Entry") -> float:
        """The adjusted Rand index, without a general table: a trial needs thousands."""
        n, shared = len(self.labels), self.shared_rows(other).ravel()
        chance = self._together * other._together / (n * (n - 1))
        most = (self._together + other._together) / 2
        return float(shared @ shared - n - chance) / (most - chance) if most > chance else 1.0


class Hearing:
    """The distinct proposals for one landscape."""

    def __init__(self, landscape: Landscape, model: Forest) -> None:
        self.landscape, self.model = landscape, model
        self.context = landscape_evidence(landscape)
        self._entries: dict[bytes, Entry] = {}

    @property
    def ranked(self) -> list[Entry]:
        return sorted(self._entries.values(), key=lambda entry: -entry.quality)

    def hear(self, proposals: Iterable[Proposal]) -> list[Entry | None]:
        """Add the proposals, and return the entry of each: None if it has just one cluster."""
        heard: list[Entry | None] = []
        new: list[Entry] = []
        for given, family in list(proposals):  # making them may read the entries
            stop_if_abandoned()
            labels = by_first_appearance(given)
            key = labels.astype(np.int16).tobytes()
            if key not in self._entries and labels.any():
                evidence = cluster_evidence(self.landscape, labels)
                new.append(self._entries.setdefault(key, Entry(labels, [], evidence, np.empty(0))))
            if entry := self._entries.get(key):
                entry.families.append(family)
            heard.append(entry)
        if new:
            table = cluster_table([entry.evidence for entry in new], self.context)
            qualities = self.model.predict(*table)
            ends = np.cumsum([len(entry.sizes) for entry in new])
            for entry, part in zip(new, np.split(qualities.clip(0, 1), ends)):
                entry.qualities = part
        return heard

    def deliberate(self) -> None:
        """Hear the first proposals, then recombinations and repairs of the best."""
        self._hear_upwards(list(propose(self.landscape)))
        self.hear(self._nearby_kmeans())
        repaired: list[Entry] = []
        for _ in range(ROUNDS):
            self.hear(Proposal(self._assemble(bias), ASSEMBLED) for bias in (-0.05, 0.03, 0.2))
            leaders = varied([each for each in self.ranked if each not in repaired], LEADERS, 0.9)
            repaired += leaders
            self.hear(each for leader in leaders for each in self._repairs(leader))
            if self.ranked[0].quality > SETTLED:
                break

    def _hear_upwards(self, proposals: list[Proposal]) -> None:
        """Once one proposal is convincing, skip those with far more clusters than any fair one.

        All of k-means' are heard, so that a much finer level still shows.
        """
        heard, most = 0, 8
        ks = [0 if each.family == KMEANS else each.labels.max() for each in proposals]
        while heard < most:
            self.hear(each for each, k in zip(proposals, ks) if heard <= k < most)
            fair = [entry.k for entry in self.ranked if entry.qualities.mean() > FAIR]
            is_convinced = self.ranked[0].quality > CONVINCING
            heard, most = most, round(1.25 * max(fair, default=0)) + 2 if is_convinced else MAX_K

    def _nearby_kmeans(self) -> Iterator[Proposal]:
        """Fill in the steps of k around the best k-means proposal."""
        tried = [entry.k for entry in self.ranked if KMEANS in entry.families]
        if tried:
            reach = max(1, round(0.07 * tried[0]))
            around = range(max(2, tried[0] - reach), tried[0] + reach + 1)
            for _, labels in kmeans_fits(self.landscape, [k for k in around if k not in tried]):
                yield Proposal(labels, KMEANS)

    def _assemble(self, size_bias: float) -> Ints:
        """Take the best clusters of all proposals that hardly overlap, and spread them."""
        entries = self.ranked
        owners = [(entry, cluster) for entry in entries for cluster in range(entry.k)]
        merits = np.concatenate([entry.qualities * entry.sizes**size_bias for entry in entries])
        labels = np.full(self.landscape.n_rows, -1)
        is_free = labels < 0
        n_free = len(labels)
        for place in np.argsort(-merits, kind="stable"):
            entry, cluster = owners[place]
            if entry.qualities[cluster] < 0.12 or n_free < 3:
                break
            least = (1 - MAX_OVERLAP) * entry.sizes[cluster]
            if least <= n_free and entry.sizes[cluster] < 0.97 * len(labels):
                free = (entry.labels == cluster) & is_free
                if np.count_nonzero(free) >= least:
                    labels[free] = place
                    is_free ^= free
                    n_free = int(np.count_nonzero(is_free))
        return self._spread(labels)

    def _repairs(self, entry: Entry) -> Iterator[Proposal]:
        landscape, labels, family = self.landscape, entry.labels, entry.families[0]
        n = len(labels)
        for weakest in entry.qualities.argsort()[: min(2, entry.k - 2)]:
            rival = entry.evidence.rivals[weakest]
            yield Proposal(np.where(labels == weakest, rival, labels), family)
            yield Proposal(self._spread(np.where(labels == weakest, -1, labels)), family)
        is_crumb = (entry.qualities < 0.5) & (entry.sizes < 0.2 * entry.sizes @ entry.sizes / n)
        yield Proposal(self._spread(np.where(is_crumb[labels], -1, labels)), family)
        smoothed = labels.copy()
        ridges.vote(landscape.neighbors, smoothed, entry.k, 3)
        yield Proposal(smoothed, family)
        members = np.equal.outer(np.arange(entry.k), labels)
        centers = members @ landscape.values / entry.sizes[:, None]
        yield Proposal(lloyd(landscape.data, centers, max_iter=10).labels, KMEANS)
        yield Proposal(Mixture(landscape.values[:, :GAUSSIAN_AXES], labels).fit(12), MIXTURE)

    def _spread(self, labels: Ints) -> Ints:
        relief = self.landscape.reliefs[0]
        ridges.spread_labels(relief.first, relief.second, labels)
        return labels.clip(min=0)


def cluster_table(evidence: list[Evidence], context: dict[str, float]) -> tuple[list[str], Floats]:
    """Return a row for each cluster, with the measures of the landscape beside its own."""
    own = np.vstack([each.table for each in evidence])
    shared = np.tile(np.array(list(context.values()), np.float32), (len(own), 1))
    return [*evidence[0].names, *context], np.hstack([own, shared])


def varied(entries: list[Entry], count: int, alike: float) -> list[Entry]:
    """Return the first entries that agree less than `alike` with each one taken before."""
    taken: list[Entry] = []
    for entry in entries:
        if len(taken) < count and all(entry.agreement(each) < alike for each in taken):
            taken.append(entry)
    return taken
