"""The test of a border between two sets of rows.

The null is that they are one Gaussian cloud, which a search has cut. Twins are drawn from that
cloud and searched in turn, by k-means for a valley and by Leiden for a cut of few links.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from clustval.clusterers.graph.communities import WeightedGraph
from clustval.data.dataset import Dataset
from clustval.diagnosing.links import settled, sparsest_cut
from clustval.diagnosing.valleys import adjacent_clusters, twin_clouds, valleys
from clustval.geometry.neighbors.graph import neighbor_graph
from clustval.geometry.neighbors.links import LINKED_NEIGHBORS, neighbor_links
from clustval.judge.measuring.frame import Frame, plain_dataset
from clustval.judge.preparing.projections import coordinates_of
from clustval.runtime.arrays import Bools, Floats, Ints

FEWEST_TESTED_ROWS = 10
MAX_AXES, ROWS_PER_AXIS = 12, 4
USUAL_ROWS, FEWEST_SIDE_ROWS, MAX_ROWS = 600, 40, 2500
VALLEY_TWINS, MAX_TWIN_ROWS = 24, 600
LINKED_TWINS, MAX_LINKED_ROWS, MAX_LINKED_AXES = 10, 300, 100
SHUFFLES = 20
MAX_TWIN_CLUSTERS = 8
NARROW, SHALLOW = 0.25, 0.7  # a curved or skewed cloud has wider necks and higher floors
SEVERED = 0.06  # a neck that is hardly there
MOST_CROSSING = 0.6  # no twin has more, so none need be drawn
PICKED = 1.3  # two of a cloud's many clusters have so much fewer links than its two halves
CONVINCING = 1e-3  # a p-value that the other test need not better
FEW_LINKS = 1.0  # added to both counts of a ratio, so that it takes many links to make it small
THIN = 0.06  # the share of a side's links that a cut through its middle severs
PINCHED, SPARSER = 0.15, 1.15  # a neck, and a ratio of distances, that no mere bend has
CLOSE_NEIGHBORS, ONE_CONTACT = 5, 55  # the far ones that can reach across a gap in a line
CLUMPED = 0.25  # rows in little clumps have close neighbours so much nearer, and cracks everywhere
LEAST_SPREAD = 0.1  # since a few twins can agree by chance


class Border:
    """The rows `first` and `second` of the data, whose links are in `adjacency`.

    `inner_share` of their links stay between them. The less, the more clusters the search made of
    their cloud, and a pair that is picked from many has a deeper valley by chance.
    """

    def __init__(
        self, data: Dataset, adjacency: Any, first: Ints, second: Ints, inner_share: float = 1.0
    ) -> None:
        self.data, self.adjacency = data, adjacency
        self.rows = np.sort(np.concatenate([first, second]))
        self.is_second = np.isin(self.rows, second)
        # Both sides are thinned alike, or the step in density would pass for a valley.
        needed = FEWEST_SIDE_ROWS * len(self.rows) // min(len(first), len(second))
        self.n_used = min(len(self.rows), max(USUAL_ROWS, needed), MAX_ROWS)
        self.is_picked = inner_share < 1 - 1e-9
        self.k = int(np.clip(round(2 / max(inner_share, 0.01)), 2, MAX_TWIN_CLUSTERS))

    def p_value(self, valley_factor: float = 1.0, links_factor: float = 1.0) -> float:
        """Return the lesser of the two tests' corrected p-values, doubled as there are two."""
        least = self.valley_p_value * valley_factor
        if least > CONVINCING and len(self.rows) >= FEWEST_TESTED_ROWS:
            least = min(least, self._cut_p_value * links_factor)
        return min(1.0, 2 * least)

    @property
    def floor(self) -> float:
        """The density in the valley, over that at the lower peak."""
        return self._valley[1]

    @property
    def neck(self) -> float:
        """The links across the border, over those across the middle of the thinner side."""
        return self._neck[0]

    @property
    def has_many_axes(self) -> bool:
        values = self.data.points.euclidean_values
        return values is None or values.shape[1] > MAX_AXES

    @cached_property
    def _axes(self) -> Floats:
        """The first rows on their main axes. The rows are in random order."""
        values = coordinates_of(self.data.points.take(self.rows[: self.n_used]))
        return main_axes(values, min(MAX_AXES, max(1, self.n_used // ROWS_PER_AXIS)))

    @cached_property
    def _valley(self) -> tuple[float, float]:
        sides = self.is_second[None, : self.n_used].astype(np.int64)
        depths, floors = valleys(self._axes[None], sides)
        return float(depths[0]), float(floors[0])

    @cached_property
    def _neck(self) -> tuple[float, float]:
        rows = self.rows
        if (values := self.data.points.take(rows).euclidean_values) is None:
            rows, values = rows[: self.n_used], self._axes
        return neck_of(self.adjacency[rows][:, rows], values, self.is_second[: len(rows)])

    @cached_property
    def valley_p_value(self) -> float:
        if (length := self._crack_length()) > ONE_CONTACT:
            return float((1 - (CLOSE_NEIGHBORS / LINKED_NEIGHBORS) ** 2) ** length)
        if len(self.rows) < FEWEST_TESTED_ROWS or self._valley[0] <= 0 or self.floor > SHALLOW:
            return 1.0
        depth = self._valley[0]
        n_rows = min(self.n_used * self.k // 2, MAX_TWIN_ROWS)
        clouds = twin_clouds(self._axes.std(axis=0), n_rows, VALLEY_TWINS, self._rng())
        p_value = upper_tail(depth, valleys(clouds, adjacent_clusters(clouds, self.k))[0])
        # An arc is densest at its ends when seen from the side, but is as thick there as anywhere.
        is_bend = (
            p_value < 0.5 and self._neck[1] < THIN / 2 and self.neck > PINCHED and self._is_bent()
        )
        return 1.0 if is_bend else p_value

    def _crack_length(self) -> int:
        """Count the far neighbours across the border if no close one is, as between two rings.

        Even along a line, the share of close ones in a cut is the square of their share in all.
        """
        if self.has_many_axes or len(self.data) <= LINKED_NEIGHBORS:
            return 0
        across, distances = self._across(LINKED_NEIGHBORS)
        close, far = np.median(distances[:, [CLOSE_NEIGHBORS - 1, -1]], axis=0)
        if across[:, :CLOSE_NEIGHBORS].any() or close <= CLUMPED * far:
            return 0
        # A handful of stray rows has all its far neighbours elsewhere.
        sides = [
            each for each in (self.is_second, ~self.is_second) if each.sum() >= FEWEST_SIDE_ROWS
        ]
        return max((int(across[each].sum()) for each in sides), default=0)

    def _across(self, count: int) -> tuple[Bools, Floats]:
        """Return whether each row's neighbours lie on the other side, and how far they are."""
        nearest, distances = (each[self.rows] for each in neighbor_graph(self.data, count))
        sides = np.full(len(self.data), -1)
        sides[self.rows] = self.is_second
        return sides[nearest] == ~self.is_second[:, None], distances

    def _is_bent(self) -> bool:
        """Whether the rows at the border lie as close to their neighbours as the others do."""
        across, distances = self._across(10)
        if not across.any():
            return False
        radii = distances[:, -1]
        usual = max(np.median(radii[self.is_second]), np.median(radii[~self.is_second]))
        return bool(np.average(radii, weights=across.sum(axis=1)) < SPARSER * usual)

    @cached_property
    def _cut_p_value(self) -> float:
        """In a plane or along a curve any cut severs few links, so there it takes a neck."""
        p_value, is_thin = self._neck_p_value(), self._neck[1] < THIN or self.neck < SEVERED
        if p_value <= CONVINCING or (is_thin and not self.has_many_axes):
            return p_value
        return min(p_value, self._links_p_value())

    def _neck_p_value(self) -> float:
        if self.neck > NARROW:
            return 1.0
        necks = [neck_of(*twin)[0] for twin in self._cut_twins(self._axes)]
        return upper_tail(-np.log(self.neck), -np.log(necks))

    def _links_p_value(self) -> float:
        """Link as many rows as a twin has, and let them settle there as a twin's do."""
        few = self.data.take(self.rows[:MAX_LINKED_ROWS])
        adjacency, sides = _linked(few), self.is_second[:MAX_LINKED_ROWS].astype(np.int64)
        own = crossing(adjacency, settled(WeightedGraph.of(adjacency), sides) == 1)
        if (own := own * (PICKED if self.is_picked else 1)) > MOST_CROSSING:
            return 1.0
        # Each axis that a twin lacks would thin the links across its cut.
        axes = main_axes(coordinates_of(few.points), min(MAX_LINKED_AXES, 3 * len(few) // 4))
        twins = [crossing(links, is_second) for links, _, is_second in self._cut_twins(axes)]
        return upper_tail(-np.log(own), -np.log(twins))

    def _cut_twins(self, axes: Floats) -> Iterator[tuple[Any, Floats, Bools]]:
        rng, n_rows = self._rng(), min(self.n_used, MAX_LINKED_ROWS)
        for cloud in twin_clouds(axes.std(axis=0), n_rows, LINKED_TWINS, rng):
            adjacency = _linked(plain_dataset(cloud.astype(np.float64), self.data.settings))
            yield adjacency, cloud, sparsest_cut(adjacency, rng)

    def _rng(self) -> np.random.Generator:
        return self.data.settings.rng(len(self.rows), int(self.rows[0]))


def main_axes(values: Floats, count: int) -> Floats:
    """Return the rows on at most `count` principal axes, the widest first, with wild ones tamed."""
    centered = Frame.around(values).place(values).astype(np.float32)
    centered -= centered.mean(axis=0)
    if min(centered.shape) > 5 * count:  # Halko, Martinsson and Tropp's (2011) range finder
        basis = centered[: 2 * count].T
        for _ in range(2):
            basis = np.linalg.qr(centered.T @ (centered @ basis))[0]
        centered = centered @ basis
    elif len(centered) < centered.shape[1]:
        variances, scores = np.linalg.eigh(centered @ centered.T)
        return (scores * np.sqrt(variances.clip(min=0)))[:, : -count - 1 : -1]
    return centered @ np.linalg.eigh(centered.T @ centered)[1][:, : -count - 1 : -1]


def neck_of(adjacency: Any, values: Floats, is_second: Bools) -> tuple[float, float]:
    """Compare the border with a parallel cut through the middle of each side.

    Return its links over those of the lesser cut, and that cut's share of its side's links.
    """
    if is_second.all() or not is_second.any():
        return 1.0, 1.0
    places = values @ (values[is_second].mean(axis=0) - values[~is_second].mean(axis=0))
    quarters = 2 * is_second
    for side in (np.flatnonzero(is_second), np.flatnonzero(~is_second)):
        quarters[side[places[side].argsort(kind="stable")[len(side) // 2 :]]] += 1
    cells = 4 * quarters.repeat(np.diff(adjacency.indptr)) + quarters[adjacency.indices]
    table = np.bincount(cells, adjacency.data, 16).reshape(4, 4)
    inner, volume = min((table[0, 1], table[:2].sum()), (table[2, 3], table[2:].sum()))
    return (table[:2, 2:].sum() + FEW_LINKS) / (inner + FEW_LINKS), inner / (volume or 1.0)


def _linked(data: Dataset) -> Any:
    return neighbor_links(data, int(np.clip(len(data) // 6, 2, LINKED_NEIGHBORS)))


def crossing(adjacency: Any, is_second: Bools) -> float:
    """Return the links across a cut, over those that chance would give."""
    volumes = adjacency.sum(axis=1)
    chance = volumes[is_second].sum() * volumes[~is_second].sum() / volumes.sum()
    return float(((adjacency @ is_second)[~is_second].sum() + FEW_LINKS) / (chance + FEW_LINKS))


def shuffled_p_value(
    adjacency: Any, first: Bools, second: Bools, rng: np.random.Generator
) -> float:
    """Return the chance of so few links between two sets of rows, were their labels shuffled."""
    rows = np.flatnonzero(first | second)
    inner, sides = adjacency[rows][:, rows], second[rows]
    if not inner.nnz:
        return 1.0
    shuffled = [crossing(inner, rng.permutation(sides)) for _ in range(SHUFFLES)]
    return upper_tail(-np.log(crossing(inner, sides)), -np.log(shuffled))


def upper_tail(value: float, twins: Floats) -> float:
    """Return the chance that one more twin reaches the value, by Student's prediction interval."""
    from scipy.special import stdtr

    spread = max(float(np.std(twins, ddof=1)), LEAST_SPREAD) * np.sqrt(1 + 1 / len(twins))
    return float(stdtr(len(twins) - 1, (np.mean(twins) - value) / spread))
