"""All that it takes to assign new rows, without the fitted ones."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.new_rows import NewRows, in_chunks, require_placeable
from clustval.data.points import Points
from clustval.data.provenance import ColumnKind
from clustval.judge.assigning.compacting import KEPT_SHARE, bare, by_centers, with_mean_donors
from clustval.judge.assigning.drift import Margins, Shift
from clustval.judge.labelling.predictor import NearestLabelPredictor
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.settings import Settings

COMPARED_ROWS, COMPARED_CELLS, FEWEST_COMPARED = 20_000, 2**22, 2000
FAMILIAR_SHARE, FAMILIAR_MARGIN = 0.99, 1.1  # of the fitted rows lie within a reach, times this


class Assigned(NamedTuple):
    labels: Ints
    certainty: Floats
    unfamiliar: Bools
    shifts: list[Shift]


@dataclass(frozen=True, eq=False)
class Assigner:
    """A verdict's clusters, ready for other rows.

    Attributes
    ----------
    reading
        Points with no rows, which know how a table becomes coordinates.
    names, sizes, limits
        Each cluster's label, its fitted rows, and the reach beyond which a row is unlike it.
    unfamiliar_share
        How many of the fitted rows lay beyond those limits.
    margins
        How the columns were spread, unless the rows are sparse.
    """

    reading: Points
    predictor: NearestLabelPredictor
    names: Ints
    sizes: Ints
    limits: Floats
    unfamiliar_share: float
    margins: Margins | None

    @classmethod
    def of(cls, data: Dataset, labels: Ints, predictor: NearestLabelPredictor) -> "Assigner":
        points = data.points
        require_placeable(points)
        names, sizes = np.unique(labels[labels >= 0], return_counts=True)
        rows = np.flatnonzero(data.weights)
        is_whole = len(rows) <= (most := _compared_rows(points))
        if not is_whole:
            rows = np.sort(data.settings.rng().choice(rows, most, replace=False))
        anchors = Dataset(bare(predictor.anchors.points), Settings(n_jobs=data.settings.n_jobs))
        predictor, own = replace(predictor, anchors=anchors), labels[rows]
        predictor = by_centers(predictor, data.take(rows), own, is_whole)
        reading, X = _reading(points), _given_rows(points, rows)
        fitted = NewRows.read(reading, X)
        if reading.provenance and reading.provenance.encoding and fitted.cells is not None:
            provenance = with_mean_donors(reading.provenance, fitted.cells, own)
            lighter = reading.updated(provenance=provenance)
            is_same = predictor(NewRows.read(lighter, X).points) == predictor(fitted.points)
            reading = lighter if is_same.mean() >= KEPT_SHARE else reading
        reaches, codes = predictor.locate(fitted.points).reaches, names.searchsorted(own)
        limits = _limits(reaches, codes, len(names))
        share = float(np.mean(reaches > limits[codes]))
        return cls(reading, predictor, names, sizes, limits, share, _margins(fitted))

    def require_consistent(self) -> None:
        """Raise if the parts of a loaded model do not fit, since kernels check no bounds."""
        predictor, anchors = self.predictor, self.predictor.anchors.points
        placed = predictor.space.place(self.reading)
        per_anchor = predictor.anchor_labels, getattr(predictor, "head_starts", anchors)
        if (
            {len(each) for each in per_anchor} != {len(anchors)}
            or placed.n_columns != anchors.n_columns
            or not len(self.names) == len(self.sizes) == len(self.limits) > 0
            or not np.isin(predictor.anchor_labels, self.names).all()
        ):
            raise ValueError("its arrays do not fit each other")

    def predict(self, X: Any) -> Ints:
        return np.concatenate([self.predictor(rows.points) for rows in in_chunks(self.reading, X)])

    def assign(self, X: Any, compares: bool = True) -> Assigned:
        """The columns are compared on a random sample of the rows, if they are many."""
        parts, limits = [], np.full(self.names.max() + 2, np.inf)
        limits[self.names] = self.limits
        sample = _Reservoir(_compared_rows(self.reading))
        for rows in in_chunks(self.reading, X):
            labels, certainty, reaches = self.predictor.locate(rows.points)
            parts.append((labels, certainty, reaches > limits[labels]))
            if compares:
                sample.add(rows)
            del rows  # before the next are read
        cells = sample.cells
        shifts = self.margins.shifts(cells) if self.margins and cells is not None else []
        labels, certainty, unfamiliar = map(np.concatenate, zip(*parts))
        return Assigned(labels, certainty, unfamiliar, shifts)


class _Reservoir:
    """A random sample of the cells of rows that come in chunks: those with the least keys."""

    def __init__(self, size: int) -> None:
        self.size, self.rng, self.keys = size, np.random.default_rng(0), np.empty(0)
        self.cells: Floats | None = None

    def add(self, rows: NewRows) -> None:
        if rows.cells is None:
            return
        keys = np.append(self.keys, self.rng.random(len(rows.cells)))
        kept = np.sort(keys.argpartition(min(self.size, len(keys) - 1))[: self.size])
        old, new = np.split(kept, [kept.searchsorted(len(self.keys))])
        added = _with_gaps(rows, new - len(self.keys))
        self.cells = added if self.cells is None else np.vstack([self.cells[old], added])
        self.keys = keys[kept]


def _compared_rows(points: Points) -> int:
    return int(np.clip(COMPARED_CELLS // points.n_columns, FEWEST_COMPARED, COMPARED_ROWS))


def _reading(points: Points) -> Points:
    none = points.take(np.zeros(0, np.int64))
    return Points(
        none.storage, none.metric, None, none.coordinates, none.names, provenance=none.provenance
    )


def _given_rows(points: Points, rows: Ints) -> Any:
    X = points.original
    if hasattr(X, "iloc"):
        return X.iloc[rows]
    return X.tocsr()[rows] if hasattr(X, "tocsr") else np.asarray(X)[rows]


def _with_gaps(rows: NewRows, chosen: Ints | slice) -> Floats:
    assert rows.cells is not None
    cells, provenance = rows.cells[chosen], rows.points.provenance
    gaps = provenance.take(chosen).lay_out_gaps() if provenance else None
    return cells if gaps is None else np.where(gaps, np.nan, cells)


def _limits(reaches: Floats, codes: Ints, k: int) -> Floats:
    """Each cluster has its own scale. The tail is pooled, as one cluster's is too few rows."""
    usual = float(np.mean(reaches)) or 1e-9
    scales = np.full(k, usual)
    for code in np.unique(codes):
        scales[code] = max(np.quantile(reaches[codes == code], 0.75), usual / 4)
    ratio = np.quantile(reaches / scales[codes], FAMILIAR_SHARE, method="higher")
    return scales * max(ratio, 1.0) * FAMILIAR_MARGIN


def _margins(fitted: NewRows) -> Margins | None:
    if fitted.cells is None:
        return None
    provenance, names, width = fitted.points.provenance, fitted.points.names, fitted.cells.shape[1]
    sources = names or tuple(f"column {place}" for place in range(width))
    categories = [""] * width
    if provenance is not None and names is not None:
        sources = provenance.sources
        categories = [
            name.removeprefix(f"{source}=") * (kind is ColumnKind.INDICATOR)
            for name, source, kind in zip(names, sources, provenance.kinds)
        ]
    return Margins.of(_with_gaps(fitted, slice(None)), sources, categories)
