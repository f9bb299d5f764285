"""Write pickles.zip. Run it with the `src` of commit 569d68b on PYTHONPATH, and not today's.

Each member is one pickle. `expected.json` has what that code said of each object.
"""

import io
import json
import pickle
import tempfile
import zipfile
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import polars as pl
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans

import clustval as cv

rng = np.random.default_rng(0)
y = np.arange(60) % 3
X = (rng.normal(size=(60, 2)) + 9 * np.eye(3, 2)[y]).round(2)
skewed = np.exp(X / 3) * [1, 1000]
NEW = rng.uniform(-4, 13, (200, 2)).round(2)
numbers = pd.DataFrame(X, columns=["a", "b"], index=[f"r{row}" for row in range(60)])
frame = numbers.assign(
    b=numbers.b.mask(np.arange(60) == 7),
    kind=np.array(["x", "y", "z"])[y],
    rank=pd.Categorical.from_codes(y, ["low", "mid", "high"], ordered=True),
    count=pd.array(y, "Int64"),
    is_new=y == 0,
    day=pd.date_range("2020-01-01", periods=60, tz="UTC"),
)
sparse = csr_array((np.abs(X).ravel() + 1, np.tile([0, 1], 60) + 2 * y.repeat(2), range(0, 121, 2)))
sparse.resize(60, 36_000)
FEW = ["silhouette", "calinski_harabasz"]


def table(suffix, write):
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder) / f"rows{suffix}")
        found = cv.read_table(path)
    object.__setattr__(found, "path", path.name)
    return found


def objects():
    plain = frame.drop(columns="day")
    csv = table(".csv", lambda path: frame.to_csv(path, sep=";", decimal=","))
    yield "table-csv", csv
    yield "table-xlsx", table(".xlsx", plain.to_excel)
    yield "table-parquet", table(".parquet", frame.to_parquet)
    yield "partition", cv.Partition(frame.kind)
    yield "partition-memberships", cv.Partition(memberships=rng.dirichlet([1, 1], 60))
    for name in ("fcm", "gmm", "hdbscan"):
        yield f"partition-{name}", cv.cluster(X, name, **{"k": 3} if name != "hdbscan" else {})
    yield "candidate", cv.sweep(X, "ward", [2, 3], FEW).best("silhouette")
    yield "evaluation", cv.evaluate(X, y)
    yield "evaluation-frame", cv.evaluate(numbers, y, FEW, scale="standard", sample_weight=y + 1)
    yield "evaluation-polars", cv.evaluate(pl.DataFrame(X), y, FEW)
    yield "evaluation-table", cv.evaluate(csv, y, FEW)
    yield "evaluation-sparse", cv.evaluate(sparse, y, FEW)
    yield "evaluation-gower", cv.evaluate(frame, y, FEW[:1], metric="gower")
    yield "evaluation-condensed", cv.evaluate(pdist(X), y, FEW[:1], metric="precomputed")
    yield "comparison", cv.compare(X, {"three": y, "two": y % 2})
    yield "comparison-sweep", cv.sweep(X, ["kmeans", "average", "gmm", "hdbscan"], [2, 3, 4], FEW)
    yield "comparison-grid", cv.sweep(X, "dbscan", indices=[cv.index("dunn"), "dbcv"])
    yield "comparison-sklearn", cv.sweep(X, KMeans(n_init=1, random_state=0), [2, 3], FEW)
    yield "robustness", cv.robustness(X, [2, 3, 4], fuzzifiers=[1.5, 2])
    sets = {f"set{n}": (X + rng.normal(0, n, X.shape), y) for n in range(1, 4)}
    yield "study", cv.study(sets, "kmeans", range(2, 7), FEW)
    yield "verdict", cv.choose(X)
    yield "verdict-none", cv.choose(rng.random((60, 2)))
    yield "verdict-frame", cv.choose(frame)
    yield "verdict-sparse", cv.choose(sparse)
    yield "verdict-gower", cv.choose(frame, metric="gower")
    yield "verdict-precomputed", cv.choose(squareform(pdist(X)), metric="precomputed")
    yield "auto", cv.AutoCluster().fit(X)
    yield "auto-skewed", cv.AutoCluster(random_state=np.random.RandomState(1)).fit(skewed)
    yield "auto-frame", cv.AutoCluster(metric="manhattan").fit(numbers)
    yield "fuzzy", cv.FuzzyCMeans(3).fit(X)
    yield "linear", cv.LinearModel().fit(X, y)
    yield "tree", cv.ModelTree().fit(X, np.abs(X[:, 0] - 4) * (1 + y))


def said_of(name, found):
    if hasattr(found, "predict"):
        rows = np.exp(NEW / 3) * [1, 1000] if "skewed" in name else NEW
        given = pd.DataFrame(rows, columns=["a", "b"]) if "frame" in name else rows
        return {"rows": rows.tolist(), "predicted": found.predict(given).tolist()}
    if isinstance(found, cv.Partition):
        shares = found.memberships
        return {
            "labels": list(found.labels.tolist()),
            "soft": shares is not None and shares.tolist(),
        }
    if isinstance(found, cv.Table):
        return {"used": found.used, "cells": found.source.verbatim().to_csv()}
    return found.to_dict() if hasattr(found, "to_dict") else {"k": found.k}


if __name__ == "__main__":
    expected = {}
    with zipfile.ZipFile(Path(__file__).with_name("pickles.zip"), "w", zipfile.ZIP_LZMA) as archive:
        for name, found in objects():
            archive.writestr(name, pickle.dumps(found))
            expected[name] = said_of(name, found)
            if name in ("verdict", "comparison-sweep", "study", "robustness"):  # with full caches
                repr(found), found.plot(), getattr(found, "default_regression", None)
                archive.writestr(f"{name}-used", pickle.dumps(found, protocol=5))
                expected[f"{name}-used"] = expected[name]
            if name == "auto-frame":
                joblib.dump(found, stream := io.BytesIO())
                archive.writestr(f"{name}-joblib", stream.getvalue())
                expected[f"{name}-joblib"] = expected[name]
        archive.writestr("expected.json", json.dumps(expected))
