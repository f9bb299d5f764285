"""Which clusters may have the least mean distance from a row.

Let Z be the squared distance from the row to a random member. The mean distance, E sqrt(Z), lies
between the distance to the centre and sqrt(E Z), and the nearer to the latter the less Z varies.
A row's *ceiling* is its least E Z over the other clusters.
"""

import math
from typing import NamedTuple

import numpy as np

from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.compile import inner_step, summing_kernel
from clustval.runtime.simd import smaller

SLACK = 1e-9
SINGLE_ROUNDING = 24 * float(np.finfo(np.float32).eps)  # of a variance, for each column


class Extents(NamedTuple):
    """For each cluster, what its rows' distances to its centre are like."""

    spreads: Floats  # their mean square
    radii: Floats  # the greatest
    unevenness: Floats  # the standard deviation of their squares, over the spread
    top_shares: Floats  # no less than the share of the spread that lies along any one axis


class Contest(NamedTuple):
    """A block of rows. Tables have a line for each cluster, and `counts` adds up the `marks`."""

    squares: Floats
    ceilings: Floats
    marks: Bools
    counts: Ints


@summing_kernel
def mark_by_extents(contest: Contest, labels: Ints, slack: Floats, extents: Extents) -> None:
    """Given the squared distances to the centres, fill in the rest of a contest that is all 0."""
    squares, ceilings, marks, counts = contest
    k, n = squares.shape
    for i in range(n):
        squares[labels[i], i] = ceilings[i] = np.inf
    for cluster in range(k):
        for i in range(n):
            ceilings[i] = smaller(ceilings[i], squares[cluster, i] + extents.spreads[cluster])
    for i in range(n):
        ceilings[i] = ceilings[i] * (1 + SLACK) + slack[i]
    for cluster in range(k):
        spread, radius = extents.spreads[cluster], extents.radii[cluster]
        top = math.sqrt(extents.top_shares[cluster] * spread)
        for i in range(n):
            square = squares[cluster, i]
            if square <= ceilings[i]:
                deviation = 2 * top * math.sqrt(square + slack[i])
                deviation += spread * extents.unevenness[cluster]
                is_open = not _exceeds(square, spread, radius, deviation, ceilings[i])
                marks[cluster, i] = is_open
                counts[i] += is_open


@summing_kernel
def list_contested(
    contest: Contest,
    cluster: int,
    values: Floats,
    center: Floats,
    unit: float,
    places: Ints,
    out: Floats,
) -> int:
    """List the rows that mark this cluster among others, with their offsets from its centre."""
    count, scale = 0, 1 / unit
    for i in range(len(values)):
        if contest.marks[cluster, i] and contest.counts[i] > 1:
            for axis in range(len(center)):
                out[np.uint64(count), axis] = (values[i, axis] - center[axis]) * scale
            places[count] = i
            count += 1
    return count


@summing_kernel
def unmark_by_variance(
    contest: Contest,
    cluster: int,
    places: Ints,
    offsets: Floats,
    products: Floats,
    skew: Floats,
    extents: Extents,
) -> None:
    """Var Z is 4 u'(Σu - E y|y|²) + Var |y|², for the offsets u of the row and y of the members.

    `products` holds Σu. All are float32, in units of the root of the spread.
    """
    spread, radius = extents.spreads[cluster], extents.radii[cluster]
    base, rounding = extents.unevenness[cluster] ** 2, SINGLE_ROUNDING * (len(skew) + 8)
    for j in range(len(places)):
        i, total = places[j], np.float32(0)
        for axis in range(len(skew)):
            total += offsets[j, axis] * (products[j, axis] - skew[axis])
        square = contest.squares[cluster, i]
        variance = 4 * total + base + rounding * (square / spread + base)
        if _exceeds(square, spread, radius, spread * math.sqrt(variance), contest.ceilings[i]):
            contest.marks[cluster, i] = False
            contest.counts[i] -= 1


@inner_step
def _exceeds(square: float, spread: float, radius: float, deviation: float, ceiling: float) -> bool:
    """Whether (E sqrt Z)² must exceed the ceiling. Overflow and 0/0 give NaN, which does not.

    At a given mean and deviation it is least if Z has two values, one as low as the radius allows.
    """
    to_center = math.sqrt(square)
    inward = min(to_center, radius)
    room = spread + inward * (2 * to_center - inward)  # from that low value to the mean
    odds = (deviation / room) ** 2
    least = (odds * (to_center - inward) + math.sqrt(square + spread + odds * room)) / (1 + odds)
    return np.inf > least * least > ceiling
