"""Which preprocessings of a table the judge searches: whitened, and no two alike."""

from collections.abc import Sequence

import numpy as np

from clustval.geometry.neighbors.graph import neighbor_graph
from clustval.judge.measuring.frame import plain_dataset
from clustval.judge.preparing.columns import Columns
from clustval.judge.preparing.preprocessing import (
    MAX_MAP_COLUMNS,
    Form,
    Preprocessing,
    are_vectors,
)
from clustval.judge.preparing.whitening import whitened
from clustval.runtime.arrays import Ints
from clustval.runtime.settings import Settings

MAX_FLAG_SHARE = 0.5  # neighbours share their flags, so whitening would make groups of many
COMPARED_ROWS, ROWS_PER_NEIGHBOR, SAME_NEIGHBORS = 400, 15, 0.8
# Of two that are alike, keep the one that depends less on units and on long tails.
PREFERRED = (Form.LOGARITHMS, Form.STANDARDISED, Form.NUMBERS_ONLY, Form.AS_GIVEN)


def spaces(
    columns: Columns, preprocessings: Sequence[Preprocessing], settings: Settings
) -> list[Preprocessing]:
    """Maps and vectors stay as they are: their columns mean something side by side."""
    tables = [each for each in preprocessings if _is_table(columns, each)]
    kept: dict[Preprocessing, tuple[Preprocessing, Ints]] = {}
    for each in sorted(tables, key=lambda each: PREFERRED.index(each.form)):
        has_few_flags = columns.is_flag[each.used].mean() < MAX_FLAG_SHARE
        space = whitened(each, columns, settings) if has_few_flags else each
        links = _links(columns, space, settings)
        if all(np.isin(links, other).mean() < SAME_NEIGHBORS for _, other in kept.values()):
            kept[each] = space, links
    return [kept[e][0] if e in kept else e for e in preprocessings if e in kept or e not in tables]


def whitened_spaces(
    columns: Columns, preprocessings: Sequence[Preprocessing], settings: Settings
) -> list[Preprocessing]:
    """Return those of the `spaces` that are not among the preprocessings already."""
    return [e for e in spaces(columns, preprocessings, settings) if e.whitening is not None]


def _is_table(columns: Columns, preprocessing: Preprocessing) -> bool:
    is_used = np.isin(np.arange(len(columns.sources)), preprocessing.used)
    return len(preprocessing.used) > MAX_MAP_COLUMNS and not are_vectors(columns, is_used)


def _links(columns: Columns, space: Preprocessing, settings: Settings) -> Ints:
    """Return a number for each pair of a row and one of its neighbours."""
    values = space.apply(columns.blurred(columns.values[:COMPARED_ROWS], settings.rng()))
    count = max(3, len(values) // ROWS_PER_NEIGHBOR)
    nearest = neighbor_graph(plain_dataset(values, settings.serial()), count).rows
    return nearest + len(values) * np.arange(len(values))[:, None]
