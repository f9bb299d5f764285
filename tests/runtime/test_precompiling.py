"""Kernels are compiled ahead and side by side, and a failure of that costs only time."""

import importlib
import sys

import numpy as np
import pytest
from numba import typeof

from clustval.runtime import precompiling
from clustval.runtime.compile import kernel
from clustval.runtime.precompiling import Variant, numba_type
from clustval.runtime.settings import Settings

SOURCE = """
from clustval.runtime.compile import kernel

@kernel
def doubled(x):
    return 2 * x
"""


@pytest.fixture
def variants(tmp_path, monkeypatch):
    (tmp_path / "ahead.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "ahead", raising=False)
    listed = [Variant("ahead:doubled", [name]) for name in ("int64", "float64", "float32")]
    monkeypatch.setattr(precompiling, "variants", lambda job: listed)
    yield listed
    del sys.modules["ahead"]


def test_the_written_types_are_those_of_the_values():
    frozen = np.zeros((2, 2), np.float32, order="F")
    frozen.flags.writeable = False
    written = [None, "int64 1 C", "float32 2 F readonly", "boolean", "none"]
    assert numba_type(written) == typeof((np.arange(3), frozen, True, None))


def test_what_another_process_compiles_is_loaded_here(variants, monkeypatch):
    queue = precompiling.deque(variants)
    precompiling._hand_over(precompiling._taken(queue, precompiling.deque()))
    doubled = importlib.import_module("ahead").doubled
    assert not precompiling.missing("all")
    assert (doubled(2), doubled(1.5), len(doubled.stats.cache_hits)) == (4, 3.0, 2)


def test_all_is_compiled_even_if_no_process_can_start(variants, monkeypatch):
    monkeypatch.setattr("joblib.externals.loky.ProcessPoolExecutor", None)
    assert precompiling.missing("all") == variants
    precompiling.compile_all(variants, Settings(n_jobs=2))
    assert not precompiling.missing("all")


def test_the_command_compiles_once(variants, command):
    said = [command("compile", "--n-jobs", "1").out for _ in range(2)]
    assert said == ["Compiled 3 kernels.\n", "All is compiled already.\n"]


def test_the_command_says_if_nothing_can_be_kept(variants, command, monkeypatch):
    monkeypatch.setattr("clustval.runtime.kernel_cache.can_keep", lambda _: False)
    outcome = command("compile")
    assert outcome.status == 2
    assert "NUMBA_CACHE_DIR" in outcome.err


def test_a_kernel_inside_another_takes_keywords_and_constants():
    @kernel
    def scaled(x, factor=2):
        return x * factor

    @kernel
    def both(x):
        return scaled(x) + scaled(x, factor=10) + scaled(x, 100)

    assert both(1.5) == 168
    assert not scaled.signatures
