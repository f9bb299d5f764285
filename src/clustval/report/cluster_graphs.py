"""Clusters as nodes: the graph of their borders, and the tree of several labelings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from clustval.report.style import ACCENT, GREY, SMALL, TEXT, tidy
from clustval.runtime.arrays import Floats, Ints
from clustval.statistics.contingency import shared_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ACTION_COLOURS = {"keep": "#8fd3bd", "merge": "#f3c677", "split": "#9ccdf0", "dissolve": "#dde2e7"}
FAINT_LINK, FULL_LINK = 0.005, 0.15  # shares of a cluster's links
LAYOUT_ROUNDS = 200
LEAST_INFLOW = 0.1  # of a cluster's rows, as in Zappia and Oshlack's (2018) clustering trees


@dataclass(frozen=True, eq=False)
class Nodes:
    """The clusters of one labeling, of which those in `shown` are drawn."""

    shown: Ints
    names: Sequence[str]
    shares: Floats
    actions: Sequence[str]
    stabilities: Floats

    def draw(self, ax: "Axes", places: Floats, area: float) -> None:
        """Write each one's name on it, and its stability below."""
        areas = area * (0.25 + np.sqrt(self.shares[self.shown]))
        colours = [ACTION_COLOURS[self.actions[each]] for each in self.shown]
        ax.scatter(places[:, 0], places[:, 1], areas, colours, edgecolors="white", zorder=3)
        size = SMALL if len(self.shown) <= 25 else SMALL - 2
        style: dict[str, Any] = {"ha": "center", "color": TEXT, "parse_math": False, "zorder": 4}
        for cluster, (x, y), own in zip(self.shown, places, areas):
            ax.text(x, y, self.names[cluster], va="center", size=size, weight="bold", **style)
            if np.isfinite(stability := self.stabilities[cluster]):
                text, below = f"{stability:.2f}".removeprefix("0"), (0, -np.sqrt(own) / 2 - size)
                box = {"fc": "white", "lw": 0, "pad": 0.3}
                ax.annotate(text, (x, y), below, "data", "offset points", size=size - 1, **style)
                ax.texts[-1].set_bbox(box)


@dataclass(frozen=True, eq=False)
class ClusterGraph:
    """`links` has the share of neighbours that two clusters have in each other.

    Those with one number in `groups`, other than -1, are to be merged.
    """

    nodes: Nodes
    links: Mapping[tuple[int, int], float]
    groups: Sequence[int]

    @property
    def height(self) -> float:
        return 4.0 if len(self.nodes.shown) <= 10 else 6.5

    def draw(self, ax: "Axes") -> None:
        shown = {cluster: place for place, cluster in enumerate(self.nodes.shown.tolist())}
        edges = [
            (shown[a], shown[b], min(share / FULL_LINK, 1), self.groups[a] == self.groups[b] >= 0)
            for (a, b), share in self.links.items()
            if a in shown
            and b in shown
            and (share > FAINT_LINK or self.groups[a] == self.groups[b])
        ]
        places = _layout(len(shown), edges)
        for a, b, weight, is_doubtful in edges:
            look: dict[str, Any] = {"c": ACCENT, "ls": (0, (2, 1))} if is_doubtful else {"c": GREY}
            ax.plot(*places[[a, b]].T, lw=0.6 + 3 * weight, zorder=1 + is_doubtful, **look)
        self.nodes.draw(ax, places, 1100)
        ax.plot([], [], c=ACCENT, ls=(0, (2, 1)), lw=2, label="doubtful border")
        ax.plot([], [], c=GREY, lw=2, label="other border")
        part = f"The {len(shown)} largest" if len(shown) < len(self.groups) else "The"
        _finish(ax, f"{part} clusters, linked as their rows are neighbours")
        ax.set(yticks=[])
        ax.margins(0.08, 0.12)


@dataclass(frozen=True, eq=False)
class ClusterTree:
    """Labelings of the same rows, coarsest first. A line carries rows from one to the next."""

    names: Sequence[str]
    levels: Sequence[Nodes]
    codes: Sequence[Ints]

    @property
    def height(self) -> float:
        return 1.2 + 0.8 * len(self.levels)

    def draw(self, ax: "Axes") -> None:
        above = np.zeros(0)
        for depth, nodes in enumerate(self.levels):
            inflows = self._inflows(depth) if depth else np.zeros((0, len(nodes.shown)))
            order = (above @ inflows**2 / (inflows**2).sum(axis=0).clip(min=1e-9)).argsort()
            across = (order.argsort() + 0.5) / len(order)
            for a, b in zip(*np.nonzero(inflows >= LEAST_INFLOW)):
                share = inflows[a, b]
                ax.plot([above[a], across[b]], [depth - 1, depth], c=GREY, lw=0.3 + 2 * share)
            places = np.column_stack([across, np.full(len(across), depth)])
            nodes.draw(ax, places, min(600, 16_000 / len(across)))
            above = across
        is_part = any(len(each.shown) < len(each.names) for each in self.levels)
        _finish(ax, f"How the {'largest ' * is_part}clusters split")
        ax.set_yticks(range(len(self.names)), self.names, parse_math=False)
        ax.set(xlim=(-0.01, 1.01), ylim=(len(self.levels) - 0.4, -0.5))

    def _inflows(self, depth: int) -> Floats:
        """Return the share of each cluster's rows that come from each cluster of the one before."""
        coarse, fine = self.levels[depth - 1 : depth + 1]
        before, after = (codes + 1 for codes in self.codes[depth - 1 : depth + 1])
        table = shared_rows(before, len(coarse.names) + 1, after, len(fine.names) + 1)
        return (table / table.sum(axis=0).clip(min=1))[np.ix_(coarse.shown + 1, fine.shown + 1)]


def _layout(n: int, edges: Sequence[tuple[int, int, float, bool]]) -> Floats:
    """Place the nodes by stress majorisation, at the lengths of the shortest paths between them."""
    from scipy.sparse.csgraph import shortest_path

    lengths = np.zeros((n, n))
    for a, b, weight, is_doubtful in edges:
        lengths[a, b] = (1.3 if is_doubtful else 2.2) - 0.5 * weight
    wanted = shortest_path(lengths, directed=False)
    wanted[np.isinf(wanted)] = max(2.5, 0.8 * wanted[np.isfinite(wanted)].max())
    weights = (1 - np.eye(n)) / (wanted + np.eye(n)) ** 2
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    squares = wanted**2 - (wanted**2).mean(axis=0)
    start = np.linalg.eigh(squares - squares.mean(axis=1, keepdims=True))[1][:, [0, min(1, n - 1)]]
    places = start + np.random.default_rng(0).normal(0, 0.01, (n, 2))
    for _ in range(LAYOUT_ROUNDS):
        pulls = weights * wanted / np.linalg.norm(places[:, None] - places, axis=2).clip(min=1e-9)
        places = inverse @ (np.diag(pulls.sum(axis=1)) - pulls) @ places
    return places


def _finish(ax: "Axes", title: str) -> None:
    tidy(
        ax, title, "Larger clusters are drawn larger. The figure below a cluster is its stability."
    )
    for action, colour in ACTION_COLOURS.items():
        ax.scatter([], [], 70, colour, label=action)
    place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 0.99), "ncols": 6}
    ax.legend(frameon=False, fontsize=SMALL - 1, labelcolor=TEXT, columnspacing=0.8, **place)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    ax.set(xticks=[])
