"""Arrays that start on a cache line. NumPy's may not, and lanes that straddle two are slower."""

import math

import numpy as np

from clustval.runtime.arrays import Floats

LINE_BYTES = 64


def aligned_zeros(*shape: int) -> Floats:
    size = math.prod(shape)
    roomy = np.zeros(size + LINE_BYTES // 8)
    first = -roomy.ctypes.data % LINE_BYTES // 8
    return roomy[first : first + size].reshape(shape)
