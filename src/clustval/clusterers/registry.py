"""How a clusterer is declared and run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Literal, TypeAlias, TypedDict, TypeVar, Unpack

import numpy as np

from clustval.data.dataset import Dataset, Takes, Undefined
from clustval.data.empty_rows import with_empty_rows, without_empty_rows
from clustval.data.partition import Partition
from clustval.runtime.errors import InputError, NoPartitionError, counted
from clustval.runtime.registry import Registry, check_parameters, keyword_defaults
from clustval.runtime.settings import Settings
from clustval.statistics.noise import assign_to_nearest, repeated

# Given k, or None if the clusterer may choose it, returns labels or a Partition.
Cut: TypeAlias = Callable[[Any], Any]
Fit = TypeVar("Fit", bound=Callable[..., Cut])
Draft = TypeVar("Draft")


@dataclass(frozen=True)
class Stages(Generic[Draft]):
    """A `Cut` whose drafts depend on k alone. They are finished in rising order of k.

    `next_draft` is a cheaper draft, for a k whose `finish` can build on the one at k - 1.
    """

    draft: Callable[[Any], Draft]
    finish: Callable[[Draft], Any]
    next_draft: Callable[[int], Draft] | None = None

    def __call__(self, k: int | None) -> Any:
        return self.finish(self.draft(k))

    def in_series(self, ks: Sequence[int]) -> "Stages[Draft]":
        """Return the stages for just these k, in this order."""
        first, following, asked = self.draft, self.next_draft or self.draft, set(ks)
        return Stages(lambda k: following(k) if k - 1 in asked else first(k), self.finish)

    def spread(self, ks: Sequence[int], settings: Settings) -> Cut:
        """Return a cut for just these k, in this order, whose drafts the cluster makes."""
        draft = self.draft

        def attempt(k: int) -> Draft | NoPartitionError:
            try:
                return draft(k)
            except NoPartitionError as error:
                return error

        drafts: Iterator[Draft | NoPartitionError] = settings.map_distributed(attempt, ks)

        def cut(k: int) -> Any:
            if isinstance(found := next(drafts), NoPartitionError):
                raise found
            return self.finish(found)

        return cut


@dataclass(frozen=True, eq=False)
class Clusterer:
    """The declaration of a clusterer. `clusterer` explains the fields."""

    name: str
    fit: Callable[..., Cut]
    source: str = ""
    cost: str = ""
    k: Literal["required", "optional", "ignored"] = "required"
    sets_k: frozenset[str] = frozenset()
    takes: Takes = Takes.PLAIN
    metrics: tuple[str, ...] = ("euclidean",)
    default_grid: Callable[[Dataset], Mapping[str, Sequence[Any]]] | None = None
    parameters: Mapping[str, Any] | None = None
    has_stages: bool = False

    @cached_property
    def defaults(self) -> Mapping[str, Any]:
        return keyword_defaults(self.fit) if self.parameters is None else self.parameters

    def start(
        self, data: Dataset, params: Mapping[str, Any], ks: Sequence[int] = ()
    ) -> Callable[[int | None], Partition]:
        """Do the work that does not depend on k. The result gives the partition at any k.

        `ks` promises which k will be asked for, in order, so that a cluster can work ahead.
        """
        check_parameters(self.name, params, self.defaults)
        if (empty := data.points.empty) is not None:
            of_others = self.start(without_empty_rows(data), params, ks)
            return lambda k: with_empty_rows(of_others(k), empty)
        self.check(data)
        repeats = data.points.weights is not None and Takes.WEIGHTS not in self.takes
        cut = self._fit_copies(data, params) if repeats else self.fit(data, **params)
        if ks and isinstance(cut, Stages):
            cut = cut.in_series(series := [k for k in ks if 1 < k <= len(data)])
            cut = cut.spread(series, data.settings) if data.can_be_sent else cut

        def partition_at(k: int | None) -> Partition:
            if k is None and self.k == "required":
                raise InputError(f"{self.name} needs k, the number of clusters.")
            if k is not None and k > len(data):
                raise NoPartitionError(f"{counted(len(data), 'row')} cannot make {k} clusters.")
            partition = Partition.parse(
                data.as_one_cluster().labels if k == 1 else cut(k and int(k))
            )
            if len(partition) != len(data):
                found = counted(len(partition), "label")
                raise NoPartitionError(f"{self.name} gave {found} for {len(data):,} rows.")
            if k is not None and partition.k != k:
                found = counted(partition.k, "cluster")
                raise NoPartitionError(f"{self.name} found {found} when asked for {k}.")
            return partition

        return partition_at

    def check(self, data: Dataset) -> None:
        """Raise if the data are of a kind that this clusterer would ignore."""
        points = data.points
        if Takes.DASK not in self.takes:
            points.storage.require_in_memory()
        if Takes.ANY_METRIC not in self.takes and points.metric.name not in self.metrics:
            raise InputError(
                f"{self.name} cannot use the {points.metric.name} metric; 'average' takes any."
            )
        if points.storage.needs not in self.takes:
            raise InputError(
                f"{self.name} needs dense rows; 'kmeans' takes sparse ones, or "
                f"{points.how_to_densify}."
            )
        if Takes.WEIGHTS not in self.takes and points.weights is not None:
            try:
                repeated(data)
            except Undefined as reason:
                raise InputError(
                    f"{self.name} cannot use this sample_weight: {reason}. 'kmeans' takes any."
                ) from None

    def _fit_copies(self, data: Dataset, params: Mapping[str, Any]) -> Cut:
        """Cluster each row as often as its weight says. One of weight 0 joins its nearest."""
        copies, sources = repeated(data)
        cut = self.fit(copies, **params)
        rows, first_copies = np.unique(sources, return_index=True)

        def cut_rows(k: int | None) -> Partition:
            if k is not None and k > len(rows):
                raise NoPartitionError(f"Fewer than {k} rows have any weight.")
            found, shifted = Partition.parse(cut(k)), np.full(len(data), -1)
            shifted[rows] = found.codes[first_copies] + 1  # so that noise is passed on as well
            # Anything longer than a number would describe the copies, not the rows.
            info = {name: value for name, value in found.info.items() if np.isscalar(value)}
            return Partition(assign_to_nearest(data, shifted) - 1, info=info, flaw=found.flaw)

        return cut_rows


CLUSTERERS: Registry[Clusterer] = Registry("algorithm", "clustval.clusterers")


class ClustererDeclaration(TypedDict, total=False):
    """The further keywords of `clusterer`, which explains them."""

    source: str
    cost: str
    k: Literal["required", "optional", "ignored"]
    sets_k: frozenset[str]
    takes: Takes
    metrics: tuple[str, ...]
    default_grid: Callable[[Dataset], Mapping[str, Sequence[Any]]] | None
    has_stages: bool


def clusterer(
    *, name: str | None = None, **declaration: Unpack[ClustererDeclaration]
) -> Callable[[Fit], Fit]:
    """Register the decorated function as a clusterer.

    The function takes a `Dataset`, whose settings hold the seed, and its options by keyword. It
    does the work that all k share, and returns a function from k to labels or a `Partition`. Either
    may raise `NoPartitionError`. A sweep asks for its k in rising order.

    Parameters
    ----------
    name
        The function's name, unless given.
    source, cost
        Its publication, and how its time grows.
    k
        "required"; "optional" if it can also choose k, when it gets None; or "ignored".
    sets_k
        The options, such as DBSCAN's eps, that settle k. Given one, a sweep passes None for k.
    takes, metrics
        What data it accepts, and its metrics unless it takes any. If it takes no weights, it gets
        whole ones as repeated rows.
    default_grid
        For one that ignores k: the options that a sweep varies when the user names none.
    has_stages
        Whether it returns `Stages`. On a Dask cluster a sweep then has a task for each k, and not
        one for the whole series.

    Returns
    -------
    Callable
        A decorator, which leaves the function as it is.

    Examples
    --------
    >>> import clustval as cv
    >>> @cv.register_clusterer()
    ... def slices(data: cv.Dataset):
    ...     ranks = data.points.values[:, 0].argsort().argsort()
    ...     return lambda k: ranks * k // len(ranks)
    >>> cv.cluster([5, 1, 9, 2], "slices", k=2).labels
    array([1, 0, 1, 0])
    """

    def register(fit: Fit) -> Fit:
        entry = Clusterer(name or fit.__name__, fit, **declaration)
        CLUSTERERS.add(entry.name, entry, fit.__module__)
        return fit

    return register


register_clusterer = clusterer
