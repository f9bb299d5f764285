"""The sets that the judge learns from, and what the right answers are."""

from bisect import bisect
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial import KDTree

from benchmarks import real
from clustval import datasets
from clustval.api.options import open_data
from clustval.datasets.draws import count, directions, pick, spread
from clustval.datasets.labelled import count_clusters
from clustval.judge.measuring.overlaps import jaccards
from clustval.judge.preparing.columns import Columns
from clustval.judge.preparing.preprocessing import Preprocessing
from clustval.judge.preparing.sample import Sample
from clustval.statistics.contingency import shared_rows
from training import tables, vectors

# Each kind counts 1, except those that stand for a large share of real use.
WEIGHTS = {
    **dict.fromkeys(datasets.KINDS, 1.0),
    **dict.fromkeys(["scene", "many", "dotted", "noisy_scene", "embedding"], 2.0),
    **dict.fromkeys(["mixed_gaps", "grazing", "narrow_gaps", "dense_in_sparse"], 2.0),
    **dict.fromkeys(["touching", "table"], 3.0),
    "no_clusters": 4.0,
    "recorded": 24.0,
    "recorded without groups": 24.0,
    "replicates": 3.0,
    "topics": 2.0,
    "vectors without groups": 2.0,
    "repeated points": 0.4,
}
# Sets from these seeds on are all shapes, which real sets cannot teach and which cost least.
SHAPE_SEEDS = 2_500_000
SHAPE_WEIGHTS = {
    **dict.fromkeys(["scene", "noisy_scene", "narrow_gaps"], 3.0),
    **dict.fromkeys(["stretched", "touching", "dotted", "bridged", "crossing", "grazing"], 1.5),
    **dict.fromkeys(["arcs", "spirals", "lines", "necks", "enclosed", "noisy_curves"], 1.0),
    **dict.fromkeys(["dense_in_sparse", "uneven", "one_shape", "no_clusters"], 1.0),
    "overlapping": 8.0,
}
# From these on they are small tables, in which whitening most easily sharpens chance into groups.
SMALL_SEEDS, SMALL_WEIGHTS = 2_800_000, {"specimens": 2.0, "specimens without groups": 3.0}
LEFT_AS_DRAWN = ("no_clusters", "one_shape", "mixed_units", "many", "grid", "touching", "grazing")
FEWEST_CLASS_ROWS = 40


@dataclass(frozen=True)
class TrainingSet:
    """`source` names a generator or a real set. `levels` has the sample's valid labellings."""

    source: str
    columns: Columns
    preprocessings: list[Preprocessing]
    levels: tuple[np.ndarray, ...]

    @classmethod
    def of(cls, source, X, levels):
        """Read X as `choose` does."""
        data, _ = open_data(X, {"n_jobs": 1}, for_model=True)
        sample = Sample.draw(data)
        levels = tuple(level[sample.rows] for level in levels)
        return cls(source, sample.columns, sample.spaces(data)[0], levels)

    @property
    def ks(self):
        return list(map(count_clusters, self.levels))

    def overlaps(self, labels):
        """Each cluster's Jaccard index with the nearest true one; less if it is mostly noise."""
        k, best = labels.max() + 1, 0.0
        for level in self.levels:
            counts = shared_rows(labels, k, level + 1, level.max() + 2)
            real_share = counts[:, 1:].sum(axis=1) / counts.sum(axis=1)
            jaccard = jaccards(counts[:, 1:]).max(axis=1)
            best = np.maximum(best, jaccard * np.minimum(1, 2 * real_share))
        return best


def generated_set(seed):
    rng = np.random.default_rng([seed, 1])
    weights = (WEIGHTS, SHAPE_WEIGHTS, SMALL_WEIGHTS)[bisect((SHAPE_SEEDS, SMALL_SEEDS), seed)]
    shares = np.array(list(weights.values()))
    kind = str(rng.choice(list(weights), p=shares / shares.sum()))
    match kind:
        case "recorded" | "recorded without groups":
            frame, labels = tables.table(rng, has_groups=kind == "recorded")
            return TrainingSet.of(kind, frame, (labels,))
        case "specimens" | "specimens without groups":
            X, labels = tables.specimens(rng, has_groups=kind == "specimens")
            return TrainingSet.of(kind, X, (labels,))
        case "replicates":
            X, labels = tables.replicates(rng)
            return TrainingSet.of(kind, X, (labels,))
        case "overlapping":
            return TrainingSet.of(kind, *_overlapping(rng))
        case "topics":
            return TrainingSet.of(kind, *vectors.topics(rng))
        case "vectors without groups":
            return TrainingSet.of(kind, *vectors.cloud(rng))
        case "repeated points":
            k = count(rng, 2, 6)
            labels = rng.integers(k, size=count(rng, 10 * k, 1000))
            places = rng.integers(0, pick(rng, [3, 100]), (k, count(rng, 2, 5)))
            places[:, 0] += 100 * np.arange(k)
            return TrainingSet.of(kind, places[labels] * 1.5, (labels,))
    return _shapes(rng, kind, seed)


def real_variant(path, number):
    """Return a real set whole if `number` is 0, else some of its classes, rows and columns."""
    name, X, levels = _read(path)
    rng, rows = np.random.default_rng([number, len(X)]), np.arange(len(X))
    if number:
        level = max(levels, key=np.max) if rng.random() < 0.7 else pick(rng, levels)
        sizes, is_table = np.bincount(level + 1)[1:], hasattr(X, "columns")
        classes = rng.permutation(len(sizes))[: max(2, round(len(sizes) * rng.uniform(0.15, 1.3)))]
        if is_table and len(sizes) > 1 and number % 6 == 0 and sizes.max() >= FEWEST_CLASS_ROWS:
            level = max(levels, key=np.max)  # one class is taken to hold no groups
            sizes = np.bincount(level + 1)[1:]
            classes = rng.permutation(np.flatnonzero(sizes >= min(sizes.max(), FEWEST_CLASS_ROWS)))[
                :1
            ]
            levels = (level,)
        rows = rng.permutation(np.flatnonzero(np.isin(level, classes)))
        fewest = max(60 if is_table else 300, 12 * len(classes), len(rows) // 8)
        rows = rows[: count(rng, min(fewest, len(rows)), 1.2 * len(rows))]
        if is_table and X.shape[1] > 4:
            X = X.loc[:, rng.permutation(X.shape[1]) < X.shape[1] * rng.uniform(0.5, 1.3)]
    levels = [level[rows] for level in levels]
    levels = [level for level in levels if count_clusters(level) > 1] or levels[:1]
    return TrainingSet.of(name, X.iloc[rows] if hasattr(X, "iloc") else X[rows], levels)


_read = cache(real.read)


def _overlapping(rng):
    """Draw a few Gaussians so close that the density hardly dips between them, or not at all."""
    n, d = count(rng, 70, 2500), pick(rng, [2, 2, 2, 3, count(rng, 1, 10)])
    k = count(rng, 2, 5, n / 40)
    labels, centers = rng.choice(k, n, p=rng.dirichlet(np.full(k, 12))), np.zeros((k, d))
    for cluster in range(1, k):
        steps = centers[rng.integers(cluster)] + directions(rng, 20, d) * rng.uniform(2.7, 4)
        apart = np.linalg.norm(steps[:, None] - centers[:cluster], axis=2).min(axis=1)
        centers[cluster] = steps[(apart > 2.6).argmax()]
    shapes = np.eye(d) + rng.normal(0, pick(rng, [0, 0.15, 0.4]) / d**0.5, (k, d, d))
    points = centers[labels] + np.einsum("nd,nde->ne", rng.normal(size=(n, d)), shapes[labels])
    points = points @ (np.eye(d) + rng.normal(0, pick(rng, [0, 0.5]) / d**0.5, (d, d)))
    return points * spread(rng, d, pick(rng, [1, 1, 30])), (labels,)


def _shapes(rng, kind, seed):
    """Draw a set of `cv.datasets`: mostly of its kind's usual size, and sometimes tiny or large."""
    size = rng.choice(["usual", "tiny", "large"], p=[0.85, 0.06, 0.09])
    n_rows = int(rng.integers(2000, 5001)) if size == "large" else None
    if size == "tiny" and kind not in ("no_clusters", "one_column"):
        kind = str(rng.choice(["round", "solids", "uneven", "no_clusters"]))
    data = datasets.generate(kind, n_rows=50 if size == "tiny" else n_rows, random_state=seed)
    rows = slice(int(rng.integers(8, 51)) if size == "tiny" else None)
    points, levels = data.points[rows], tuple(level[rows] for level in data.levels)
    if points.shape[1] in (2, 3) and len(points) > 150 and kind not in LEFT_AS_DRAWN:
        points, levels = _worn(rng, points, levels)
    if kind == "no_clusters" and rng.random() < 0.3:
        points = _lopsided(rng, points)
    return TrainingSet.of(kind, points, levels)


def _lopsided(rng, points):
    """Return one cloud of the same shape as `points`, with wilder tails than the generator's."""
    cloud = rng.normal(size=points.shape)
    form = rng.integers(5)
    if form < 2:
        return np.exp(cloud * rng.uniform(0.5, 1.1)) if form else rng.exponential(size=cloud.shape)
    freedom = rng.uniform(1.5, 5)
    return cloud / np.sqrt(rng.chisquare(freedom, cloud.shape if form < 4 else (len(cloud), 1)))


def _worn(rng, points, levels):
    """Make a tidy set less so: thin it unevenly, blur it, stretch it, or add strays."""
    n, d = points.shape
    if rng.random() < 0.3:
        waves = (points - points.mean(axis=0)) / points.std(axis=0) @ rng.normal(0, 1.2, (d, 2))
        thinning = np.sin(waves + rng.uniform(0, 6, 2)).mean(axis=1)
        kept = rng.random(n) < rng.uniform(2, 6) ** ((thinning.min() - thinning) / 2)
        points, levels = points[kept], tuple(level[kept] for level in levels)
    if rng.random() < 0.25:
        spacing = np.median(KDTree(points).query(points, [5])[0])
        points = points + rng.normal(0, spacing * rng.uniform(0.15, 0.6), points.shape)
    if rng.random() < 0.15:
        points = points * rng.uniform(1, 2, d)
    if rng.random() < 0.12:
        size = (int(len(points) * rng.uniform(0.005, 0.05)) + 1, d)
        points = np.vstack([points, rng.uniform(points.min(axis=0), points.max(axis=0), size)])
        levels = tuple(np.append(level, np.full(size[0], -1)) for level in levels)
    return points, levels
