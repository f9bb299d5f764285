"""The search of `nearest_kernels` for hundreds of neighbours, by sorting in place of insertion.

NumPy selects and sorts plain numbers several times as fast as it finds their order. So a *key*
holds the leading bits of a reach, with the row's place among the ranks in its last bits. The sorted
keys are then nearly in the order sought, and insertion mends the rest.
"""

import numpy as np

from clustval.geometry.neighbors.nearest_kernels import offer, square
from clustval.geometry.tags import Tags
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel
from clustval.runtime.simd import LANES, filled, load, sqrt, store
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


@kernel
def search_long_shortlists(
    values: Floats,
    tags: Tags,
    queries: Floats,
    asking: Tags,
    shortlists: Ints,
    rows: Ints,
    reaches: Floats,
) -> None:
    """Like `nearest_kernels.search_shortlists`, with the same sums.

    A sum in column order cannot be split over lanes, so each lane holds a query. Together they
    measure the union of their shortlists, since long lists of nearby queries overlap.
    """
    _, cores, ranks = tags
    width, end = shortlists.shape[1], rows.shape[1] - 1
    slots, union = np.full(len(values), -1), np.empty(LANES * width, np.int64)
    packet, lengths = np.zeros((values.shape[1], LANES)), np.empty((len(union) + 3, LANES))
    for first in range(0, len(queries), LANES):
        stop, count = min(first + LANES, len(queries)), 0
        for q in range(first, stop):
            for axis in range(len(packet)):
                packet[axis, q - first] = queries[q, axis]
            for place in range(width):
                row = shortlists[q, place]
                if row >= 0 and slots[row] < 0:
                    slots[row], union[count] = count, row
                    count += 1
        _measure_packet(packet, values, union[:count], lengths)
        for q in range(first, stop):
            for place in range(width):
                row = shortlists[q, place]
                if row >= 0:
                    reach = max(lengths[slots[row], q - first], asking.cores[q], cores[row])
                    offer(rows, reaches, q, min(place, end), row, reach, ranks)
        for slot in range(count):
            slots[union[slot]] = -1


@kernel
def _measure_packet(packet: Floats, values: Floats, union: Ints, lengths: Floats) -> None:
    last = len(union) - 1
    # Four sums at once, since each addition waits for the one before.
    for slot in range(0, last + 1, 4):
        i, j = np.uint64(union[slot]), np.uint64(union[min(slot + 1, last)])
        k, m = np.uint64(union[min(slot + 2, last)]), np.uint64(union[min(slot + 3, last)])
        a = b = c = d = filled(0.0)
        for axis in range(len(packet)):
            x = load(packet, (axis, 0))
            a, b = a + square(x - values[i, axis]), b + square(x - values[j, axis])
            c, d = c + square(x - values[k, axis]), d + square(x - values[m, axis])
        for step, squares in enumerate((a, b, c, d)):
            store(lengths, (slot + step, 0), sqrt(squares))
