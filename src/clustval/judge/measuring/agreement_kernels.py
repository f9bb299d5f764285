"""The adjusted Rand index of many pairs of labelings."""

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel


@kernel
def adjusted_rand_table(
    firsts: Ints,
    seconds: Ints,
    first_pairs: Floats,
    second_pairs: Floats,
    max_ratio: float,
    counts: Ints,
    out: Floats,
) -> None:
    """Fill out[a, b] for the labelings firsts[a] and seconds[b], unless their grain is too unlike.

    `first_pairs` and `second_pairs` count the pairs of rows that each labeling puts together.
    `counts` is a table of zeros with room for the labels of any two, and is left so.
    """
    n = firsts.shape[1]
    for a in range(len(firsts)):
        for b in range(len(seconds)):
            one, other = first_pairs[a], second_pairs[b]
            if max(one, other) > max_ratio * min(one, other):
                continue
            first, second, together = firsts[a], seconds[b], 0
            for row in range(n):
                together += counts[first[row], second[row]]
                counts[first[row], second[row]] += 1
            for row in range(n):
                counts[first[row], second[row]] = 0
            chance, most = one * other / (n * (n - 1) / 2), (one + other) / 2
            out[a, b] = (together - chance) / (most - chance) if most > chance else 1.0
