"""The partitions that are compared, and how a sweep makes them."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, product
from typing import Any

from clustval.clusterers.estimator import find_clusterer
from clustval.clusterers.registry import Clusterer
from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.runtime.choices import MAX_KS
from clustval.runtime.errors import InputError, NoPartitionError, counted, listed
from clustval.runtime.names import distinct_names
from clustval.runtime.ranges import require_whole
from clustval.runtime.registry import check_parameters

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
    asked_k
        The k that it stands for in its series. None if it came as labels, or if its algorithm or a
        parameter such as `eps` settled k.
    """

    name: str
    partition: Partition
    series: str = ""
    method: Method | None = None
    is_listed: bool = True
    asked_k: int | None = None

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


@dataclass(frozen=True, eq=False)
class _Series:
    """One method at each of `ks`, or at the k that it finds. `is_wide`: a task for each k."""

    name: str
    method: Method
    ks: Sequence[int] | None
    is_wide: bool

    def run(self, data: Dataset) -> dict[int | None, Partition | str]:
        """Return the partition at each k, or why there is none. None stands for all k."""
        try:
            partition_at = self.method.clusterer.start(data, self.method.params, self.ks or ())
            if self.ks is None:
                return {None: partition_at(None)}
        except NoPartitionError as error:
            return {None: str(error)}
        found: dict[int | None, Partition | str] = {}
        for k in data.settings.track(self.ks, f"Clustering with {self.name}", len(self.ks)):
            try:
                found[k] = partition_at(k)
            except NoPartitionError as error:
                found[k] = str(error)
        return found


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
    ks = list(islice(k, MAX_KS + 1)) if isinstance(k, Iterable) and not isinstance(k, str) else [k]
    if len(ks) > MAX_KS:
        raise InputError(f"k asks for over {MAX_KS:,} clusterings.")
    if isinstance(k, str):
        raise InputError(f"k takes a number, or several as in range(3, 7), and not the text {k!r}.")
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
    plan = _plan(data, methods, ks, grid, params, {0, *steps})
    # On a cluster each series is a task, except one that hands out its own k.
    sent = [each for each in plan if data.can_be_sent and not each.is_wide]
    results = data.settings.map_distributed(partial(_Series.run, data=data), sent, "Clustering")
    done = dict(zip(sent, results))
    candidates: list[Candidate] = []
    failures: dict[str, str] = {}
    for series in data.settings.track(plan, "Clustering", len(plan)):
        for k, made in (done.get(series) or series.run(data)).items():
            name = series.name if k is None else f"{series.name} k={k}"
            is_listed = k is None or k in (ks or default_ks(len(data)))
            if isinstance(made, str):
                failures |= {name: made} if is_listed else {}
            elif k is None and ks and made.k not in ks:
                failures[name] = f"It found {counted(made.k, 'cluster')}, outside k's range."
            else:
                candidates.append(Candidate(name, made, series.name, series.method, is_listed, k))
    if not any(each.is_listed for each in candidates):
        name, reason = next(iter(failures.items()))
        raise InputError(f"No candidate could be made. {name}: {reason}")
    return candidates, failures


def _plan(
    data: Dataset,
    methods: Sequence[Method],
    ks: Sequence[int] | None,
    grid: Mapping[str, Iterable[Any]],
    params: Mapping[str, Any],
    steps: set[int],
) -> list[_Series]:
    clusterers = [each.clusterer for each in methods]
    for each in methods:
        each.clusterer.check(data)
    axes = {name: _axis(name, values) for name, values in grid.items()}
    known = {name: None for each in clusterers for name in each.defaults}
    check_parameters(listed(each.name for each in clusterers), axes | dict(params), known)
    plan = []
    names = distinct_names(each.name for each in clusterers)
    for name, clusterer, own in zip(names, clusterers, methods):
        fixed = {key: value for key, value in params.items() if key in clusterer.defaults}
        fixed |= own.params
        varied = {key: values for key, values in axes.items() if key in clusterer.defaults}
        if not varied and clusterer.default_grid:
            varied = {n: list(v) for n, v in clusterer.default_grid(data).items() if n not in fixed}
        finds_k = clusterer.k == "ignored" or (varied | fixed).keys() & clusterer.sets_k
        wanted = [] if finds_k else ks or default_ks(len(data))
        needed = sorted({k + step for k in wanted for step in steps if k + step >= 1})
        is_wide = clusterer.has_stages and len(needed) >= math.prod(map(len, varied.values()))
        for values in product(*varied.values()):
            point = dict(zip(varied, values))
            series = " ".join([name, *(f"{key}={_short(value)}" for key, value in point.items())])
            plan.append(_Series(series, Method(clusterer, fixed | point), needed or None, is_wide))
    return plan


def _axis(name: str, values: Iterable[Any]) -> list[Any]:
    axis = [] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)
    if not axis:
        raise InputError(f"The grid needs a list of values for {name!r}, not {values!r}.")
    return list({_short(value): value for value in axis}.values())


def _short(value: Any) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)
