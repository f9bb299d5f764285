"""The clusters of a linkage as a table of their distances, in which no column is ever written.

That would miss the cache once for each row. Instead a row is left stale until it is needed, and
then fetches its distances to the unions that were made meanwhile from their rows.
"""

from typing import NamedTuple

import numpy as np

from clustval.geometry.distances.euclidean_kernels import WIDTH, measure_rows
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel
from clustval.runtime.simd import LANES, filled, larger, least, load, maximum, minimum, where_less

METHODS = ("average", "complete", "median", "ward")
AVERAGE, COMPLETE, MEDIAN, WARD = range(len(METHODS))
UNMEASURED = -1


class LinkageTable(NamedTuple):
    """Row `lines[c]` of `gaps` has the distances from cluster c, squared for median and Ward's.

    A row that is `UNMEASURED` is measured when first needed, into the line that was freed last, so
    few lines are ever touched. The last entry of a list is its length.
    """

    method: int
    gaps: Floats
    lines: Ints
    spare_lines: Ints  # a list
    panels: Floats  # these two are for `measure_rows`
    factor: float
    sizes: Floats
    floors: Floats  # infinite for the clusters that are gone, and 0 for the others
    unions: Ints  # a list of the clusters of several rows, oldest first
    births: Ints  # after how many merges each was made
    refreshed: Ints  # and its row last brought up to date


@kernel
def nearest_in_table(
    table: LinkageTable, done: int, cluster: int, preferred: int
) -> tuple[int, float]:
    """Return the nearest other cluster, and its distance."""
    row = table.gaps[_refresh(table, done, cluster)]
    nearest = lowest(row, table.floors, preferred)
    return nearest, row[nearest]


@kernel
def merge_in_table(table: LinkageTable, done: int, one: int, other: int) -> int:
    """Merge two clusters, and return the later one, whose name the union takes."""
    gone, kept = min(one, other), max(one, other)
    gaps, sizes, spare_lines = table.gaps, table.sizes, table.spare_lines
    a, b = gaps[_refresh(table, done, gone)], gaps[_refresh(table, done, kept)]
    _join_rows(table.method, a, b, sizes[gone], sizes[kept], b[gone], sizes)
    _replace(table.unions, gone, kept)
    sizes[kept] += sizes[gone]
    table.floors[gone] = np.inf
    table.births[kept] = table.refreshed[kept] = done + 1
    spare_lines[spare_lines[-1]] = table.lines[gone]
    spare_lines[-1] += 1
    return kept


@kernel
def lowest(values: Floats, floors: Floats, preferred: int) -> int:
    """Return the place of the least max(value, floor): `preferred` if it has it, or the first."""
    lows, starts = filled(values[preferred]), filled(preferred)
    whole = len(floors) - len(floors) % WIDTH
    for start in range(0, whole, WIDTH):
        low = maximum(load(values, start), load(floors, start))
        for offset in range(LANES, WIDTH, LANES):
            low = minimum(low, maximum(load(values, start + offset), load(floors, start + offset)))
        lows, starts = minimum(low, lows), where_less(low, lows, start, starts)
    bar = least(lows)
    place = int(least(where_less(bar, lows, np.inf, starts)))
    for i in range(whole, len(floors)):
        if max(values[i], floors[i]) < bar:
            place, bar = i, max(values[i], floors[i])
    while max(values[place], floors[place]) > bar:
        place += 1
    return place


@kernel
def _refresh(table: LinkageTable, done: int, cluster: int) -> int:
    """Bring a cluster's row up to date, and return its line."""
    gaps, lines, spare_lines, unions = table.gaps, table.lines, table.spare_lines, table.unions
    if lines[cluster] == UNMEASURED:
        spare_lines[-1] -= 1
        line = lines[cluster] = spare_lines[spare_lines[-1]]
        measure_rows(table.panels, cluster, 0, table.factor, gaps[line : line + 1])
    row, since = gaps[lines[cluster]], table.refreshed[cluster]
    for place in range(unions[-1] - 1, -1, -1):
        union = np.uint64(unions[place])  # unsigned indices skip the test for wrapping
        if table.births[union] <= since:
            break
        row[union] = gaps[np.uint64(lines[union]), cluster]
    row[cluster], table.refreshed[cluster] = np.inf, done
    return lines[cluster]


@kernel
def _join_rows(
    method: int, a: Floats, b: Floats, size_a: float, size_b: float, gap: float, sizes: Floats
) -> None:
    """Overwrite b with the distances from the union, by Lance and Williams' formulas."""
    if method == AVERAGE:
        for i in range(len(sizes)):
            b[i] = (size_a * a[i] + size_b * b[i]) / (size_a + size_b)
    elif method == COMPLETE:
        for i in range(len(sizes)):
            b[i] = larger(a[i], b[i])
    elif method == MEDIAN:
        for i in range(len(sizes)):
            b[i] = (a[i] + b[i]) / 2 - gap / 4
    else:
        for i in range(len(sizes)):
            size = sizes[i]
            total = (size_a + size) * a[i] + (size_b + size) * b[i] - size * gap
            b[i] = total / (size_a + size_b + size)


@kernel
def _replace(unions: Ints, gone: int, kept: int) -> None:
    """Drop both from the list, and add the one that is kept as the youngest."""
    length = np.uint64(0)
    for union in unions[: unions[-1]]:
        unions[length] = union
        length += np.uint64((union != gone) & (union != kept))
    unions[length], unions[-1] = kept, length + 1
