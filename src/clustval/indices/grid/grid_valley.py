"""Our own grid index, for clusters of any shape."""

from clustval.indices.grid.valleys import CellValleys
from clustval.indices.registry import Score, index

SLIGHT_EVIDENCE = 0.25  # keeps the ratio of two valleys that are both negligible near 0


@index(best="max", bounds=(-1, 1), source="clustval")
def grid_valley(valleys: CellValleys) -> Score:
    """Mean over points of (b - a) / (b + a + 0.25) for their cluster, which may have any shape.

    b measures the valley of density on the cluster's easiest way out, and a the deepest valley
    inside it, both along the occupied cells of a grid. A point in a cell that is mostly another
    cluster's scores -1. It is our own index, and its contrast fades past about 16 columns.
    """
    borders, dips, held = valleys.borders, valleys.dips, valleys.held
    margins = held * (borders - dips) / (borders + dips + SLIGHT_EVIDENCE) - (1 - held)
    return Score(float(valleys.sizes @ margins / valleys.n_points), per_cluster=margins)
