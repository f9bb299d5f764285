"""The pairs of consensus clustering, with a bit for each resample."""

import numpy as np

from clustval.runtime.arrays import Ints
from clustval.runtime.compile import inner_step, kernel

TILE = 1024  # rows whose bits stay in cache


@inner_step
def _count_bits(word: int) -> int:
    """Add up neighbouring bits, then pairs, and so on. The word is not negative."""
    word -= (word >> 1) & 0x5555555555555555
    word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333)
    word = (word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F
    word += word >> 8
    word += word >> 16
    return (word + (word >> 32)) & 0x7F


@kernel
def count_ambiguous(bits: Ints, start: int, stop: int, low: float, high: float) -> tuple[int, int]:
    """Of these rows' pairs with later ones, count the ambiguous and those ever drawn."""
    n_words, n_planes, n = bits.shape
    differ = np.empty(TILE, np.int64)
    both, together = np.empty(TILE, np.int32), np.empty(TILE, np.int32)
    ambiguous = seen = 0
    for i in range(start, stop):
        for first in range(i + 1, n, TILE):
            size = min(TILE, n - first)
            both[:], together[:] = 0, 0
            for word in range(n_words):
                differ[:] = 0
                for plane in range(1, n_planes):
                    own, others = bits[word, plane, i], bits[word, plane, first:]
                    for j in range(size):
                        differ[j] |= own ^ others[j]
                own, others = bits[word, 0, i], bits[word, 0, first:]
                for j in range(size):
                    both[j] += _count_bits(own & others[j])
                    together[j] += _count_bits(own & others[j] & ~differ[j])
            for j in range(size):
                consensus = together[j] / max(both[j], np.int32(1))
                ambiguous += (consensus > low) & (consensus <= high)
                seen += both[j] > 0
    return ambiguous, seen
