"""A description of clusters as plain values, from which a page can be drawn without the rows."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from clustval.report.profiles import ProfiledColumn


@dataclass(frozen=True)
class Trait:
    """A column, or one `level` of it, that sets a cluster apart.

    `effect` is its distance from all rows in standard deviations, of the ranks if it is skewed.
    It is 0 for a cluster that lies in the middle of a column which parts the others.
    `share` is `value` as a number, if its kind is "share".
    """

    column: str
    level: str | None
    kind: str
    value: str
    usual: str
    effect: float
    share: float = 0.0

    def __str__(self) -> str:
        name = self.column if self.level is None else f"{self.column}: {self.level}"
        if self.kind == "share":
            return f"{name} in {self.value} (overall {self.usual})"
        usual = f"median {self.usual}" if self.kind == "median" else self.usual
        return f"{name}{' at' * name[-1:].isdigit()} {self.value} (overall {usual})"


@dataclass(frozen=True)
class Marker:
    """A gene, with the share of the cluster's cells, and of the others, that have it."""

    name: str
    inside: float
    outside: float


@dataclass(frozen=True)
class Rule:
    """A condition on the columns, in words and in SQL.

    `precision` is the share of the rows that meet it which are in the cluster, and `recall` the
    share of the cluster that meets it.
    """

    text: str
    sql: str
    precision: float
    recall: float


@dataclass(frozen=True)
class ClusterDescription:
    """One cluster.

    Attributes
    ----------
    label, name, sentence
        Its label as text, a short name that no other cluster has, and what it is.
    size, share
        Its rows, and their share of the weight of all.
    traits, other_traits
        What sets it apart, among the columns that were clustered on and among the rest.
    keywords, markers
        The words of its texts, and the genes of its cells, that set it apart.
    rule
        The condition that finds most of it, if one does.
    members, examples
        The names and the texts of its most central rows. Nothing else quotes a row.
    """

    label: str
    name: str
    sentence: str
    size: int
    share: float
    traits: tuple[Trait, ...] = ()
    other_traits: tuple[Trait, ...] = ()
    keywords: tuple[str, ...] = ()
    markers: tuple[Marker, ...] = ()
    rule: Rule | None = None
    members: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class Description:
    """What each cluster is.

    Attributes
    ----------
    clusters, profiles
        One for each cluster, and one for each of the columns that differ most between them.
    n_profiled, sampled_rows
        How many columns and categories were compared, and on how many rows if not on all.
    sql, rule_accuracy
        An expression that gives each row a cluster by rules, and the share that it gets right.
    quoted
        The columns that `members` and `examples` come from.
    weightiest
        A sentence on the cluster that holds far more of a total than of the rows, if one does.
    is_blank
        Whether no column, text or gene was there to describe the clusters by.
    """

    clusters: tuple[ClusterDescription, ...]
    profiles: tuple[ProfiledColumn, ...] = ()
    n_profiled: int = 0
    sampled_rows: int | None = None
    sql: str | None = None
    rule_accuracy: float | None = None
    quoted: tuple[str, ...] = ()
    weightiest: str = ""
    is_blank: bool = False

    def without_quotes(self) -> "Description":
        """Leave out the names and the texts of rows."""
        clusters = tuple(replace(each, members=(), examples=()) for each in self.clusters)
        return replace(self, clusters=clusters, quoted=())

    def to_dict(self) -> dict[str, Any]:
        """Return it as strict JSON takes it."""
        record = asdict(self)
        for column in record["profiles"]:
            column["values"] = [None if math.isnan(v) else v for v in column["values"]]
        return record

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Description":
        profiles = (
            {**each, "values": [math.nan if v is None else v for v in each["values"]]}
            for each in record["profiles"]
        )
        parts = {
            "clusters": [_cluster(each) for each in record["clusters"]],
            "profiles": [ProfiledColumn(**_frozen(each)) for each in profiles],
        }
        return cls(**_frozen({**record, **parts}))


def _cluster(record: Mapping[str, Any]) -> ClusterDescription:
    kinds = {"traits": Trait, "other_traits": Trait, "markers": Marker}
    parts: dict[str, Any] = {
        field: [kind(**each) for each in record[field]] for field, kind in kinds.items()
    }
    parts["rule"] = record["rule"] and Rule(**record["rule"])
    return ClusterDescription(**_frozen({**record, **parts}))


def _frozen(record: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(each) if isinstance(each, list) else each for key, each in record.items()}
