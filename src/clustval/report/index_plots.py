"""What `gpvi` and `ancv` measure, drawn on the rows as their papers draw it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from clustval.data.dataset import Clustering
from clustval.indices.ancv.augmented_pairs import AugmentedTree
from clustval.indices.grid.gpvi import Covers
from clustval.report.style import FAINT, TEXT, colour, legend, tidy
from clustval.report.wording import clipped
from clustval.runtime.arrays import Floats
from clustval.statistics.centers.distances import CenterDistances
from clustval.statistics.centers.scatter_matrices import ScatterMatrices

if TYPE_CHECKING:
    from matplotlib.axes import Axes

EMPTY, CROSS = "#bfe6cd", "#f7c1d9"
WITHIN = "#8a4fd1"  # no cluster has these colours
ABOVE = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0, "ncols": 2}
TIGHT = {"handlelength": 0.9, "handletextpad": 0.4, "columnspacing": 0.8}
MAX_ROWS, MAX_EDGES, MAX_RULED = 5_000, 1_000, 128


def draw_covers(ax: "Axes", clustering: Clustering, options: dict[str, Any]) -> None:
    """Draw along the two columns that the grid splits most. A shade stands for the cells behind."""
    from matplotlib.colors import to_rgb
    from matplotlib.patches import Circle, Patch

    distances, values = CenterDistances.of(clustering), clustering.values
    covers = Covers(distances, **options)
    grid, shape = covers.grid, np.ones(values.shape[1], int)
    shape[grid.columns] = grid.shape
    shown = np.sort(np.argsort(-shape, kind="stable")[:2])
    places = values[:, shown]
    low, high = places.min(axis=0), places.max(axis=0)
    behind = tuple(np.flatnonzero(~np.isin(grid.columns, shown)).tolist())
    is_cross = covers.counts > 1
    for ink, shares in ((EMPTY, covers.emptiness() * ~is_cross), (CROSS, is_cross)):
        opacity = shares.mean(axis=behind).reshape(shape[shown]).T
        image = np.dstack([np.broadcast_to(to_rgb(ink), (*opacity.shape, 3)), opacity])
        extent = low[0], high[0], low[1], high[1]
        ax.imshow(image, extent=extent, origin="lower", interpolation="nearest")
    if shape[shown].max() <= MAX_RULED:
        xs, ys = map(np.linspace, low, high, shape[shown] + 1)
        ax.vlines(xs, low[1], high[1], color=FAINT, linewidth=0.4, zorder=1)
        ax.hlines(ys, low[0], high[0], color=FAINT, linewidth=0.4, zorder=1)
    for cluster, (center, radius) in enumerate(zip(distances.centers[:, shown], covers.radii)):
        ax.add_artist(Circle(center, radius, fill=False, color=colour(cluster), linewidth=1.2))
    points = clustering.data.points
    kept = points.coordinates.kept if points.coordinates else np.ones(len(shape), bool)
    names = np.array(points.names or [f"Column {n + 1}" for n in range(len(kept))])[kept][shown]
    tidy(ax, "GPVI", *(clipped(str(each), 40) for each in names))
    keys = [
        Patch(color=ink, label=f"{name}: {covers.parts[name]:,.0f}")
        for name, ink in (("empty", EMPTY), ("cross", CROSS))
    ]
    _draw_rows(ax, clustering, places, keys)


def draw_pairs(ax: "Axes", clustering: Clustering, options: dict[str, Any]) -> None:
    """Draw each measured edge of the spanning tree, and the rows on its two sides."""
    from matplotlib.collections import LineCollection

    tree, places = AugmentedTree.of(clustering), clustering.values
    tidy(ax, "ANCV")
    if places.shape[1] > 2:
        scatter = ScatterMatrices.of(clustering.data.as_one_cluster()).within
        places = places @ np.linalg.eigh(scatter)[1][:, :-3:-1]
        tidy(ax, "ANCV", "Main axis 1", "Main axis 2")
    edges, keys = tree.edges(options["n_neighbors"]), []
    measured = edges.measured(options["epsilon"])
    is_within = edges.first[measured] == edges.second[measured]
    for name, chosen, ink, size in (
        ("within", measured[is_within], WITHIN, 4),
        ("between", measured[~is_within], TEXT, 5),
    ):
        thinned = chosen[:: 1 + len(chosen) // MAX_EDGES]
        sides = tree.sides(options["n_neighbors"], thinned, options["form"] == "printed")
        ax.add_collection(LineCollection(list(places[sides.ends].reshape(-1, 2, 2)), color=ink))
        label = f"{name}: {len(chosen):,}"
        keys += ax.plot(*places[np.unique(sides.members)].T, "^", ms=size, label=label, zorder=3)
        keys[-1].set(markerfacecolor="none", markeredgecolor=ink, markeredgewidth=0.6)
    _draw_rows(ax, clustering, places, keys)


def _draw_rows(ax: "Axes", clustering: Clustering, places: Floats, keys: list[Any]) -> None:
    rng = clustering.data.settings.rng()
    rows = rng.choice(len(places), min(len(places), MAX_ROWS), replace=False)
    inks = list(map(colour, clustering.labels[rows]))
    ax.scatter(
        places[rows, 0], places[rows, 1], s=6, c=inks, linewidths=0, zorder=2, rasterized=True
    )
    ax.set(xticks=[], yticks=[])
    ax.use_sticky_edges = False
    ax.autoscale()
    ax.set_aspect("equal", adjustable="datalim")
    legend(ax, handles=keys, **ABOVE, **TIGHT)
