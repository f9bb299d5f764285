"""The manual's and the docstrings' examples run, and the reference names all that is public."""

import doctest
import importlib
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import clustval as cv
from clustval.clusterers.registry import CLUSTERERS
from clustval.indices.registry import INDICES
from scripts import api_reference

ROOT = Path(__file__).parents[2]
SOURCE = Path(cv.__file__).parent
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = {
    page.name: code
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (code := "\n".join(BLOCK.findall(page.read_text(encoding="utf-8"))))
}
DOCTESTED = [
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts)
    for path in sorted(SOURCE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, tmp_path, monkeypatch):
    # In a process of its own, since examples register indices and start clusters.
    monkeypatch.setenv("MPLBACKEND", "agg")
    command = [sys.executable, "-c", PAGES[page]]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("module", DOCTESTED)
def test_docstring_examples_hold(module, monkeypatch):
    for registry in (INDICES, CLUSTERERS):  # some examples register their own
        monkeypatch.setattr(registry, "_entries", {each.name: each for each in registry})
    failed, attempted = doctest.testmod(importlib.import_module(module))
    assert attempted
    assert not failed


def test_the_api_reference_is_that_of_the_docstrings():
    stored = api_reference.PAGE.read_text(encoding="utf-8")
    assert stored == api_reference.page(), "run: python scripts/api_reference.py"
    assert [name for name in cv.__all__ if f"### {name}\n" not in stored] == []


def test_every_public_function_has_its_sections():
    names = [(module, name) for module in (cv, cv.plots, cv.datasets) for name in module.__all__]
    for function in filter(inspect.isfunction, (getattr(*each) for each in names)):
        sections = set(re.findall(r"(\w+)\n-{3,}\n", inspect.getdoc(function)))
        assert {"Returns", "Examples"} <= sections, function
        assert "Parameters" in sections or not inspect.signature(function).parameters
