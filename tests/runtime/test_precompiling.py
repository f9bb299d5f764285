"""Kernels are compiled ahead and side by side, and a failure of that costs only time."""

import importlib
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pytest
from numba import njit, typeof

import clustval as cv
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
    sys.modules.pop("ahead", None)


def test_the_written_types_are_those_of_the_values():
    frozen = np.zeros((2, 2), np.float32, order="F")
    frozen.flags.writeable = False
    written = [None, "int64 1 C", "float32 2 F readonly", "boolean", "none"]
    assert numba_type(written) == typeof((np.arange(3), frozen, True, None))


def test_each_listed_kernel_exists_and_takes_its_arguments():
    for variant in precompiling.variants("all"):
        function = getattr(variant.kernel, "py_func", variant.kernel)
        assert function.__code__.co_argcount == len(variant.signature), variant.name


def test_what_another_process_compiles_is_loaded_here(variants):
    with precompiling._helpers(1) as (helper,):
        precompiling._hand_over(helper, iter(variants))
        helper.stdin.close()  # as when this process is killed
        assert helper.wait(60) == 0
    doubled = importlib.import_module("ahead").doubled
    assert not precompiling.missing("all")
    assert (doubled(2), doubled(1.5), len(doubled.stats.cache_hits)) == (4, 3.0, 2)


@pytest.mark.parametrize("executable", ["/nowhere/python", "an-app", None])
def test_all_is_compiled_even_if_no_process_can_start(variants, monkeypatch, executable):
    monkeypatch.setattr(sys, "executable", executable)
    assert precompiling.missing("all") == variants
    precompiling.compile_all(variants, Settings(n_jobs=2))
    assert not precompiling.missing("all")


def test_ctrl_c_ends_the_helpers_at_once(variants, monkeypatch):
    def interrupted(_):
        raise KeyboardInterrupt

    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1]
    )
    monkeypatch.setattr(Variant, "compile", interrupted)
    with pytest.raises(KeyboardInterrupt):
        precompiling.compile_all(variants, Settings(n_jobs=2))
    assert started[0].wait(60) != 0


@pytest.mark.parametrize(("parent", "is_shared"), [(None, True), (object(), False)])
def test_a_worker_starts_no_processes_of_its_own(variants, monkeypatch, parent, is_shared):
    shared = []
    monkeypatch.setattr("multiprocessing.parent_process", lambda: parent)
    monkeypatch.setattr(precompiling, "_sharing", lambda each, _: nullcontext(shared.extend(each)))
    monkeypatch.setattr(precompiling, "FEWEST_TO_SHARE", 1)
    monkeypatch.setattr(precompiling, "_begun", set())
    precompiling.prepare("choose", Settings(n_jobs=2))
    assert bool(shared) == is_shared


def test_helpers_start_before_the_block_and_end_with_its_error(variants, monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1]
    )
    monkeypatch.setattr("multiprocessing.parent_process", lambda: None)
    monkeypatch.setattr(precompiling, "FEWEST_TO_SHARE", 1)
    monkeypatch.setattr(precompiling, "_begun", set())
    with pytest.raises(cv.InputError), precompiling.preparing("score", Settings(n_jobs=2)):
        cv.read_table("no such file.csv")
    assert started[0].wait(60) != 0


def test_a_low_silhouette_does_not_compile_all_of_choose(monkeypatch):
    monkeypatch.setattr(precompiling, "_begun", set())
    X = np.random.default_rng(0).normal(size=(60, 2))
    assert "hardly separated" in repr(cv.evaluate(X, np.arange(60) % 2, "silhouette"))
    assert not precompiling._begun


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


def test_kernels_and_other_users_of_numba_can_call_the_same_functions():
    def smallest(x):
        return min(np.logaddexp(x, x), np.ones(2)[1])

    for compiled in (kernel(smallest), njit(smallest), kernel(smallest)):
        assert (compiled(0.0), compiled(9.0)) == pytest.approx((np.log(2), 1))
