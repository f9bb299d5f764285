"""What the papers' modules share: the data folder, a control, and the reading of a sweep."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Folder:
    """Public benchmark sets, as gzipped CSV files with the columns x1..xd and label."""

    path: Path

    def load(self, name):
        """Return the points and labels of a set such as "papers/uci-iris". -1 labels noise."""
        frame = pd.read_csv(self.path / f"{name}.csv.gz")
        return frame.filter(regex=r"^x\d+$").to_numpy(float), frame["label"].to_numpy()

    def names(self, pattern):
        """Return the names that match a pattern such as "suite/*"."""
        paths = sorted(self.path.glob(f"{pattern}.csv.gz"))
        if not paths:
            raise FileNotFoundError(f"{self.path} has no {pattern}.csv.gz")
        return [each.relative_to(self.path).as_posix().removesuffix(".csv.gz") for each in paths]


def one_gaussian(points):
    """Return as many rows with the same mean and covariance, and no clusters."""
    rng = np.random.default_rng(0)
    return rng.multivariate_normal(points.mean(axis=0), np.cov(points.T), len(points))


def chosen_ks(comparison):
    """Return the k that each index chooses, or None."""
    return {name: each and each.k for name, each in comparison.choices.items()}
