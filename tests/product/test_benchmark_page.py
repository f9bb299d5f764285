import ast
from pathlib import Path

import pytest

from benchmarks import page, suites


@pytest.mark.parametrize(
    "suite", sorted(Path(suites.__file__).parent.glob("[a-z]*.py")), ids=lambda p: p.stem
)
def test_a_suite_replaces_its_own_table_and_nothing_else(suite):
    heading = page.heading(ast.get_docstring(ast.parse(suite.read_text("utf-8"))))
    before = page.PATH.read_text("utf-8")
    after = page.with_table(page.with_table(before, heading, ["| old |"]), heading, ["| new |"])
    assert f"{heading}\n\n{page.HEADER}\n| new |\n\n" in after
    assert "| old |" not in after
    assert after.count(page.HEADER) >= before.count(page.HEADER)

    def prose(text):
        return [line for line in text.splitlines() if line and not line.startswith("|")]

    assert prose(after) == prose(before)
