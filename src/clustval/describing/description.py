"""Gathering everything that can be said about each cluster."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd

from clustval.data.dataset import Dataset
from clustval.describing.columns import count_columns, own_column, own_columns
from clustval.describing.keywords import keywords
from clustval.describing.layout import Drawn
from clustval.describing.markers import markers
from clustval.describing.naming import Total, named, weightiest
from clustval.describing.profiles import Groups, Profiles
from clustval.describing.records import ClusterDescription, Description, Marker
from clustval.describing.rules import RuleSet, find_rules
from clustval.report.wording import printable
from clustval.runtime.arrays import Ints
from clustval.selection.sampling import sample_rows
from clustval.tables.cells import text_of
from clustval.tables.remainder import NAMING, Remainder
from clustval.tables.roles import Role, words_of

PROFILED_CELLS, FEWEST_PROFILED, MAX_PROFILED = 5_000_000, 10_000, 200_000
READ_TEXTS, READ_CELLS, RULED_ROWS = 20_000, 4000, 10_000
MAX_TRAITS, MAX_OTHER_TRAITS, MAX_KEPT_COLUMNS = 4, 3, 24
MAX_MEMBERS, MAX_CODES, MAX_EXAMPLES, MAX_EXAMPLE_LENGTH = 10, 3, 3, 240
MAX_RULED_CLUSTERS = 30
FEWEST_DIMENSIONS = 16
# These match a name in the form that `words_of` gives it.
_DIMENSION = re.compile(r"(column|emb|embedding|dim|pc|pca|vec|feature|[efvx])? ?\d+")
_AMOUNT = re.compile(
    r"\b(spend|spent|spending|revenue|sales|turnover|monetary|amount|amt|mnt|purchases|profit)\b"
)
_NO_AMOUNT = re.compile(
    r"\b(score|rate|ratio|frequency|share|percent|pct|per|avg|average|mean|age|year|rating|index"
    r"|recency|days|trx|rank)\b|%"
)


@dataclass(frozen=True, eq=False)
class Describer:
    """Describes clusters from bounded samples of their rows.

    Attributes
    ----------
    labels, names
        Each row's cluster, or -1, and each cluster's label.
    drawn
        Returns the sample in which to look for the most central rows, if any are to be quoted.
    """

    data: Dataset
    labels: Ints
    names: Sequence[str]
    drawn: Callable[[], Drawn] | None = None

    def description(self) -> Description:
        groups, rules = self._all, self._rules()
        sizes = np.bincount(groups.codes, minlength=groups.k)
        words, genes = self._keywords(), self._markers()
        is_told = any(words) or any(genes) or bool(self.others.features)
        by_columns = self._are_readable or not is_told
        clusters = [
            ClusterDescription(
                label,
                "",
                "",
                int(sizes[place]),
                float(groups.totals[place] / groups.totals.sum()),
                tuple(self.own.traits(place, MAX_TRAITS)) if by_columns else (),
                tuple(self.others.traits(place, MAX_OTHER_TRAITS)),
                words[place],
                genes[place],
                rules.main[place] if rules else None,
            )
            for place, label in enumerate(self.names)
        ]
        shown = [self.own, self.others] if by_columns else [self.others]
        has_any = is_told or bool(self.own.features)
        total = self._total()
        described = named(clusters, total, by_columns, has_any)
        found = Description(
            described,
            tuple(column for each in shown for column in each.telling(MAX_KEPT_COLUMNS)),
            sum(len(each.features) for each in shown),
            len(self._profiled[0]) if self._n_profiled < len(self.data) else None,
            rules.sql if rules else None,
            rules.accuracy if rules else None,
            weightiest=weightiest(described, total) if total else "",
            is_blank=not has_any,
        )
        return self._with_quotes(found)

    @cached_property
    def own(self) -> Profiles:
        """Of the columns that were clustered on."""
        return Profiles.of(self._own_frame, self._profiled[1], self._remainder.dates)

    @cached_property
    def others(self) -> Profiles:
        """Of the other columns, but for those that name rows or hold their texts."""
        rows, groups = self._profiled
        columns = self._columns(*(role for role in Role if role not in (*NAMING, Role.TEXT)))
        frame = pd.DataFrame({name: each.iloc[rows].array for name, each in columns.items()})
        found = Profiles.of(frame, groups, self._columns(Role.DATE))
        return replace(found, features=[replace(e, is_clustered=False) for e in found.features])

    @property
    def _remainder(self) -> Remainder:
        return self.data.points.remainder or Remainder()

    def _columns(self, *roles: Role) -> dict[str, pd.Series]:
        """Return the other columns of these roles, those that the user named first."""
        columns = self._remainder.columns
        names = sorted(columns, key=lambda name: name not in self._remainder.named)
        return {name: columns[name].values for name in names if columns[name].role in roles}

    @cached_property
    def _all(self) -> Groups:
        return Groups.of(self.labels, self.data.weights, len(self.names))

    def _sample(self, size: int) -> tuple[Ints, Groups]:
        rows, weights = sample_rows(self.data, self.labels, size)
        return rows, Groups.of(self.labels[rows], weights, len(self.names))

    @cached_property
    def _n_profiled(self) -> int:
        width = count_columns(self.data.points) + len(self._remainder.columns)
        return min(max(FEWEST_PROFILED, PROFILED_CELLS // max(width, 1)), MAX_PROFILED)

    @cached_property
    def _profiled(self) -> tuple[Ints, Groups]:
        return self._sample(self._n_profiled)

    @cached_property
    def _own_frame(self) -> pd.DataFrame:
        return own_columns(self.data.points, self._profiled[0])

    @cached_property
    def _are_readable(self) -> bool:
        """Whether the columns mean something one by one, as those of an embedding do not."""
        names = self._own_frame.columns
        if len(names) and all(_DIMENSION.fullmatch(words_of(name)) for name in names):
            return len(names) < FEWEST_DIMENSIONS and not names[0].startswith("column")
        return bool(len(names))

    def _rules(self) -> RuleSet | None:
        is_narrow = len(self._own_frame.columns) < FEWEST_DIMENSIONS
        features = [each for each in self.own.telling(MAX_KEPT_COLUMNS) if each.kind != "date"]
        if not (features and (self._are_readable or is_narrow)):
            return None
        if not 1 < len(self.names) <= MAX_RULED_CLUSTERS:
            return None
        rows, groups = self._sample(RULED_ROWS)
        return find_rules(own_columns(self.data.points, rows), features, groups, self.names)

    def _total(self) -> Total | None:
        """Find the main sum, counting every row."""
        numbers = self._columns(Role.NUMBER)
        asked = [name for name in numbers if name in self._remainder.named]
        own = [each.column for each in self.own.features if each.kind in ("mean", "median")]
        amounts = [name for name in (*own, *numbers) if _AMOUNT.search(words_of(name))]
        for names in ([name for name in asked if name in amounts], asked, amounts):
            sums = {}
            for name in (name for name in names if not _NO_AMOUNT.search(words_of(name))):
                column = numbers[name] if name in numbers else own_column(self.data.points, name)
                values = column.to_numpy(float, na_value=0.0)
                if np.isfinite(values).all() and (found := self._all.sums(values)).min() >= 0:
                    sums[name] = found
            if sums := {name: each for name, each in sums.items() if each.any()}:
                name = max(sums, key=lambda name: sums[name].sum())
                return Total(name, (sums[name][:-1] / sums[name].sum()).tolist())
        return None

    @cached_property
    def _text_column(self) -> str | None:
        texts = self._columns(Role.TEXT)
        asked = [name for name in texts if name in self._remainder.named]
        lengths = {
            name: texts[name].iloc[:1000].dropna().astype(str).str.len().sum() for name in texts
        }
        return max(asked or texts, key=lengths.__getitem__, default=None)

    def _keywords(self) -> list[tuple[str, ...]]:
        if self._text_column is None:
            return [()] * len(self.names)
        rows, groups = self._sample(READ_TEXTS)
        return keywords(self._columns(Role.TEXT)[self._text_column].iloc[rows].tolist(), groups)

    def _markers(self) -> list[tuple[Marker, ...]]:
        if (matrix := self._remainder.matrix) is not None:
            rows, groups = self._sample(READ_CELLS)
            if (found := matrix.read(rows)) is not None:
                return markers(*found, groups)
        return [()] * len(self.names)

    def _name_column(self) -> tuple[str, pd.Series] | None:
        """Return the column that names the rows best: one that was asked for, or one of words."""
        columns = self._columns(*NAMING)
        index = getattr(self.data.points.original, "index", None)
        if isinstance(index, pd.Index) and index.dtype.kind == "O" and self._are_readable:
            columns.setdefault(str(index.name or "the index"), index.to_flat_index().to_series())
        asked = self._remainder.named
        ranked = sorted(columns.items(), key=lambda p: (p[0] not in asked, not _are_words(p[1])))
        if ranked and (ranked[0][0] in asked or _are_words(ranked[0][1]) or self._are_readable):
            return ranked[0]
        return None  # a barcode or a document's number adds nothing to genes or examples

    def _with_quotes(self, found: Description) -> Description:
        if self.drawn is None:
            return found
        sources = {}
        if naming := self._name_column():
            sources["members"] = *naming, MAX_MEMBERS if _are_words(naming[1]) else MAX_CODES
        if name := self._text_column:
            sources["examples"] = name, self._columns(Role.TEXT)[name], MAX_EXAMPLES
        clusters = list(found.clusters)
        central = self.drawn().central_rows(self.labels, len(clusters)) if sources else []
        for place, rows in enumerate(central):
            quotes: dict[str, Any] = {
                field: _quotes(column.iloc[rows[: 10 * most]], most)
                for field, (_, column, most) in sources.items()
            }
            clusters[place] = replace(clusters[place], **quotes)
        quoted = tuple(name for name, _, _ in sources.values())
        return replace(found, clusters=tuple(clusters), quoted=quoted)


def _are_words(column: pd.Series) -> bool:
    return bool(column.iloc[:200].astype(str).str.contains(r"\d").mean() < 0.5)


def _quotes(cells: pd.Series, most: int) -> tuple[str, ...]:
    texts = (" ".join(printable(text_of(cell)[:2000]).split()) for cell in cells.dropna().tolist())
    cut = (
        max(shorten(text, MAX_EXAMPLE_LENGTH, placeholder=" …"), text[:60] + "…", key=len)
        if len(text) > MAX_EXAMPLE_LENGTH
        else text
        for text in texts
    )
    return tuple(filter(None, dict.fromkeys(cut)))[:most]
