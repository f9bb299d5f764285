"""Counting the rows that two labelings share."""

import math

import numpy as np

from clustval.runtime.arrays import Ints
from clustval.runtime.compile import kernel

NEGLIGIBLE = 1e-20  # of the likeliest count's chance


@kernel
def count_small_labels(first: Ints, second: Ints, table: Ints) -> bool:
    """Count each pair of labels at table[a + 1, b + 1]. Stop and return False if one is outside."""
    side = np.uint64(len(table))
    for i in range(len(first)):
        row, column = np.uint64(first[i] + 1), np.uint64(second[i] + 1)  # below 0 is then too high
        if max(row, column) >= side:
            return False
        table[row, column] += 1
    return True


@kernel
def occupied_cells(table: Ints) -> tuple[Ints, Ints, Ints]:
    """Return their rows, columns and counts, numbering only the lines that have any."""
    side = len(table)
    numbers, rows = np.zeros(side + 1, np.int64), np.empty(table.size, np.int64)
    columns, counts = np.empty_like(rows), np.empty_like(rows)
    for row in range(side):
        for column in range(side):
            numbers[column + 1] |= table[row, column] > 0
    for column in range(side):
        numbers[column + 1] += numbers[column]
    n_cells = n_rows = 0
    for row in range(side):
        before = n_cells
        for column in range(side):
            count = table[row, column]
            if count:
                rows[n_cells], columns[n_cells], counts[n_cells] = n_rows, numbers[column], count
                n_cells += 1
        n_rows += n_cells > before
    return rows[:n_cells], columns[:n_cells], counts[:n_cells]


@kernel
def expected_information(size: int, others: Ints, repeats: Ints, n: int) -> float:
    """Return what one class adds to the expected mutual information, over all clusters.

    There are repeats[i] clusters of size others[i]. A cell's count is hypergeometric. Its chances
    follow from their ratios, outward from the likeliest count, so no factorial is formed.
    """
    expected = 0.0
    for i in range(len(others)):
        a, b = float(size), float(others[i])
        likeliest = math.floor((a + 1) * (b + 1) / (n + 2))
        information = all_chances = 0.0
        for step in (1.0, -1.0):
            count, chance = float(likeliest), 1.0
            while chance > NEGLIGIBLE:
                if step > 0 or count < likeliest:
                    all_chances += chance
                    if count > 0:
                        information += chance * count * math.log(n * count / (a * b))
                upper = count + 1 if step > 0 else count
                rise, fall = (a - upper + 1) * (b - upper + 1), upper * (n - a - b + upper)
                chance *= rise / fall if step > 0 else fall / rise
                count += step
        expected += repeats[i] * information / all_chances
    return expected / n
