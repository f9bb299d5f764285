import numpy as np
import pytest
from numba import njit

from clustval.runtime import simd


def every_operation(table, out):
    a, b = simd.load(table, (0, 1)), simd.load(table[1], 2)
    mixed = (a + b) * 3 - 2 / b
    mixed += simd.filled(1.5) * a
    simd.store(out, (0, 0), mixed)
    simd.store(out, (1, 0), simd.sqrt(simd.absolute(a)))
    simd.store(out, (2, 0), simd.minimum(a, b) - simd.maximum(a, 0.0))
    simd.store(out, (3, 0), simd.where_less(a, b, 7, b))
    folds = simd.total(a), simd.least(a), simd.greatest(a)
    scalars = simd.smaller(table[0, 0], 0.1), simd.larger(table[0, 0], 0)
    return folds + scalars, (simd.any_less(a, folds[1]), simd.any_less(a, folds[1] + 1e-9))


def test_compiled_lanes_do_what_their_bodies_say():
    compiled = njit(every_operation)
    for seed in range(20):
        table, out = np.random.default_rng(seed).normal(size=(2, 11)), np.empty((2, 4, simd.LANES))
        folds, found = compiled(table, out[0])
        assert folds == pytest.approx(every_operation(table, out[1])[0])
        assert found == (False, True)
        np.testing.assert_array_equal(*out)


def test_bounds_checks_cover_the_last_lane():
    add_up = njit(boundscheck=True)(lambda row, first: simd.total(simd.load(row, first)))
    assert add_up(np.ones(10), 2) == simd.LANES
    with pytest.raises(IndexError):
        add_up(np.ones(10), 3)
