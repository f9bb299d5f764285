"""The linear-time indices, and how well `grid_valley` chooses."""

from functools import partial

import numpy as np
from sklearn.metrics import davies_bouldin_score

import clustval as cv
from benchmarks.harness import Row, blobs, data_folder, race
from replication.harness import Folder
from replication.papers.grid import plane_sets, pooled_choices

INDICES = ("grid_valley", "gpvi", "cip", "silhouette")


def rows():
    X, y = blobs(1_000_000, 2, 20)
    peer = partial(davies_bouldin_score, X, y)
    for name in ("cip", "gpvi", "grid_valley"):
        ours = partial(cv.score, X, y, name, n_jobs=1)
        work = f"{name}, 1,000,000 x 2, 20 clusters"
        yield race(work, ours, "scikit-learn's Davies-Bouldin", peer, target=1, rtol=None)
    if data_folder():
        yield from accuracy(list(plane_sets(Folder(data_folder()))))


def accuracy(sets):
    choices = [pooled_choices(points, labels, INDICES) for points, labels in sets]
    for name in INDICES:
        mean = np.mean([each[name].agreement for each in choices])
        work = f"{name}: mean adjusted Rand index of its choice, {len(sets)} plane sets"
        target = ("0.70", mean >= 0.7) if name == "grid_valley" else ()
        yield Row(work, f"{mean:.2f}", "", "", *target)
