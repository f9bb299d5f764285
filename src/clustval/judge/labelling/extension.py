"""Carrying a finding from the judged rows to all rows, and to new ones."""

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.labels import UNASSIGNED
from clustval.data.points import Points
from clustval.geometry.neighbors.graph import nearest_rows
from clustval.judge.labelling.anchors import NEIGHBORS, Anchors, thin_reaches
from clustval.judge.labelling.missed_groups import centers_of, missed_groups
from clustval.judge.labelling.predictor import NearestLabelPredictor, Space
from clustval.judge.preparing.columns import SMALLEST_CLUSTER
from clustval.judge.preparing.sample import Sample
from clustval.judge.proposing.pool import CandidatePool
from clustval.judge.proposing.proposals import MANY_AXES
from clustval.runtime.arrays import Bools, Floats, Ints

MAX_SEARCHED_CELLS, MAX_SEARCHED_ROWS = 2**24, 50_000  # for missed groups
# A row is remote beyond this many times the usual distance: to a mean, and to the last of its rows.
REMOTE_FROM_MEAN, REMOTE_FROM_ROWS = 1.12, 2.0
NO_GROUP = -1


class SampleExtension:
    """Where each row lies among the anchors, and the small groups that the sample missed.

    `labels` is the clustering of the sample by which anchors are chosen. Any other can be extended.
    """

    def __init__(self, data: Dataset, sample: Sample, pool: CandidatePool, labels: Ints) -> None:
        self.data, self.sample, self.graph = data, sample, pool.graph
        self.space = Space(sample.projection, pool.preprocessing, pool.graph.frame)
        judged = Dataset(self.space.place(data.points.take(sample.rows)), data.settings)
        is_sampled = (
            sample.is_part and len(data) > 2 * len(sample.rows) and sample.projection is not None
        )
        self.has_means = is_sampled and pool.graph.n_axes >= MANY_AXES
        if self.has_means:
            self._first = Anchors.of_cells(judged, pool.graph, labels)
        else:
            self._first = Anchors.of_rows(judged.points, pool.graph, labels)
        self.anchors = Dataset(self._first.points, data.settings)
        self._anchor_groups = np.full(len(self.anchors), NO_GROUP)
        shape = len(data), min(NEIGHBORS, len(self.anchors))
        self.nearest, self.distances = np.empty(shape, np.int32), np.empty(shape, np.float32)
        self._locate(self._unjudged_rows())
        self.groups: list[Ints] = []
        self._add_missed_groups()

    @property
    def rows(self) -> Ints:
        """The judged rows, and a few of each missed group."""
        return np.concatenate(
            [self.sample.rows, *(rows[:SMALLEST_CLUSTER] for rows in self.groups)]
        )

    def predictor(self, judged_labels: Ints) -> NearestLabelPredictor:
        """Extend a clustering of the sample. The largest cluster becomes number 0."""
        labels = np.resize(self._first.labels(judged_labels), len(self.anchors))
        is_added = self._anchor_groups != NO_GROUP
        labels[is_added] = judged_labels.max() + 1 + self._anchor_groups[is_added]
        counts = np.bincount(self._counted(self.nearest[:, 0]), minlength=len(labels))
        sizes = np.bincount(labels, counts)
        # Copies may all go to one of them, and missed groups may leave a cluster only crumbs.
        is_lost = sizes[labels] < (SMALLEST_CLUSTER if self.has_means else 1)
        if is_lost.any():
            labels[is_lost] = labels[~is_lost][self._nearest_among(~is_lost, is_lost)]
            sizes = np.bincount(labels, counts)
        numbers = np.argsort(-sizes, kind="stable").argsort()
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

    def _add_missed_groups(self) -> None:
        is_isolated = self._first.is_isolated
        if len(remote := self._remote_rows()) < SMALLEST_CLUSTER or is_isolated.all():
            return
        rows = np.append(remote, np.setdiff1d(self.sample.rows, remote))
        points, settled = self._blurred(rows), self.anchors.take(np.flatnonzero(~is_isolated))
        found = list(missed_groups(settled, points, np.arange(len(rows)) < len(remote)))
        if not found:
            return
        self.groups = [rows[group.rows] for group in found]
        if not self.has_means:
            for number, members in enumerate(self.groups):
                self._anchor_groups[np.isin(self.sample.rows, members)] = number
        self._anchor_groups = np.append(self._anchor_groups, np.arange(len(found)))
        if self.space.projection is None:
            firsts = [rows[group.seeds[0]] for group in found]
            self.anchors = self.data.take(np.append(self.sample.rows, firsts))
        else:
            centers = centers_of(points, [group.rows for group in found]).values
            extended = Points.of_array(np.vstack([self.anchors.points.values, centers]))
            self.anchors = Dataset(extended, self.data.settings)
        self._locate(None if self.has_means else np.flatnonzero(self._is_remote()))

    def _is_remote(self) -> Bools:
        if self.has_means:
            bar = REMOTE_FROM_MEAN * np.quantile(self.distances[:, 0], 0.25)
        else:
            bar = REMOTE_FROM_ROWS * np.median(self.graph.distances[:, : NEIGHBORS - 1][:, -1])
        is_remote = (self.distances[:, 0] > bar) | self._first.is_isolated[self.nearest[:, 0]]
        weights = self.data.points.weights
        return is_remote if weights is None else is_remote & (weights > 0)

    def _remote_rows(self) -> Ints:
        """Return as many remote rows as can be searched: the farthest, and others at random."""
        rows = np.flatnonzero(self._is_remote())
        rows = rows[np.argsort(-self.distances[rows, 0], kind="stable")]
        most = min(MAX_SEARCHED_ROWS, MAX_SEARCHED_CELLS // self.anchors.points.n_columns)
        others = self.data.settings.rng().permutation(rows[most // 10 :])
        return np.append(rows[: most // 10], others[: most - most // 10])

    def _blurred(self, rows: Ints) -> Points:
        """Place rows with their ties spread out, or a common value would pass for a tight group."""
        points, space = self.data.points.take(rows), self.space
        if space.projection is None:
            return points
        values = self.sample.columns.blurred(space.projection(points), self.data.settings.rng())
        return Points.of_array(space.frame.place(space.preprocessing.apply(values)))

    def _nearest_among(self, is_offered: Bools, is_asking: Bools) -> Ints:
        offered, asking = (self.anchors.take(np.flatnonzero(m)) for m in (is_offered, is_asking))
        return nearest_rows(offered, asking.points).rows[:, 0]

    def _counted(self, per_row: Ints) -> Ints:
        empty = self.data.points.empty
        return per_row if empty is None else per_row[~empty]

    def _unless_empty(self, per_row: Floats, blank: float) -> Floats:
        empty = self.data.points.empty
        return per_row if empty is None else np.where(empty, blank, per_row)
