"""Labelling any row by the nearest of a few thousand anchors, or of a few centres."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.labels import UNASSIGNED
from clustval.data.points import Points
from clustval.data.storage.coded import CodedRows
from clustval.geometry.distances.between import between
from clustval.geometry.neighbors.graph import NeighborGraph, nearest_rows
from clustval.judge.labelling import center_kernels as kernels
from clustval.judge.labelling.anchors import NEIGHBORS
from clustval.judge.labelling.certainty import alike_shares
from clustval.judge.measuring.frame import Frame
from clustval.judge.preparing.preprocessing import Preprocessing
from clustval.judge.preparing.projections import Projection, row_blocks
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.simd import LANES
from clustval.runtime.threads import blocks

CACHED_CELLS = 2**17
CALIBRATED_ROWS = 50_000
USUAL_ODDS = 4.0  # the logarithm of the odds for the median row's centre, against the next


@dataclass(frozen=True, eq=False)
class Space:
    """The coordinates in which a verdict was reached. With no projection, they are the metric's."""

    projection: Projection | None
    preprocessing: Preprocessing
    frame: Frame

    def place(self, points: Points) -> Points:
        if self.projection is None:
            return points
        if isinstance(points.storage, CodedRows):  # which are laid out only a block at a time
            parts = (self.place(points.take(rows)) for rows in row_blocks(points, len(points)))
            return Points.of_array(np.vstack([part.values for part in parts]))
        return Points.of_array(self.frame.place(self.preprocessing.apply(self.projection(points))))

    def nearest(
        self, anchors: Dataset, points: Points, count: int, rows: Ints | None = None
    ) -> Iterator[tuple[Ints | slice, NeighborGraph]]:
        """Yield blocks of the points, or of just these rows, with their nearest anchors."""
        spans = row_blocks(points, len(points) if rows is None else len(rows))
        for span in anchors.settings.track(spans, "Labelling all rows", len(spans)):
            block = span if rows is None else rows[span]
            yield block, nearest_rows(anchors, self.place(points.take(block)), count)


class Located(NamedTuple):
    """For each row: its cluster, how surely it is in it, and how far from its anchors it lies."""

    labels: Ints
    certainty: Floats
    reaches: Floats


@dataclass(frozen=True, eq=False)
class NearestLabelPredictor:
    """Gives any row the label of its nearest anchor, and an empty one none.

    If the anchors are means of rows, `dimension` is the local one of those rows.
    """

    space: Space
    anchors: Dataset
    anchor_labels: Ints
    dimension: float | None = None

    def __call__(self, points: Points) -> Ints:
        labels = np.empty(len(points), np.int64)
        for rows, nearest in self.space.nearest(self.anchors, points, 1):
            labels[rows] = self.anchor_labels[nearest.rows[:, 0]]
        return labels if points.empty is None else np.where(points.empty, UNASSIGNED, labels)

    def locate(self, points: Points) -> Located:
        found = Located(np.empty(len(points), np.int64), *np.empty((2, len(points))))
        for rows, part in self._located_blocks(points):
            found.labels[rows], found.certainty[rows], found.reaches[rows] = part
        if (empty := points.empty) is not None:
            found.labels[empty], found.certainty[empty] = UNASSIGNED, np.nan
            found.reaches[empty] = np.nan
        return found

    def certainty(self, nearest: Ints, distances: Floats) -> Floats:
        """Return the share of each row's nearest anchors that are in the cluster of the first."""
        near = self.anchor_labels[nearest]
        if self.dimension is None:
            return alike_shares(near[:, 0], near, np.bincount(self.anchor_labels))
        # A mean stands for many rows, of which the fewer are near the further it lies.
        excess = np.square(distances / distances[:, :1].clip(min=1e-9)) - 1
        votes = np.exp(-self.dimension * excess.clip(max=5))
        return ((votes * (near == near[:, :1])).sum(axis=1) / votes.sum(axis=1)).astype(np.float64)

    def _located_blocks(self, points: Points) -> Iterator[tuple[Ints | slice, Located]]:
        for rows, (nearest, distances) in self.space.nearest(self.anchors, points, NEIGHBORS):
            reaches = distances[:, -1 if self.dimension is None else 0]
            labels = self.anchor_labels[nearest[:, 0]]
            yield rows, Located(labels, self.certainty(nearest, distances), reaches)


@dataclass(frozen=True, eq=False, kw_only=True)
class CenterPredictor(NearestLabelPredictor):
    """The anchors are one centre for each cluster, and their squared distances get `head_starts`.

    A row's certainty rises from one half on a border, by its lead over the next centre in units of
    `softness`.
    """

    head_starts: Floats
    softness: float = 1.0

    @classmethod
    def of(cls, space: Space, centers: Dataset) -> Self:
        return cls(space, centers, np.arange(len(centers)), head_starts=np.zeros(len(centers)))

    def __call__(self, points: Points) -> Ints:
        return self.locate(points).labels

    def calibrated(self, data: Dataset) -> Self:
        """Return it with the softness that suits these rows."""
        rows = np.flatnonzero(data.weights)[:: 1 + len(data) // CALIBRATED_ROWS]
        spans = row_blocks(data.points, len(rows))
        leads = np.concatenate([self._nearest(data.points.take(rows[s]))[2] for s in spans])
        usual = float(np.median(leads))
        return replace(self, softness=usual / USUAL_ODDS if 0 < usual < np.inf else 1.0)

    def squares(self, points: Points) -> Floats:
        """Return the squared distances to the centres."""
        if self.space.projection is None:
            return np.square(between(points, self.anchors.points))
        return squares_to(self.space.place(points).values, self.anchors.points.values)

    def _nearest(self, points: Points) -> tuple[Ints, Floats, Floats]:
        nearest, (own, leads) = np.empty(len(points), np.int64), np.empty((2, len(points)))
        kernels.fill_nearest(self.squares(points), self.head_starts, nearest, own, leads)
        return nearest, own, leads

    def _located_blocks(self, points: Points) -> Iterator[tuple[Ints | slice, Located]]:
        width = max(1, points.storage.size // max(1, len(points)))
        for rows in blocks(len(points), max(256, CACHED_CELLS // width)):
            nearest, own, leads = self._nearest(points.take(rows))
            certainty = 1 / (1 + np.exp(-leads / self.softness))
            yield rows, Located(self.anchor_labels[nearest], certainty, np.sqrt(own))


def squares_to(values: Floats, centers: Floats) -> Floats:
    columns, out = np.append(centers.T, np.zeros(LANES)), np.empty((len(values), len(centers)))
    kernels.fill_squares(np.ascontiguousarray(values), columns, out)
    return out
