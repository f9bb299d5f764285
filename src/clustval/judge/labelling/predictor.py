"""Labelling any row by the nearest of a few thousand anchors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.labels import UNASSIGNED
from clustval.data.points import Points
from clustval.geometry.neighbors.graph import NeighborGraph, nearest_rows
from clustval.judge.measuring.frame import Frame
from clustval.judge.preparing.preprocessing import Preprocessing
from clustval.judge.preparing.projections import Projection, row_blocks
from clustval.runtime.arrays import Ints


@dataclass(frozen=True, eq=False)
class Space:
    """The coordinates in which a verdict was reached. With no projection, they are the metric's."""

    projection: Projection | None
    preprocessing: Preprocessing
    frame: Frame

    def place(self, points: Points) -> Points:
        if self.projection is None:
            return points
        return Points.of_array(self.frame.place(self.preprocessing.apply(self.projection(points))))

    def nearest(
        self, anchors: Dataset, points: Points, count: int, rows: Ints | None = None
    ) -> Iterator[tuple[Ints | slice, NeighborGraph]]:
        """Yield blocks of the points, or of just these rows, with their nearest anchors."""
        spans = row_blocks(points, len(points) if rows is None else len(rows))
        for span in anchors.settings.track(spans, "Labelling all rows", len(spans)):
            block = span if rows is None else rows[span]
            yield block, nearest_rows(anchors, self.place(points.take(block)), count)


@dataclass(frozen=True, eq=False)
class NearestLabelPredictor:
    """Gives any row the label of its nearest anchor, and an empty one none."""

    space: Space
    anchors: Dataset
    anchor_labels: Ints

    def __call__(self, points: Points) -> Ints:
        labels = np.empty(len(points), np.int64)
        for rows, nearest in self.space.nearest(self.anchors, points, 1):
            labels[rows] = self.anchor_labels[nearest.rows[:, 0]]
        return labels if points.empty is None else np.where(points.empty, UNASSIGNED, labels)
