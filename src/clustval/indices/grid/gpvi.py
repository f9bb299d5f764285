"""The grid-based index of Wang, Zhang and Yue."""

from math import inf

import numpy as np

from clustval.data.dataset import Cost, Dataset, Takes, cached_on_data
from clustval.indices.grid.cells import CellGrid, grid_of, make_grid, one_cell_per_row
from clustval.indices.registry import Score, index
from clustval.runtime.arrays import Floats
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
    radius: str = "max",
    fill: str = "rows",
) -> Score:
    """The empty grid cells under a ball round each cluster, plus those where two balls overlap.

    This is our reading of a paper that leaves gaps. It suits round, separate clusters only; for
    other shapes use `grid_valley`. The grid has 2^`depth` cells: by default about one for each row,
    or "paper" for the paper's own rule. The `radius` is the "max" distance to the centre, the
    cluster's "diameter", or "rms" for the uniform ball of equal scatter. With `fill="random"`, a
    ball's empty cells are those expected if its rows were drawn at random in it.
    """
    require_choice("radius", radius, ("max", "diameter", "rms"))
    require_choice("fill", fill, ("rows", "random"))
    grid = _grid(distances.clustering.data, depth)
    covers = np.zeros(grid.shape, np.int32)
    cover_sizes = np.empty(distances.n_clusters)
    for cluster, ball in enumerate(zip(distances.centers, _radii(distances, radius))):
        box, is_touched = grid.touching(*ball)
        covers[box] += is_touched
        cover_sizes[cluster] = np.count_nonzero(is_touched)
    if fill == "rows":
        empty = float((covers * (grid.counts == 0)).sum())
    else:
        empty = float(cover_sizes @ (1 - 1 / cover_sizes) ** distances.sizes)
    cross = float(np.square(covers, dtype=np.int64).sum() - cover_sizes.sum())
    return Score(empty + cross, parts={"empty": empty, "cross": cross})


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
    clustering = distances.clustering
    if radius == "max":
        return clustering.cluster_maxima(distances.own)
    if radius == "diameter":
        return PairExtremes.of(clustering).diameters
    d = clustering.data.points.n_columns
    return np.sqrt((d + 2) / d * clustering.cluster_means(distances.own**2))
