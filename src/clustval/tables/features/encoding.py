"""The reading of a table, settled once, that turns its rows and any new ones into a matrix."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustval.data.metric import Metric
from clustval.data.provenance import ColumnKind, Encoded, Provenance
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.errors import counted, listed
from clustval.tables.features.feature import GAP, Feature, features_of
from clustval.tables.features.gaps import Donors
from clustval.tables.features.schema import Schema
from clustval.tables.table import Table

_BLOCK_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class Encoding:
    """Which columns are used and as what, their categories and periods, and what fills gaps."""

    schema: Schema
    features: tuple[Feature, ...]
    donors: Donors

    def apply(self, frame: Any) -> Encoded:
        """Encode a table, frame or array of new rows. A new category is none of the known ones."""
        return self._filled(*_matrix(self.features, self.schema.read(frame)))

    def _filled(self, values: Floats, gaps: Bools | None) -> Encoded:
        each_column = [feature for feature in self.features for _ in feature.names]
        sources, kinds = zip(*((each.source, each.kind) for each in each_column))
        empty = None
        if gaps is not None:
            self.donors.fill(values, gaps, _starts(self.features), kinds)
            empty = is_blank if (is_blank := np.asarray(gaps.all(axis=1))).any() else None
        names = tuple(name for feature in self.features for name in feature.names)
        return Encoded(values, Provenance(sources, kinds, gaps, empty, self), names)


def encode(table: Table, metric: Metric | None = None) -> Encoded:
    """Encode the used columns, and fill each gap from the most similar rows."""
    features = tuple(features_of(table, metric or Metric()))
    values, gaps = _matrix(features, table.typed)
    donors = Donors.draw(values, gaps, _starts(features))
    return Encoding(Schema.of(table), features, donors)._filled(values, gaps)


def encoding_notes(provenance: Provenance) -> list[str]:
    """Say which columns wrap, and what became of the gaps."""
    notes = []
    encoding, gaps, empty = provenance.encoding, provenance.gaps, provenance.empty
    if isinstance(encoding, Encoding):
        wrapped = [
            f"{each.source} ({'on the globe' if each.columns[1:] else f'every {each.period:.4g}'})"
            for each in encoding.features
            if each.kind is ColumnKind.WRAPPED
        ]
        notes += [f"Wrapped around: {listed(wrapped)}."] * bool(wrapped)
        if gaps is not None:
            starts = _starts(encoding.features)
            counts = np.count_nonzero(gaps[:, starts], axis=0)
            counts -= 0 if empty is None else np.count_nonzero(empty)
            names = dict.fromkeys(provenance.sources[start] for start in starts[counts > 0])
            filled = f"Filled {counted(int(counts.sum()), 'gap')} in {listed(names)}"
            notes += [f"{filled} from the most similar rows."] * bool(names)
    if empty is not None:
        rows = counted(int(np.count_nonzero(empty)), "row")
        notes.append(f"Unassigned and left out, as empty in every used column: {rows}.")
    return notes


def _starts(features: Sequence[Feature]) -> Ints:
    return np.cumsum([0, *(len(feature.names) for feature in features[:-1])])


def _matrix(
    features: Sequence[Feature], typed: Mapping[str, pd.Series]
) -> tuple[Floats, Bools | None]:
    """Lay the features side by side, with NaN for gaps. Return also those, if there are any."""
    parts = [(feature.read(typed), len(feature.names)) for feature in features]
    values = np.empty((len(parts[0][0]), sum(width for _, width in parts)))
    # Transposing a block at a time keeps the strided writes in cache.
    step = max(1024, _BLOCK_CELLS // values.shape[1])
    for start in range(0, len(values), step):
        place = 0
        for whole, width in parts:
            part = whole[start : start + step]
            block = values[start : start + step, place : place + width]
            if part.ndim == 1:
                block[:] = part[:, None] == np.arange(width)
                block[part == GAP] = np.nan
            else:
                block[:] = part
            place += width
    gaps = np.isnan(values)
    return values, gaps if gaps.any() else None
