"""A description of clusters as cards, tables and sections. Nothing here needs the rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clustval.describing.records import ClusterDescription, Description
from clustval.report.profiles import profile_grid
from clustval.report.records import Card, Cell, Grid, Section
from clustval.report.style import MAX_CLUSTERS, colour
from clustval.report.wording import NOTHING, percent
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.caller import either
from clustval.runtime.errors import counted, listed

UNSTABLE_BELOW, STABLE_FROM = 0.6, 0.75
MANY_ON_BORDERS, FEWEST_ROWS = 0.3, 10
USEFUL_RULE = 0.5  # the least precision, and the least recall, of a rule that a card shows
MAX_PROFILED_CLUSTERS = 30
STABILITY = (
    "Stability says how well a cluster comes back when the analysis is repeated on part of the "
    f"rows: 1 is perfectly, from {STABLE_FROM} it is stable, and below {UNSTABLE_BELOW} it should "
    "not be relied on."
)


@dataclass(frozen=True, eq=False)
class Grouping:
    """Many clusters under a few headings: each one's group, and what the groups are."""

    parents: Ints
    groups: Description
    origin: str


def cards(
    description: Description, stability: Floats | None = None, doubtful: Floats | None = None
) -> list[Card]:
    """Return a card for each cluster. `doubtful` is the share of its rows that lie on a border."""
    return [
        _card(
            _with_keys_named(cluster, description),
            colour(place),
            None if stability is None else float(stability[place]),
            0.0 if doubtful is None else float(doubtful[place]),
        )
        for place, cluster in enumerate(description.clusters[:MAX_CLUSTERS])
    ]


def description_grid(
    description: Description, facts: Mapping[str, Floats], most: int = MAX_CLUSTERS
) -> Grid:
    """Return a row for each of the first clusters, with these facts and its name."""
    clusters = description.clusters[:most]
    largest = max(each.size for each in clusters)
    columns = {
        "cluster": [Cell(each.label, colour=colour(n)) for n, each in enumerate(clusters)],
        "rows": [Cell(f"{each.size:,}", bar=each.size / largest) for each in clusters],
        **{name: [Cell(figure(v)) for v in values] for name, values in facts.items()},
        "name": [Cell(each.name) for each in clusters],
    }
    k = len(description.clusters)
    rest = f" The report and {either('.clusters', '--json')} have more." * (most < MAX_CLUSTERS)
    caption = f"These are the first {len(clusters)} of {k:,}.{rest}" if len(clusters) < k else ""
    return Grid(list(columns), list(zip(*columns.values())), caption, (0, len(columns) - 1))


def description_sections(
    description: Description, stability: Floats | None = None
) -> list[Section]:
    """Return all that can be shown without a picture."""
    return [cards_section(description, cards(description, stability)), *tables(description)]


def cards_section(description: Description, found: Sequence[Card]) -> Section:
    return Section("The clusters", _meaning(found), found, notice=notice(description))


def overview(description: Description, found: Sequence[Card], grouping: Grouping) -> Section:
    """List the groups, before their clusters."""
    rows = []
    for place, group in enumerate(grouping.groups.clusters):
        members = [card for card, parent in zip(found, grouping.parents) if parent == place]
        rows.append(
            [
                Cell(f"{group.label}. {group.name}", colour=colour(place)),
                Cell(percent(group.share)),
                Cell(f"{len(members):,}"),
                Cell(f"{sum(each.tone == 'bad' for each in members):,}"),
            ]
        )
    header = ["Group", "Rows", "Clusters", "Unstable"][: 3 + any(each.tone for each in found)]
    grid = Grid(header, [row[: len(header)] for row in rows])
    introduction = f"They are listed below in {counted(len(rows), 'group')}, {grouping.origin}."
    introduction = f"{introduction} {_meaning(found)}"
    return Section("The clusters", introduction, grids=[grid], notice=notice(description))


def tables(description: Description) -> list[Section]:
    """Return the profiles and the rules, if there are any."""
    sections, clusters = [], description.clusters
    if description.profiles and len(clusters) <= MAX_PROFILED_CLUSTERS:
        sections.append(profile_section(description))
    if description.sql and description.rule_accuracy is not None:
        introduction = (
            f"These rules put {percent(description.rule_accuracy)} of the rows in their own "
            "cluster. They are SQL, so a database can apply them to new rows."
        )
        if lacking := [each.label for each in clusters if not each.rule]:
            introduction += f" No short rule finds {listed(lacking, limit=MAX_PROFILED_CLUSTERS)}."
        sections.append(Section("Rules", introduction, code=description.sql))
    return sections


def profile_section(description: Description) -> Section:
    meaning = (
        "Typical values in the original units: the average, or the median where a few large values "
        "would distort it. Orange is above the figure for all rows, and blue below."
    )
    if description.sampled_rows:
        meaning += f" They are estimated from {counted(description.sampled_rows, 'row')}."
    labels, shares = zip(*((each.label, each.share) for each in description.clusters))
    grid = profile_grid(description.profiles, labels, np.array(shares), description.n_profiled)
    return Section("Profiles", meaning, grids=[grid])


def notice(description: Description) -> str:
    if not description.quoted:
        return ""
    return (
        f"This page quotes single rows: their {listed(description.quoted)}. To leave those out "
        f"before you pass it on, write it with {either('quote=False', '--no-quote')}."
    )


def as_shown(stability: Floats | float) -> Floats:
    """Round it, so that no cluster reads 0.60 and is said to lie below 0.6."""
    return np.asarray(np.round(stability, 2))


def figure(value: float) -> str:
    return NOTHING if math.isnan(value) else f"{value:z.2f}"


def _with_keys_named(cluster: ClusterDescription, description: Description) -> ClusterDescription:
    """A bare number does not read as a row, so say whose number it is."""
    if not cluster.members or not cluster.members[0].isdigit():
        return cluster
    first, *others = cluster.members
    return replace(cluster, members=(f"{description.quoted[0]} {first}", *others))


def _meaning(found: Sequence[Card]) -> str:
    return STABILITY if any(each.tone for each in found) else ""


def _card(cluster: ClusterDescription, ink: str, stability: float | None, doubtful: float) -> Card:
    details, warnings, status, tone = [], list[str](), "", ""
    if cluster.keywords and cluster.keywords[0] not in cluster.sentence:
        details.append(("Keywords", ", ".join(cluster.keywords)))
    if cluster.markers and cluster.markers[0].name not in cluster.sentence:
        details.append(("Marker genes", ", ".join(each.name for each in cluster.markers)))
    if others := [str(each) for each in cluster.other_traits if str(each) not in cluster.sentence]:
        details.append(("Also", f"{listed(others)}."))
    if (rule := cluster.rule) and min(rule.precision, rule.recall) >= USEFUL_RULE:
        record = f"finds {percent(rule.recall)} of them and is right {percent(rule.precision)}"
        details.append(("Rule", f"{rule.text}. This {record} of the time."))
    if stability is not None:
        status, tone, warnings = _trust(stability)
    if doubtful >= MANY_ON_BORDERS:
        warnings.append(f"{percent(doubtful)} of its rows lie on a border with another cluster.")
    if cluster.size < FEWEST_ROWS:
        warnings.append(f"With {counted(cluster.size, 'row')}, its figures may be chance.")
    return Card(
        cluster.label,
        cluster.name,
        cluster.sentence,
        ink,
        cluster.size,
        cluster.share,
        details,
        cluster.members,
        cluster.examples,
        status,
        tone,
        warnings,
    )


def _trust(stability: float) -> tuple[str, str, list[str]]:
    if math.isnan(stability):
        return "Untested", "fair", ["It is too small to tell whether it would come back."]
    shown = figure(stability := float(as_shown(stability)))
    if stability < UNSTABLE_BELOW:
        why = "Do not rely on it: it often merges or breaks up when the analysis is repeated."
        return f"Unstable ({shown})", "bad", [why]
    if stability < STABLE_FROM:
        why = "When the analysis is repeated, it gains or loses a good part of its rows."
        return f"Shaky ({shown})", "fair", [why]
    return f"Stable ({shown})", "good", []
