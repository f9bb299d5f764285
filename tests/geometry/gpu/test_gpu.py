"""The GPU's checks, the errors without one, and arrays that are not NumPy's."""

import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace

import numba
import numpy as np
import pytest

import clustval as cv
from clustval.runtime.device import require_gpu

X = np.random.default_rng(0).normal(size=(30, 3))
LABELS = np.arange(30) % 3


def has_gpu():
    try:
        require_gpu()
    except cv.InputError:
        return False
    return True


def test_values_agree_with_the_cpu():
    # numba reads this setting when it is imported, hence a new process.
    simulator = {} if has_gpu() else {"NUMBA_ENABLE_CUDASIM": "1"}
    checks = Path(__file__).with_name("device_checks.py")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", checks]
    done = subprocess.run(command, env=os.environ | simulator, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_cpu_loads_nothing_of_the_gpu():
    script = (
        "import sys, numpy as np, clustval as cv\n"
        "X = np.random.default_rng(0).normal(size=(30, 6))\n"
        "cv.evaluate(X, cv.cluster(X, 'fcm', 3), ['silhouette', 'ancv'])\n"
        "assert 'clustval.geometry.gpu' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.fixture
def no_simulator(monkeypatch):
    monkeypatch.setattr(numba.config, "ENABLE_CUDASIM", 0)


@pytest.mark.parametrize(
    "call",
    [
        lambda: cv.score(X, LABELS, "calinski_harabasz", device="cuda"),
        lambda: cv.cluster(X, "fcm", 3, device="cuda"),
        lambda: cv.choose(X, device="cuda"),
    ],
)
def test_without_the_extra_the_error_says_how_to_install_it(call, no_simulator, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    with pytest.raises(cv.InputError, match='pip install "numba-cuda'):
        call()


def test_without_a_gpu_the_error_says_so(no_simulator, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda", ModuleType("numba_cuda"))
    monkeypatch.setattr(numba, "cuda", SimpleNamespace(is_available=lambda: False), raising=False)
    with pytest.raises(cv.InputError, match="no NVIDIA GPU"):
        cv.score(X, LABELS, device="cuda")


class OnGpu:
    """Stands in for an array on a GPU, which NumPy cannot read."""

    def __init__(self, array):
        self.array, self.dtype = array, array.dtype

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")


class Tensor(OnGpu):
    def numpy(self, *, force):
        assert force
        return self.array


class CupyArray(OnGpu):
    def get(self):
        return self.array


class DlpackArray(OnGpu):
    __cuda_array_interface__ = None

    def __dlpack__(self, *, dl_device, **options):
        assert dl_device == (1, 0)  # the CPU
        return self.array.__dlpack__(**options)


def assert_read_alike(convert):
    weights, shares = 1.0 + LABELS, np.random.default_rng(0).dirichlet(np.ones(3), 30)
    expected = cv.score(X, LABELS, sample_weight=weights)
    assert cv.score(convert(X), convert(LABELS), sample_weight=convert(weights)) == expected
    assert cv.agreement(convert(LABELS), LABELS) == 1
    np.testing.assert_array_equal(cv.Partition(memberships=convert(shares)).memberships, shares)


@pytest.mark.parametrize("kind", [Tensor, CupyArray, DlpackArray])
def test_stand_ins_for_arrays_on_a_gpu(kind, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(Tensor=Tensor, bfloat16=object))
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(ndarray=CupyArray))
    assert_read_alike(kind)


def test_torch_tensors():
    torch = pytest.importorskip("torch")
    where = "cuda" if torch.cuda.is_available() else "cpu"
    assert_read_alike(lambda array: torch.as_tensor(array, device=where))
    learned = torch.tensor(X, dtype=torch.bfloat16, device=where, requires_grad=True)
    assert cv.score(learned, LABELS) == cv.score(learned.tolist(), LABELS)


def test_cupy_arrays():
    assert_read_alike(pytest.importorskip("cupy").asarray)
