"""Where statistics are cached: on the data set, or on one clustering of it."""

import enum
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, ClassVar, Concatenate, ParamSpec, Self, TypeVar, cast

import numpy as np

from clustval.data.column_kernels import label_sums
from clustval.data.partition import Partition
from clustval.data.points import Points
from clustval.data.storage.base import Takes as Takes
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.chunks import gathered
from clustval.runtime.errors import InputError, counted
from clustval.runtime.settings import Settings

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Owner = TypeVar("Owner", "Dataset", "Clustering")


class Undefined(Exception):
    """Raised by an index or a statistic that has no value here. The argument says why."""


class Cost(enum.StrEnum):
    """How the time of a statistic grows, cheapest first. The value is what the catalogue shows."""

    ROWS = "n"
    CELLS = "n d"
    COVARIANCES = "n d²"
    CENTERS = "n k d"
    NEIGHBORS = "n log n"
    PAIRS = "n² d"
    SORTED_PAIRS = "n² log n"


@dataclass(eq=False)
class Dataset:
    """Points, the settings of the job, and whatever has been computed from the points alone.

    Unless it `owns_rows`, they may be the user's own array, which can change after the call.
    """

    points: Points
    settings: Settings = field(default_factory=Settings)
    cache: dict[Any, Any] = field(default_factory=dict, repr=False)
    owns_rows: bool = False

    def __len__(self) -> int:
        return len(self.points)

    def take(self, rows: Ints | slice) -> "Dataset":
        return Dataset(self.points.take(rows), self.settings)

    def in_memory(self) -> "Dataset":
        """Return all rows in memory. The caller knows that they are few."""
        return self

    @property
    def can_be_sent(self) -> bool:
        """Whether a cluster is running whose tasks can each hold all the rows."""
        return self.settings.has_cluster

    @cached_property
    def weights(self) -> Floats:
        """How many times each row counts."""
        given = self.points.weights
        return np.ones(len(self)) if given is None else given

    def as_one_cluster(self) -> "Clustering":
        return Clustering.of(self, np.zeros(len(self), np.int64))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.points, self.settings)


@dataclass(eq=False)
class Clustering:
    """A data set in which every row has one of the labels 0..k-1, and no cluster is empty.

    The noise policy has been applied. `partition` is what the user gave, and `rows` says which of
    its rows these are, unless they are all of them in order. `siblings` holds the clusterings of
    the same series by their number of clusters. `coverage` is the share of the points, counting
    weights, that the noise policy kept.
    """

    data: Dataset
    labels: Ints
    n_clusters: int
    partition: Partition
    rows: Ints | None = None
    coverage: float = 1.0
    siblings: dict[int, "Clustering"] = field(default_factory=dict, repr=False)
    cache: dict[Any, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, data: Dataset, labels: Any) -> "Clustering":
        """Pair a data set with labels that leave no row unassigned."""
        partition = Partition.parse(labels)
        if len(partition) != len(data) or partition.coverage < 1:
            raise InputError(
                f"A Clustering needs a cluster for each of {counted(len(data), 'row')}, but got "
                f"{counted(len(partition), 'label')}, of which {partition.sizes.sum():,} name one."
            )
        return cls(data, partition.codes, len(partition.names), partition)

    def take(self, data: Dataset, rows: Ints) -> "Clustering":
        """Return the clustering of `data`, which holds these rows, some from every cluster."""
        source_rows = rows if self.rows is None else self.rows[rows]
        labels = gathered(self.labels, rows)
        return Clustering(data, labels, self.n_clusters, self.partition, source_rows, self.coverage)

    @property
    def values(self) -> Floats:
        """The coordinates, a row for each point."""
        return self.data.points.values

    @cached_property
    def sizes(self) -> Floats:
        """The number of points in each cluster, counting weights."""
        weights = self.data.points.weights
        if weights is None and self.labels is self.partition.codes:
            return self.partition.sizes.astype(np.float64)
        return label_sums(self.labels, self.data.weights, self.n_clusters)

    @cached_property
    def n_points(self) -> float:
        """The number of points, counting weights."""
        return float(self.sizes.sum())

    def members(self) -> list[Ints]:
        """Return the rows of each cluster, in order."""
        order = np.argsort(self.labels, kind="stable")
        return np.split(order, np.bincount(self.labels).cumsum()[:-1])

    def draw(self, quotas: Ints, rng: np.random.Generator) -> tuple[list[Ints], Bools]:
        """Draw each cluster's quota of rows by weight, if it has more. Return also which have."""
        is_drawn, drawn = np.bincount(self.labels) > quotas, self.members()
        for cluster in np.flatnonzero(is_drawn):
            weights = self.data.weights[drawn[cluster]]
            drawn[cluster] = rng.choice(drawn[cluster], quotas[cluster], p=weights / weights.sum())
        return drawn, is_drawn

    def cluster_sums(self, per_point: Floats) -> Floats:
        if np.shape(per_point) != self.labels.shape:
            raise InputError(
                f"Expected one value for each of {counted(len(self.labels), 'point')}, not an "
                f"array of shape {np.shape(per_point)}."
            )
        weights = self.data.points.weights
        weighted = per_point if weights is None else per_point * weights
        return label_sums(self.labels, np.ascontiguousarray(weighted, np.float64), self.n_clusters)

    def cluster_means(self, per_point: Floats) -> Floats:
        return self.cluster_sums(per_point) / self.sizes

    def cluster_maxima(self, per_point: Floats) -> Floats:
        maxima = np.full(self.n_clusters, -np.inf)
        np.maximum.at(maxima, self.labels, per_point)
        return maxima

    @property
    def codes(self) -> Ints:
        """Each cluster's number in `partition`, or -1 for one that the noise policy made."""
        codes, given = np.full(self.n_clusters, -1), self.partition.codes
        np.maximum.at(codes, self.labels, given if self.rows is None else given[self.rows])
        return codes

    def by_given_rows(self, per_point: Floats) -> Floats:
        """Put values per point back in the user's rows, with NaN for those that took no part."""
        if self.rows is None:
            return per_point
        placed = np.full(len(self.partition), np.nan)
        placed[self.rows] = per_point
        return placed

    def name(self, cluster: int) -> str:
        """Name a cluster for a message, by the user's label."""
        return f"cluster {[*self.partition.names, -1][self.codes[cluster]]}"


class Statistic:
    """Something computed from one clustering. An index asks for it by annotating a parameter."""

    cost: ClassVar[str] = Cost.CELLS
    takes: ClassVar[Takes] = Takes.PLAIN
    kind: ClassVar[str] = "internal"
    is_bulky: ClassVar[bool] = True  # holds a value per row, so a sweep drops it after use

    def __init__(self, clustering: Clustering) -> None:
        self.clustering = clustering
        self.sizes = clustering.sizes
        self.n_points = clustering.n_points
        self.n_clusters = clustering.n_clusters

    @classmethod
    def of(cls, clustering: Clustering) -> Self:
        """Return this statistic of the clustering, computing it on first use."""
        if cls not in clustering.cache:
            clustering.cache[cls] = cls(clustering)
        return cast(Self, clustering.cache[cls])

    @classmethod
    def prepare(cls, clusterings: Sequence[Clustering], needed: Collection[type]) -> None:
        """Do at once the work that clusterings of one data set share, if there is any."""


def cached_on_data(
    function: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Cache a function on its first argument, a Dataset or a Clustering."""

    @wraps(function)
    def cached(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = (function, args, *sorted(kwargs.items()))
        if key not in owner.cache:
            owner.cache[key] = function(owner, *args, **kwargs)
        return cast(Result, owner.cache[key])

    return cached
