"""The evidence on whole clusterings, which sets the best of all views against each other."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from clustval.judge.proposing.pool import ASSEMBLED, Entry, Hearing, varied
from clustval.judge.proposing.proposals import FAMILIES
from clustval.runtime.arrays import Floats

BEST_OVERALL, BEST_BY_K, BEST_UNLIKE = 10, 7, 9
SIZE_BIN = 0.15
POOLED = (
    *("cut share", "neck of lesser", "foreign neighbours", "largest piece", "level contrast"),
    *("inner neck", "middle neck", "neck margin"),
    *("tree margin", "fine margin", "medium margin", "coarse margin", "fine exit over both means"),
    *("fine ridge significance", "medium ridge significance", "coarse ridge volume", "dip 1"),
    *("touching distance", "touching valley", "touching valley significance", "touching gap"),
    *("touching gain over BIC penalty", "touching unlikeness", "closest distance", "negentropy"),
    *("kurtosis", "skew 1", "centre gap", "log size", "flags' share of step"),
)
# Measures that mean more beside the same measure of the other finalists.
COMPARED = (
    *("quality", "mean quality", "least quality", "regret", "mean cut share", "log k"),
    *("mean negentropy", "mean medium margin", "mean touching distance", "mean centre gap"),
    *("mean foreign neighbours", "log unexplained", "log Calinski-Harabasz"),
)


class Finalist(NamedTuple):
    """An entry, and the number of the view in which it was heard."""

    entry: Entry
    view: int


def shortlist(hearing: Hearing) -> list[Entry]:
    """Return the best entries, and the best of other numbers of clusters, families and kinds."""
    ranked = hearing.ranked
    best_by_k = sorted({e.k: e for e in reversed(ranked)}.values(), key=lambda e: -e.quality)
    best_by_family = {family: e for e in reversed(ranked) for family in e.families}.values()
    unlike = varied(ranked, BEST_UNLIKE, alike=0.75)
    chosen = [*ranked[:BEST_OVERALL], *best_by_k[:BEST_BY_K], *unlike, *best_by_family]
    return list(dict.fromkeys(chosen))


def agreements(finalists: Sequence[Finalist]) -> Floats:
    """Return the adjusted Rand index of each two finalists."""
    table = np.ones((len(finalists), len(finalists)))
    for a, b in combinations(range(len(finalists)), 2):
        table[a, b] = table[b, a] = finalists[a].entry.agreement(finalists[b].entry)
    return table


def finalist_evidence(
    hearings: Sequence[Hearing],
    view_evidence: Sequence[dict[str, float]],
    finalists: Sequence[Finalist],
    agreement: Floats,
) -> dict[str, Floats]:
    """Return named measures with a value for each finalist."""
    alternatives = [_Alternatives(hearing) for hearing in hearings]
    rows = [
        _own_evidence(hearings[view], entry)
        | alternatives[view].against(entry)
        | hearings[view].context
        | view_evidence[view]
        for entry, view in finalists
    ]
    measures = {name: np.array([row[name] for row in rows], np.float64) for name in rows[0]}
    quality, views = measures["quality"], np.array([each.view for each in finalists])
    for temperature in (0.03, 0.12):
        belief = np.exp((quality - quality.max()) / temperature)
        belief /= (agreement > 0.9).sum(axis=1) ** 0.5  # near-copies share their say
        consensus = agreement @ belief / belief.sum()
        measures[f"consensus {temperature}"] = consensus
        measures[f"consensus {temperature} under best"] = consensus - consensus.max()
    is_alike = agreement > 0.8
    measures["quality over unlike"] = quality - np.where(is_alike, 0, quality).max(axis=1)
    measures["agreement with leader"] = agreement[quality.argmax()]
    measures["agreement across views"] = np.where(views != views[:, None], agreement, -1).max(
        axis=1
    )
    for family in (*FAMILIES, ASSEMBLED):
        is_member = np.array([family in each.entry.families for each in finalists])
        measures[f"agreement with {family}"] = (agreement * is_member).max(axis=1)
    is_peer = is_alike & (views == views[:, None])
    for name in COMPARED:
        values = measures[name]
        measures[f"{name} over leader's"] = values - values[quality.argmax()]
        measures[f"{name} over peers'"] = values - is_peer @ values / is_peer.sum(axis=1)
    return measures


def _own_evidence(hearing: Hearing, entry: Entry) -> dict[str, float]:
    qualities, sizes, values = entry.qualities, entry.sizes, hearing.landscape.values
    n, k = len(values), entry.k
    sums = np.equal.outer(np.arange(k), entry.labels) @ values
    explained = np.square(sums).sum(axis=1) @ (1 / sizes) / np.square(values).sum()
    unexplained = max(1 - explained, 1e-9)
    measures = {
        "quality": entry.quality,
        "quality by rows": qualities @ sizes / n,
        "mean quality": qualities.mean(),
        "quality by pairs": qualities @ sizes**2 / (sizes @ sizes),
        "least quality": qualities.min(),
        "second quality": np.sort(qualities)[-2],
        "greatest quality": qualities.max(),
        "doubtful clusters": np.count_nonzero(qualities < 0.4),
        "log k": np.log(k),
        "largest share": sizes.max() / n,
        "smallest share": sizes.min() / n,
        "proposed times": len(entry.families),
        "log unexplained": np.log(unexplained),
        "log Calinski-Harabasz": np.log(1e-9 + explained / unexplained * max(1, n - k) / (k - 1)),
    }
    table = entry.evidence.table[:, [entry.evidence.names.index(name) for name in POOLED]]
    summaries = {"mean": sizes @ table / n, "least": table.min(axis=0), "most": table.max(axis=0)}
    for summary, row in summaries.items():
        measures |= {f"{summary} {name}": value for name, value in zip(POOLED, row.tolist())}
    return measures


class _Alternatives:
    """For each row, the best quality among the proposed clusters of each size that hold it."""

    def __init__(self, hearing: Hearing) -> None:
        n = hearing.landscape.n_rows
        self.rows = np.arange(n)
        best = np.zeros((_size_bins(np.array(n)) + 3, n))
        for entry in hearing.ranked:
            cells = _size_bins(entry.sizes)[entry.labels], self.rows
            best[cells] = np.maximum(best[cells], entry.qualities[entry.labels])
        self.up_to = np.maximum.accumulate(best)
        self.down_to = np.maximum.accumulate(best[::-1])[::-1]

    def against(self, entry: Entry) -> dict[str, float]:
        bins, own = _size_bins(entry.sizes)[entry.labels], entry.qualities[entry.labels]
        measures = {"regret": (self.up_to[-1] - own).mean()}
        finer, coarser = self.up_to[bins - 2, self.rows], self.down_to[bins + 2, self.rows]
        for name, other in (("finer", finer), ("coarser", coarser)):
            by_cluster = np.bincount(entry.labels, other - own) / entry.sizes
            measures[f"mean gain if {name}"] = (other - own).mean()
            measures[f"most gain if {name}"] = by_cluster.max()
        return measures


def _size_bins(sizes: Floats) -> Floats:
    return 2 + (np.log(sizes) / SIZE_BIN).astype(np.int64)
