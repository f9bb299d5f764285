"""Indices that cluster the data again, and see whether the clusters come back."""

from typing import Any

import numpy as np

from clustval.data.dataset import Clustering, Dataset, Takes, Undefined
from clustval.geometry.neighbors.graph import nearest_rows
from clustval.indices.registry import Score, index
from clustval.indices.stability.kernels import count_ambiguous
from clustval.indices.stability.resamples import (
    centers_of,
    clustered_parts,
    labels_at,
    nearest_centers,
    ordered_pairs,
    require_algorithm,
    shuffled,
)
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.ranges import require_whole
from clustval.runtime.threads import blocks
from clustval.statistics.contingency import shared_rows

STRONG_PREDICTION = 0.8
CONSENSUS_SHARE, AMBIGUOUS = 0.8, (0.1, 0.9)
NOISE_LEVELS = 10
BLOCK_PAIRS = 2**25
MAX_CONSENSUS_ROWS, MAX_CLUSTERS, MAX_CENTER_CELLS = 200_000, 3000, 10**8
WORD = 63  # resamples to an integer, whose sign stays clear


@index(
    best="last",
    bounds=(0, 1),
    source="Tibshirani and Walther (2005)",
    peers="fpc's prediction.strength makes 50 splits, and gives a cluster of one row 1, not 0.",
    one_cluster=True,
    takes=Takes.DISTANCES,
    cost="2 n_splits sweeps",
)
def prediction_strength(
    clustering: Clustering, *, algorithm: Any = None, n_splits: int = 10
) -> Score:
    """How well the clusters of one half of the rows predict those of the other half.

    For each cluster of one half, take the share of its pairs that the other half's centres also
    put together. The index is the least share, averaged over both directions of `n_splits` splits.
    Without Euclidean coordinates, the nearest row stands for the nearest centre. It selects the
    largest k that reaches 0.8, or else 1. Outside a sweep, name the `algorithm`.
    """
    require_whole("n_splits", n_splits, least=1)
    data, k = clustering.data, clustering.n_clusters
    _require_at_most(k, MAX_CLUSTERS, "clusters")

    def half(number: int) -> Ints:
        return np.array_split(shuffled(data, number // 2), 2)[number % 2]

    halves = clustered_parts(clustering, require_algorithm(algorithm), half, 2 * n_splits, "halves")
    strengths = []
    for number, (rows, labels) in enumerate(halves):
        known_rows, known = halves[number ^ 1]
        table = shared_rows(labels, k, _predicted(data.take(known_rows), known, data.take(rows)), k)
        pairs = ordered_pairs(table.sum(axis=1, keepdims=True), 1)
        # A singleton has no pair that could vouch for it.
        strengths.append((ordered_pairs(table, 1) / pairs.clip(min=1)).min())
    value = float(np.mean(strengths))
    return Score(value, passes=value >= STRONG_PREDICTION)


def _require_at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise Undefined(
            f"there are {count:,} {what}, and the limit is {limit:,}; cluster a sample, or use "
            "silhouette or cip"
        )


def _predicted(known: Dataset, labels: Ints, others: Dataset) -> Ints:
    if known.points.euclidean_values is None:
        return labels[nearest_rows(known, others.points).rows[:, 0]]
    return nearest_centers(others, centers_of(known, labels))


@index(
    best="min",
    bounds=(0, 1),
    source="Şenbabaoğlu, Michailidis and Li (2014)",
    aliases=("proportion_of_ambiguous_clustering",),
    takes=Takes.DISTANCES,
    cost="n² + n_resamples sweeps",
)
def pac(clustering: Clustering, *, algorithm: Any = None, n_resamples: int = 50) -> float:
    """The proportion of ambiguous pairs in consensus clustering (Monti et al. 2003).

    Each resample has 80% of the rows. A pair's consensus is the share of the resamples with both
    rows that put them together, and it is ambiguous if above 0.1 and at most 0.9. It falls at large
    k whatever the data, so keep the range modest. Outside a sweep, name the `algorithm`.
    """
    require_whole("n_resamples", n_resamples, least=2)
    data, k, n = clustering.data, clustering.n_clusters, len(clustering.data)
    _require_at_most(n, MAX_CONSENSUS_ROWS, "rows")

    def most(number: int) -> Ints:
        return shuffled(data, number)[: round(CONSENSUS_SHARE * n)]

    parts = clustered_parts(clustering, require_algorithm(algorithm), most, n_resamples, "most")
    bits = _label_bits(parts, n, k)
    counts = data.settings.map(
        lambda rows: count_ambiguous(bits, rows.start, rows.stop, *AMBIGUOUS),
        blocks(n, BLOCK_PAIRS // n),
        "Comparing pairs",
    )
    ambiguous, seen = map(sum, zip(*counts))
    return ambiguous / seen


def _label_bits(parts: list[tuple[Ints, Ints]], n: int, k: int) -> Ints:
    """Return bits[word, plane, row], with a bit for each resample.

    Plane 0 marks the rows that were drawn, and the others spell their labels in binary.
    """
    planes = np.arange(1 + (k - 1).bit_length())[:, None]
    bits = np.zeros((-(-len(parts) // WORD), len(planes), n), np.int64)
    for number, (rows, labels) in enumerate(parts):
        word, place = divmod(number, WORD)
        bits[word][:, rows] |= ((2 * labels.astype(np.int64) + 1) >> planes & 1) << place
    return bits


@index(
    best="max",
    bounds=(-2, 2),
    source="Mourer, Forest, Lebbah, Azzag and Lacaille (2023)",
    peers="This is skstab's StadionEstimator with extended=True and crossing=False, on columns of "
    "unit variance.",
    one_cluster=True,
    takes=Takes.PLAIN,
    cost="k sweeps",
)
def stadion(
    clustering: Clustering, *, algorithm: Any = None, n_resamples: int = 5, max_parts: int = 10
) -> float:
    """The stability of the clusters under noise, less that of cuts within them, at its greatest.

    Stability is the adjusted Rand index between labels and the nearest centres of rows with uniform
    noise, over `n_resamples` draws. The noise grows in ten steps to √d times the columns' spread.
    Each cluster is cut into 2 to `max_parts` parts, and counts by its size. Outside a sweep, name
    the `algorithm`.
    """
    require_whole("n_resamples", n_resamples, least=1)
    require_whole("max_parts", max_parts, least=2)
    data = clustering.data
    _require_at_most(clustering.n_clusters, MAX_CLUSTERS, "clusters")
    _require_at_most(len(data) * clustering.n_clusters, MAX_CENTER_CELLS, "rows times clusters")
    method = require_algorithm(algorithm)
    widths = np.linspace(0, np.sqrt(data.points.values.var(axis=0).sum()), NOISE_LEVELS)
    if not widths.any():
        raise Undefined("all points coincide")
    known = data.cache.setdefault((stadion, repr(algorithm), n_resamples, max_parts), {})

    def within(rows: Ints) -> Floats:
        if (key := rows.tobytes()) not in known:  # a cluster often lasts from one k to the next
            part = data.take(rows)
            cuts = labels_at(part, method, range(2, min(max_parts + 1, len(rows)))).values()
            paths = [_stability_path(part, labels, widths, n_resamples) for labels in cuts]
            known[key] = np.mean(paths, axis=0) if paths else np.ones(NOISE_LEVELS)
        return known[key]

    inner = clustering.sizes @ np.array([within(rows) for rows in clustering.members()])
    between = _stability_path(data, clustering.labels, widths, n_resamples)
    return float((between - inner / clustering.n_points).max())


def _stability_path(data: Dataset, labels: Ints, widths: Floats, n_draws: int) -> Floats:
    """Return the mean adjusted Rand index at each width of the noise, for all widths at once."""
    values, k, n = data.points.values, int(labels.max()) + 1, len(labels)
    if k == 1:
        return np.ones(len(widths))
    centers = centers_of(data, labels) - (middle := values.mean(axis=0))
    nearness = (values - middle) @ centers.T - np.square(centers).sum(axis=1) / 2
    own, rng, path = ordered_pairs(np.bincount(labels), 0), data.settings.rng(k, n), 0 * widths
    for _ in range(n_draws):
        pulls = rng.uniform(-1, 1, values.shape) @ centers.T
        found = np.array([(nearness + width * pulls).argmax(axis=1) for width in widths.tolist()])
        cells = (np.arange(len(widths))[:, None] * k + labels) * k + found
        tables = np.bincount(cells.ravel(), minlength=len(widths) * k * k).reshape(-1, k, k)
        theirs = ordered_pairs(tables.sum(axis=1), 1)
        chance = own * theirs / (n * (n - 1))
        path += (ordered_pairs(tables, (1, 2)) - chance) / ((own + theirs) / 2 - chance)
    return path / n_draws
