"""The keywords that public functions share: their types and their text, written once."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypeAlias, TypedDict

from clustval.data.scaling import Scale
from clustval.indices.registry import Request
from clustval.runtime.settings import NoisePolicy

Names: TypeAlias = str | Iterable[str | int]
IndexName: TypeAlias = str | Request
Indices: TypeAlias = IndexName | Iterable[IndexName] | None
Ks: TypeAlias = int | Iterable[int] | None
ParameterGrid: TypeAlias = Mapping[str, Iterable[Any]] | None


class Options(TypedDict, total=False):
    """The keywords of every function that takes X. None stands for the default.

    Parameters
    ----------
    metric
        "euclidean" by default; "cosine", "manhattan", "haversine", "gower", "precomputed", another
        name that SciPy knows, or a function of two rows.
    scale
        How to rescale the columns: False, "standard", "minmax", or "auto", which standardises them
        if the unit of one decides the distances. By default `choose` settles it, `sweep`,
        `robustness` and `study` take "auto", and the others leave the columns as they are.
    noise
        How unassigned rows are scored: "nearest" (the default), "drop", "singletons" or "cluster".
    sample_weight
        How many times each row counts, or the column that says so.
    sample_size
        Estimate the quadratic indices from this many rows.
    columns
        Use just these columns of a frame, whatever they look like.
    ignore
        Leave these columns out.
    categorical
        Read these columns as categories, even if they hold numbers.
    numeric
        Read these columns as plain measurements, whatever their names and values suggest.
    missing
        Further marks for a missing value, such as 99 or "refused".
    wrap
        The period of each column that comes round, as in `{"shift": 24}`.
    describe
        Columns that describe the clusters but stay out of distances: their names, or a frame, a
        series, a list of texts, an AnnData, or an array with the two coordinates of a map.
    random_state
        The seed of everything random; 0 by default.
    n_jobs
        The number of threads; all cores by default. No value depends on it.
    memory
        The working memory, in bytes or as in "256MB", which is the default.
    device
        Where distances are measured: "cpu" (the default) or "cuda".
    client
        A Dask client, or a scheduler's address, to spread the work over.
    progress
        Whether to show progress bars on a terminal.
    """

    metric: str | Callable[[Any, Any], float] | None
    scale: Scale | None
    noise: NoisePolicy | None
    sample_weight: Any
    sample_size: int | None
    columns: Names | None
    ignore: Names | None
    categorical: Names | None
    numeric: Names | None
    missing: str | float | Iterable[str | float] | None
    wrap: Mapping[str, float] | None
    describe: Any
    random_state: int | None
    n_jobs: int | None
    memory: int | str | None
    device: Literal["cpu", "cuda"] | None
    client: Any
    progress: bool | None


class IndexParameters(TypedDict, total=False):
    """The parameters of the built-in indices. `catalogue()` says which index has which."""

    algorithm: Any
    alpha: float
    average: str
    beta: float
    centroid: str
    compactness: str
    covariance: str
    d: float | None
    denominator: str
    depth: int | None
    epsilon: float
    fill: str
    form: str
    max_levels: int
    max_parts: int
    min_samples: int
    n_factors: int
    n_neighbors: int
    n_refs: int
    n_representatives: int
    n_resamples: int
    n_splits: int
    normaliser: str
    normalize: bool
    numerator: str
    order: str
    penalty: bool
    q: float
    radius: str
    reference: str
    resolution: float
    separation: str
    simplified: bool
    z: float


class AgreementOptions(TypedDict, total=False):
    """The parameters of the built-in indices that compare two labelings."""

    average: str
    beta: float
    simplified: bool


class FitParameters(TypedDict, total=False):
    """The parameters of fuzzy c-means, some of which other clusterers share."""

    keep_collapsed: bool
    max_iter: int
    n_init: int
    tol: float


class AlgorithmParameters(FitParameters, total=False):
    """The parameters of the built-in clusterers."""

    cluster_selection_method: str
    convergence_iter: int
    core_ratio: float
    covariance_type: str
    damping: float
    dc: float | None
    eps: float | None
    fuzzifier: float
    init: Any
    kernel: str
    max_levels: int
    max_noise: float
    min_cluster_size: int
    min_samples: int | None
    n_factors: int
    n_iter: int
    n_neighbors: int
    outlier_share: float
    overlap: float
    preference: float | None
    reg_covar: float
    repair: bool
    resolution: float | None
    sigma: float | None
    threshold: float


class ScoreOptions(Options, IndexParameters, total=False):
    """The shared keywords, and the parameters of one index."""


class ClusterOptions(Options, AlgorithmParameters, total=False):
    """The shared keywords, and the parameters of clusterers."""


class RobustnessOptions(Options, FitParameters, total=False):
    """The shared keywords, and the parameters of fuzzy c-means."""
