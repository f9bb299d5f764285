"""The clusters of a linkage as a table of their distances, which is only ever read by rows.

Writing a merged cluster's column would miss the cache once for each row. So a row is left stale
until it is needed, and then replays the merges that it has missed.
"""

from typing import NamedTuple

import numpy as np

from clustval.data.arrays import Floats, Ints
from clustval.kernels.compile import kernel
from clustval.kernels.euclidean import WIDTH, measure_rows
from clustval.kernels.lanes import LANES, filled, least, load, minimum, where_less

METHODS = ("average", "complete", "median", "ward")
AVERAGE, COMPLETE, MEDIAN, WARD = range(len(METHODS))
UNMEASURED = -1


class Table(NamedTuple):
    """Row `lines[c]` of `gaps` has the distances from cluster c, squared for median and Ward's.

    They are infinite to itself and to the clusters that are gone. A row that is `UNMEASURED` is
    measured when first needed, into the line that was freed last. Few lines are then ever touched.
    """

    method: int
    gaps: Floats
    lines: Ints
    spare_lines: Ints  # a stack, whose last entry is its height
    panels: Floats  # these two are for `measure_rows`
    factor: float
    sizes: Floats
    replayed: Ints  # how many merges each cluster's row has seen
    pairs: Ints  # for each merge, the cluster that goes and the later one that takes it in
    terms: Floats  # their two sizes, and their distance


@kernel
def nearest_in_table(table: Table, done: int, cluster: int, preferred: int) -> tuple[int, float]:
    row = table.gaps[_refresh(table, done, cluster)]
    nearest = lowest(row, preferred)
    return nearest, row[nearest]


@kernel
def merge_in_table(table: Table, done: int, one: int, other: int) -> int:
    gone, kept, sizes = min(one, other), max(one, other), table.sizes
    _refresh(table, done, other)
    _refresh(table, done, one)
    lost, row = table.gaps[table.lines[gone]], table.gaps[table.lines[kept]]
    terms = sizes[gone], sizes[kept], row[gone]
    for i in range(len(sizes)):
        row[i] = _joint(table.method, lost[i], row[i], terms, sizes[i])
    table.pairs[done, 0], table.pairs[done, 1] = gone, kept
    table.terms[done, 0], table.terms[done, 1], table.terms[done, 2] = terms
    sizes[kept] += sizes[gone]
    table.replayed[kept] = done + 1
    table.spare_lines[table.spare_lines[-1]] = table.lines[gone]
    table.spare_lines[-1] += 1
    return kept


@kernel
def lowest(values: Floats, preferred: int) -> int:
    """Return the place of the least value: `preferred` if it has it, or else the first."""
    lows, starts = filled(values[preferred]), filled(preferred)
    whole = len(values) - len(values) % WIDTH
    for start in range(0, whole, WIDTH):
        low = load(values, start)
        for offset in range(LANES, WIDTH, LANES):
            low = minimum(low, load(values, start + offset))
        lows, starts = minimum(low, lows), where_less(low, lows, start, starts)
    bar = least(lows)
    place = int(least(where_less(bar, lows, np.inf, starts)))
    for i in range(whole, len(values)):
        if values[i] < bar:
            place, bar = i, values[i]
    while values[place] > bar:
        place += 1
    return place


@kernel
def _refresh(table: Table, done: int, cluster: int) -> int:
    """Bring a cluster's row up to date, and return its line."""
    method, gaps, lines, spare_lines, panels, factor, sizes, replayed, pairs, terms = table
    if lines[cluster] == UNMEASURED:
        spare_lines[-1] -= 1
        line = lines[cluster] = spare_lines[spare_lines[-1]]
        measure_rows(panels, cluster, 0, factor, gaps[line : line + 1])
    row, size = gaps[lines[cluster]], sizes[cluster]
    row[cluster] = np.inf
    # Unsigned indices skip the test for wrapping.
    for merge in range(np.uint64(replayed[cluster]), np.uint64(done)):
        gone, kept = np.uint64(pairs[merge, 0]), np.uint64(pairs[merge, 1])
        its_terms = terms[merge, 0], terms[merge, 1], terms[merge, 2]
        row[kept], row[gone] = _joint(method, row[gone], row[kept], its_terms, size), np.inf
    replayed[cluster] = done
    return lines[cluster]


@kernel
def _joint(method: int, to_a: float, to_b: float, terms: tuple[float, ...], size: float) -> float:
    """Return a cluster's distance to the union of a and b, by Lance and Williams' formulas."""
    size_a, size_b, gap = terms
    if method == AVERAGE:
        return (size_a * to_a + size_b * to_b) / (size_a + size_b)
    if method == COMPLETE:
        return to_a if to_a > to_b else to_b
    if method == MEDIAN:
        return (to_a + to_b) / 2 - gap / 4
    return ((size_a + size) * to_a + (size_b + size) * to_b - size * gap) / (size_a + size_b + size)
