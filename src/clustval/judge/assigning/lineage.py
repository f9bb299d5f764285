"""Which clusters of a refit are those of an earlier fit, and what became of the others."""

from dataclasses import dataclass

import numpy as np

from clustval.judge.measuring.overlaps import jaccards
from clustval.runtime.arrays import Bools, Ints
from clustval.runtime.errors import listed
from clustval.statistics.contingency import shared_rows

MOST = 0.5  # of a cluster's rows
LEAST_OVERLAP = 0.25  # Jaccard's index, for a number to be kept


@dataclass(frozen=True)
class Lineage:
    """How the clusters relate to earlier ones, by the rows that the earlier fit gives to those.

    Attributes
    ----------
    kept
        The labels that mean what they meant.
    split
        For an earlier cluster, the clusters that each lie mostly in it.
    merged
        For a cluster, the earlier ones that each lie mostly in it.
    new, gone
        The clusters with no such tie to an earlier one, and the earlier ones with none.
    """

    kept: tuple[int, ...]
    split: dict[int, tuple[int, ...]]
    merged: dict[int, tuple[int, ...]]
    new: tuple[int, ...]
    gone: tuple[int, ...]

    @property
    def sentence(self) -> str:
        def named(labels: tuple[int, ...], one: str, several: str) -> list[str]:
            return [f"{listed(labels)} {several if labels[1:] else one}"] if labels else []

        parts = [
            *named(self.kept, "keeps its number", "keep their numbers"),
            *(f"the earlier {old} has split into {listed(to)}" for old, to in self.split.items()),
            *(
                f"the earlier {listed(of)} have merged into {new}"
                for new, of in self.merged.items()
            ),
            *named(self.new, "is new", "are new"),
            *(f"the earlier {each}" for each in named(self.gone, "is gone", "are gone")),
        ]
        return f"Against the earlier clusters: {'; '.join(parts)}."


def inherited(
    codes: Ints, earlier: Ints, is_unfamiliar: Bools, names: Ints
) -> tuple[Ints, Lineage]:
    """Return a label for each cluster of `codes`, given the rows' `earlier` labels among `names`.

    A cluster that matches none gets a number above all the earlier ones.
    """
    from scipy.optimize import linear_sum_assignment

    k, rows = codes.max() + 1, codes >= 0
    places = np.where(is_unfamiliar | (earlier < 0), len(names), names.searchsorted(earlier))
    whole = shared_rows(codes[rows], k, places[rows], len(names) + 1)
    is_novel = whole[:, -1] > MOST * whole.sum(axis=1)
    shared = whole[:, :-1] * ~is_novel[:, None]
    overlaps, labels = jaccards(shared), np.full(k, -1)
    for code, place in zip(*linear_sum_assignment(overlaps, maximize=True)):
        labels[code] = names[place] if overlaps[code, place] >= LEAST_OVERLAP else -1
    kept = set(labels[labels >= 0].tolist())
    labels[labels < 0] = names.max() + 1 + np.arange(k - len(kept))
    is_part = shared > MOST * shared.sum(axis=1, keepdims=True)
    is_taken_in = shared > MOST * shared.sum(axis=0)
    split = {int(n): _sorted(labels[m]) for n, m in zip(names, is_part.T) if m.sum() > 1}
    merged = {int(n): _sorted(names[m]) for n, m in zip(labels, is_taken_in) if m.sum() > 1}
    new = set(labels.tolist()).difference(kept, merged, *split.values())
    gone = set(names.tolist()).difference(kept, split, *merged.values())
    return labels, Lineage(_sorted(kept), split, merged, _sorted(new), _sorted(gone))


def _sorted(labels: Ints | set[int]) -> tuple[int, ...]:
    return tuple(sorted(map(int, labels)))
