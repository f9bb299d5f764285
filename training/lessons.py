"""The generated sets that the judge learns from, and what the right answers are."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from clustval import agreement, datasets
from clustval.datasets.labelled import count_clusters
from clustval.judge.measuring.overlaps import jaccards, shared_rows
from clustval.judge.preparing.columns import Columns

# Each kind counts 1, except those that stand for a large share of real use.
WEIGHTS = {
    **dict.fromkeys(datasets.KINDS, 1.0),
    **dict.fromkeys(["scene", "many", "dotted", "noisy_scene", "touching", "embedding"], 2.0),
    **dict.fromkeys(["mixed_gaps", "grazing", "narrow_gaps"], 2.0),
    "table": 7.0,
    "no_clusters": 4.0,
}
WITH_CATEGORIES = ("round", "skewed", "stretched", "table", "mixed_units", "uneven", "no_clusters")
LEFT_AS_DRAWN = ("no_clusters", "one_shape", "mixed_units", "many", "grid", "touching", "grazing")


@dataclass(frozen=True)
class Lesson:
    kind: str
    columns: Columns
    levels: tuple[np.ndarray, ...]

    @property
    def ks(self):
        return list(map(count_clusters, self.levels))

    def agreement(self, labels):
        """The adjusted Rand index with the nearest valid labelling, leaving out the noise."""
        return max(agreement(level[level >= 0], labels[level >= 0]) for level in self.levels)

    def overlaps(self, labels):
        """Each cluster's Jaccard index with the nearest true one; less if it is mostly noise."""
        k, best = labels.max() + 1, 0.0
        for level in self.levels:
            counts = shared_rows(labels, k, level + 1, level.max() + 2)
            real_share = counts[:, 1:].sum(axis=1) / counts.sum(axis=1)
            jaccard = jaccards(counts[:, 1:]).max(axis=1)
            best = np.maximum(best, jaccard * np.minimum(1, 2 * real_share))
        return best


def lesson(seed):
    """Draw a set: mostly of its kind's usual size, and sometimes tiny or large."""
    rng = np.random.default_rng([seed, 1])
    shares = np.array(list(WEIGHTS.values()))
    kind = str(rng.choice(list(WEIGHTS), p=shares / shares.sum()))
    size = rng.choice(["usual", "tiny", "large"], p=[0.83, 0.05, 0.12])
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
    if kind in WITH_CATEGORIES and rng.random() < 0.25:
        return Lesson(kind, _with_categories(rng, points, levels[0]), levels)
    return Lesson(kind, Columns.of_numbers(points), levels)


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


def _with_categories(rng, points, labels):
    """Add categories that follow the clusters for some share of the rows, or for none."""
    blocks = []
    for _ in range(rng.integers(1, 4)):
        n_levels = rng.integers(2, 7)
        usual = rng.permutation(max(n_levels, labels.max() + 2)) % n_levels
        loyalty = rng.choice([0, rng.uniform(0.4, 1), 1], p=[0.3, 0.55, 0.15]) * labels.any()
        chance = rng.choice(n_levels, len(labels), p=rng.dirichlet(np.full(n_levels, 4)))
        codes = np.where(rng.random(len(labels)) < loyalty, usual[labels], chance)
        blocks.append(np.equal.outer(codes, np.unique(codes)).astype(float))
    widths = [1] * points.shape[1] + [block.shape[1] for block in blocks]
    sources = np.repeat(np.arange(len(widths)), widths)
    return Columns(np.hstack([points, *blocks]), sources, sources >= points.shape[1])
