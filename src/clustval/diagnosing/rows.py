"""The rows that a diagnosis examines, and their graph of nearest neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from clustval.clusterers.graph.communities import WeightedGraph, communities
from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.diagnosing.hubs import links_without_hubs
from clustval.geometry.neighbors.graph import nearest_rows
from clustval.geometry.neighbors.links import LINKED_NEIGHBORS
from clustval.judge.measuring.frame import plain_dataset
from clustval.judge.measuring.overlaps import best_jaccard
from clustval.judge.preparing.columns import Columns
from clustval.judge.preparing.sample import draw_rows
from clustval.runtime.arrays import Bools, Floats, Ints

MAX_ROWS, MAX_SCANNED_ROWS = 20_000, 5000  # the second, where no kd-tree or product can help
ROWS_PER_CLUSTER = 30  # that a sample has at least
MAX_BLURRED_COLUMNS = 30  # more columns of whole numbers hide their lattice
ROWS_PER_NEIGHBOR, FEWEST_NEIGHBORS = 12, 3
RESAMPLES, RESAMPLED_SHARE = 5, 0.8
LEAST_RESOLUTION, RESOLUTION_STEP = 0.02, 3


@dataclass(eq=False)
class ExaminedRows:
    """`sample` holds `rows` of the `data`, in random order. `is_part` says there were too many."""

    data: Dataset
    rows: Ints
    sample: Dataset
    is_part: bool

    @classmethod
    def draw(cls, data: Dataset, partitions: Sequence[Partition], used: Bools) -> "ExaminedRows":
        points, settings = data.points, data.settings
        most = MAX_ROWS if points.metric.follows_euclidean else MAX_SCANNED_ROWS
        most = settings.sample_size or most
        candidates = np.flatnonzero(used)
        rows = candidates[draw_rows(data if used.all() else data.take(candidates), most)]
        if is_part := len(candidates) > most:
            for partition in partitions:
                rows = _topped_up(rows, candidates, partition.codes, settings.rng(1))
        sample = Dataset(points.take(rows).updated(weights=None), settings)
        values = sample.points.euclidean_values
        if values is not None and len(rows) > 2 and 0 < values.shape[1] <= MAX_BLURRED_COLUMNS:
            # Between two whole numbers lies a gap that says nothing about clusters.
            blurred = Columns.of_numbers(values).blurred(values, settings.rng())
            sample = plain_dataset(blurred, settings)
        return cls(data, rows, sample, is_part)

    @cached_property
    def adjacency(self) -> Any:
        count = np.clip(len(self.rows) // ROWS_PER_NEIGHBOR, FEWEST_NEIGHBORS, LINKED_NEIGHBORS)
        return links_without_hubs(self.sample, int(count))

    @cached_property
    def graph(self) -> WeightedGraph:
        return WeightedGraph.of(self.adjacency)

    @cached_property
    def places(self) -> Ints:
        """Each row's place in the sample, or that of its nearest row there."""
        places = np.full(len(self.data), -1)
        places[self.rows] = np.arange(len(self.rows))
        if len(others := np.flatnonzero(places < 0)):
            anchors, queries = self.data.take(self.rows), self.data.points.take(others)
            places[others] = nearest_rows(anchors, queries).rows[:, 0]
        return places

    def stabilities(self, labels: Ints, k: int) -> Floats:
        """Return each cluster's mean best Jaccard index with a community of a resample.

        This is Hennig's (2007) measure. Whatever made the labels is unknown, so Leiden stands in,
        at resolutions from far too coarse to too fine.
        """
        settings, n = self.sample.settings, len(self.rows)
        steps = np.arange(np.log(k / LEAST_RESOLUTION) / np.log(RESOLUTION_STEP) + 0.5)

        def matches(number: int) -> Floats:
            rng = settings.rng(2, number)
            rows = np.sort(rng.choice(n, round(RESAMPLED_SHARE * n), replace=False))
            graph = WeightedGraph.of(self.adjacency[rows][:, rows])
            if not len(graph.ends) or not (is_assigned := labels[rows] >= 0).any():
                return np.full(k, np.nan)
            ladder = (LEAST_RESOLUTION * RESOLUTION_STEP**steps).tolist()
            found = (communities(graph, resolution, rng, 1) for resolution in ladder)
            numbered = (np.unique(each, return_inverse=True)[1] for each in found)
            own = labels[rows][is_assigned]
            return np.max([best_jaccard(own, each[is_assigned], k) for each in numbered], axis=0)

        table = np.array(list(settings.map(matches, range(RESAMPLES), "Resampling")))
        return np.ma.filled(np.ma.masked_invalid(table).mean(axis=0), np.nan)


def _topped_up(rows: Ints, candidates: Ints, codes: Ints, rng: np.random.Generator) -> Ints:
    """Add rows of the clusters that the sample has few of, or they would be dissolved."""
    lacking = ROWS_PER_CLUSTER - np.bincount(codes[rows] + 1, minlength=codes.max() + 2)
    lacking[0] = 0
    spare = rng.permutation(np.setdiff1d(candidates[lacking[codes[candidates] + 1] > 0], rows))
    spare = spare[codes[spare].argsort(kind="stable")]
    ranks = np.arange(len(spare)) - codes[spare].searchsorted(codes[spare])
    return rng.permutation(np.append(rows, spare[ranks < lacking[codes[spare] + 1]]))
