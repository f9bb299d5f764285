"""List the kernels that each job calls, so that they can be compiled ahead and side by side.

Run it after adding a kernel or changing the types of its arguments.
"""

import gc
import inspect
import json
import subprocess
import sys
import tempfile
import warnings
from contextlib import redirect_stdout, suppress
from pathlib import Path

import numpy as np
from numba import types
from scipy import sparse

import clustval as cv
from clustval import cli
from clustval.clusterers.registry import CLUSTERERS
from clustval.runtime import precompiling
from clustval.runtime.dispatcher import KernelDispatcher

PATH = Path(precompiling.__file__).with_name(precompiling.LIST_FILE)


def blobs(n, d, k=3):
    rng, labels = np.random.default_rng(0), np.arange(n) % k
    return rng.normal(0, 8, (k, d))[labels] + rng.normal(size=(n, d)), labels


def command(*arguments):
    with redirect_stdout(sys.stderr):
        assert cli.run([*map(str, arguments), "--n-jobs", "1"]) == 0


def score(folder):
    X, labels = blobs(300, 4)
    np.savetxt(path := folder / "set.csv", np.c_[X, labels], "%g", ",", header="a,b,c,d,label")
    command("score", path, "--labels", "label")


def choose(folder):
    cv.datasets.example().drop(columns="segment").to_csv(path := folder / "set.csv", index=False)
    command("choose", path)


def everything(folder):
    """Each index and clusterer on each kind of rows that has kernels of its own, and each job."""
    few, wide = blobs(150, 3), blobs(150, 80)
    sparse_rows = sparse.random_array((900, 20_000), density=0.001, rng=0, format="csr")
    for (X, labels), metric in [
        *((each, "euclidean") for each in (few, blobs(3000, 2), wide)),
        *((few, metric) for metric in ("manhattan", "cosine", "gower")),
        *(((sparse_rows, np.arange(900) % 3), metric) for metric in ("euclidean", "cosine")),
    ]:
        options = {"metric": metric, "n_jobs": 1}
        cv.evaluate(X, labels, "all", **options)
        cv.sweep(X, "kmeans" if metric == "euclidean" else "average", [2, 3], **options)
        for clusterer in CLUSTERERS if len(labels) < 900 else ["kmeans", "single", "hdbscan"]:
            for k in (3, None):
                with suppress(cv.InputError):
                    cv.cluster(X, getattr(clusterer, "name", clusterer), k, **options)
        cv.diagnose(X, np.arange(len(labels)) % 6, **options).report(folder / "page.html")
        cv.choose(X, **options).report(folder / "page.html")
    X, labels = blobs(30_000, 40, 12)
    for index in ("silhouette", "dunn", "davies_bouldin"):
        cv.score(X, labels, index), cv.score(X[:, :8], labels, index)
    for metric in ("euclidean", "manhattan"):
        cv.score(X[:1200], labels[:1200] % 2, "wcnn", n_neighbors=500, metric=metric)
    cv.cluster(blobs(3000, 200)[0], "kmeans", 8, n_init=1)
    cv.choose(X.astype(np.float32), sample_size=500).assign(X)
    cv.choose(cv.datasets.example(), k=7, min_size=0.1).assign(cv.datasets.example())
    cv.evaluate(few[0], cv.cluster(few[0], "fcm", 3), "all", truth=few[1])
    cv.clusterability(few[0])
    cv.cluster(np.random.default_rng(0).integers(1, 6, (20_000, 7)), "single", 3)


JOBS = {"score": score, "choose": choose, "all": everything}


def written(kind):
    if isinstance(kind, types.Array):
        return f"{written(kind.dtype)} {kind.ndim} {kind.layout}{' readonly' * (not kind.mutable)}"
    if isinstance(kind, types.BaseTuple):
        named = getattr(kind, "instance_class", None)
        return [named and f"{named.__module__}:{named.__name__}", *map(written, kind)]
    return "boolean" if kind == types.boolean else str(kind)


def called():
    """Return the variants that this process has called, each with the length of its source."""
    kernels = [each for each in gc.get_objects() if isinstance(each, KernelDispatcher)]
    return [
        (f"{each.__module__}:{each.__name__}", list(map(written, signature)), length(each.py_func))
        for each in kernels
        for signature in each.signatures
        if not any(isinstance(kind, types.Omitted) for kind in signature)
    ]


def length(function):
    """Count the lines of a kernel and of those that it calls, which its compile time follows."""
    others = (function.__globals__.get(name) for name in function.__code__.co_names)
    inner = (each.py_func for each in others if isinstance(each, KernelDispatcher))
    return len(inspect.getsourcelines(function)[0]) + sum(map(length, inner))


def record(job):
    """Run a job in a process of its own, and return what it called."""
    done = subprocess.run([sys.executable, __file__, job], check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def main():
    jobs, lengths = {}, {}
    for job in JOBS:
        for name, arguments, lengths[name] in record(job):
            jobs.setdefault((name, json.dumps(arguments)), []).append(job)
    lines = [
        json.dumps([[job for job in jobs[key] if job != "all"], key[0], json.loads(key[1])])
        for key in sorted(jobs, key=lambda key: (-lengths[key[0]], key))
    ]
    PATH.write_text("[\n" + ",\n".join(lines) + "\n]\n", "utf-8")


if __name__ == "__main__" and sys.argv[1:]:
    warnings.simplefilter("ignore")
    precompiling.missing = lambda job: []  # or the present list would count as called
    with tempfile.TemporaryDirectory() as scratch:
        JOBS[sys.argv[1]](Path(scratch))
    print(json.dumps(called()))
elif __name__ == "__main__":
    main()
