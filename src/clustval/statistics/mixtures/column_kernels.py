"""The distinct values of one column, and how its weight is spread over them."""

from clustval.runtime.arrays import Floats
from clustval.runtime.compile import kernel, summing_kernel


@kernel
def merge_ties(ordered: Floats, masses: Floats) -> int:
    """Move each distinct value that has any mass to the front, with all of it. Count them."""
    count = 0
    for i in range(len(ordered)):
        if count and ordered[i] == ordered[count - 1]:
            masses[count - 1] += masses[i]
        elif masses[i] > 0:
            ordered[count], masses[count] = ordered[i], masses[i]
            count += 1
    return count


@summing_kernel
def variance_and_lead(distinct: Floats, masses: Floats) -> tuple[float, float]:
    """Return the variance, and by what share the commonest value leads the next."""
    total = mean = variance = first = second = 0.0
    for i in range(len(masses)):
        total += masses[i]
        if masses[i] > second:
            first, second = max(first, masses[i]), min(first, masses[i])
    for i in range(len(masses)):
        mean += masses[i] / total * distinct[i]
    for i in range(len(masses)):
        variance += masses[i] / total * (distinct[i] - mean) ** 2
    return variance, (first - second) / total
