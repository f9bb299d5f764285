"""From whatever a user gives a study to validated data sets."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from clustval.data.labels import unknown_rows
from clustval.data.partition import Partition
from clustval.data.points import Points
from clustval.datasets import CASE_STUDIES, KINDS, LabelledData, case_study, generate
from clustval.datasets.labelled import count_clusters
from clustval.runtime.arrays import Ints
from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError, require_choice, unknown
from clustval.runtime.settings import Settings
from clustval.tables import read_labels, read_table

# With one true cluster every candidate is equally wrong, so these tell no index from another.
CLUSTERED_KINDS = tuple(kind for kind in KINDS if kind not in ("one_shape", "no_clusters"))
TABLE_ENDINGS = (
    ".csv",
    ".tsv",
    ".xlsx",
    ".xls",
    ".parquet",
    ".arff",
    ".jsonl",
    ".dta",
    ".sav",
    ".h5ad",
)


class Given(NamedTuple):
    """A data set as the user gave it."""

    name: str
    kind: str
    X: Any
    levels: Iterable[Any]
    path: str | None = None


@dataclass(frozen=True, eq=False)
class StudySet:
    """A validated data set, with each valid labelling as numbers from 0, and -1 for noise.

    Rows of unknown truth are -1 as well, and `n_unknown` counts those of the first labelling.
    """

    name: str
    kind: str
    points: Points
    levels: tuple[Ints, ...]
    n_unknown: int
    path: str | None

    @cached_property
    def ks(self) -> list[int]:
        return list(map(count_clusters, self.levels))


def gather(data: Any, truth: str, n_sets: int, seed: int) -> Iterator[Given]:
    """Yield the sets of a folder, file, kind or case study, of a mapping, or of a list of these."""
    if isinstance(data, str) and not os.path.exists(data):
        yield from (_pair(each.name, each) for each in _generated(data, n_sets, seed))
    elif isinstance(data, str | os.PathLike):
        yield from _read(Path(data), truth)
    elif isinstance(data, LabelledData):
        yield _pair(data.name, data)
    elif isinstance(data, Mapping):
        yield from (_pair(str(name), each) for name, each in data.items())
    elif isinstance(data, Iterable) and not hasattr(data, "shape"):
        for position, each in enumerate(data):
            if isinstance(each, str | os.PathLike | LabelledData):
                yield from gather(each, truth, n_sets, seed)
            else:
                yield _pair(f"set {position}", each)
    else:
        raise InputError("A study takes a folder of tables, or a list of (X, labels) pairs.")


def _generated(name: str, n_sets: int, seed: int) -> list[LabelledData]:
    require_choice("folder, file or kind of data", name, [*CASE_STUDIES, *KINDS])
    if name in CASE_STUDIES:
        return case_study(name, random_state=seed)
    return [generate(name, random_state=seed * n_sets + each) for each in range(n_sets)]


def _pair(name: str, item: Any) -> Given:
    if isinstance(item, LabelledData):
        return Given(name, item.kind, item.points, item.levels)
    if not isinstance(item, tuple | list) or len(item) < 2:
        raise InputError(f"{name} must be a pair (X, labels). For one set, pass [(X, labels)].")
    return Given(name, "own", item[0], item[1:])


def _read(path: Path, truth: str) -> Iterator[Given]:
    """Read each table under a folder. Its kind is the name of the folder that it lies in."""
    if not path.exists():
        raise InputError(f"There is no folder or file {str(path)!r}.")
    files = table_files(path)
    if not files:
        raise InputError(f"There are no tables in {path}.")
    for file in files:
        table = read_table(file)
        pattern = re.compile(rf"{re.escape(truth)}(_\d+)?", re.IGNORECASE)
        columns = list(filter(pattern.fullmatch, table.columns))
        if not columns:
            error = unknown("column of true labels", truth, table.columns)
            raise InputError(f"{file}: {error} Name the column with {setting('truth')}.")
        inside = Path(file.name) if file == path else file.relative_to(path)
        name = Path(str(inside).removesuffix(".gz")).with_suffix("").as_posix()
        levels = [read_labels(table, column) for column in columns]
        real = file.resolve()
        yield Given(name, real.parent.name, table.select(ignore=columns), levels, str(real))


def table_files(path: Path) -> list[Path]:
    """Return the file, or the tables under the folder."""
    return [path] if path.is_file() else sorted(filter(_is_table, path.rglob("[!.~]*")))


def _is_table(path: Path) -> bool:
    return path.is_file() and path.name.lower().removesuffix(".gz").endswith(TABLE_ENDINGS)


def prepare(
    givens: Iterable[Given],
    validate: Callable[[Given], tuple[Points, list[Partition]]],
    max_rows: int | None,
    settings: Settings,
) -> list[StudySet]:
    """Validate every set before any work starts, and cut the larger ones to `max_rows`."""
    sets = []
    for given in givens:
        try:
            points, truths = validate(given)
        except InputError as error:
            raise InputError(f"{given.name}: {error}") from None
        levels, is_unknown = [each.codes for each in truths], unknown_rows(truths[0].labels)
        if max_rows and len(points) > max_rows:
            rows = np.sort(settings.rng().choice(len(points), max_rows, replace=False))
            points, levels = points.take(rows), [level[rows] for level in levels]
            is_unknown = is_unknown[rows]
        if any(np.count_nonzero(level >= 0) < 2 for level in levels):
            raise InputError(f"{given.name} has fewer than two labelled rows.")
        n_unknown = int(is_unknown.sum())
        sets.append(StudySet(given.name, given.kind, points, tuple(levels), n_unknown, given.path))
    if not sets:
        raise InputError("There are no data sets to study.")
    name, times = Counter(each.name for each in sets).most_common(1)[0]
    if times > 1:
        raise InputError(f"{times} data sets are named {name!r}. Give each its own name.")
    return sets
