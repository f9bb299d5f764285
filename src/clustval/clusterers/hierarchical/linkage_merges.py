"""The merges of average, complete, median and Ward's linkage."""

import numpy as np

from clustval.clusterers.hierarchical.center_kernels import Centers
from clustval.clusterers.hierarchical.linkage_kernels import Progress, follow_chain, merge_closest
from clustval.clusterers.hierarchical.table_kernels import METHODS, UNMEASURED, LinkageTable
from clustval.data.dataset import Dataset, cached_on_data
from clustval.geometry.distances.all_pairs import (
    distance_matrix,
    euclidean_factor,
    euclidean_matrix,
    require_matrices,
)
from clustval.geometry.distances.euclidean_kernels import WIDTH, in_panels
from clustval.geometry.spanning_tree.merges import Merges
from clustval.runtime.arrays import Floats
from clustval.runtime.errors import NoPartitionError
from clustval.runtime.threads import blocks, stop_if_abandoned

MAX_CENTER_WORK = 1e13  # rows squared times columns
# Past these, it is quicker to measure each pair once beforehand than several times while merging.
MAX_CENTER_COLUMNS = 32
MAX_REMEASURED_COLUMNS = 16
# Ties fall differently on a table than among centres, so `memory` must not decide between them.
MAX_TABLE_ROWS = 5792  # 256 MB
CALL_WORK = 2**29
UPKEEP_COLUMNS = 16  # the rest of a search takes about as long as measuring this many


@cached_on_data
def linkage_merges(data: Dataset, method: str) -> Merges:
    """Return the merges of one of `METHODS`. Their heights are in a unit of the method's own."""
    n, d = len(data), data.points.n_columns
    table = centers = None
    if method in ("average", "complete"):
        require_matrices(data, f"{method} linkage", 1, instead="'ward' or 'single'")
        table = _table_of_distances(data, method)
    elif d > MAX_CENTER_COLUMNS and n <= MAX_TABLE_ROWS:
        table = _table(method, euclidean_matrix(data, 1.0))
    else:
        centers = _centers(data, method)
    merges = Merges(np.empty(n - 1, np.int64), np.empty(n - 1, np.int64), np.empty(n - 1))
    progress = Progress(
        *merges,
        bounds=np.zeros(n),
        partners=np.arange(n),
        searched=np.full(n, -1),
        changed=np.zeros(n, np.int64),
        chain=np.zeros(n + 1, np.int64),
    )
    advance = merge_closest if method == "median" else follow_chain
    done, steps = 0, max(1, CALL_WORK // (n * (d + UPKEEP_COLUMNS)))
    spans = blocks(n - 1, steps)
    for span in data.settings.track(spans, "Merging", len(spans)):
        while done < span.stop:
            stop_if_abandoned()
            done = advance(table, centers, progress, done, steps)
    order = slice(None) if method == "median" else merges.heights.argsort(kind="stable")
    return Merges(*(each[order] for each in merges))


def _centers(data: Dataset, method: str) -> Centers:
    n, d = data.points.values.shape
    if n * n * (d + 2) > MAX_CENTER_WORK:
        raise NoPartitionError(
            f"{method} compares all pairs, which for {n:,} x {d:,} takes hours. "
            "Use 'kmeans', or cluster a sample."
        )
    panels = in_panels(data.points.values)
    inverse_sizes = np.ones(len(panels) * WIDTH)
    return Centers(
        method == "ward", panels, inverse_sizes, np.arange(n), np.arange(n), np.empty(WIDTH)
    )


def _table_of_distances(data: Dataset, method: str) -> LinkageTable:
    factor = euclidean_factor(data.points)
    if factor is None or data.points.n_columns > MAX_REMEASURED_COLUMNS:
        return _table(method, distance_matrix(data))
    n, panels = len(data), in_panels(data.points.values)
    return _table(method, np.empty((n, len(panels) * WIDTH)))._replace(
        lines=np.full(n, UNMEASURED),
        spare_lines=np.append(np.arange(n), n),
        panels=panels,
        factor=factor,
    )


def _table(method: str, gaps: Floats) -> LinkageTable:
    n = len(gaps)
    return LinkageTable(
        METHODS.index(method),
        gaps,
        lines=np.arange(n),
        spare_lines=np.zeros(n + 1, np.int64),
        panels=np.empty((0, 0, 0)),
        factor=0.0,
        sizes=np.ones(n),
        floors=np.zeros(n),
        unions=np.zeros(n + 1, np.int64),
        births=np.zeros(n, np.int64),
        refreshed=np.zeros(n, np.int64),
    )
