"""Carrying a finding from the judged rows to all rows, and to new ones."""

from functools import cached_property

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.labels import UNASSIGNED
from clustval.data.points import Points
from clustval.geometry.neighbors.graph import nearest_rows
from clustval.judge.labelling.anchors import NEIGHBORS, Anchors, thin_reaches
from clustval.judge.labelling.missed_groups import Group, enclosed_groups
from clustval.judge.labelling.predictor import NearestLabelPredictor, Space
from clustval.judge.preparing.columns import SMALLEST_CLUSTER
from clustval.judge.preparing.projections import row_blocks
from clustval.judge.preparing.sample import Sample
from clustval.judge.proposing.pool import CandidatePool
from clustval.judge.proposing.proposals import MANY_AXES
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.statistics.contingency import shared_rows

MAX_SEARCHED_CELLS, MAX_SEARCHED_ROWS = 2**24, 50_000  # for missed groups
# A row is remote beyond this many times the usual distance: to a mean, and to the last of its rows.
REMOTE_FROM_MEAN, REMOTE_FROM_ROWS = 1.12, 2.0
CLEARANCE = 3.0  # radii: chance leaves narrower gaps in any thin tail
WIDE = 0.7  # of the usual distance to a mean
FEWEST_JUDGED = 60  # rows of the sample, from which the judge is trusted with a group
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
        self.enclosed_share = 0.0  # of the rows, that were seen to lie in groups with a gap around
        self._k = labels.max() + 1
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

    def _add_missed_groups(self) -> None:
        is_searched = self._is_searched()
        if np.count_nonzero(is_searched) < SMALLEST_CLUSTER or self._first.is_isolated.all():
            return
        searched = self._at_most_searchable(np.flatnonzero(is_searched))
        # The judged rows can only show that a gap is not empty.
        rows = np.append(searched, self.sample.rows[~is_searched[self.sample.rows]])
        points, reaches = self._blurred(rows), self.distances[rows, 0].astype(np.float64)
        if not self.has_means:
            settled = self.anchors.take(np.flatnonzero(~self._first.is_isolated))
            reaches = nearest_rows(settled, points).distances[:, 0]
        found = list(enclosed_groups(points, reaches, is_searched[rows], self.data.settings.rng()))
        if self.has_means:
            self.enclosed_share = min(1.0, sum(len(each.rows) for each in found) / len(rows))
        missed = [each.rows for each in found if self._is_missed(each, rows, reaches)]
        if missed:
            self._add_anchors(points, rows, missed)
            self._locate(None if self.has_means else np.flatnonzero(is_searched))

    def _is_searched(self) -> Bools:
        """Means hide small groups within clusters. Among rows, only remote ones can be missed."""
        weights, closest = self.data.points.weights, self.nearest[:, 0]
        is_remote = self.distances[:, 0] > REMOTE_FROM_ROWS * self._usual_reach
        is_searched = is_remote | self._first.is_isolated[closest] | self.has_means
        return is_searched if weights is None else is_searched & (weights > 0)

    def _is_missed(self, group: Group, rows: Ints, reaches: Floats) -> bool:
        reach = np.quantile(reaches[group.rows], 0.1)
        if not self.has_means:
            is_remote = reach > REMOTE_FROM_ROWS * self._usual_reach
            return bool(is_remote and group.clearance > CLEARANCE * group.radius)
        # Near-copies make a tight group within any cluster, so one that is near must be as wide.
        is_wide = group.radius > WIDE * self._usual_reach
        is_small = len(group.rows) * len(self.sample.rows) < FEWEST_JUDGED * len(rows)
        return bool(is_small and (is_wide or reach > REMOTE_FROM_MEAN * self._usual_reach))

    @cached_property
    def _usual_reach(self) -> float:
        if self.has_means:
            return float(np.quantile(self.distances[:, 0], 0.25))
        return float(np.median(self.graph.distances[:, : NEIGHBORS - 1][:, -1]))

    def _at_most_searchable(self, rows: Ints) -> Ints:
        """Return as many of the rows as can be searched: the farthest, and others at random."""
        rows = rows[np.argsort(-self.distances[rows, 0], kind="stable")]
        most = min(MAX_SEARCHED_ROWS, MAX_SEARCHED_CELLS // self.anchors.points.n_columns)
        others = self.data.settings.rng().permutation(rows[most // 10 :])
        return np.append(rows[: most // 10], others[: most - most // 10])

    def _add_anchors(self, points: Points, rows: Ints, groups: list[Ints]) -> None:
        """Give each group its centre as an anchor, and the anchors that lie in it."""
        self.groups, n_first = [rows[group] for group in groups], len(self.anchors)
        numbers = np.full(len(self.data), NO_GROUP)
        for number, members in enumerate(self.groups):
            numbers[members] = number
        own = numbers[self.sample.rows]
        if self.has_means:  # a mean goes with most of its rows
            table = shared_rows(
                self.nearest[rows, 0].astype(np.int64), n_first, numbers[rows] + 1, len(groups) + 1
            )
            own = table.argmax(axis=1) - 1
        self._anchor_groups = np.append(own, np.arange(len(groups)))
        if self.space.projection is None:
            self.anchors = self.data.take(np.append(self.sample.rows, [g[0] for g in self.groups]))
        else:
            centers = [points.values[group].mean(axis=0) for group in groups]
            extended = Points.of_array(np.vstack([self.anchors.points.values, centers]))
            self.anchors = Dataset(extended, self.data.settings)

    def _blurred(self, rows: Ints) -> Points:
        """Place rows with their ties spread out, or a common value would pass for a tight group."""
        points, space = self.data.points, self.space
        if space.projection is None:
            return points.take(rows)
        rng, placed = self.data.settings.rng(), np.empty((len(rows), self.anchors.points.n_columns))
        for block in row_blocks(points, len(rows)):
            values = self.sample.columns.blurred(space.projection(points.take(rows[block])), rng)
            placed[block] = space.frame.place(space.preprocessing.apply(values))
        return Points.of_array(placed)

    def _nearest_among(self, is_offered: Bools, is_asking: Bools) -> Ints:
        offered, asking = (self.anchors.take(np.flatnonzero(m)) for m in (is_offered, is_asking))
        return nearest_rows(offered, asking.points).rows[:, 0]

    def _counted(self, per_row: Ints) -> Ints:
        empty = self.data.points.empty
        return per_row if empty is None else per_row[~empty]

    def _unless_empty(self, per_row: Floats, blank: float) -> Floats:
        empty = self.data.points.empty
        return per_row if empty is None else np.where(empty, blank, per_row)
