"""The step of fuzzy c-means that follows each pass over the rows."""

from clustval.runtime.arrays import Floats
from clustval.runtime.compile import summing_kernel


@summing_kernel
def move_centers(centers: Floats, masses: Floats, offsets: Floats) -> float:
    """Move each centre that has any mass by its mean offset. Return the longest squared step."""
    longest = 0.0
    for cluster in range(len(centers)):
        if masses[cluster] > 0:
            squared = 0.0
            for axis in range(centers.shape[1]):
                step = offsets[cluster, axis] / masses[cluster]
                centers[cluster, axis] += step
                squared += step * step
            longest = max(longest, squared)
    return longest
