"""Carrying a finding from the judged rows to all rows, and to new ones."""

from dataclasses import dataclass, replace

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.points import Points
from clustval.geometry.neighbors.graph import nearest_rows
from clustval.judge.finding import Finding
from clustval.judge.labelling.placement import Anchors, certainties, missed_groups, outlying
from clustval.runtime.arrays import Bools, Floats, Ints

ANCHORS_PER_GROUP = 64


@dataclass(frozen=True, eq=False)
class Labeller:
    """Gives any row the label of its nearest anchor."""

    anchors: Anchors
    anchor_labels: Ints

    def __call__(self, points: Points) -> Ints:
        nearest = nearest_rows(self.anchors.data, self.anchors.place(points)).rows[:, 0]
        return self.anchor_labels[nearest]


class Labelling:
    """Where each row lies among the judged rows, and the small groups that the sample missed."""

    def __init__(self, data: Dataset, rows: Ints, finding: Finding) -> None:
        self.finding = finding
        self.anchors = Anchors.of(data, rows, finding.view, finding.landscape)
        placed = Dataset(self.anchors.place(data.points), data.settings)
        self.nearest, self.reaches = self.anchors.around(placed.points)
        is_sampled = len(data) > 2 * len(rows)
        groups = missed_groups(placed, self.reaches) if is_sampled else ()
        self.groups = [group for group in groups if not self._is_found(group)]
        if self.groups:
            rows = np.concatenate([rows, *(group[:ANCHORS_PER_GROUP] for group in self.groups)])
            self.anchors = replace(self.anchors, data=placed.take(rows))
            members = np.concatenate(self.groups)
            self.nearest[members], self.reaches[members] = self.anchors.around(
                placed.points.take(members)
            )
        self.rows = rows

    def labeller(self, place: int | None) -> Labeller:
        """Return the labeller of a finalist, or of one cluster. The largest cluster is number 0."""
        judged = self._judged_labels(place)
        labels = np.pad(judged, (0, len(self.rows) - len(judged)))
        for number, group in enumerate(self.groups, start=judged.max() + 1):
            labels[np.isin(self.rows, group)] = number
        sizes = np.bincount(labels[self.nearest[:, 0]], minlength=labels.max() + 1)
        numbers = np.argsort(-sizes, kind="stable").argsort()
        # A cluster of copies can lose all its rows to their twins; its anchors then follow them.
        return Labeller(self.anchors, numbers[labels][self.nearest[self.rows, 0]])

    def labels(self, labeller: Labeller) -> Ints:
        return labeller.anchor_labels[self.nearest[:, 0]]

    def certainty(self, labeller: Labeller) -> Floats:
        return certainties(labeller.anchor_labels, self.nearest)

    def outliers(self, labeller: Labeller) -> Bools:
        return outlying(self.labels(labeller), self.reaches, self.finding.landscape.dimension)

    def _judged_labels(self, place: int | None) -> Ints:
        labels = self.finding.entry(self.finding.winner if place is None else place).labels
        return labels * (place is not None)

    def _is_found(self, group: Ints) -> bool:
        """Whether the few rows of the group that were in the sample got a cluster of their own."""
        finding = self.finding
        labels = self._judged_labels(finding.winner if finding.has_clusters else None)
        size = np.count_nonzero(labels == labels[self.nearest[group[0], 0]])
        return bool(size < self.nearest.shape[1])
