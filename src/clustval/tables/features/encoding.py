"""The reading of a table, settled once, that turns its rows and any new ones into a matrix."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustval.data.metric import Metric
from clustval.data.provenance import ColumnKind, Encoded, Provenance
from clustval.data.variables import Variables
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError, counted, listed
from clustval.runtime.threads import blocks
from clustval.tables.features.feature import Feature, features_of
from clustval.tables.features.gaps import Donors
from clustval.tables.features.schema import Schema
from clustval.tables.roles import Role
from clustval.tables.table import Table

_MAX_MATRIX_BYTES = 2**32
_MANY_COLUMNS = 10_000  # of which even a sample of the rows is large
_FILLED_CELLS = 2**22  # laid out at a time, where the whole matrix never is


@dataclass(frozen=True, eq=False)
class Encoding:
    """Which columns are used and as what, their categories and periods, and what fills gaps."""

    schema: Schema
    features: tuple[Feature, ...]
    donors: Donors

    @classmethod
    def settle(cls, table: Table, metric: Metric, memory: int = 0) -> tuple["Encoding", Variables]:
        """Return the reading of a table, and its rows."""
        features = tuple(features_of(table, metric))
        variables = _variables(features, table.typed)
        if variables.n_columns > _MANY_COLUMNS:
            require_room(features, len(variables), memory)
        donors = Donors.draw(variables, _starts(features))
        return cls(Schema.of(table), features, donors), variables

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for feature in self.features for name in feature.names)

    def apply(self, frame: Any) -> Encoded:
        """Encode a table, frame or array of new rows. A new category is none of the known ones."""
        return self.laid_out(_variables(self.features, self.schema.read(frame)))

    def laid_out(self, variables: Variables) -> Encoded:
        """Return the matrix of these rows, with each gap filled from the most similar rows."""
        provenance, values = self.provenance(variables), variables.dense()
        if provenance.filled is not None:
            self.donors.fill(values, provenance.filled, _starts(self.features), provenance.kinds)
        return Encoded(values, provenance, self.names)

    def completed(self, variables: Variables) -> Variables:
        """Return a copy with the same filling, and never hold the whole matrix."""
        columns = [column.copy() for column in variables.columns]
        needy = np.flatnonzero(False if variables.gaps is None else variables.gaps.any(axis=1))
        for part in blocks(len(needy), _FILLED_CELLS // variables.n_columns):
            values = self.laid_out(variables.take(needy[part])).values
            for column, cells in zip(columns, np.split(values, variables.starts[1:], axis=1)):
                is_number = column.dtype.kind == "f"
                column[needy[part]] = cells[:, 0] if is_number else cells.argmax(axis=1)
        return Variables(columns, variables.widths)

    def provenance(self, variables: Variables) -> Provenance:
        each_column = [feature for feature in self.features for _ in feature.names]
        sources, kinds = zip(*((each.source, each.kind) for each in each_column))
        empty = None if variables.gaps is None else np.asarray(variables.gaps.all(axis=1))
        empty = empty if empty is not None and empty.any() else None
        return Provenance(sources, kinds, variables.gaps, empty, self)


def encode(table: Table, metric: Metric | None = None) -> Encoded:
    """Encode the used columns, and fill each gap from the most similar rows."""
    encoding, variables = Encoding.settle(table, metric or Metric())
    require_room(encoding.features, len(variables))
    return encoding.laid_out(variables)


def numbers_provenance(names: tuple[str, ...], values: Floats) -> Provenance:
    """Return what `encode` gives as the provenance of a table of just these numbers."""
    schema = Schema(names, dict.fromkeys(names, Role.NUMBER), {}, {}, ())
    features = tuple(Feature(name, ColumnKind.NUMBER, (name,)) for name in names)
    variables = Variables.of_numbers(values)
    donors = Donors.draw(variables, variables.starts)
    return Encoding(schema, features, donors).provenance(variables)


def require_room(features: Sequence[Feature], n_rows: int, memory: int = 0) -> None:
    """Refuse categories whose 0/1 columns, for so many rows, take more than 4 GB and `memory`."""
    categories = [each for each in features if each.kind is ColumnKind.INDICATOR]
    needed = 8 * n_rows * sum(len(each.levels) for each in categories)
    if needed > max(_MAX_MATRIX_BYTES, memory):
        widest = max(categories, key=lambda each: len(each.levels))
        raise InputError(
            f"A column for each category would take {needed / 1e9:,.0f} GB, and "
            f"{widest.source!r} has the most: {len(widest.levels):,}. Leave it out with "
            f"{setting('ignore', widest.source)}, merge its rare categories, or raise "
            f"{setting('memory')}."
        )


def encoding_notes(provenance: Provenance) -> list[str]:
    """Say which columns wrap, and what became of the gaps."""
    notes = []
    encoding, filled, empty = provenance.encoding, provenance.filled, provenance.empty
    if isinstance(encoding, Encoding):
        wrapped = [
            f"{each.source} ({'on the globe' if each.columns[1:] else f'every {each.period:.4g}'})"
            for each in encoding.features
            if each.kind is ColumnKind.WRAPPED
        ]
        notes += [f"Wrapped around: {listed(wrapped)}."] * bool(wrapped)
        if filled is not None:
            starts = _starts(encoding.features)
            counts = np.count_nonzero(filled, axis=0)[provenance.variable_numbers[starts]]
            counts -= 0 if empty is None else np.count_nonzero(empty)
            names = dict.fromkeys(provenance.sources[start] for start in starts[counts > 0])
            gaps = f"Filled {counted(int(counts.sum()), 'gap')} in {listed(names)}"
            notes += [f"{gaps} from the most similar rows."] * bool(names)
    if empty is not None:
        rows = counted(int(np.count_nonzero(empty)), "row")
        notes.append(f"Unassigned and left out, as empty in every used column: {rows}.")
    return notes


def _starts(features: Sequence[Feature]) -> Ints:
    return np.cumsum([0, *(len(feature.names) for feature in features[:-1])])


def _variables(features: Sequence[Feature], typed: Mapping[str, pd.Series]) -> Variables:
    columns, widths = [], []
    for feature in features:
        own = feature.read(typed)
        columns += own
        widths += [len(feature.levels) if feature.kind is ColumnKind.INDICATOR else 1] * len(own)
    return Variables(columns, np.array(widths))
