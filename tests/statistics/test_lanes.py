import numpy as np
import pytest
from numba import njit

from clustval.kernels import lanes


def every_operation(table, out):
    a, b = lanes.load(table, (0, 1)), lanes.load(table[1], 2)
    mixed = (a + b) * 3 - 2 / b
    mixed += lanes.filled(1.5) * a
    lanes.store(out, (0, 0), mixed)
    lanes.store(out, (1, 0), lanes.sqrt(lanes.absolute(a)))
    lanes.store(out, (2, 0), lanes.minimum(a, b) - lanes.maximum(a, 0.0))
    lanes.store(out, (3, 0), lanes.where_less(a, b, 7, b))
    folds = lanes.total(a), lanes.least(a), lanes.greatest(a)
    scalars = lanes.smaller(table[0, 0], 0.1), lanes.larger(table[0, 0], 0)
    return folds + scalars, (lanes.any_less(a, folds[1]), lanes.any_less(a, folds[1] + 1e-9))


def test_compiled_lanes_do_what_their_bodies_say():
    compiled = njit(every_operation)
    for seed in range(20):
        table, out = np.random.default_rng(seed).normal(size=(2, 11)), np.empty((2, 4, lanes.LANES))
        folds, found = compiled(table, out[0])
        assert folds == pytest.approx(every_operation(table, out[1])[0])
        assert found == (False, True)
        np.testing.assert_array_equal(*out)


def test_bounds_checks_cover_the_last_lane():
    add_up = njit(boundscheck=True)(lambda row, first: lanes.total(lanes.load(row, first)))
    assert add_up(np.ones(10), 2) == lanes.LANES
    with pytest.raises(IndexError):
        add_up(np.ones(10), 3)
