"""Fuzzy c-means with restarts."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from clustval.clusterers.centers.cmeans import (
    CenterMemberships,
    FuzzyMeans,
    cmeans,
    nearest_centers,
    starting_centers,
)
from clustval.clusterers.centers.kmeans import trial_rows
from clustval.clusterers.registry import Cut, Stages, clusterer
from clustval.data.dataset import Dataset, Takes, cached_on_data
from clustval.data.memberships import parse_fuzzifier
from clustval.data.partition import Partition
from clustval.data.snapshots import snapshot
from clustval.geometry.distances.nearest_center_kernels import nearest_center_distances
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import NoPartitionError, counted
from clustval.runtime.ranges import require_between, require_whole
from clustval.statistics.fuzzy.pull import spread

COLLAPSED_GAP = 0.01  # of the radius of the data


@clusterer(
    source="Bezdek, Ehrlich and Full (1984)",
    cost="n k d",
    takes=Takes.WEIGHTS | Takes.DASK,
    has_stages=True,
)
def fcm(
    data: Dataset,
    *,
    fuzzifier: float = 2.0,
    n_init: int = 10,
    max_iter: int = 300,
    tol: float = 1e-5,
    keep_collapsed: bool = False,
) -> Cut:
    """Fuzzy c-means: give each row a membership in every cluster, softer at a larger `fuzzifier`.

    The best of `n_init` starts is kept. A start ends when no centre moves more than `tol` times the
    radius of the data. A fit in which two centres coincide is collapsed, and no index selects it
    unless `keep_collapsed` is set.
    """
    search = FuzzySearch(parse_fuzzifier(fuzzifier), n_init, max_iter, tol, keep_collapsed)
    return Stages(partial(search.best_fit, data), partial(search.partition, data))


@dataclass(frozen=True)
class FuzzySearch:
    """The options of `fcm`, and the search that they describe."""

    fuzzifier: float
    n_init: int
    max_iter: int
    tol: float
    keep_collapsed: bool = False

    def __post_init__(self) -> None:
        require_whole("n_init", self.n_init, least=1)
        require_whole("max_iter", self.max_iter, least=1)
        require_between("tol", self.tol, 0, 1)

    def best_fit(self, data: Dataset, k: int) -> FuzzyMeans:
        """On many rows, the starts compete on a sample and only the winner sees all rows."""
        try:
            fit = self._best_start(data, trial_rows(data, k), k)
        except NoPartitionError:
            if data.points.storage.array is None:
                raise
            fit = self._best_start(data, data, k)  # the sample lacked some rare distinct rows
        # In order of their coordinates, the clusters keep their numbers from one seed to the next.
        return fit._replace(centers=fit.centers[np.lexsort(fit.centers.T[::-1])])

    def partition(self, data: Dataset, fit: FuzzyMeans) -> Partition:
        points = data.points
        assert points.coordinates is not None  # Euclidean points always have them
        collapsed = _is_collapsed(data, fit.centers)
        flaw = f"centres coincide; try a fuzzifier below {self.fuzzifier:g}"
        notes = [f"The fit collapsed: {flaw}."] if collapsed else []
        if not fit.converged:
            rounds = counted(fit.n_iter, "round")
            notes.append(f"The fit did not converge in {rounds}; raise max_iter.")
        return Partition(
            points.storage.labelled(
                partial(nearest_centers, centers=fit.centers, settings=data.settings)
            ),
            memberships=CenterMemberships(_lasting_values(data), fit.centers, self.fuzzifier),
            centers=points.coordinates.to_given(fit.centers),
            fuzzifier=self.fuzzifier,
            info={
                "objective": fit.cost * points.unit * points.unit,
                "n_iter": fit.n_iter,
                "converged": fit.converged,
                "collapsed": collapsed,
            },
            flaw=flaw if collapsed and not self.keep_collapsed else None,
            notes=notes,
        )

    def _best_start(self, data: Dataset, trial: Dataset, k: int) -> FuzzyMeans:
        def start(number: int) -> Floats:
            return starting_centers(trial, k, data.settings.rng(k, number))

        if self.n_init == 1:
            return self._refine(data, start(0))
        fits = data.settings.map(lambda n: self._refine(trial, start(n)), range(self.n_init))
        best = min(fits, key=lambda fit: fit.cost)
        return best if len(trial) == len(data) else self._refine(data, best.centers)

    def _refine(self, data: Dataset, centers: Floats) -> FuzzyMeans:
        return cmeans(data, centers, self.fuzzifier, self.max_iter, self.tol)


def _is_collapsed(data: Dataset, centers: Floats) -> bool:
    gaps = np.empty(len(centers))
    nearest_center_distances(centers, np.arange(len(centers)), centers, gaps)
    return bool(gaps.min() <= COLLAPSED_GAP * spread(data).radius)


@cached_on_data
def _lasting_values(data: Dataset) -> Floats:
    """Memberships are computed later, so copy rows that the user may change."""
    points = data.points
    is_borrowed = points.storage.array is not None and not (data.owns_rows or points.scale)
    return snapshot(points.values) if is_borrowed else points.storage.blockwise
