"""The search of `nearest_kernels` for hundreds of neighbours, by sorting in place of insertion.

NumPy selects and sorts plain numbers several times as fast as it finds their order. So a *key*
holds the leading bits of a reach, with the row's place among the ranks in its last bits. The sorted
keys are then nearly in the order sought, and insertion mends the rest.
"""

import numpy as np

from clustval.geometry.neighbors.nearest_kernels import offer
from clustval.geometry.tags import Tags
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel
from clustval.runtime.threads import blocks

CACHED_CELLS = 2**15
BARRED = 2**63 - 1  # the key of a row in the query's own group


class LongLists:
    def __init__(self, ranks: Ints) -> None:
        self.by_place = ranks.argsort(kind="stable")
        self.places, self.mask = self.by_place.argsort(), 2 ** len(ranks).bit_length() - 1

    def fill(self, block: Floats, tags: Tags, asking: Tags, rows: Ints, reaches: Floats) -> None:
        """Fill blank answers, given the distances from each query to all rows."""
        size = min(rows.shape[1], block.shape[1])
        for some in blocks(len(block), CACHED_CELLS // block.shape[1]):
            keys = np.empty(block[some].shape, np.int64)
            _make_keys(block, some.start, tags, asking, self.places, self.mask, keys)
            keys.partition(size - 1)
            keys[:, :size].sort()
            _read_keys(
                block, some.start, tags, asking, self.by_place, self.mask, keys, rows, reaches
            )


@kernel
def _make_keys(
    block: Floats, first: int, tags: Tags, asking: Tags, places: Ints, mask: int, keys: Ints
) -> None:
    groups, cores, _ = tags
    for q in range(first, first + len(keys)):
        group, core, line, out = asking.groups[q], asking.cores[q], block[q], keys[q - first]
        for row in range(len(line)):
            bits = np.float64(max(line[row], core, cores[row])).view(np.int64)
            out[row] = BARRED if groups[row] == group else bits & (BARRED ^ mask) | places[row]


@kernel
def _read_keys(
    block: Floats,
    first: int,
    tags: Tags,
    asking: Tags,
    by_place: Ints,
    mask: int,
    keys: Ints,
    rows: Ints,
    reaches: Floats,
) -> None:
    """Offer the sorted keys, and those after them that agree with the last in the leading bits."""
    _, cores, ranks = tags
    last = min(rows.shape[1], keys.shape[1]) - 1
    for q in range(first, first + len(keys)):
        line = keys[q - first]
        most = min(line[last] | mask, BARRED - 1)
        for place in range(len(line)):
            if line[place] <= most:
                row = by_place[np.uint64(line[place] & mask)]
                reach = max(block[q, np.uint64(row)], asking.cores[q], cores[np.uint64(row)])
                offer(rows, reaches, q, min(place, last), row, reach, ranks)
