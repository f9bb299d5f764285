"""What the simulator cannot tell: that the kernels compile, and to what. This needs no GPU."""

import re
from types import SimpleNamespace

import numba
import pytest
from numba import float64, int64, types

pytest.importorskip("numba_cuda")
pytestmark = pytest.mark.skipif(numba.config.ENABLE_CUDASIM, reason="the simulator is on")

HOPPER = (9, 0)
FLOATS, MATRIX, INTS = float64[::1], float64[:, ::1], int64[::1]
LAYERS = float64[:, :, ::1]
SIGNATURES = {
    "reduce_pairs": (MATRIX, FLOATS, INTS, int64, int64, int64, float64, LAYERS),
    "search_rows": (
        *(MATRIX, FLOATS, types.Tuple((INTS, FLOATS, INTS))),
        *(MATRIX, types.Tuple((INTS, FLOATS, FLOATS)), INTS),
        *(int64, int64, int64[:, :, ::1], LAYERS),
    ),
    "weigh_rows": (MATRIX, FLOATS, int64, MATRIX, float64, MATRIX),
    "sum_pulls": (MATRIX, int64, MATRIX, MATRIX, float64[:, :, :, ::1]),
}


@pytest.fixture(scope="module")
def ptx():
    from numba import cuda

    from clustval.geometry.gpu import kernels

    with pytest.MonkeyPatch.context() as patch:
        # numba asks the card what to compile inner functions for.
        card = SimpleNamespace(compute_capability=HOPPER)
        patch.setattr("numba.cuda.dispatcher.get_current_device", lambda: card)
        return {
            name: cuda.compile_ptx(getattr(kernels, name).py_func, types.void(*given), cc=HOPPER)[0]
            for name, given in SIGNATURES.items()
        }


@pytest.mark.parametrize("name", SIGNATURES)
def test_sums_stay_in_registers_and_shared_memory_fits(name, ptx):
    assert ".target sm_90" in ptx[name]
    assert "ld.local" not in ptx[name]
    assert sum(map(int, re.findall(r"\.shared .*\.b8 \S+\[(\d+)\]", ptx[name]))) <= 48 * 1024


def test_the_lengths_that_decide_ties_are_not_fused(ptx):
    assert re.search(r"fma\.rn\.f64\s+\S+, (\S+), \1, 0d0+;\s+add\.f64", ptx["search_rows"])
