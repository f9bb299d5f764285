"""A few rules that reproduce the clusters: the leaves of a small decision tree."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from clustval.describing.profiles import Groups
from clustval.describing.records import Rule
from clustval.describing.tree import Node, Split
from clustval.report.profiles import ProfiledColumn
from clustval.report.wording import as_year
from clustval.runtime.arrays import Bools, Floats, Ints

LEAVES_PER_CLUSTER = (1, 1.5, 2, 3)
# The share of rows that a longer set of rules must put right: at all, and for each further rule.
LEAST_GAIN, GAIN_PER_RULE = 0.015, 0.006
MAX_MOVED = 0.004  # the share of rows that a round threshold may move across it
_LITERAL = re.compile(r"0|-?[1-9]\d{0,17}|True|False|TRUE|FALSE")  # stored as no text


@dataclass(frozen=True)
class Condition:
    """A number in (low, high], or a category that is, or is not, among `levels`."""

    column: str
    low: float = -math.inf
    high: float = math.inf
    levels: tuple[str, ...] = ()
    is_excluded: bool = False
    takes_gaps: bool = False

    def __and__(self, later: "Condition") -> "Condition":
        takes_gaps = self.takes_gaps and later.takes_gaps
        if not self.levels:
            low, high = max(self.low, later.low), min(self.high, later.high)
            return Condition(self.column, low, high, takes_gaps=takes_gaps)
        if self.is_excluded and later.is_excluded:
            return replace(self, levels=self.levels + later.levels, takes_gaps=takes_gaps)
        return later if self.is_excluded else self

    @property
    def text(self) -> str:
        if self.levels:
            words = f"is {'not ' * self.is_excluded}{' or '.join(self.levels)}"
        else:
            bounds = {
                "above": self.low,
                "but at most" if self.low > -math.inf else "at most": self.high,
            }
            said = (f"{w} {v:,.15g}" for w, v in bounds.items() if math.isfinite(v))
            words = as_year(" ".join(said), self.column)
        return f"{self.column} {words}{' (or missing)' * self.takes_gaps}"

    def sql(self, are_codes: bool) -> str:
        name = '"' + self.column.replace('"', '""') + '"'
        if self.levels:
            values = ", ".join(self.levels if are_codes else map(_string, self.levels))
            test = f"{name} {'NOT ' * self.is_excluded}IN ({values})"
        else:
            bounds = {">": self.low, "<=": self.high}
            tests = (f"{name} {sign} {v:.15g}" for sign, v in bounds.items() if math.isfinite(v))
            test = " AND ".join(tests)
        return f"({test} OR {name} IS NULL)" if self.takes_gaps else test


@dataclass(frozen=True, eq=False)
class _Leaf:
    conditions: dict[str, Condition]
    rows: Ints
    cluster: int


@dataclass(frozen=True, eq=False)
class RuleSet:
    """Each cluster's main rule, all the rules as one SQL expression, and how often it is right."""

    main: Sequence[Rule | None]
    sql: str
    accuracy: float


def find_rules(
    frame: pd.DataFrame, features: Sequence[ProfiledColumn], groups: Groups, labels: Sequence[Any]
) -> RuleSet | None:
    """Return the fewest rules on these features that do nearly as well as more would."""
    grower, best, accuracy = _Grower(frame, features, groups), list[_Leaf](), 0.0
    for ratio in LEAVES_PER_CLUSTER:
        leaves = grower.leaves(math.ceil(ratio * np.count_nonzero(groups.sizes)))
        right = sum(grower.counts(leaf.rows)[leaf.cluster] for leaf in leaves) / groups.totals.sum()
        needed = LEAST_GAIN + GAIN_PER_RULE * (len(leaves) - len(best))
        if right > accuracy + needed or _n_clusters(leaves) > _n_clusters(best):
            best, accuracy = leaves, float(right)
    if len(best) < 2:
        return None
    main: list[Rule | None] = [None] * groups.k
    lines = []
    for leaf in sorted(best, key=lambda leaf: (leaf.cluster, -grower.counts(leaf.rows).max())):
        if leaf.cluster < groups.k:
            rule, label = grower.rule(leaf), str(labels[leaf.cluster])
            main[leaf.cluster] = main[leaf.cluster] or rule
            are_numbers = all(_LITERAL.fullmatch(str(each)) for each in labels)
            lines.append(f"  WHEN {rule.sql} THEN {label if are_numbers else _string(label)}")
    return RuleSet(main, "\n".join(["CASE", *lines, "END"]), accuracy)


class _Grower:
    """Grows trees, and reads them off with round thresholds, by which the rows are then counted."""

    def __init__(
        self, frame: pd.DataFrame, features: Sequence[ProfiledColumn], groups: Groups
    ) -> None:
        self.frame, self.features, self.groups = frame, features, groups
        self.gaps = [frame[each.column].isna().to_numpy() for each in features]
        self.values = [_values(frame[each.column], each) for each in features]
        ranks = np.array([np.unique(each, return_inverse=True)[1] for each in self.values])
        # Small clusters weigh more than their due, or they would get no rule.
        self.root = Node(ranks, groups.codes, groups.weights / np.sqrt(groups.totals[groups.codes]))

    def counts(self, rows: Ints) -> Floats:
        return self.groups.take(rows).totals

    def leaves(self, most: int) -> list[_Leaf]:
        splits = self.root.grown(max(most, 2), max_depth=max(4, math.ceil(math.log2(most)) + 1))
        return list(self._walk(splits, self.root, {}, np.arange(len(self.groups.codes))))

    def rule(self, leaf: _Leaf) -> Rule:
        counts, conditions = self.counts(leaf.rows), leaf.conditions.values()
        return Rule(
            " and ".join(each.text for each in conditions),
            " AND ".join(each.sql(self._holds_codes(each)) for each in conditions),
            float(counts[leaf.cluster] / counts.sum()),
            float(counts[leaf.cluster] / self.groups.totals[leaf.cluster]),
        )

    def _holds_codes(self, condition: Condition) -> bool:
        levels = self.frame[condition.column].dropna().unique() if condition.levels else ()
        return all(_LITERAL.fullmatch(str(level)) for level in levels)

    def _walk(
        self, splits: dict[Node, Split], node: Node, conditions: dict[str, Condition], rows: Ints
    ) -> Iterator[_Leaf]:
        whole = _Leaf(conditions, rows, int(self.counts(rows).argmax()))
        split, leaves = splits.get(node), list[_Leaf]()
        if split and (sides := self._split(split.place, split.rank, rows)):
            for child, (condition, is_met) in zip(split.children, sides):
                earlier = conditions.get(name := condition.column)
                narrower = {**conditions, name: earlier & condition if earlier else condition}
                leaves += self._walk(splits, child, narrower, rows[is_met])
        yield from leaves if _n_clusters(leaves) > 1 else [whole]

    def _split(self, place: int, rank: int, rows: Ints) -> list[tuple[Condition, Bools]]:
        feature, values = self.features[place], self.values[place][rows]
        is_low, name = self.root.ranks[place, rows] <= rank, feature.column
        if is_low.all() or not is_low.any():
            return []
        if feature.level is not None:
            low = Condition(name, levels=(feature.level,), is_excluded=True)
            high, cut = Condition(name, levels=(feature.level,)), 0.0
        else:
            cut = _round_cut(np.sort(values), int(is_low.sum()))
            low, high = Condition(name, high=cut), Condition(name, low=cut)
        is_low, gaps = values <= cut, self.gaps[place]
        if is_low.all() or not is_low.any():
            return []
        gaps_are_low = self.values[place][gaps.argmax()] <= cut
        return [
            (replace(low, takes_gaps=bool(gaps.any() and gaps_are_low)), is_low),
            (replace(high, takes_gaps=bool(gaps.any() and not gaps_are_low)), ~is_low),
        ]


def _n_clusters(leaves: Sequence[_Leaf]) -> int:
    return len({leaf.cluster for leaf in leaves})


def _values(column: pd.Series, feature: ProfiledColumn) -> Floats:
    if feature.level is not None:
        codes, levels = column.factorize()
        return np.array([*(str(each) == feature.level for each in levels), False], float)[codes]
    values = column.to_numpy(float, na_value=np.nan)
    return np.where(np.isnan(values), feature.usual, values)


def _round_cut(ascending: Floats, n_low: int) -> float:
    """Return the roundest number that about `n_low` of the values do not exceed."""
    slack = int(MAX_MOVED * len(ascending))
    low = float(ascending[n_low - 1 - min(slack, n_low // 20)])
    high = float(ascending[n_low + min(slack, (len(ascending) - n_low) // 20)])
    middle = float(ascending[n_low - 1] / 2 + ascending[n_low] / 2)
    top = math.floor(math.log10(max(abs(low), abs(high)))) + 1
    for digits in range(-top, 15 - top):
        for cut in (round(middle, digits), round(low, digits)):
            if low <= cut < high and (ascending[n_low - 1] <= cut or slack):
                return cut + 0.0
    return float(f"{low:.15g}")


def _string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
