"""A short name and a sentence for each cluster, made by rule from what sets it apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from clustval.describing.records import ClusterDescription, Trait
from clustval.report.wording import percent
from clustval.runtime.errors import counted, listed

VERY_FROM = {"mean": 1.6, "median": 1.3}  # standard deviations; ranks reach only 1.73
MAX_SAID = 3
MOST_PERCENT = 60  # as it is written
UNDESCRIBED = "nothing but its place among the other rows describes it"
WEIGHTY = 0.2  # a cluster's share of a total, less its share of the rows


class Total(NamedTuple):
    """A column that adds up, such as sales, and each cluster's share of its sum."""

    column: str
    shares: list[float]


def weightiest(clusters: Sequence[ClusterDescription], total: Total) -> str:
    cluster, share = max(zip(clusters, total.shares), key=lambda pair: pair[1] - pair[0].share)
    if share - cluster.share < WEIGHTY:
        return ""
    return (
        f"Cluster {cluster.label} counts for most: its {percent(cluster.share)} of the rows make "
        f"{percent(share)} of {total.column}."
    )


def named(
    clusters: Sequence[ClusterDescription], total: Total | None, by_columns: bool, has_any: bool
) -> tuple[ClusterDescription, ...]:
    """Fill in the names and sentences.

    `by_columns` says that the columns which were clustered on mean something to a reader, and
    `has_any` that some column does.
    """
    if len(clusters) == 1 and clusters[0].share > 1 - 1e-9:
        return (replace(clusters[0], name="All rows", sentence="100% of rows, undivided."),)
    parts = [_parts(each, by_columns) for each in clusters]
    shortest = 2 if by_columns else 3
    names = [", ".join(each[:shortest]) for each in parts]
    for length in range(shortest + 1, shortest + 3):
        keys = [frozenset(name.lower().split(", ")) for name in names]  # in any order
        repeats = Counter(keys)
        names = [
            name if repeats[key] == 1 else ", ".join(each[:length])
            for name, key, each in zip(names, keys, parts)
        ]
    plain = "Near the average" if by_columns and has_any else None
    names = [
        name or plain or f"Group of {counted(c.size, 'row')}" for name, c in zip(names, clusters)
    ]
    counts = Counter(names)
    totals = [""] * len(clusters)
    if total:
        totals = [f"{percent(share)} of {total.column}" for share in total.shares]
    return tuple(
        replace(
            each,
            name=name if counts[name] == 1 else f"{name} ({each.label})",
            sentence=_sentence(each, own, by_columns, has_any),
        )
        for each, name, own in zip(clusters, names, totals)
    )


def _parts(cluster: ClusterDescription, by_columns: bool) -> list[str]:
    """Return what could go into a name, best first."""
    own, others = (list(map(_phrase, each)) for each in (cluster.traits, cluster.other_traits))
    if by_columns and own:
        return _opening(own, cluster.traits)
    if cluster.keywords:
        return list(cluster.keywords)
    if cluster.markers:
        kinds = [each.level for each in cluster.other_traits[:1] if each.level and _is_most(each)]
        first, *genes = [each.name for each in cluster.markers]
        return [": ".join([*kinds, first]), *genes]
    return _opening(others or own, cluster.other_traits or cluster.traits)


def _opening(phrases: list[str], traits: Sequence[Trait]) -> list[str]:
    """Start with a capital, unless the first word is the user's own."""
    if not phrases or (traits[0].level is not None and _is_most(traits[0])):
        return phrases
    return [phrases[0][0].upper() + phrases[0][1:], *phrases[1:]]


def _is_most(trait: Trait) -> bool:
    return round(100 * trait.share) >= MOST_PERCENT


def _phrase(trait: Trait) -> str:
    is_high = trait.effect > 0
    if trait.kind == "date":
        return f"{'late' if is_high else 'early'} {trait.column}"
    if trait.level is not None:
        return f"{'' if _is_most(trait) else 'often '}{trait.column}: {trait.level}"
    if trait.kind == "share":
        usual = ("with" if _is_most(trait) else "often") if is_high else "less often"
        return f"{'no' if trait.share == 0 else usual} {trait.column}"
    if trait.effect == 0:
        return f"middling {trait.column}"
    very = "very " * (abs(trait.effect) >= VERY_FROM[trait.kind])
    return f"{very}{'high' if is_high else 'low'} {trait.column}"


def _sentence(cluster: ClusterDescription, total: str, by_columns: bool, has_any: bool) -> str:
    size = ", ".join(filter(None, [f"{percent(cluster.share)} of rows", total]))
    traits = cluster.traits if by_columns else cluster.other_traits or cluster.traits
    if by_columns and traits:
        what = f"typically {listed(traits[:MAX_SAID])}"
    elif cluster.keywords:
        what = "about " + listed(f"\u201c{word}\u201d" for word in cluster.keywords)
    elif cluster.markers:
        first, *others = cluster.markers
        shares = f"in {percent(first.inside)} of its cells and {percent(first.outside)} of others"
        what = (
            f"marked by the genes {listed([f'{first.name} ({shares})', *(e.name for e in others)])}"
        )
    elif traits or (traits := cluster.other_traits):
        what = f"typically {listed(traits[:MAX_SAID])}"
    else:
        what = "nothing that is known of its rows sets it far apart" if has_any else UNDESCRIBED
    return f"{size}; {what}."
