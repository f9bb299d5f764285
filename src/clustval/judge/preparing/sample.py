"""The rows that the judge sees. Which they are depends on the seed, and not on their order."""

from dataclasses import dataclass, replace

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.matrix import column_ranges
from clustval.data.points import Points
from clustval.data.provenance import ColumnKind
from clustval.judge.measuring.frame import row_keys
from clustval.judge.preparing.columns import SMALLEST_CLUSTER, Columns
from clustval.judge.preparing.preprocessing import Preprocessing, reasonable_preprocessings
from clustval.judge.preparing.projections import (
    MainAxes,
    Projection,
    Unrolling,
    classical_scaling,
    row_blocks,
)
from clustval.judge.preparing.relevance import Relevance, far_groups
from clustval.judge.preparing.spaces import spaces
from clustval.runtime.arrays import Floats, Ints

MAX_ROWS = 5000
MAX_SCALED_ROWS = 2500  # where coordinates come from a matrix of all distances
MAX_UNIT_COLUMNS = 200  # more columns than these share a unit
FEWEST_DISTINCT = 30  # fewer distinct rows are groups in themselves
FEWEST_DISTINCT_RARE = 10  # the same, if the usual row has too few copies for a cluster
HEAP = 10  # times the usual number of copies, from which those of a row are a group


@dataclass(frozen=True, eq=False)
class Sample:
    """`columns` holds coordinates for `rows`, which are in random order and repeat if weighted.

    `projection` gives other rows the same coordinates, unless only a metric relates them. `names`
    has the user's column behind each coordinate, if there is one. `is_part` says that there were
    too many rows to take all.
    """

    rows: Ints
    columns: Columns
    projection: Projection | None
    names: list[str]
    is_part: bool

    @classmethod
    def draw(cls, data: Dataset, most: int = MAX_ROWS) -> "Sample":
        """Take all rows if they are few."""
        points = data.points
        most = most if points.metric.follows_euclidean else MAX_SCALED_ROWS
        most = min(most, data.settings.sample_size or most)
        rows, is_part = draw_rows(data, most), len(data) > most
        points = points.take(rows)
        if not points.metric.follows_euclidean:
            return cls(rows, Columns.of_numbers(classical_scaling(points)), None, [], is_part)
        if points.euclidean_values is None:
            axes = MainAxes.of(points, is_free=points.may_rescale)
            return cls(rows, Columns.of_numbers(axes(points)), axes, [], is_part)
        unrolling = Unrolling.of(points)
        names = np.array(points.working_provenance.sources)[unrolling.kept].tolist()
        return cls(rows, _columns(points, unrolling), unrolling, names, is_part)

    def preprocessings(self, points: Points) -> tuple[list[Preprocessing], Relevance | None]:
        """Return the ways to prepare the sample of these points, and why columns were left out."""
        plain = Preprocessing.plain(self.columns)
        if isinstance(self.projection, MainAxes):
            has_directions = self.projection.takes_directions or points.metric.is_angular
            return [plain.directions(self.columns) if has_directions else plain], None
        if self.projection is None or not points.may_rescale:
            return [plain], None
        relevance = Relevance.of(self.columns)
        for place, groups in self.far_groups(points, np.flatnonzero(~relevance.is_telling)).items():
            values = points.values[:, self.projection.kept[place]]
            sizes = (len(np.unique(values[rows])) for rows in groups)
            relevance.is_linked[place] |= max(sizes) >= SMALLEST_CLUSTER  # too rare to be a mode
        return reasonable_preprocessings(self.columns, relevance), relevance

    def spaces(self, data: Dataset) -> tuple[list[Preprocessing], Relevance | None]:
        """Return the same for the judge, which goes further where the user left it open."""
        found, relevance = self.preprocessings(data.points)
        return spaces(self.columns, found, data.settings) if relevance else found, relevance

    def far_groups(self, points: Points, places: Ints) -> dict[int, list[Ints]]:
        """Return, for those of these columns that have any, the sets of all rows far out in it."""
        columns, values = self.columns, points.euclidean_values
        if values is None or not isinstance(self.projection, Unrolling):
            return {}
        kept, is_fine = self.projection.kept, ~columns.is_coarse & (columns.periods == 0)
        found = ((p, far_groups(columns, p, values[:, kept[p]])) for p in places[is_fine[places]])
        return {place: groups for place, groups in found if groups}


def _columns(points: Points, unrolling: Unrolling) -> Columns:
    provenance, kept = points.working_provenance, unrolling.kept
    owners, is_indicator = (
        provenance.source_numbers[kept],
        provenance.are(ColumnKind.INDICATOR)[kept],
    )
    is_first = np.diff(owners, prepend=-1) > 0
    sources, units = ((is_first | apart).cumsum() - 1 for apart in (~is_indicator, is_indicator))
    gaps = provenance.lay_out_gaps(kept)
    columns = Columns.of_numbers(np.asarray(unrolling(points), np.float64))
    return replace(
        columns,
        sources=sources,
        is_indicator=is_indicator,
        units=units,
        periods=unrolling.periods,
        gaps=gaps,
    )


def draw_rows(data: Dataset, most: int) -> Ints:
    weights, rng, keys = data.points.weights, data.settings.rng(), _keys(data.points)
    order = keys.argsort()
    if weights is None:
        rows = order[rng.choice(len(data), min(most, len(data)), replace=False)]
    else:
        # Evenly spaced marks along the shuffled weights: whole weights then repeat rows exactly.
        size = min(most, max(np.count_nonzero(weights), round(weights.sum())))
        order = rng.permutation(order)
        marks = (np.arange(size) + 0.5) * weights.sum() / size
        rows = rng.permutation(order[np.searchsorted(weights[order].cumsum(), marks)])
    values = data.points.take(rows).euclidean_values
    return rows if values is None else rows[_without_copies(values, keys[rows])]


def _keys(points: Points) -> Floats:
    """Return numbers that put the rows in an order of their own, whatever the columns' units."""
    if points.take(slice(1)).euclidean_values is None:
        return np.arange(len(points), dtype=np.float64)
    weights: Floats | float = 1.0
    if points.n_columns <= MAX_UNIT_COLUMNS and (values := points.euclidean_values) is not None:
        low, high = column_ranges(values, None)
        weights = 1 / np.where(high > low, high - low, 1.0)
    spans = row_blocks(points, len(points))
    return np.concatenate([row_keys(points.take(rows).values, weights) for rows in spans])


def _without_copies(values: Floats, keys: Floats) -> Ints:
    """Return the rows to keep. Copies that chance cannot explain only pretend to be evidence."""
    _, firsts, owners, counts = np.unique(keys, True, True, True)
    usual = np.median(counts)
    fewest = FEWEST_DISTINCT if usual >= SMALLEST_CLUSTER else FEWEST_DISTINCT_RARE
    if not fewest <= len(firsts) < len(keys):
        return np.arange(len(keys))
    quotas = counts // np.gcd.reduce(counts)
    if np.count_nonzero(2 * Columns.of_numbers(values[firsts]).n_levels > len(firsts)) >= 2:
        quotas = np.where(counts > HEAP * usual, counts // usual, 1)
    order = owners.argsort(kind="stable")
    places = np.arange(len(keys)) - (counts.cumsum() - counts)[owners[order]]
    return np.sort(order[places < quotas[owners[order]]])
