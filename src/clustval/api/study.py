"""Which index should I trust on data like this?"""

from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from clustval.api.default_scale import default_scale
from clustval.api.keywords import ClusterOptions, Indices, Ks, ParameterGrid
from clustval.api.options import POINT_KEYWORDS, SETTING_KEYWORDS, open_data, open_partition
from clustval.api.public import public
from clustval.data.empty_rows import without_empty_rows
from clustval.data.partition import Partition
from clustval.data.points import Points
from clustval.indices.registry import INDICES, Request
from clustval.results.study import Study
from clustval.runtime.caller import name_of
from clustval.runtime.chunks import refuse_dask
from clustval.runtime.errors import InputError, listed
from clustval.runtime.names import distinct_names
from clustval.runtime.ranges import require_whole
from clustval.runtime.registry import check_parameters
from clustval.runtime.settings import Settings
from clustval.selection.candidates import Method, parse_ks, parse_methods
from clustval.selection.requests import parse_indices
from clustval.studies.runs import run_trials
from clustval.studies.sources import CLUSTERED_KINDS, Given, gather, prepare
from clustval.studies.store import Store
from clustval.studies.trials import SCORE_COLUMNS, Design
from clustval.tables.atomic import PathLike

PAPER_INDICES = ("davies_bouldin", "silhouette_cluster_mean", "dunn", "gamma", "c_index")
# The clusterer of each case study, with its options.
PAPER_METHODS: dict[str, tuple[str, dict[str, Any]]] = {
    "noisy_blobs": ("kmeans", {"n_init": 1, "init": "random", "repair": False}),
    "mixed_density": ("adaptive_dbscan", {}),
}


@public
def study(
    data: Any = None,
    algorithm: Any = None,
    k: Ks | str = None,
    indices: Indices = None,
    *,
    grid: ParameterGrid = None,
    n_sets: int = 3,
    truth: str = "label",
    max_rows: int | None = None,
    store: PathLike | None = None,
    **params: Unpack[ClusterOptions],
) -> Study:
    """Cluster data whose classes are known, and measure how well each index chooses.

    Parameters
    ----------
    data
        A folder of tables, a list or dict of `(X, labels)` pairs, or names from
        `cv.datasets.KINDS`; by default every kind that has clusters. "noisy_blobs" and
        "mixed_density" run the case studies of Tomasini et al. (2017), with their settings as
        the defaults.
    algorithm
        As in `sweep`, k-means by default. With several, each index chooses within each algorithm
        and among all of them.
    k
        As in `sweep`, or "true" for each set's own number of classes.
    indices
        As in `sweep`. By default every index that selects among hard partitions without
        clustering again, including your own.
    grid
        Values to try for any of the algorithms' parameters.
    n_sets
        How many sets to generate of each kind.
    truth
        The column of true labels in each table. Further valid labellings may follow in columns
        named like `label_2`.
    max_rows
        Cut larger sets to a random sample of this many rows.
    store
        A folder that keeps each set's results as they finish. The same call resumes from it.
    **params
        The algorithms' fixed parameters. The default `scale` is that of `sweep`, for each set; the
        case studies keep their units.

    Returns
    -------
    Study
        Its `recommended` is the index that chose best, and its `table` ranks them all.

    Examples
    --------
    >>> study("nested", indices=["silhouette", "ball_hall"], k=range(2, 16)).recommended
    'silhouette'
    """
    options: dict[str, Any] = {name: value for name, value in params.items() if value is not None}
    data = CLUSTERED_KINDS if data is None else data
    if isinstance(data, str) and data in PAPER_METHODS:
        k, indices = "true" if k is None else k, PAPER_INDICES if indices is None else indices
        options = {"noise": "cluster", "scale": False} | options
        if algorithm is None:
            algorithm, paper_options = PAPER_METHODS[data]
            options = paper_options | options
    options.setdefault("scale", default_scale(algorithm or "kmeans", {**(grid or {}), **options}))
    if "sample_weight" in options:
        weights = name_of("sample_weight")
        raise InputError(f"A study cannot use {weights}: each of its sets has its own rows.")
    require_whole(name_of("n_sets"), n_sets, least=1)
    if max_rows is not None:
        require_whole(name_of("max_rows"), max_rows, least=10)
    settings = Settings.parse(
        **{name: options.pop(name) for name in SETTING_KEYWORDS if name in options}
    )
    for_points = {name: options.pop(name) for name in POINT_KEYWORDS if name in options}
    for_points["device"] = settings.device  # so that data it cannot take is refused at once

    methods = _named(parse_methods("kmeans" if algorithm is None else algorithm))
    axes = {name: list(values) for name, values in (grid or {}).items()}
    known = {name: None for each in methods.values() for name in each.clusterer.defaults}
    check_parameters(listed(methods), axes | options, known)
    for name, method in methods.items():
        check_parameters(name, method.params, method.clusterer.defaults)
    if isinstance(k, str) and k != "true":
        raise InputError(f"k must be a number, a range or 'true', not {k!r}.")
    ks = k if k is None or isinstance(k, str) else parse_ks(k)

    givens = gather(data, truth, n_sets, settings.random_state)
    sets = prepare(givens, partial(_validated, keywords=for_points), max_rows, settings)
    design = Design(methods, ks, axes, options, _requests(indices, sets[0].points), settings)
    outcomes = run_trials(design, sets, None if store is None else Store(store))
    return Study.of(design, sets, outcomes)


def _validated(given: Given, keywords: dict[str, Any]) -> tuple[Points, list[Partition]]:
    refuse_dask(given.X)
    labelings = list(given.levels)
    data, _ = open_data(given.X, keywords, labelings, is_kept=False)
    levels = [open_partition(given.X, labels, data) for labels in labelings]
    if (empty := data.points.empty) is not None:
        levels = [Partition(level.labels[~empty]) for level in levels]
    return without_empty_rows(data).points, levels


def _named(methods: list[Method]) -> dict[str, Method]:
    """Number the algorithms that share a name, so that their candidates can be told apart."""
    names = distinct_names(each.clusterer.name for each in methods)
    return {
        name: Method(replace(each.clusterer, name=name), each.params)
        for name, each in zip(names, methods)
    }


def _requests(indices: Any, points: Points) -> list[Request]:
    if indices is None:
        indices = [
            each.name
            for each in INDICES
            if each.kind in ("internal", "series")
            and each.best != "none"
            and "algorithm" not in each.defaults
        ]
    requests = parse_indices(indices, points)
    if clashes := [str(each) for each in requests if str(each) in SCORE_COLUMNS]:
        raise InputError(f"A study has its own column {clashes[0]!r}. Rename that index.")
    return requests
