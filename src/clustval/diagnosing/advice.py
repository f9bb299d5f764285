"""What to do with each cluster of one labeling, and the labels that result."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from clustval.data.dataset import Clustering
from clustval.data.partition import Partition
from clustval.diagnosing.links import ClusterLinks, settled
from clustval.diagnosing.origin import is_from_outside
from clustval.diagnosing.repair import ClassMerging, Merging, Ruling, split
from clustval.diagnosing.rows import ExaminedRows
from clustval.indices.external.pair_counting import adjusted_rand
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.choices import Origin
from clustval.statistics.contingency import Contingency
from clustval.statistics.noise import assign_to_nearest

Action = Literal["keep", "merge", "split", "dissolve"]

FEWEST_ROWS = 5
SCATTERED = 0.1  # the share of its rows that a cluster must hold on to
NEAR_TIE = 0.01  # in agreement


class Advice(NamedTuple):
    """`neighbor` is the cluster to merge with, to be told from, or that takes most rows.

    `becomes` has its repaired labels.
    """

    action: Action
    becomes: tuple[int, ...]
    neighbor: int | None = None
    p_value: float = np.nan


@dataclass(frozen=True, eq=False)
class Findings:
    """The diagnosis of one labeling. Clusters are referred to by their codes in `partition`.

    `links` has the mean share of their links that two clusters have to each other.
    """

    partition: Partition
    advice: list[Advice]
    stabilities: Floats
    repaired: Ints
    doubtful: Bools
    links: dict[tuple[int, int], float]
    is_from_outside: bool

    @property
    def k(self) -> int:
        """The number of clusters after repair."""
        return int(self.repaired.max()) + 1


def most_agreed(findings: Mapping[str, Findings], agreements: Mapping[str, float]) -> str:
    """Name the labeling whose repair agrees best or, in a near tie, that needs the least repair."""
    least = max(agreements.values()) - NEAR_TIE  # NaN for a single labeling

    def merit(name: str) -> tuple[float, float]:
        kept = np.mean([each.action == "keep" for each in findings[name].advice])
        return float(kept), agreements[name]

    return max((name for name in findings if not agreements[name] < least), key=merit)


def mean_agreements(findings: list[Findings]) -> list[float]:
    """Return each repair's mean adjusted Rand index with the others, or NaN if it is alone."""
    table = np.zeros((len(findings), len(findings)))
    for a, b in combinations(range(len(findings)), 2):
        shared = Contingency.of(findings[a].repaired, findings[b].repaired)
        table[a, b] = table[b, a] = adjusted_rand(shared)
    return (table.sum(axis=1) / (len(findings) - 1 or np.nan)).tolist()


def examine(examined: ExaminedRows, partition: Partition, origin: Origin) -> Findings:
    """Dissolve, then split, then merge."""
    sample, codes, k = examined.sample, partition.codes, len(partition.names)
    given = codes[examined.rows]
    labels, is_dissolved = _without_dissolved(examined, given, k)
    pieces, owners, split_p_values = _pieces(examined, labels)
    is_outside = origin == "outside" or (
        origin == "auto" and is_from_outside(sample, examined.adjacency, given)
    )
    parts = sample, examined.adjacency, pieces, _given_pieces(given, pieces, owners)
    merging = ClassMerging(*parts, given, owners) if is_outside else Merging(*parts)
    rulings = merging.run()
    group_of = np.empty(len(owners), np.int64)
    for number, group in enumerate(sorted(merging.groups, key=lambda g: -len(merging.rows[g]))):
        group_of[list(merging.groups[group])] = number
    links = merging.piece_links
    of_pieces = _advice_for_pieces(links, rulings, owners, group_of)
    advice = []
    for cluster in range(k):
        own = np.flatnonzero(owners == cluster)
        becomes = tuple(np.unique(group_of[own]).tolist())
        if is_dissolved[cluster]:
            heirs = labels[examined.places[codes == cluster]]
            advice.append(Advice("dissolve", (), int(np.bincount(heirs).argmax())))
        elif len(becomes) > 1:
            advice.append(Advice("split", becomes, None, split_p_values[cluster]))
        else:
            advice.append(max((of_pieces[piece] for piece in own), key=_names_another))
    found = _settled_groups(examined, group_of[pieces])[examined.places]
    kept_as = np.array([each.becomes[0] if each.action == "keep" else -1 for each in advice])
    repaired = np.where(codes < 0, -1, np.where(kept_as[codes] < 0, found, kept_as[codes]))
    return Findings(
        partition,
        advice,
        np.where(partition.sizes < FEWEST_ROWS, np.nan, examined.stabilities(given, k)),
        repaired,
        (codes >= 0) & (labels[examined.places] != codes),
        _links_between_owners(links, owners),
        is_outside,
    )


def _without_dissolved(examined: ExaminedRows, given: Ints, k: int) -> tuple[Ints, Bools]:
    """Return settled labels for all rows, so that stray ones hide no border, and those that go.

    Unassigned rows join in, as leaving out the sparse ones would dig valleys in any cloud.
    """
    sizes = np.bincount(given[given >= 0], minlength=k)
    if sizes.max() < FEWEST_ROWS:  # none could take in the others, so let them merge
        return assign_to_nearest(examined.sample, given), sizes == 0
    is_small = np.append(sizes < FEWEST_ROWS, True)
    labels = assign_to_nearest(examined.sample, np.where(is_small[given], -1, given))
    labels = settled(examined.graph, labels)
    held = np.bincount(labels, minlength=k)
    is_dissolved = (held < np.maximum(FEWEST_ROWS, SCATTERED * sizes)) & (held < held.max())
    labels = assign_to_nearest(examined.sample, np.where(is_dissolved[labels], -1, labels))
    return labels, is_dissolved


def _pieces(examined: ExaminedRows, labels: Ints) -> tuple[Ints, Ints, dict[int, float]]:
    """Return each row's piece, each piece's cluster, and the p-value of each cluster's split."""
    sample, adjacency = examined.sample, examined.adjacency
    clusters, numbers = np.unique(labels, return_inverse=True)
    members = Clustering.of(sample, numbers).members()
    splits = [
        split(sample, adjacency, rows, len(members))
        for rows in sample.settings.track(members, "Looking inside clusters", len(members))
    ]
    pieces = np.empty(len(labels), np.int64)
    for piece, rows in enumerate(part for parts, _ in splits for part in parts):
        pieces[rows] = piece
    owners = clusters.repeat([len(parts) for parts, _ in splits])
    return pieces, owners, dict(zip(clusters.tolist(), (p_value for _, p_value in splits)))


def _given_pieces(given: Ints, pieces: Ints, owners: Ints) -> Ints:
    """Return the piece of each row's own label. Where there is no single one, it stays settled."""
    is_whole = np.bincount(owners, minlength=given.max() + 2) == 1
    return np.where((given >= 0) & is_whole[given], owners.searchsorted(given), pieces)


def _settled_groups(examined: ExaminedRows, groups: Ints) -> Ints:
    """Let the rows settle again between the merged clusters, but leave none of those empty."""
    moved = settled(examined.graph, groups)
    return moved if len(np.unique(moved)) == groups.max() + 1 else groups


def _advice_for_pieces(
    links: ClusterLinks, rulings: list[Ruling], owners: Ints, group_of: Ints
) -> list[Advice]:
    """A piece is judged by its first merge with another cluster, or else by its weakest border."""
    advice = [Advice("keep", (group,)) for group in group_of.tolist()]
    for ruling in sorted(rulings, key=lambda each: each.is_upheld * (2 - each.p_value)):
        for own, others in ((ruling.first, ruling.second), (ruling.second, ruling.first)):
            for piece in (each for each in own if advice[each].neighbor is None):
                if foreign := [each for each in others if owners[each] != owners[piece]]:
                    closest = max(foreign, key=lambda each: links.between[piece].get(each, 0.0))
                    advice[piece] = advice[piece]._replace(
                        action="keep" if ruling.is_upheld else "merge",
                        neighbor=int(owners[closest]),
                        p_value=ruling.p_value,
                    )
    return advice


def _names_another(advice: Advice) -> tuple[bool, bool]:
    return advice.action == "merge", advice.neighbor is not None


def _links_between_owners(links: ClusterLinks, owners: Ints) -> dict[tuple[int, int], float]:
    found: dict[tuple[int, int], float] = {}
    for a, others in links.between.items():
        for b in others:
            if (pair := (int(owners[a]), int(owners[b])))[0] < pair[1]:
                share = others[b] * (1 / links.volumes[a] + 1 / links.volumes[b]) / 2
                found[pair] = max(found.get(pair, 0.0), share)
    return found
