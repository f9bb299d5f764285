"""Counting the rows that two labelings share."""

from clustval.data.arrays import Ints
from clustval.kernels.compile import kernel


@kernel
def count_small_labels(first: Ints, second: Ints, table: Ints) -> bool:
    """Count each pair of labels at table[a + 1, b + 1]. Stop and return False if one is outside."""
    height, width = table.shape
    for i in range(len(first)):
        row, column = first[i] + 1, second[i] + 1
        if not (0 <= row < height and 0 <= column < width):
            return False
        table[row, column] += 1
    return True
