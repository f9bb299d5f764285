"""Carrying a finding from the judged rows to all rows, and to new ones."""

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.labels import UNASSIGNED, size_ranks
from clustval.geometry.neighbors.graph import NeighborGraph, nearest_rows
from clustval.judge.labelling.anchors import NEIGHBORS, Anchors, thin_reaches
from clustval.judge.labelling.missed_groups import NO_GROUP, MissedGroups
from clustval.judge.labelling.predictor import NearestLabelPredictor, Space
from clustval.judge.measuring.density_graph import TINY
from clustval.judge.preparing.columns import SMALLEST_CLUSTER
from clustval.judge.preparing.sample import Sample
from clustval.judge.proposing.pool import CandidatePool
from clustval.judge.proposing.proposals import MANY_AXES
from clustval.runtime.arrays import Bools, Floats, Ints


class SampleExtension:
    """Where each row lies among the anchors, and the small groups that the sample missed.

    `labels` is the clustering of the sample by which anchors are chosen. Any other can be extended.
    """

    def __init__(self, data: Dataset, sample: Sample, pool: CandidatePool, labels: Ints) -> None:
        self.data, self.sample, self.graph = data, sample, pool.graph
        self.space = Space(sample.projection, pool.preprocessing, pool.graph.frame)
        judged = Dataset(self.space.place(data.points.take(sample.rows)), data.settings)
        is_small_part = sample.is_part and len(data) > 2 * len(sample.rows)
        is_wide = sample.projection is not None and pool.graph.n_axes >= MANY_AXES
        self.has_means = is_small_part and is_wide
        if self.has_means:
            self._first = Anchors.of_cells(judged, pool.graph, labels)
        else:
            self._first = Anchors.of_rows(judged.points, pool.graph, labels)
        self.anchors = Dataset(self._first.points, data.settings)
        shape = len(data), min(NEIGHBORS, len(self.anchors))
        self.nearest, self.distances = np.empty(shape, np.int32), np.empty(shape, np.float32)
        self._locate(self._unjudged_rows())
        located = NeighborGraph(self.nearest, self.distances)
        reach, dimension = self._usual_reach(), self.graph.dimension
        missed = MissedGroups(data, sample, self.space, self._first, located, reach, dimension)
        self.groups, self.enclosed_share = missed.groups, missed.enclosed_share
        self._anchor_groups, self._k = missed.anchor_groups, labels.max() + 1
        if self.groups:
            self.anchors = Dataset(missed.anchors, data.settings)
            self._locate(None if self.has_means else np.flatnonzero(missed.is_searched))

    @property
    def rows(self) -> Ints:
        """The judged rows, and a few of each missed group."""
        few = [rows[:SMALLEST_CLUSTER] for rows in self.groups]
        return np.concatenate([self.sample.rows, *few])

    def predictor(self, judged_labels: Ints) -> NearestLabelPredictor:
        """Extend a clustering of the sample. The largest cluster becomes number 0."""
        labels = np.resize(self._first.labels(judged_labels), len(self.anchors))
        is_first, k = np.arange(len(labels)) < len(self._first.points), judged_labels.max() + 1
        if self.has_means and self.groups and 2 * k < self._k:  # at a coarser level, they are parts
            labels[~is_first] = labels[self._nearest_among(is_first, ~is_first)]
        else:
            labels = np.where(self._anchor_groups == NO_GROUP, labels, k + self._anchor_groups)
        counts = np.bincount(self._counted(self.nearest[:, 0]), minlength=len(labels))
        sizes = np.bincount(labels, counts)
        # Copies may all go to one of them, and missed groups may leave a cluster only crumbs.
        is_lost = sizes[labels] < (SMALLEST_CLUSTER if self.has_means else 1)
        if is_lost.any():
            labels[is_lost] = labels[~is_lost][self._nearest_among(~is_lost, is_lost)]
            sizes = np.bincount(labels, counts)
        numbers = size_ranks(sizes)
        dimension = self.graph.dimension if self.has_means else None
        return NearestLabelPredictor(self.space, self.anchors, numbers[labels], dimension)

    def labels(self, predictor: NearestLabelPredictor) -> Ints:
        return self._unless_empty(predictor.anchor_labels[self.nearest[:, 0]], UNASSIGNED)

    def certainty(self, predictor: NearestLabelPredictor) -> Floats:
        return self._unless_empty(predictor.certainty(self.nearest, self.distances), np.nan)

    def outliers(self, predictor: NearestLabelPredictor) -> Bools:
        reaches, closest = self.distances[:, 0 if self.has_means else -1], self.nearest[:, 0]
        is_thin = reaches > thin_reaches(self.labels(predictor), reaches, self.graph.dimension)
        is_isolated = np.resize(self._first.is_isolated, len(self.anchors))[closest]
        is_outlier = (is_thin | is_isolated) & (self._anchor_groups[closest] == NO_GROUP)
        unused = np.setdiff1d(np.arange(len(self.sample.names)), self.space.preprocessing.used)
        for groups in self.sample.far_groups(self.data.points, unused).values():
            is_outlier[np.concatenate(groups)] = True
        return self._unless_empty(is_outlier, False)

    def _unjudged_rows(self) -> Ints | None:
        """Take the judged rows' neighbours from the graph if it has them. Return the other rows."""
        columns, rows, graph = self.sample.columns, self.sample.rows, self.graph
        if self.has_means or graph.n_axes < MANY_AXES or self.sample.projection is None:
            return None
        if columns.is_coarse.mean() > 0.5 or not graph.has_distinct_rows:
            return None
        width = self.nearest.shape[1] - 1
        self.nearest[rows] = np.column_stack([np.arange(len(rows)), graph.nearest[:, :width]])
        self.distances[rows] = np.pad(graph.distances[:, :width], ((0, 0), (1, 0)))
        return np.setdiff1d(np.arange(len(self.data)), rows)

    def _locate(self, rows: Ints | None) -> None:
        width = self.nearest.shape[1]
        for block, found in self.space.nearest(self.anchors, self.data.points, width, rows):
            self.nearest[block], self.distances[block] = found

    def _usual_reach(self) -> float:
        """The distance to a mean, for rows that have a good one, or to the last of a row's rows."""
        if self.has_means:
            return max(float(np.quantile(self.distances[:, 0], 0.25)), TINY)
        return float(np.median(self.graph.distances[:, : NEIGHBORS - 1][:, -1]))

    def _nearest_among(self, is_offered: Bools, is_asking: Bools) -> Ints:
        offered, asking = (self.anchors.take(np.flatnonzero(m)) for m in (is_offered, is_asking))
        return nearest_rows(offered, asking.points).rows[:, 0]

    def _counted(self, per_row: Ints) -> Ints:
        empty = self.data.points.empty
        return per_row if empty is None else per_row[~empty]

    def _unless_empty(self, per_row: Floats, blank: float) -> Floats:
        empty = self.data.points.empty
        return per_row if empty is None else np.where(empty, blank, per_row)
