"""Whatever happens to the cache, a kernel gives the value that its present source gives."""

import ast
import importlib.util
import linecache
import sys
from pathlib import Path

import pytest
from numba.core import caching

from clustval.runtime import kernel_cache

KERNEL = """
from clustval.runtime.compile import kernel

@kernel
def shifted(x):
    return x + {}
"""


def forget_sources():
    linecache.clearcache()
    for name in ("_source", "_imports", "_imports_checksum"):
        getattr(kernel_cache, name).cache_clear()


@pytest.fixture
def package(tmp_path, monkeypatch):
    """Write modules where the cache looks for the package's."""
    monkeypatch.setattr(kernel_cache, "_ROOT", tmp_path)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr("sys.dont_write_bytecode", True)

    def write(name, text):
        path = tmp_path / "clustval" / f"{name}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        forget_sources()
        return path

    yield write
    forget_sources()


@pytest.fixture
def run(package, monkeypatch):
    """Import and call a kernel as a new process would. Return its value, and if it was cached."""
    written = {}

    def run(shift):
        if shift not in written:
            written[shift] = package("sample", KERNEL.format(shift))
        spec = importlib.util.spec_from_file_location("clustval.sample", written[shift])
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, spec.name, module)
        spec.loader.exec_module(module)
        return module.shifted(0), bool(module.shifted.stats.cache_hits)

    return run


def test_the_second_run_compiles_nothing(run):
    assert [run(1), run(1)] == [(1, False), (1, True)]


def test_a_failed_write_does_not_revive_old_code(run, tmp_path):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    run(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", full_disk)
        assert run(20) == (20, False)
    assert [run(20), run(20)] == [(20, False), (20, True)]
    assert not list(tmp_path.rglob("*.tmp"))


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-50], lambda data: data[:900] + b"junk" + data[904:]],
)
def test_a_damaged_file_is_replaced(run, tmp_path, damage):
    run(1)
    (path,) = tmp_path.rglob("*.nbc")
    path.write_bytes(damage(path.read_bytes()))
    assert [run(1), run(1)] == [(1, False), (1, True)]


def test_a_folder_in_place_of_the_file_costs_only_time(run, tmp_path):
    run(1)
    (path,) = tmp_path.rglob("*.nbc")
    path.unlink()
    path.mkdir()
    assert run(1) == (1, False)


def test_editing_an_imported_file_compiles_again(run, package):
    package("runtime/compile", "from clustval.limits import LIMIT")
    package("limits", "LIMIT = 1")
    run(1)
    package("limits", "LIMIT = 2")
    assert run(1) == (1, False)


@pytest.mark.parametrize(
    "line",
    [
        "from clustval.room.b import VALUE",
        "from clustval.room import (\n    a,  # (first)\n    b,\n)",
        "from clustval.room import a, \\\n    b",
        "import clustval.room.b as b",
        "if True:\n    from clustval.room import b as other",
        "from clustval.hall import VALUE",
    ],
)
def test_every_form_of_import_is_followed_even_in_a_circle(package, line):
    package("hall/__init__", "from clustval.room.b import VALUE")
    package("room/b", "from clustval.user import x\nVALUE = 1")
    package("user", line)
    assert "clustval.room.b" in kernel_cache._dependencies("clustval.user")


def test_the_search_finds_every_import_in_the_package():
    root = kernel_cache._ROOT
    for path in (root / "clustval").rglob("*.py"):
        expected = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path} has a relative import"
                expected |= {node.module, *(f"{node.module}.{each.name}" for each in node.names)}
            elif isinstance(node, ast.Import):
                expected |= {each.name for each in node.names}
        module = ".".join(path.relative_to(root).with_suffix("").parts)
        assert set(filter(kernel_cache._source, expected)) <= kernel_cache._imports(module)


@pytest.mark.parametrize("has_other_folder", [False, True])
def test_a_warm_cache_is_read_where_nothing_can_be_written(
    run, monkeypatch, tmp_path, has_other_folder
):
    def refuse(locator):
        if not (has_other_folder and isinstance(locator, caching.UserWideCacheLocator)):
            raise PermissionError

    run(1)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert run(1) == (1, True)
