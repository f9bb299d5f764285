"""Cheng's local cores: the rows that come to represent their neighbourhoods."""

import math

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel


@kernel
def offer_cores(
    values: Floats, densities: Floats, hoods: Ints, sizes: Ints, cores: Ints, gaps: Floats
) -> None:
    """Offer each neighbourhood `hoods[i, :sizes[i]]` the core of its densest row, in turn.

    A row keeps the nearest core that it is offered. `cores` starts as -1, and `gaps`, each row's
    distance to its core, as infinity. A core is at distance 0 from itself, so it stays one.
    """
    for i in range(len(hoods)):
        densest = hoods[i, 0]
        for place in range(sizes[i]):
            if densities[hoods[i, place]] > densities[densest]:
                densest = hoods[i, place]
        if cores[densest] < 0:
            cores[densest] = densest
        core = cores[densest]
        for place in range(sizes[i]):
            row, square = hoods[i, place], 0.0
            for axis in range(values.shape[1]):
                square += (values[row, axis] - values[core, axis]) ** 2
            if math.sqrt(square) < gaps[row]:
                cores[row], gaps[row] = core, math.sqrt(square)
