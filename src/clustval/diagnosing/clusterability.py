"""Four tests of whether there is anything to find."""

from typing import NamedTuple

import numpy as np

from clustval.clusterers.centers.lloyd import lloyd, plus_plus_seeds
from clustval.diagnosing.borders import main_axes
from clustval.diagnosing.dip import dip
from clustval.geometry.neighbors.graph import nearest_rows, neighbor_graph
from clustval.judge.finding import Finding
from clustval.judge.measuring.frame import plain_dataset
from clustval.judge.preparing.sample import Sample
from clustval.judge.twins.contrast import TwinSource
from clustval.judge.twins.p_value import twin_test
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import InputError
from clustval.runtime.settings import Settings

FEWEST_ROWS, MAX_ROWS = 12, 1000
MAX_AXES, DIP_AXES, HOPKINS_AXES = 50, 3, 5
DRAWS, DIP_DRAWS, STARTS = 99, 499, 3
HOPKINS_SHARE = 0.1


class Outcome(NamedTuple):
    statistic: float
    p_value: float


class Evidence(NamedTuple):
    """The outcome of each test, and the conclusion of `choose` with its chance of clusters."""

    outcomes: dict[str, Outcome]
    has_clusters: bool
    chance: float
    main_axes: Floats


def run_tests(sample: Sample, finding: Finding) -> Evidence:
    """Test the columns as `choose` prepares them for its best clustering."""
    if len(sample.rows) < FEWEST_ROWS or not np.ptp(sample.columns.values, axis=0).any():
        raise InputError(f"The tests need at least {FEWEST_ROWS} rows that are not all alike.")
    pool, few = finding.pool, sample.columns.take(slice(MAX_ROWS))
    settings = pool.graph.data.settings
    prepared = pool.preprocessing.unwhitened.apply(few.blurred(few.values, settings.rng()))
    axes = main_axes(prepared, MAX_AXES).astype(np.float64)
    axes = axes[:, axes.std(axis=0) > 1e-3 * axes[:, 0].std()]
    source = TwinSource(sample.columns, pool.preprocessing, pool.graph)
    outcomes = {
        "twins": Outcome(*twin_test(source, DRAWS)),
        "dip": dip_test(axes[:, :DIP_AXES], settings),
        "sigclust": sigclust(axes, settings),
        "hopkins": hopkins(axes[:, :HOPKINS_AXES], settings),
    }
    return Evidence(outcomes, finding.has_clusters, finding.structure, axes[:, :2])


def dip_test(axes: Floats, settings: Settings) -> Outcome:
    """Return the deepest dip of the columns, against uniform ones, with Bonferroni's correction."""
    deepest, rng = max(map(dip, axes.T)), settings.rng(3)
    reached = sum(dip(rng.random(len(axes))) >= deepest for _ in range(DIP_DRAWS))
    return Outcome(deepest, min(1.0, axes.shape[1] * (reached + 1) / (DIP_DRAWS + 1)))


def sigclust(axes: Floats, settings: Settings) -> Outcome:
    """Liu, Hayes, Nobel and Marron's (2008) test, with the sample's own variances on its axes."""
    own, rng = cluster_index(axes, settings), settings.rng(4)
    clouds = (rng.normal(size=axes.shape) * axes.std(axis=0) for _ in range(DRAWS))
    reached = sum(cluster_index(each, settings) <= own for each in clouds)
    return Outcome(own, (reached + 1) / (DRAWS + 1))


def cluster_index(values: Floats, settings: Settings) -> float:
    """Return the share of the scatter that 2-means leaves within its clusters."""
    data = plain_dataset(values, settings)
    seeds = (plus_plus_seeds(data, 2, settings.rng(start)) for start in range(STARTS))
    return min(lloyd(data, each).cost for each in seeds) / (len(values) * values.var(axis=0).sum())


def hopkins(values: Floats, settings: Settings) -> Outcome:
    """Hopkins and Skellam's (1954) statistic, with distances to the power of the dimension.

    Its Beta distribution ignores the edges of the box, so the null is drawn too.
    """
    rng, (n, d), low, high = settings.rng(5), values.shape, values.min(axis=0), values.max(axis=0)
    count = max(2, round(HOPKINS_SHARE * n))

    def statistic(rows: Floats) -> float:
        data = plain_dataset(rows, settings)
        probes = rng.uniform(rows.min(axis=0), rows.max(axis=0), (count, d))
        empty = (nearest_rows(data, plain_dataset(probes, settings).points).distances ** d).sum()
        return float(empty / (empty + (neighbor_graph(data, 1).distances[:count] ** d).sum()))

    own = statistic(values)
    reached = sum(statistic(rng.uniform(low, high, (n, d))) >= own for _ in range(DRAWS))
    return Outcome(own, (reached + 1) / (DRAWS + 1))
