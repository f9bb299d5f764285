"""Public sets with known groups, in a folder of `table-*`, `none-*` and `*.npz` files."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import clustval as cv

# Sets that share their rows with another, and so must be held out with it.
RELATIVES = {
    "none-beans-dermason": "table-beans",
    "none-gentoo-male": "table-penguins",
    "table-soybean-small": "table-soybean-large",
    "text-clinc-travel": "text-clinc150",
}


class RealSet(NamedTuple):
    """`levels` has each true labelling, in which -1 is unknown."""

    name: str
    X: object
    levels: tuple

    @property
    def field(self):
        return self.name.partition("-")[0]


def source_of(name):
    return RELATIVES.get(name, name)


def paths(folder):
    return sorted([*folder.glob("real/*.csv.gz"), *folder.glob("real/*.npz")])


def read(path):
    name = path.name.partition(".")[0]
    if path.suffix == ".npz":
        with np.load(path) as arrays:
            X, labels = arrays["X"], [arrays[key] for key in ("y", "y2") if key in arrays]
    else:
        frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
        truth = frame.filter(regex="^label")
        X, labels = frame.drop(columns=truth.columns), [truth[key].to_numpy() for key in truth]
    levels = [np.where(each.astype(str) == "-1", -1, pd.factorize(each)[0]) for each in labels]
    return RealSet(name, X, tuple(levels or [np.zeros(len(X), np.int64)]))


def agreement(levels, labels):
    """The adjusted Rand index with the nearest level. An unassigned row is a cluster of its own."""
    apart = np.where(labels < 0, labels.max() + 1 + np.arange(len(labels)), labels)
    return max(cv.agreement(each[each >= 0], apart[each >= 0]) for each in levels)
