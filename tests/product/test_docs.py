"""The manual's and the docstrings' examples run, and the reference names all that is public."""

import doctest
import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

import clustval as cv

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
def test_docstring_examples_hold(module):
    failed, attempted = doctest.testmod(importlib.import_module(module))
    assert attempted
    assert not failed


def test_every_public_name_exists_and_is_documented():
    pages = (ROOT / "docs" / name for name in ("api.md", "architecture.md"))
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    assert all(getattr(cv, name) for name in cv.__all__)
    assert [name for name in cv.__all__ if not re.search(rf"\b{name}\b", text)] == []
