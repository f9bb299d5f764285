"""The grid-based index of Wang, Zhang and Yue."""

from math import inf

import numpy as np

from clustval.data.dataset import Cost, Dataset, Takes, cached_on_data
from clustval.indices.grid.cells import CellGrid, grid_of, make_grid, one_cell_per_row
from clustval.indices.registry import Score, index, is_form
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
    radius: str | None = None,
    fill: str | None = None,
    form: str = "default",
) -> Score:
    """The empty grid cells under a ball round each cluster, plus those where two balls overlap.

    It suits round, separate clusters only; for other shapes use `grid_valley`. The default is our
    reading of the paper: the grid has about a cell for each row, a ball's `radius` is the "max"
    distance to the centre, and the real "rows" `fill` the cells.

    `form="printed"` follows its text, and tends to answer 2. The grid's `depth` is by the
    "paper" rule, the radius is the cluster's "diameter", and the fill is "random": a ball's empty
    cells are those expected if its rows were drawn at random in it. Each can be set alone, a depth
    also as a number of halvings, and the radius as "rms" for the uniform ball of equal scatter.
    """
    parts = Covers(distances, depth, radius, fill, form).parts
    return Score(sum(parts.values()), parts=parts)


class Covers:
    """The clusters' balls on a grid. An option that is None is that of the form.

    Attributes
    ----------
    counts
        How many balls touch each cell.
    parts
        The empty cells under each ball, and the cells that it shares with each other, summed.
    """

    def __init__(
        self,
        distances: CenterDistances,
        depth: int | str | None,
        radius: str | None,
        fill: str | None,
        form: str,
    ) -> None:
        of_form = (
            ("paper", "diameter", "random") if is_form(form, "printed") else (None, "max", "rows")
        )
        self._fill = of_form[2] if fill is None else fill
        require_choice("fill", self._fill, ("rows", "random"))
        self._centers = distances.centers
        self.radii = _radii(distances, of_form[1] if radius is None else radius)
        self.grid = _grid(distances.clustering.data, of_form[0] if depth is None else depth)
        self.counts, sizes = np.zeros(self.grid.shape, np.int32), np.empty(distances.n_clusters)
        for cluster, ball in enumerate(zip(self._centers, self.radii)):
            box, is_touched = self.grid.touching(*ball)
            self.counts[box] += is_touched
            sizes[cluster] = np.count_nonzero(is_touched)
        self._chances = (1 - 1 / sizes) ** distances.sizes  # that random rows leave a cell empty
        if self._fill == "rows":
            empty = (self.counts * (self.grid.counts == 0)).sum()
        else:
            empty = sizes @ self._chances
        cross = np.square(self.counts, dtype=np.int64).sum() - sizes.sum()
        self.parts = {"empty": float(empty), "cross": float(cross)}

    def emptiness(self) -> Floats:
        """Return the chance that each cell lies empty under a ball: 0 or 1 for the real rows."""
        if self._fill == "rows":
            return (self.counts > 0) * (self.grid.counts == 0) * 1.0
        chances = np.zeros(self.grid.shape)
        for center, radius, chance in zip(self._centers, self.radii, self._chances):
            box, is_touched = self.grid.touching(center, radius)
            chances[box] = np.maximum(chances[box], is_touched * chance)
        return chances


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
