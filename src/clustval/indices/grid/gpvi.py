"""The grid-based index of Wang, Zhang and Yue."""

from math import inf
from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Cost, Dataset, Takes, cached_on_data
from clustval.indices.grid.cells import CellGrid, grid_of, make_grid, one_cell_per_row
from clustval.indices.registry import Score, index, is_form
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import InputError, require_choice
from clustval.statistics.centers.distances import CenterDistances
from clustval.statistics.pairs.sums import PairExtremes

MAX_DEPTH = 24
EXTRA_ROUNDS = 2


@index(
    best="min",
    bounds=(0, inf),
    source="Wang, Zhang and Yue (2025)",
    status="experimental",
    one_cluster=True,
    takes=Takes.PLAIN,
    cost=Cost.CENTERS,
)
def gpvi(
    distances: CenterDistances,
    *,
    depth: int | str | None = None,
    radius: str | None = None,
    fill: str | None = None,
    form: str = "default",
) -> Score:
    """The empty grid cells under a ball round each cluster, plus those where two balls overlap.

    It suits round, separate clusters only; for other shapes use `grid_valley`. The default follows
    the paper's figures: the grid has about a cell for each row, a ball's `radius` is the "max"
    distance to the centre, and the real "rows" `fill` the cells.

    `form="printed"` follows its text, and nearly always answers 2. The grid's `depth` is by the
    "paper" rule, the radius is the cluster's "diameter", and the fill is "random": a ball's empty
    cells are those expected if its rows were drawn at random in it. Each can be set alone, a depth
    also as a number of halvings, and the radius as "rms" for the uniform ball of equal scatter.
    """
    if fill is None:
        fill = "random" if is_form(form, "printed") else "rows"
    require_choice("fill", fill, ("rows", "random"))
    grid, _, counts, sizes = covers(distances, depth, radius, form)
    if fill == "rows":
        empty = float((counts * (grid.counts == 0)).sum())
    else:
        empty = float(sizes @ (1 - 1 / sizes) ** distances.sizes)
    cross = float(np.square(counts, dtype=np.int64).sum() - sizes.sum())
    return Score(empty + cross, parts={"empty": empty, "cross": cross})


class Covers(NamedTuple):
    """The clusters' balls on a grid: how many touch each cell, and how many cells each touches."""

    grid: CellGrid
    radii: Floats
    counts: Ints
    sizes: Floats


def covers(
    distances: CenterDistances, depth: int | str | None, radius: str | None, form: str
) -> Covers:
    """Lay the balls on the grid. An option that is None is that of the form."""
    printed = is_form(form, "printed")
    grid = _grid(distances.clustering.data, "paper" if printed and depth is None else depth)
    radii = _radii(distances, ("diameter" if printed else "max") if radius is None else radius)
    counts, sizes = np.zeros(grid.shape, np.int32), np.empty(distances.n_clusters)
    for cluster, ball in enumerate(zip(distances.centers, radii)):
        box, is_touched = grid.touching(*ball)
        counts[box] += is_touched
        sizes[cluster] = np.count_nonzero(is_touched)
    return Covers(grid, radii, counts, sizes)


def _grid(data: Dataset, depth: int | str | None) -> CellGrid:
    if depth is None:
        return grid_of(data, min(one_cell_per_row(data), MAX_DEPTH))
    if depth == "paper":
        return grid_of(data, min(_most_contrasted_depth(data) + EXTRA_ROUNDS, MAX_DEPTH))
    if depth not in range(1, MAX_DEPTH + 1):
        raise InputError(
            f"depth must be 'paper' or a whole number from 1 to {MAX_DEPTH}, not {depth!r}."
        )
    return grid_of(data, int(depth))


@cached_on_data
def _most_contrasted_depth(data: Dataset) -> int:
    """Return the depth with the fewest rows in cells of middle density, per row in dense cells."""

    def middle_over_top(depth: int) -> float:
        counts = make_grid(data, depth).counts.ravel()
        thirds = (3 * counts - 1) // counts.max()
        # A grid too coarse to have a middle class would always win.
        return float(counts[thirds == 1].sum() / counts[thirds == 2].sum()) or inf

    return min(range(1, min(one_cell_per_row(data), MAX_DEPTH) + 1), key=middle_over_top)


def _radii(distances: CenterDistances, radius: str) -> Floats:
    require_choice("radius", radius, ("max", "diameter", "rms"))
    clustering = distances.clustering
    if radius == "max":
        return clustering.cluster_maxima(distances.own)
    if radius == "diameter":
        return PairExtremes.of(clustering).diameters
    d = clustering.data.points.n_columns
    return np.sqrt((d + 2) / d * clustering.cluster_means(distances.own**2))
