"""The shapes of data on which a tool that is tuned for one of them tends to be slow."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.harness import blobs
from benchmarks.suites.kinds import documents

SHAPES = ("small", "narrow", "wide", "many clusters", "uneven", "float32", "sparse")
MAX_CLUSTERED = 1000  # rows of a set that is cut into pairs


class Case(NamedTuple):
    X: object
    labels: np.ndarray

    @property
    def k(self):
        return int(self.labels.max()) + 1


def case(shape, n):
    """Return about n rows. The shapes that cost more by the row have fewer."""
    match shape:
        case "small":
            return Case(*blobs(200, 4, 3))
        case "narrow":
            return Case(*blobs(n, 2, 10))
        case "wide":
            return Case(*blobs(n // 4, 128, 10))
        case "many clusters":
            return pairs(min(n // 2, MAX_CLUSTERED))
        case "uneven":
            return uneven(n // 2)
        case "float32":
            X, labels = blobs(n // 2, 16, 10)
            return Case(X.astype(np.float32), labels)
        case "sparse":
            X, labels = documents(n // 4, 20_000, words=40)
            # This class narrows the indices to 32 bits, which scikit-learn's k-means needs.
            return Case(sparse.csr_matrix((X.data, X.indices, X.indptr), X.shape), labels)


def pairs(n):
    rng = np.random.default_rng(0)
    labels = rng.permutation(n) % (n // 2)
    return Case(rng.uniform(-10, 10, (n // 2, 8))[labels] + rng.normal(size=(n, 8)), labels)


def survey(n, levels):
    """Twenty columns, of so many categories in turn. Each of five groups has its usual answers."""
    rng = np.random.default_rng(0)
    labels, columns = rng.integers(5, size=n), {}
    for place, count in enumerate(np.resize(levels, 20)):
        usual, other = rng.integers(count, size=5)[labels], rng.integers(count, size=n)
        names = [f"answer {code}" for code in range(count)]
        codes = np.where(rng.random(n) < 0.7, usual, other)
        columns[f"q{place}"] = pd.Categorical.from_codes(codes, names)
    return pd.DataFrame(columns), labels


def uneven(n):
    """One cluster holds all but 2% of the rows, and nine share those."""
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.where(np.arange(n) < max(n // 50, 45), np.arange(n) % 9 + 1, 0))
    return Case(rng.uniform(-10, 10, (10, 8))[labels] + rng.normal(size=(n, 8)), labels)
