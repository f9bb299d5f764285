"""The plot of how clusters split as k grows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from clustval.report.style import GREY, SMALL, TEXT, colour, tidy
from clustval.runtime.arrays import Floats, Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GAPS = 0.22  # the share of the height that lies between clusters
MAX_RIBBONS = 120
CHARACTERS_ACROSS = 54  # even in capitals


@dataclass(frozen=True, eq=False)
class Splits:
    """Several clusterings of the same rows, coarsest first, and the one that gives the colours."""

    labelings: Sequence[Ints]
    names: Sequence[str]
    is_supported: Sequence[bool]
    colouring: Ints
    titles: Sequence[str] = ()  # of the colours

    def draw(self, ax: "Axes") -> None:
        from matplotlib.collections import PolyCollection

        tidy(ax, "How the clusters split as their number grows")
        labelings = self._untangled()
        ax.set(xlim=(-0.1, len(labelings) - 0.9), ylim=(1 + GAPS, 0), yticks=[])
        tops = [_tops(np.bincount(labels) / len(labels)) for labels in labelings]
        for x, (labels, top) in enumerate(zip(labelings, tops)):
            ink = TEXT if self.is_supported[x] else GREY
            sizes = np.bincount(labels) / len(labels)
            ax.vlines(np.full(len(top), x), top, top + sizes, color=ink, linewidth=5)
        for x, pairs in enumerate(zip(pairwise(labelings), pairwise(tops))):
            outlines, colours = self._ribbons(x, *pairs)
            ax.add_collection(PolyCollection(outlines, fc=colours, lw=0, alpha=0.6, zorder=0))
        self._name_colours(ax, labelings, tops)
        ax.set_xticks(range(len(self.names)), self.names)
        for text, is_supported in zip(ax.get_xticklabels(), self.is_supported):
            text.set(weight="bold" if is_supported else "normal", size=12 if is_supported else 10)
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0)

    def _name_colours(self, ax: "Axes", labelings: Sequence[Ints], tops: Sequence[Floats]) -> None:
        """Write each title beside its largest bar, in the supported level that fits it best."""
        codes = [code for code in range(len(self.titles)) if (self.colouring == code).any()]
        if not codes:
            return
        counts = np.array([len(top) for top in tops])
        x = int(
            np.lexsort(
                [abs(counts - len(codes)), counts < len(codes), ~np.array(self.is_supported)]
            )[0]
        )
        middles = tops[x] + np.bincount(labelings[x]) / len(labelings[x]) / 2
        wanted = middles[[np.bincount(labelings[x][self.colouring == c]).argmax() for c in codes]]
        side = 1 if x < len(tops) / 2 else -1
        width = int(CHARACTERS_ACROSS * max(x, len(tops) - 1 - x, 0.5) / max(len(tops) - 1, 1))
        for code, y in zip(codes, _kept_apart(wanted, 0.85 * (1 + GAPS) / max(len(codes), 8))):
            text = ax.text(x + 0.08 * side, y, fill(self.titles[code], width), parse_math=False)
            text.set(ha="left" if side > 0 else "right", va="center", size=SMALL, color=TEXT)
            text.set_bbox({"boxstyle": "round,pad=0.2", "fc": "#ffffffdd", "ec": colour(code)})

    def _untangled(self) -> list[Ints]:
        """Number each level's clusters by where their rows lie in the level before."""
        ordered, before = [], self.colouring
        for labels in self.labelings:
            codes = np.unique(labels, return_inverse=True)[1]
            centres = np.bincount(codes, before) / np.bincount(codes)
            before = centres.argsort(kind="stable").argsort()[codes]
            ordered.append(before)
        return ordered

    def _ribbons(
        self, x: int, labels: tuple[Ints, Ints], tops: tuple[Floats, Floats]
    ) -> tuple[list[Floats], list[str]]:
        """Make one for the rows that share a cluster on the left, one on the right and a colour."""
        triples = np.column_stack([*labels, self.colouring + 1])
        shape = triples.max(axis=0) + 1
        kinds, counts = np.unique(np.ravel_multi_index(tuple(triples.T), shape), return_counts=True)
        sources, targets, colours = np.unravel_index(kinds, shape)
        shares = counts / len(triples)
        starts, ends = _stacked(sources, shares, tops[0]), _stacked(targets, shares, tops[1])
        thickest = np.argsort(-shares, kind="stable")[:MAX_RIBBONS]
        outlines = [_ribbon(x, starts[each], ends[each], shares[each]) for each in thickest]
        return outlines, [colour(number - 1) for number in colours[thickest]]


def _kept_apart(places: Floats, gap: float) -> Floats:
    """Move places down, and then back up into the plot, until none is within `gap` of another."""
    order = places.argsort(kind="stable")
    steps = gap * np.arange(len(places))
    lowered = np.maximum.accumulate(places[order].clip(min=gap / 2) - steps)
    return (np.minimum(lowered, 1 + GAPS - gap / 2 - steps[-1]) + steps)[order.argsort()]


def _tops(sizes: Floats) -> Floats:
    gap = GAPS / len(sizes)
    return np.cumsum(sizes + gap) - sizes - gap / 2


def _stacked(clusters: Ints, shares: Floats, tops: Floats) -> Floats:
    """Return where each ribbon meets its cluster, below the ribbons before it."""
    free, places = tops.copy(), np.empty(len(shares))
    for ribbon, (cluster, share) in enumerate(zip(clusters, shares)):
        places[ribbon] = free[cluster]
        free[cluster] += share
    return places


def _ribbon(x: int, start: float, end: float, thickness: float) -> Floats:
    steps = np.linspace(0, 1, 12)
    eased = steps * steps * (3 - 2 * steps)
    edge = np.column_stack([x + steps, start + (end - start) * eased])
    return np.vstack([edge, edge[::-1] + np.array([0, thickness])])
