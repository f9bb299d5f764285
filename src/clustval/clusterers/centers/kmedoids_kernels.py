"""The seeds of k-medoids, and FasterPAM's swaps.

`ranks` has each row's two nearest medoids, and `reaches` their distances.
"""

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel, summing_kernel
from clustval.runtime.simd import smaller

LEAST_GAIN = 1e-12  # of the cost, so that rounding cannot swap to and fro


@summing_kernel
def draw_seeds(matrix: Floats, weights: Floats, draws: Floats, seeds: Ints) -> int:
    """Draw rows in proportion to their cost so far, and take the best of a few each time.

    Return how many were found, which is too few once no row has any cost.
    """
    n = len(matrix)
    nearest, ends = np.full(n, np.inf), np.empty(n)
    for step in range(len(seeds)):
        total, least = 0.0, np.inf
        for row in range(n):
            total += weights[row] * nearest[row] if step else weights[row]
            ends[row] = total
        if total == 0:
            return step
        for draw in draws[step]:
            trial, cost = 0, 0.0
            for row in range(n - 1):  # np.searchsorted is slow to compile
                trial += ends[row] <= draw * total
            for row in range(n):
                cost += weights[row] * smaller(nearest[row], matrix[trial, row])
            if cost < least or least == np.inf:
                seeds[step], least = trial, cost
        for row in range(n):
            nearest[row] = smaller(nearest[row], matrix[seeds[step], row])
    return len(seeds)


@kernel
def rank_medoids(matrix: Floats, medoids: Ints, changed: int, ranks: Ints, reaches: Floats) -> None:
    """Bring both up to date after the medoid `changed` was replaced, or with -1 fill them."""
    for row in range(len(matrix)):
        first, stop = changed, changed + 1
        if changed < 0 or ranks[0, row] == changed or ranks[1, row] == changed:
            first, stop = 0, len(medoids)
            reaches[0, row], reaches[1, row], ranks[0, row] = np.inf, np.inf, 0
        for place in range(first, stop):
            distance = matrix[medoids[place], row]
            if distance < reaches[0, row]:
                ranks[1, row], reaches[1, row] = ranks[0, row], reaches[0, row]
                ranks[0, row], reaches[0, row] = place, distance
            elif distance < reaches[1, row]:
                ranks[1, row], reaches[1, row] = place, distance


@kernel
def swap_pass(
    matrix: Floats, weights: Floats, medoids: Ints, ranks: Ints, reaches: Floats, last_swap: int
) -> int:
    """Try each row in place of each medoid. Return the last row swapped in, or -1 for none.

    The rows after `last_swap` were tried on these very medoids, unless one has changed since.
    """
    n, k, latest, is_stale = len(matrix), len(medoids), -1, True
    losses, changes, cost = np.zeros(k), np.zeros(k), 0.0
    closer = np.zeros(n, np.int64)
    for candidate in range(n):
        if latest < 0 and candidate == last_swap:
            break
        if is_stale:
            losses[:], cost, is_stale = 0.0, 0.0, False
            for row in range(n):
                losses[ranks[0, row]] += weights[row] * (reaches[1, row] - reaches[0, row])
                cost += weights[row] * reaches[0, row]
        if reaches[0, candidate] == 0 or weights[candidate] == 0:
            continue
        # Listing the few rows that matter needs no branch, which would often be mispredicted.
        distances, seconds, count, shared = matrix[candidate], reaches[1], 0, 0.0
        for row in range(n):
            closer[count] = row
            count += distances[row] < seconds[row]
        for place in range(k):
            changes[place] = losses[place]
        for place in range(count):
            row = closer[place]
            nearer = min(distances[row] - reaches[0, row], 0.0)
            shared += weights[row] * nearer
            changes[ranks[0, row]] += weights[row] * (distances[row] - seconds[row] - nearer)
        best = 0
        for place in range(k):
            best = place if changes[place] < changes[best] else best
        if changes[best] + shared < -LEAST_GAIN * cost:
            medoids[best], latest, is_stale = candidate, candidate, True
            rank_medoids(matrix, medoids, best, ranks, reaches)
    return latest
