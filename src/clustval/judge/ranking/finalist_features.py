"""The features of whole clusterings, by which those of all preprocessings are ranked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clustval.judge.preparing.columns import Columns
from clustval.judge.preparing.preprocessing import Form, Preprocessing
from clustval.judge.proposing.candidate import COMPARED_ROWS, ScoredCandidate
from clustval.judge.proposing.pool import CandidatePool
from clustval.judge.ranking.merits import consensus
from clustval.judge.ranking.model_fits import (
    ColumnInformation,
    GaussianFits,
    RankVariance,
    link_features,
    measured_columns,
)
from clustval.judge.ranking.shortlist import BY_CENTERS, FINDERS, meeting, modularity, support
from clustval.runtime.arrays import Floats, Ints

SIZE_BIN = 0.15  # in log size
ALIKE = 0.8  # agreement
TEMPERATURES = (0.03, 0.12)  # of a sharp and of a broad consensus
DOUBTFUL = 0.4  # quality
POOLED = (
    *("cut share", "neck of lesser", "foreign neighbours", "largest piece", "level contrast"),
    *("inner neck", "middle neck", "neck margin", "curve margin", "curve exit over both means"),
    *("tree margin", "fine margin", "medium margin", "coarse margin", "fine exit over both means"),
    *("fine ridge significance", "medium ridge significance", "coarse ridge volume", "dip 1"),
    *("touching distance", "touching valley", "touching valley significance", "touching gap"),
    *("touching gain over BIC penalty", "touching unlikeness", "closest distance", "negentropy"),
    *("kurtosis", "skew 1", "centre gap", "log size", "flags' share of step"),
    "facing over touching",
)
# Features that mean more beside the same feature of the other finalists.
COMPARED = (
    *("quality", "mean quality", "least quality", "regret", "mean cut share", "log k"),
    *("mean negentropy", "mean medium margin", "mean touching distance", "mean centre gap"),
    *("mean foreign neighbours", "log unexplained", "log Calinski-Harabasz"),
)
RIVALLED = (
    *("modularity", "mean modularity", "meeting", "meeting in all", "mean support"),
    *("mean support in all", "backed modularity", "smoothed modularity", "tied gain"),
    *("penalised tied gain", "information gain", "penalised information gain", "centre margin"),
    *("mean touching distance", "mean closest distance", "log Calinski-Harabasz"),
    *("wide modularity", "broad support", "mean pull", "rank gain over entropy"),
)


class Finalist(NamedTuple):
    """A candidate, and the place of its pool."""

    candidate: ScoredCandidate
    pool: int


def finalist_features(
    columns: Columns,
    pools: Sequence[CandidatePool],
    finalists: Sequence[Finalist],
    agreement: Floats,
) -> dict[str, Floats]:
    """Return named features with a value for each finalist."""
    used = measured_columns([pool.preprocessing for pool in pools])
    information, ranks = ColumnInformation(columns, used), RankVariance(columns, used)
    measurers = [(_Alternatives(pool), GaussianFits(pool.graph)) for pool in pools]
    contexts = [
        pool.context | _preprocessing_features(columns, pool.preprocessing) for pool in pools
    ]
    rows = [
        _own_features(candidate)
        | measurers[place][0].against(candidate)
        | measurers[place][1].of(candidate.labels)
        | link_features(pools[place].graph, candidate.labels)
        | information.of(candidate.labels)
        | ranks.of(candidate.labels)
        | contexts[place]
        for candidate, place in finalists
    ]
    features = {name: np.array([row[name] for row in rows], np.float64) for name in rows[0]}
    features["preprocessings"] = np.full(len(rows), len(pools))
    features |= _backing(pools, finalists)
    return features | _relative(features, np.array([each.pool for each in finalists]), agreement)


def _preprocessing_features(columns: Columns, preprocessing: Preprocessing) -> dict[str, float]:
    used = preprocessing.used
    widths = np.sort(columns.spreads[used]) + 1e-300
    return {f"is {form.name.lower()}": float(preprocessing.form is form) for form in Form} | {
        "is whitened": float(preprocessing.whitening is not None),
        "log columns": np.log(len(used)),
        "share of columns used": len(used) / len(columns.sources),
        "share of flags": columns.is_flag[used].mean(),
        "share of coarse columns": columns.is_coarse[used].mean(),
        "share of uneven steps": np.mean(columns.is_tied[used] & ~columns.is_lattice[used]),
        "share on floors": columns.floor_counts[used].mean() / len(columns.values),
        "log widest over least": np.log(widths[-1]) - np.log(widths[0]),
        "log widest over typical": np.log(widths[-1]) - np.log(widths[(len(widths) - 1) // 2]),
        "mean skew": np.abs(columns.skews[used]).mean(),
    }


def _own_features(candidate: ScoredCandidate) -> dict[str, float]:
    qualities, sizes, n = candidate.qualities, candidate.sizes, len(candidate.labels)
    features = {
        "quality": candidate.quality,
        "quality by rows": qualities @ sizes / n,
        "mean quality": qualities.mean(),
        "quality by pairs": qualities @ sizes**2 / (sizes @ sizes),
        "least quality": qualities.min(),
        "second quality": np.sort(qualities)[-2],
        "greatest quality": qualities.max(),
        "doubtful clusters": np.count_nonzero(qualities < DOUBTFUL),
        "log k": np.log(candidate.k),
        "log effective k": np.log(n * n / (sizes @ sizes)),
        "evenness": n * n / (sizes @ sizes) / candidate.k,
        "largest share": sizes.max() / n,
        "smallest share": sizes.min() / n,
        "proposed times": len(candidate.finders),
    }
    names, table, _ = candidate.features
    table = table[:, [names.index(name) for name in POOLED]]
    summaries = {"mean": sizes @ table / n, "least": table.min(axis=0), "most": table.max(axis=0)}
    for summary, row in summaries.items():
        features |= {f"{summary} {name}": value for name, value in zip(POOLED, row.tolist())}
    return features


def _backing(pools: Sequence[CandidatePool], finalists: Sequence[Finalist]) -> dict[str, Floats]:
    """How well each finalist fits the graph, and agrees with each method, here and elsewhere."""
    candidates = [each.candidate for each in finalists]
    own = np.array([each.pool for each in finalists]), np.arange(len(finalists))
    supports, nearest = map(np.array, zip(*(support(candidates, pool.ranked) for pool in pools)))
    nearby = nearest[own]
    fits = np.array([[modularity(pool.graph, c.labels) for c in candidates] for pool in pools])
    features = {f"support of {family}": row for family, row in zip(FINDERS, supports[own].T)}
    by_centers, by_links = np.split(supports[own], [len(BY_CENTERS)], axis=1)
    meetings = np.array([meeting(each) for each in supports])
    unlike = np.sqrt(by_centers[:, :2].max(axis=1) * by_links[:, :2].max(axis=1))
    return features | {
        "modularity": fits[own],
        "mean modularity": fits.mean(axis=0),
        "support of centres": by_centers.max(axis=1),
        "support of links": by_links.max(axis=1),
        "mean support": supports[own].mean(axis=1),
        "mean support in all": supports.mean(axis=(0, 2)),
        "best support in all": supports.max(axis=0).mean(axis=1),
        "meeting": meetings[own],
        "second support": nearby[:, 1:3].mean(axis=1),
        "broad support": nearby.mean(axis=1),
        "broad support in all": nearest.mean(axis=(0, 2)),
        "meeting in all": meetings.mean(axis=0),
        "backed modularity": fits[own] * meetings[own],
        "smoothed modularity": fits[own] * unlike**2,
    }


def _relative(features: dict[str, Floats], pools: Ints, agreement: Floats) -> dict[str, Floats]:
    quality, relative = features["quality"], {}
    is_alike, is_same_pool = agreement > ALIKE, pools == pools[:, None]
    for name in ("quality", "backed modularity"):
        for temperature in TEMPERATURES:
            found = consensus(features[name], agreement, temperature)
            relative[f"consensus by {name} {temperature}"] = found
            relative[f"consensus by {name} {temperature} under best"] = found - found.max()
    relative["quality over unlike"] = quality - np.where(is_alike, 0, quality).max(axis=1)
    relative["agreement with leader"] = agreement[quality.argmax()]
    relative["agreement across pools"] = np.where(is_same_pool, -1, agreement).max(axis=1)
    for name in ("rank gain over entropy", "information over entropy"):
        relative[f"{name}, share of best"] = features[name] / max(features[name].max(), 1e-6)
    is_peer = is_alike & is_same_pool
    for name in dict.fromkeys(COMPARED + RIVALLED):
        values = features[name]
        relative[f"{name} over peers'"] = values - is_peer @ values / is_peer.sum(axis=1)
        if name in COMPARED:
            relative[f"{name} over leader's"] = values - values[quality.argmax()]
        if name in RIVALLED:
            relative[f"{name} under best"] = (values - values.max()) / (values.std() + 1e-6)
    return relative


class _Alternatives:
    """For each row, the best quality among the proposed clusters of each size that hold it."""

    def __init__(self, pool: CandidatePool) -> None:
        self.rows = np.arange(min(pool.graph.n_rows, COMPARED_ROWS))
        best = np.zeros((_size_bins(np.array(pool.graph.n_rows)) + 3, len(self.rows)))
        for each in pool.ranked:
            labels = each.labels[self.rows]
            cells = _size_bins(each.sizes)[labels], self.rows
            best[cells] = np.maximum(best[cells], each.qualities[labels])
        self.up_to = np.maximum.accumulate(best)
        self.down_to = np.maximum.accumulate(best[::-1])[::-1]

    def against(self, candidate: ScoredCandidate) -> dict[str, float]:
        labels = candidate.labels[self.rows]
        bins, own = _size_bins(candidate.sizes)[labels], candidate.qualities[labels]
        features = {"regret": (self.up_to[-1] - own).mean()}
        finer, coarser = self.up_to[bins - 2, self.rows], self.down_to[bins + 2, self.rows]
        for name, other in (("finer", finer), ("coarser", coarser)):
            by_cluster = np.bincount(labels, other - own) / np.bincount(labels).clip(min=1)
            features[f"mean gain if {name}"] = (other - own).mean()
            features[f"most gain if {name}"] = by_cluster.max()
        return features


def _size_bins(sizes: Floats) -> Floats:
    return 2 + (np.log(sizes) / SIZE_BIN).astype(np.int64)
