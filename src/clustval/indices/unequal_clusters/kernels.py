"""How near the mirror image of a row comes to the members of its cluster."""

import math

from clustval.geometry.distances.euclidean_kernels import square_between
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.compile import kernel


@kernel
def mirror_gaps(values: Floats, mirrored: Floats, starts: Ints, stops: Ints, gaps: Floats) -> None:
    """Fill the mean distance from each image to the two nearest of the rows in its range."""
    for image in range(len(gaps)):
        first = second = math.inf
        for row in range(starts[image], stops[image]):
            square = square_between(mirrored, image, values, row)
            first, second = min(first, square), min(second, max(first, square))
        gaps[image] = (math.sqrt(first) + math.sqrt(second if second < math.inf else first)) / 2
