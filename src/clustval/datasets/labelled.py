"""Points with known labels, and the sketch of them that a generator returns."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from clustval.runtime.arrays import Floats, Ints


def count_clusters(labels: Ints) -> int:
    """Return the number of distinct labels, noise not counted."""
    return len(np.unique(labels[labels >= 0]))


@dataclass(frozen=True, eq=False)
class LabelledData:
    """A data set whose clusters are known.

    Attributes
    ----------
    points
        One row for each point.
    levels
        Every valid labelling, the main one first. The label -1 means noise.
    kind
        The family that the set belongs to. A study reports on each kind.
    name
        Tells this set from the others in a study.
    """

    points: Floats
    levels: tuple[Ints, ...]
    kind: str
    name: str

    @property
    def labels(self) -> Ints:
        """The main labelling: all zeros when there are no clusters."""
        return self.levels[0]

    @property
    def ks(self) -> tuple[int, ...]:
        """The number of clusters at each level, noise not counted."""
        return tuple(map(count_clusters, self.levels))

    def __repr__(self) -> str:
        n_rows, n_columns = self.points.shape
        ks = " or ".join(map(str, self.ks))
        return f"LabelledData({self.name!r}, {n_rows} x {n_columns}, k = {ks})"


@dataclass(frozen=True)
class Sketch:
    """Groups of points, and for each level the label of each group.

    Without levels, every group is one cluster.
    """

    groups: list[Floats]
    levels: tuple[Ints, ...] = ()

    @property
    def points(self) -> Floats:
        return np.vstack(self.groups)

    @property
    def group_labels(self) -> tuple[Ints, ...]:
        return self.levels or (np.arange(len(self.groups)),)

    def moved_to(self, points: Floats) -> "Sketch":
        """Return the same groups with new coordinates, given in the order of `self.points`."""
        ends = np.cumsum([len(group) for group in self.groups])
        return Sketch(np.split(points, ends[:-1]), self.levels)

    def with_noise(self, noise: Floats) -> "Sketch":
        levels = tuple(np.append(level, -1) for level in self.group_labels)
        return Sketch([*self.groups, noise], levels)

    def finished(self, rng: Generator, n_rows: int, kind: str, name: str) -> LabelledData:
        """Shuffle the rows, and drop the few that a generator made beyond `n_rows`."""
        group_of_row = np.repeat(np.arange(len(self.groups)), [len(each) for each in self.groups])
        rows = rng.permutation(len(group_of_row))[:n_rows]
        levels = tuple(level[group_of_row[rows]] for level in self.group_labels)
        return LabelledData(self.points[rows], levels, kind, name)
