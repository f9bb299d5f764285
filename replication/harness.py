"""What the papers' modules share: the data folder, and tables of answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd


@dataclass(frozen=True)
class Folder:
    """Public benchmark sets, as gzipped CSV files with the columns x1..xd and label."""

    path: Path

    def load(self, name):
        """Return the points and labels of a set such as "papers/uci-iris". -1 labels noise."""
        frame = pd.read_csv(self.path / f"{name}.csv.gz")
        return frame.filter(regex=r"^x\d+$").to_numpy(float), frame["label"].to_numpy()

    def names(self, pattern):
        """Return the names that match a pattern such as "suite/*"."""
        paths = sorted(self.path.glob(f"{pattern}.csv.gz"))
        if not paths:
            raise FileNotFoundError(f"{self.path} has no {pattern}.csv.gz")
        return [each.relative_to(self.path).as_posix().removesuffix(".csv.gz") for each in paths]


@dataclass(frozen=True)
class Table:
    """Results. If `rows` is a generator, each row is printed as soon as it is ready."""

    title: str
    header: Sequence[str]
    rows: Iterable[Sequence[object]]
    note: str = ""

    def lines(self):
        """Yield the table as Markdown."""
        yield f"\n### {self.title}\n"
        yield _line(self.header)
        yield "|---" * len(self.header) + "|"
        yield from map(_line, self.rows)
        if self.note:
            yield f"\n{self.note}"


def beside(paper, ours):
    """Write one answer where the two agree, and paper/ours where not. None is no answer."""
    return _cell(ours) if paper == ours else f"{_cell(paper)}/{_cell(ours)}"


def _line(cells):
    return f"| {' | '.join(map(_cell, cells))} |"


def _cell(value):
    return "-" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)
