"""A data set's columns as mixtures see them: numbers with a least variance, and categories."""

import math
from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Dataset, cached_on_data
from clustval.data.provenance import ColumnKind
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.statistics.mixtures.column_kernels import merge_ties, variance_and_lead
from clustval.statistics.mixtures.latent_classes import NUMBER, LatentClasses

MAX_LEVELS = 7  # the longest of the usual rating scales
LEAST_VARIANCE = 1e-6  # of the column's
ROWS_PER_LEVEL = 4  # with fewer, a column has few values because the table has few rows


class MixtureColumns(NamedTuple):
    """`numbers` has its gaps filled. `levels` are 0/1 columns, of the categories in `sources`."""

    numbers: Floats
    floors: Floats
    number_gaps: Bools
    levels: Bools
    sources: Ints
    level_gaps: Bools
    weights: Floats

    def categories(self) -> LatentClasses:
        return LatentClasses(self.levels, self.sources, gaps=self.level_gaps, weights=self.weights)

    def latent_classes(self) -> LatentClasses:
        return LatentClasses(
            np.hstack([self.numbers, self.levels]) if len(self.sources) else self.numbers,
            np.append(np.full(len(self.floors), NUMBER), self.sources),
            gaps=np.hstack([self.number_gaps, self.level_gaps]),
            weights=self.weights,
            floor=np.append(self.floors, np.zeros(len(self.sources))),
        )


@cached_on_data
def mixture_columns(data: Dataset, max_levels: int) -> MixtureColumns:
    """Sort the columns. Numbers that take at most `max_levels` values count as categories."""
    values, provenance, weights = data.points.values, data.points.working_provenance, data.weights
    if (gaps := provenance.lay_out_gaps()) is None:
        gaps = np.broadcast_to(False, values.shape)
    is_plain = data.points.weights is None
    floors: dict[int, float] = {}
    levels: list[tuple[int, Bools]] = []
    for place, kind in enumerate(provenance.kinds):
        column = values[:, place]
        seen = slice(None) if provenance.filled is None else ~gaps[:, place]
        distinct, masses = _tally(column[seen], None if is_plain else weights[seen])
        if len(distinct) < 2:
            continue
        is_rating = len(distinct) <= max_levels and len(distinct) <= masses.sum() / ROWS_PER_LEVEL
        if kind is ColumnKind.INDICATOR:
            levels.append((place, column == distinct[-1]))
        elif kind is ColumnKind.NUMBER and is_rating:
            levels += [(place, column == value) for value in distinct[1:]]
        else:
            floors[place] = _least_variance(distinct, masses)
    places, numbers = np.array([place for place, _ in levels], np.int64), list(floors)
    is_indicator = provenance.are(ColumnKind.INDICATOR)[places]
    return MixtureColumns(
        values if len(numbers) == values.shape[1] else values[:, numbers],
        np.array(list(floors.values())),
        gaps[:, numbers],
        np.array([marks for _, marks in levels], bool).reshape(-1, len(values)).T,
        np.where(is_indicator, provenance.source_numbers[places], values.shape[1] + places),
        gaps[:, places],
        weights,
    )


def _tally(column: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """Return the values that have any weight, in order, and the weight of each."""
    if weights is None:
        ordered, masses = np.sort(column), np.ones(len(column))
    else:
        order = column.argsort()
        ordered, masses = column[order], weights[order]
    count = merge_ties(ordered, masses)
    return ordered[:count], masses[:count]


def _least_variance(distinct: Floats, masses: Floats) -> float:
    """Return the variance of rounding, below which a class would gain by mere ties.

    The step is the usual one between values. Where one value stands out, as zero often does, it is
    the step at which a rounded Gaussian would have as many ties.
    """
    variance, lead = variance_and_lead(distinct, masses)
    spike = 2 * math.sqrt(math.pi * variance) * lead**2
    step = max(spike, math.sqrt(12 * LEAST_VARIANCE * variance))
    steps = distinct[1:] - distinct[:-1]
    if 2 * np.count_nonzero(steps > step) >= len(steps):  # or their median is not worth a sort
        steps.sort()
        step = max(step, float(steps[len(steps) // 2] + steps[(len(steps) - 1) // 2]) / 2)
    return max(step * step / 12, 1e-200)
