"""A map of the rows: the user's own, or else the plainest that shows the clusters."""

from dataclasses import dataclass

import numpy as np

from clustval.data.dataset import Dataset
from clustval.describing.columns import count_columns, own_columns
from clustval.describing.layout import LAID_OUT_ROWS, Drawn, neighbor_layout, plane_shows_clusters
from clustval.report.wording import clipped, percent
from clustval.runtime.arrays import Floats, Ints
from clustval.selection.sampling import sample_rows

ONLY_NEARNESS = (
    "Similar rows lie together, but the gaps between groups, and their areas, mean little."
)


@dataclass(frozen=True, eq=False)
class Map:
    """Some rows in the plane, with the names of its axes and a sentence on what it is."""

    rows: Ints
    places: Floats
    meaning: str
    axes: tuple[str, str] = ("", "")
    has_units: bool = False


def draw_map(data: Dataset, labels: Ints, drawn: Drawn) -> Map:
    if found := _given(data, drawn.rows) or _own_columns(data, drawn.rows):
        return found
    (axes, shares), own = drawn.axes, labels[drawn.rows]
    if plane_shows_clusters(axes, own):
        x, y = (f"Main axis {n + 1} ({percent(shares[n])} of the spread)" for n in range(2))
        meaning = (
            "The axes are the two directions in which the rows differ most (principal components)."
        )
        if own.min() < own.max():
            meaning += " Clusters that overlap here may lie apart in other directions."
        return Map(drawn.rows, axes[:, :2], meaning, (x, y))
    kept = sample_rows(drawn.part, own, LAID_OUT_ROWS)[0]
    places = neighbor_layout(axes[kept], int(data.settings.rng().integers(2**31)))
    meaning = f"The map is a t-SNE layout of each row's nearest neighbours. {ONLY_NEARNESS}"
    return Map(drawn.rows[kept], places, meaning)


def _given(data: Dataset, rows: Ints) -> Map | None:
    if not (remainder := data.points.remainder) or remainder.layout is None:
        return None
    name, places = remainder.layout
    rows = rows[np.isfinite(places[rows]).all(axis=1)]
    if not len(rows) or places.shape[1] != 2:
        return None
    return Map(rows, places[rows], f"The coordinates are your own, from {name}.")


def _own_columns(data: Dataset, rows: Ints) -> Map | None:
    """Use the columns themselves, if they are one or two numbers."""
    remainder = data.points.remainder
    if not 0 < count_columns(data.points) <= 2 or (remainder and remainder.entries):
        return None
    columns = own_columns(data.points, rows)
    if any(dtype.kind not in "iuf" for dtype in columns.dtypes) or columns.isna().any(axis=None):
        return None
    jitter = data.settings.rng().random(len(rows))
    x, y, *_ = [*(clipped(name, 60) for name in columns.columns), ""]
    places = np.column_stack([columns.to_numpy(float), jitter])[:, :2]
    return Map(rows, places, "The axes are your own columns.", (x, y), has_units=True)
