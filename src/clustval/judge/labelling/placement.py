"""From the judged sample to every row: labels, certainty, outliers, and groups that it missed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.points import Points
from clustval.geometry.distances.between import between
from clustval.geometry.neighbors.graph import nearest_rows
from clustval.geometry.spanning_tree.tree import spanning_tree
from clustval.geometry.union_find import components
from clustval.judge.measuring.density_graph import Landscape
from clustval.judge.preparing.preprocessing import View
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.threads import blocks

NEIGHBORS = 7
BLOCK_ROWS = 50_000
MAX_REMOTE_ROWS, SMALLEST_GROUP, MAX_GROUPS = 3000, 10, 50
OUTLIER_REACH = 3.0  # times the reach of three quarters of the cluster, in the plane


class Surroundings(NamedTuple):
    """For each row: the nearest anchors, and the distance to the last of them."""

    anchors: Ints
    reaches: Floats


@dataclass(frozen=True, eq=False)
class Anchors:
    """The judged rows, as a space in which any other row finds those nearest to it."""

    data: Dataset
    view: View
    landscape: Landscape | None  # None if distances are the metric's own

    @classmethod
    def of(cls, data: Dataset, rows: Ints, view: View, landscape: Landscape) -> "Anchors":
        if data.points.take(slice(1)).euclidean_values is None:
            return cls(data.take(rows), view, None)
        placed = cls(data, view, landscape).place(data.points.take(rows))
        return cls(Dataset(placed, data.settings), view, landscape)

    def place(self, points: Points) -> Points:
        if self.landscape is None:
            return points
        spans = blocks(len(points), 2**22 // points.n_columns)
        parts = (points.take(rows).values for rows in spans)
        return Points.of_array(np.vstack([self.landscape.place(self.view.apply(p)) for p in parts]))

    def around(self, placed: Points) -> Surroundings:
        anchors = np.empty((len(placed), min(NEIGHBORS, len(self.data))), np.int32)
        reaches, spans = np.empty(len(placed)), blocks(len(placed), BLOCK_ROWS)
        for rows in self.data.settings.track(spans, "Labelling all rows", len(spans)):
            anchors[rows], distances = nearest_rows(self.data, placed.take(rows), NEIGHBORS)
            reaches[rows] = distances[:, -1]
        return Surroundings(anchors, reaches)


def certainties(anchor_labels: Ints, anchors: Ints) -> Floats:
    """Return the share of each row's nearest anchors that are in the cluster of the nearest."""
    labels = anchor_labels[anchors[:, 0]]
    alike = sum(anchor_labels[column] == labels for column in anchors.T)
    return alike / np.minimum(np.bincount(anchor_labels)[labels], anchors.shape[1])


def outlying(labels: Ints, reaches: Floats, dimension: float) -> Bools:
    """Mark the rows that lie far more thinly than most of their cluster."""
    import pandas as pd

    usual = pd.Series(reaches).groupby(labels).transform("quantile", 0.75).to_numpy()
    return (reaches > usual * OUTLIER_REACH ** min(1, (2 / dimension) ** 0.5)) & (usual > 0)


def missed_groups(placed: Dataset, reaches: Floats) -> Iterator[Ints]:
    """Yield small, distinct groups of rows that lie far from every anchor."""
    remote = np.argsort(reaches, kind="stable")[-min(MAX_REMOTE_ROWS, len(reaches) // 10) :]
    first, second, lengths = spanning_tree(placed.take(remote))
    is_short = lengths < 0.5 * np.minimum(reaches[remote[first]], reaches[remote[second]])
    groups = components(len(remote), first[is_short], second[is_short])
    sizes = np.bincount(groups)
    for group in np.argsort(-sizes, kind="stable")[:MAX_GROUPS]:
        if sizes[group] < SMALLEST_GROUP:
            return
        members = remote[groups == group]
        inner = lengths[is_short & (groups[first] == group)]
        width = max(2 * np.quantile(inner, 0.9), _radius(placed.points.take(members)))
        if reaches[members].min() > 2 * width and _is_alone(placed, members, 2 * width):
            yield members


def _radius(points: Points) -> float:
    return float(np.median(between(points.take(slice(32)), points)))


def _is_alone(placed: Dataset, members: Ints, gap: float) -> bool:
    distances = nearest_rows(placed.take(members[:64]), placed.points).distances[:, 0]
    distances[members] = np.inf
    return bool(distances.min() > gap)
