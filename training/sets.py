"""The sets that the judge learns from, and what the right answers are."""

from bisect import bisect
from dataclasses import dataclass
from functools import cache

import numpy as np

from benchmarks import real
from clustval import datasets
from clustval.api.options import open_data
from clustval.datasets.draws import count, pick
from clustval.datasets.labelled import count_clusters
from clustval.judge.measuring.overlaps import jaccards
from clustval.judge.preparing.columns import Columns
from clustval.judge.preparing.preprocessing import Preprocessing
from clustval.judge.preparing.sample import Sample
from clustval.statistics.contingency import shared_rows
from training import shapes, tables, vectors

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
# In each million seeds, those from here on give shapes, which real sets cannot teach.
SHAPE_SEEDS = 500_000
SHAPE_WEIGHTS = {
    **dict.fromkeys(["scene", "noisy_scene", "narrow_gaps"], 3.5),
    **dict.fromkeys(["stretched", "touching", "dotted", "bridged", "crossing", "grazing"], 1.5),
    **dict.fromkeys(["arcs", "spirals", "lines", "necks", "enclosed", "noisy_curves"], 1.0),
    **dict.fromkeys(["dense_in_sparse", "uneven", "one_shape", "no_clusters"], 1.0),
    "overlapping": 6.0,
    "tiles": 4.0,
}
# From these on they are small tables, in which whitening most easily sharpens chance into groups.
SMALL_SEEDS = 800_000
SMALL_WEIGHTS = {"specimens": 2, "specimens without groups": 2}
SMALL_WEIGHTS |= {"recorded": 2, "recorded without groups": 3}
# And from these on, answers without groups: one trait behind them all makes two tempting camps.
ANSWER_SEEDS = 900_000
ANSWER_WEIGHTS = {"checklist": 3, "survey": 1}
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
    family = bisect((SHAPE_SEEDS, SMALL_SEEDS, ANSWER_SEEDS), seed % 1_000_000)
    weights = (WEIGHTS, SHAPE_WEIGHTS, SMALL_WEIGHTS, ANSWER_WEIGHTS)[family]
    shares = np.array(list(weights.values()))
    kind = str(rng.choice(list(weights), p=shares / shares.sum()))
    match kind:
        case "recorded" | "recorded without groups":
            frame, labels = tables.table(rng, kind == "recorded", is_small=weights is SMALL_WEIGHTS)
            return TrainingSet.of(kind, frame, (labels,))
        case "checklist" | "survey":
            frame, labels = tables.table(rng, False, is_small=rng.random() < 0.7, style=kind)
            return TrainingSet.of(kind, frame, (labels,))
        case "specimens" | "specimens without groups":
            X, labels = tables.specimens(rng, has_groups=kind == "specimens")
            return TrainingSet.of(kind, X, (labels,))
        case "replicates":
            X, labels = tables.replicates(rng)
            return TrainingSet.of(kind, X, (labels,))
        case "overlapping":
            return TrainingSet.of(kind, *shapes.overlapping(rng))
        case "tiles":
            return TrainingSet.of(kind, *shapes.tiles(rng))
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
    return TrainingSet.of(kind, *shapes.of_kind(rng, kind, seed))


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
