"""The partitions that are compared, and how a sweep makes them."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from clustval.clusterers.estimator import find_clusterer
from clustval.clusterers.registry import Clusterer
from clustval.data.errors import InputError, NoPartitionError, counted, listed
from clustval.data.partition import Partition
from clustval.data.registry import check_parameters
from clustval.data.settings import require_whole
from clustval.statistics.base import Dataset

MAX_DEFAULT_K = 100


@dataclass(frozen=True)
class Method:
    """A clusterer with its options. Calling it on a data set gives the partition at any k."""

    clusterer: Clusterer
    params: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, data: Dataset) -> Callable[[int | None], Partition]:
        return self.clusterer.start(data, self.params)


@dataclass(frozen=True, eq=False)
class Candidate:
    """One partition among those compared.

    Attributes
    ----------
    series
        Candidates with the same text here differ only in k.
    is_listed
        False for one that is there only because an index needs its neighbours in k.
    """

    name: str
    partition: Partition
    series: str = ""
    method: Method | None = None
    is_listed: bool = True

    @property
    def k(self) -> int:
        return self.partition.k

    @property
    def labels(self) -> Any:
        return self.partition.labels

    @property
    def coverage(self) -> float:
        return self.partition.coverage

    @property
    def algorithm(self) -> str | None:
        return self.method.clusterer.name if self.method else None

    @property
    def params(self) -> dict[str, Any]:
        return dict(self.method.params) if self.method else {}

    def __repr__(self) -> str:
        return f"Candidate({self.name!r}, {self.partition!r})"


def parse_methods(algorithms: Any) -> list[Method]:
    """Read one algorithm or a list, each a name, an object or a pair of either and parameters."""
    is_list = isinstance(algorithms, list | tuple) and not _has_params(algorithms)
    if is_list and not algorithms:
        raise InputError("The list of algorithms is empty.")
    listing = algorithms if is_list else [algorithms]
    pairs: list[Any] = [each if _has_params(each) else (each, {}) for each in listing]
    return [Method(find_clusterer(algorithm), params) for algorithm, params in pairs]


def _has_params(algorithm: Any) -> bool:
    return (
        isinstance(algorithm, tuple) and len(algorithm) == 2 and isinstance(algorithm[1], Mapping)
    )


def parse_ks(k: int | Iterable[int]) -> list[int]:
    ks = list(k) if isinstance(k, Iterable) and not isinstance(k, str) else [k]
    for each in ks:
        require_whole("k", each, least=1)
    if not ks:
        raise InputError(f"k={k!r} is empty.")
    return sorted(set(map(int, ks)))


def default_ks(n_rows: int) -> list[int]:
    if n_rows < 3:
        raise InputError(f"A sweep needs at least 3 rows, and there are only {n_rows}.")
    return list(range(2, max(2, min(math.isqrt(n_rows), MAX_DEFAULT_K)) + 1))


def make_candidates(
    data: Dataset,
    methods: Sequence[Method],
    ks: Sequence[int] | None,
    grid: Mapping[str, Iterable[Any]],
    params: Mapping[str, Any],
    steps: Iterable[int] = (),
) -> tuple[list[Candidate], dict[str, str]]:
    """Cluster with each algorithm, grid point and k. Return also why any candidate is missing.

    Each option goes to the algorithms that have it. `steps` are the neighbouring k that the indices
    need.
    """
    clusterers = [each.clusterer for each in methods]
    for each in methods:
        each.clusterer.check(data)
    axes = {name: _axis(name, values) for name, values in grid.items()}
    known = {name: None for each in clusterers for name in each.defaults}
    check_parameters(listed(each.name for each in clusterers), axes | dict(params), known)
    candidates: list[Candidate] = []
    failures: dict[str, str] = {}
    for name, clusterer, own in zip(_distinct_names(clusterers), clusterers, methods):
        fixed = {key: value for key, value in params.items() if key in clusterer.defaults}
        fixed |= own.params
        varied = {key: values for key, values in axes.items() if key in clusterer.defaults}
        if not varied and clusterer.default_grid:
            varied = {n: list(v) for n, v in clusterer.default_grid(data).items() if n not in fixed}
        finds_k = clusterer.k == "ignored" or (varied | fixed).keys() & clusterer.sets_k
        wanted = None if finds_k else ks or default_ks(len(data))
        for values in data.settings.track(product(*varied.values()), name, _count(varied)):
            point = dict(zip(varied, values))
            series = " ".join([name, *(f"{key}={_short(value)}" for key, value in point.items())])
            method = Method(clusterer, fixed | point)
            for made in _run_series(data, method, series, wanted, set(steps), failures):
                if finds_k and ks and made.k not in ks:
                    failures[series] = f"It found {counted(made.k, 'cluster')}, outside k's range."
                else:
                    candidates.append(made)
    if not any(each.is_listed for each in candidates):
        name, reason = next(iter(failures.items()))
        raise InputError(f"No candidate could be made. {name}: {reason}")
    return candidates, failures


def _run_series(
    data: Dataset,
    method: Method,
    series: str,
    ks: Sequence[int] | None,
    steps: set[int],
    failures: dict[str, str],
) -> Iterator[Candidate]:
    try:
        partition_at = method(data)
        if ks is None:
            yield Candidate(series, partition_at(None), series, method)
            return
    except NoPartitionError as error:
        failures[series] = str(error)
        return
    with_neighbors = sorted({k + step for k in ks for step in {0, *steps} if k + step >= 1})
    for k in data.settings.track(with_neighbors, f"Clustering with {series}", len(with_neighbors)):
        name = f"{series} k={k}"
        try:
            yield Candidate(name, partition_at(k), series, method, is_listed=k in ks)
        except NoPartitionError as error:
            if k in ks:
                failures[name] = str(error)


def _axis(name: str, values: Iterable[Any]) -> list[Any]:
    axis = [] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)
    if not axis:
        raise InputError(f"The grid needs a list of values for {name!r}, not {values!r}.")
    return list({_short(value): value for value in axis}.values())


def _count(varied: Mapping[str, Sequence[Any]]) -> int:
    return math.prod(map(len, varied.values()))


def _short(value: Any) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _distinct_names(clusterers: Sequence[Clusterer]) -> list[str]:
    names = [each.name for each in clusterers]
    return [
        name if names.count(name) == 1 else f"{name} {names[: position + 1].count(name)}"
        for position, name in enumerate(names)
    ]
