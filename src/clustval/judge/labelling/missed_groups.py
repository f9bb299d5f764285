"""The small, distinct groups that had too few rows in the sample to be judged."""

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.points import Points
from clustval.geometry.neighbors.graph import NeighborGraph, nearest_rows
from clustval.judge.labelling.anchors import Anchors
from clustval.judge.labelling.enclosure import Group, enclosed_groups
from clustval.judge.labelling.predictor import Space
from clustval.judge.preparing.columns import SMALLEST_CLUSTER
from clustval.judge.preparing.projections import row_blocks
from clustval.judge.preparing.sample import Sample
from clustval.runtime.arrays import Floats, Ints
from clustval.statistics.contingency import shared_rows

MAX_CELLS, MAX_ROWS = 2**24, 50_000  # that are searched
FARTHEST_SHARE = 0.1  # of those, if there are more; the others are drawn at random
# A row is remote beyond this many times the usual distance: to a mean, and to the last of its rows.
REMOTE_FROM_MEAN, REMOTE_FROM_ROWS = 1.12, 2.0
CLEARANCE = 3.0  # radii: chance leaves narrower gaps in any thin tail
CHANCE = 1e-6  # of a gap as wide among even rows. Along a line, that takes more radii.
WIDE = 0.7  # of the usual distance to a mean
FEWEST_JUDGED = 60  # rows of the sample, from which the judge is trusted with a group
NO_GROUP = -1


class MissedGroups:
    """A search of the data, given each row's `nearest` anchors and the `usual_reach` of those.

    Means hide small groups within clusters, so among them any row may be in one. Among anchors that
    are rows, only remote ones can.

    Attributes
    ----------
    groups, anchor_groups
        The rows of each group, and the group of each anchor, those added for the groups included.
    anchors
        The given ones, and the centre of each group.
    enclosed_share
        The share of the rows that was seen to lie in any group with a gap around it.
    """

    def __init__(
        self,
        data: Dataset,
        sample: Sample,
        space: Space,
        anchors: Anchors,
        nearest: NeighborGraph,
        usual_reach: float,
        dimension: float,
    ) -> None:
        self._data, self._sample, self._space, self._first = data, sample, space, anchors
        self._closest, self._reaches = nearest.rows[:, 0], nearest.distances[:, 0]
        self._usual_reach, self._dimension = usual_reach, dimension
        self.groups: list[Ints] = []
        self.anchors, self.anchor_groups = anchors.points, np.full(len(anchors.points), NO_GROUP)
        self.enclosed_share = 0.0
        is_remote = self._reaches > REMOTE_FROM_ROWS * usual_reach
        self.is_searched = is_remote | anchors.is_isolated[self._closest] | anchors.are_means
        if data.points.weights is not None:
            self.is_searched &= data.points.weights > 0
        if np.count_nonzero(self.is_searched) >= SMALLEST_CLUSTER and not anchors.is_isolated.all():
            self._search()

    def _search(self) -> None:
        settings, judged = self._data.settings, self._sample.rows
        # The judged rows can only show that a gap is not empty.
        rows = np.append(self._searchable_rows(), judged[~self.is_searched[judged]])
        points, reaches = self._blurred(rows), self._reaches[rows].astype(np.float64)
        if not self._first.are_means:
            settled = self.anchors.take(np.flatnonzero(~self._first.is_isolated))
            reaches = nearest_rows(Dataset(settled, settings), points).distances[:, 0]
        found = list(enclosed_groups(points, reaches, self.is_searched[rows], settings.rng()))
        if self._first.are_means:
            self.enclosed_share = sum(len(each.rows) for each in found) / len(rows)
        if missed := [each.rows for each in found if self._is_missed(each, reaches)]:
            self._add_anchors(points, rows, missed)

    def _searchable_rows(self) -> Ints:
        rows = np.flatnonzero(self.is_searched)
        rows = rows[np.argsort(-self._reaches[rows], kind="stable")]
        most = min(MAX_ROWS, MAX_CELLS // self.anchors.n_columns)
        n_farthest = int(FARTHEST_SHARE * most)
        others = self._data.settings.rng().permutation(rows[n_farthest:])
        return np.append(rows[:n_farthest], others[: most - n_farthest])

    def _blurred(self, rows: Ints) -> Points:
        """Place rows with their ties spread out, or a common value would pass for a tight group."""
        points, space = self._data.points, self._space
        if space.projection is None:
            return points.take(rows)
        rng, placed = self._data.settings.rng(), np.empty((len(rows), self.anchors.n_columns))
        for block in row_blocks(points, len(rows)):
            values = self._sample.columns.blurred(space.projection(points.take(rows[block])), rng)
            placed[block] = space.frame.place(space.preprocessing.apply(values))
        return Points.of_array(placed)

    def _is_missed(self, group: Group, reaches: Floats) -> bool:
        reach = np.quantile(reaches[group.rows], 0.1) / self._usual_reach
        if not self._first.are_means:
            return bool(reach > REMOTE_FROM_ROWS and group.clearance > self._least_clearance(group))
        is_small = len(group.rows) * len(self._sample.rows) < FEWEST_JUDGED * len(reaches)
        # Near-copies make a tight group within any cluster, so one that is near must be as wide.
        is_wide = group.radius > WIDE * self._usual_reach
        return bool(is_small and (is_wide or reach > REMOTE_FROM_MEAN))

    def _least_clearance(self, group: Group) -> float:
        """A ball with m of the nearest rows fills less than s of the next row's with chance s^m."""
        rim = np.sqrt(1 + 2 / self._dimension)  # of an even ball, in radii
        by_chance = rim * CHANCE ** (-1 / (self._dimension * len(group.rows)))
        return float(max(CLEARANCE, by_chance) * group.radius)

    def _add_anchors(self, points: Points, rows: Ints, groups: list[Ints]) -> None:
        """Give each group its centre as an anchor, and the anchors that lie in it."""
        self.groups, numbers = [rows[group] for group in groups], np.full(len(self._data), NO_GROUP)
        for number, members in enumerate(self.groups):
            numbers[members] = number
        own = numbers[self._sample.rows]
        if self._first.are_means:  # a mean goes with most of its rows
            closest = self._closest[rows].astype(np.int64)
            table = shared_rows(closest, len(self.anchors), numbers[rows] + 1, len(groups) + 1)
            own = table.argmax(axis=1) - 1
        self.anchor_groups = np.append(own, np.arange(len(groups)))
        if self._space.projection is None:
            firsts = [members[0] for members in self.groups]
            self.anchors = self._data.points.take(np.append(self._sample.rows, firsts))
        else:
            centers = [points.values[group].mean(axis=0) for group in groups]
            self.anchors = Points.of_array(np.vstack([self.anchors.values, centers]))
