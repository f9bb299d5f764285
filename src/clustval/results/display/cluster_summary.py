"""One clustering of the data, seen from every side."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_uppercase
from typing import TYPE_CHECKING

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.labels import size_ranks
from clustval.data.partition import Partition
from clustval.describing.description import Describer
from clustval.describing.layout import Drawn
from clustval.describing.maps import Map, draw_map
from clustval.describing.profiles import divided
from clustval.describing.records import Description
from clustval.indices.registry import Request, Score
from clustval.report.clusters import MAX_NAMED_CLUSTERS, Projection, Silhouettes
from clustval.report.profiles import draw_profiles
from clustval.report.records import Card, Cell, Grid, Picture, Section
from clustval.report.style import MAX_CLUSTERS, colour
from clustval.report.wording import printable
from clustval.results.display import descriptions
from clustval.results.display.base import new_figure
from clustval.results.display.descriptions import Grouping
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import counted
from clustval.selection.scoring import score_one
from clustval.statistics.contingency import shared_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FEWEST_PER_CLUSTER = 5
HALF_PAGE, MAP = (4.3, 3.7), (4.8, 4.4)  # narrow enough that a phone can show their text
MAX_UNGROUPED, MAX_PER_GROUP, MAX_HEATED = 20, 25, 16


@dataclass(frozen=True, eq=False)
class ClusterSummary:
    """The records that describe a partition. Each is computed on first use, from a bounded sample.

    Attributes
    ----------
    prepared
        Where distances are not those of `data`: some of its rows as prepared, and their numbers.
    silhouette
        The silhouette of all rows, if it is known already.
    coarser
        A level under which to list the clusters, if they are many.
    described
        Returns the description, if a result keeps its own.
    """

    data: Dataset
    partition: Partition
    prepared: tuple[Dataset, Ints] | None = None
    silhouette: Score | None = None
    coarser: Partition | None = None
    described: Callable[[], Description] | None = None

    def __post_init__(self) -> None:
        self.data.points.storage.require_in_memory()

    @cached_property
    def shown(self) -> Ints:
        """The codes of the clusters that are shown: all, or the largest."""
        return np.sort(np.argsort(-self.partition.sizes, kind="stable")[:MAX_CLUSTERS])

    @cached_property
    def labels(self) -> Ints:
        """Each row's place among the shown clusters, or -1."""
        places = np.full(len(self.partition.names) + 1, -1)
        places[self.shown] = np.arange(len(self.shown))
        return places[self.partition.codes]

    @cached_property
    def names(self) -> list[str]:
        return [printable(self.partition.names[code]) for code in self.shown]

    @cached_property
    def sizes(self) -> Ints:
        return self.partition.sizes[self.shown]

    @cached_property
    def describer(self) -> Describer:
        labels = [str(self.partition.names[code]) for code in self.shown]
        return Describer(self.data, self.labels, labels, lambda: self._drawn)

    @cached_property
    def description(self) -> Description:
        return self.described() if self.described else self.describer.description()

    @cached_property
    def grouping(self) -> Grouping | None:
        """Many clusters by their coarser level or, for want of one, by Ward's method."""
        from scipy.cluster.hierarchy import cut_tree, ward

        k, coarser = len(self.shown), self.coarser
        if k <= MAX_UNGROUPED:
            return None
        if coarser is not None and k / MAX_PER_GROUP <= coarser.k <= len(ascii_uppercase):
            shared = shared_rows(self.labels + 1, k + 1, coarser.codes + 1, coarser.k + 1)
            parents, origin = shared[1:, 1:].argmax(axis=1), "which are the data's coarser level"
        else:
            parents = cut_tree(ward(self._drawn.centers(self.labels, k)), round(1.2 * k**0.5))[:, 0]
            origin = "which gather similar clusters for ease of reading"
        parents = np.unique(parents, return_inverse=True)[1]
        parents = size_ranks(np.bincount(parents, self.sizes))[parents]
        letters = list(ascii_uppercase[: parents.max() + 1])
        groups = Describer(self.data, np.append(parents, -1)[self.labels], letters).description()
        return Grouping(parents, groups, origin)

    @cached_property
    def legend(self) -> list[Cell]:
        """What each colour stands for: a cluster or, if they are many, a group."""
        named = self.grouping.groups if self.grouping else self.description
        return [
            Cell(printable(f"{each.label}. {each.name}"), colour=colour(place))
            for place, each in enumerate(named.clusters)
        ]

    @property
    def colouring(self) -> Ints:
        """Each row's place in the legend, or -1."""
        return np.append(self.grouping.parents, -1)[self.labels] if self.grouping else self.labels

    @cached_property
    def map(self) -> Map:
        return draw_map(self.data, self.labels, self._drawn)

    @cached_property
    def view(self) -> Projection:
        return self.view_on(self.map)

    def view_on(self, found: Map) -> Projection:
        view = Projection(
            found.places, self.labels[found.rows], self.names, found.axes, found.has_units
        )
        if not self.grouping:
            return view
        if len(self.shown) <= MAX_NAMED_CLUSTERS:
            return replace(view, parents=self.grouping.parents)
        letters = [each.label for each in self.grouping.groups.clusters]
        return replace(view, labels=self.colouring[found.rows], names=letters)

    @cached_property
    def silhouettes(self) -> Silhouettes:
        score, rows, weights = self.silhouette, np.arange(len(self.data)), self.data.weights
        if score is None or score.per_point is None:
            score, rows, weights = self._sampled_silhouette(), self._drawn.rows, self._drawn.weights
        shares = self.sizes / len(self.data)
        if score.per_point is None:
            return Silhouettes([], shares * np.nan, np.nan, shares, self.names, score.reason)
        counts = ~np.isnan(score.per_point)
        widths, labels, weights = (
            score.per_point[counts],
            self.labels[rows][counts],
            weights[counts],
        )
        k = len(self.shown)
        totals = np.bincount(labels + 1, weights, k + 1)[1:]
        means = divided(np.bincount(labels + 1, weights * widths, k + 1)[1:], totals)
        groups = [widths[labels == place] for place in range(k)]
        return Silhouettes(groups, means, np.average(widths, weights=weights), shares, self.names)

    def figure(self) -> "Figure":
        """Draw the 2-D view beside the silhouettes."""
        figure = new_figure(*((12.0, 5.6) if self.grouping else (8.6, 3.7)))
        left, right = figure.subplots(1, 2)
        self.view.draw(left)
        self.silhouettes.draw(right)
        return figure

    def draw_profiles(self, ax: "Axes") -> None:
        draw_profiles(ax, self.describer.own.telling(MAX_HEATED), self.names)

    def view_picture(self, title: str | None = None, on: Map | None = None) -> Picture:
        """Draw the map, or these clusters `on` that of others of the same rows."""
        view = self.view_on(found := on or self.map)
        caption = "Each mark is a row."
        if len(view.labels) < np.count_nonzero(self.data.weights):
            caption = f"Each mark is one of a sample of {counted(len(view.labels), 'row')}."
        if (view.labels < 0).any():
            caption += " Grey ones are in none of the clusters."
        draw = view.draw if title is None else replace(view, title=title).draw
        caption = "" if on else f"{caption} {found.meaning}"
        picture = Picture.drawn(draw, MAP, "A scatter plot of the rows, by cluster", caption)
        return replace(picture, legend=self.legend if len(self.shown) > 1 else ())

    def silhouette_pictures(self) -> list[Picture]:
        """Return their plot, unless there are none or the clusters are too many to tell apart."""
        if not 1 < len(self.shown) <= MAX_UNGROUPED or self.silhouettes.reason:
            return []
        caption = "Rows below 0 are nearer to another cluster than to their own."
        description = "The silhouettes of each cluster's rows"
        return [Picture.drawn(self.silhouettes.draw, HALF_PAGE, description, caption)]

    def sections(self, stability: Floats | None = None) -> list[Section]:
        """Return what the clusters are, and then their silhouettes."""
        sections = self.what_they_are(stability)
        if pictures := self.silhouette_pictures():
            sections.append(Section("How distinct they are", pictures=pictures))
        return sections

    def what_they_are(
        self, stability: Floats | None, doubtful: Floats | None = None
    ) -> list[Section]:
        """Return the cards, the map, the profiles and the rules."""
        if not len(self.shown):
            return []
        if self.sizes[0] == len(self.data):
            return [Section("The shape of the data", pictures=[self.view_picture()])]
        cards, description = self.cards(stability, doubtful), self.description
        the_map = Section("The map", pictures=[self.view_picture()])
        if not (grouping := self.grouping):
            first = descriptions.cards_section(description, cards)
            return [first, the_map, *descriptions.tables(description)]
        first = descriptions.overview(description, cards, grouping)
        if len(self.shown) < (k := len(self.partition.names)):
            part = f"These are the largest {len(self.shown)} of {k:,} clusters."
            first = replace(first, introduction=f"{part} {first.introduction}")
        sections = [first, the_map]
        for place, group in enumerate(grouping.groups.clusters):
            members = [
                replace(cards[each], colour=colour(place), examples=cards[each].examples[:2])
                for each in np.flatnonzero(grouping.parents == place)
            ]
            sections.append(Section(f"Group {group.label}: {group.name}", group.sentence, members))
        if grouping.groups.profiles:
            profiles = descriptions.profile_section(grouping.groups)
            sections.append(replace(profiles, title="Profiles of the groups"))
        return [*sections, *descriptions.tables(replace(description, profiles=()))]

    def cards(self, stability: Floats | None = None, doubtful: Floats | None = None) -> list[Card]:
        """Take each of the partition's clusters' stability, and share of rows on a border."""
        is_known = stability is not None and not np.isnan(stability).all()
        facts = (stability if is_known else None, doubtful)
        shown = (None if each is None else each[self.shown] for each in facts)
        return descriptions.cards(self.description, *shown)

    def grid(self, facts: Mapping[str, Floats], most: int = MAX_CLUSTERS) -> Grid:
        """Return a row for each of the first clusters, with these facts and its name."""
        return descriptions.description_grid(self.description, facts, most)

    @cached_property
    def _drawn(self) -> Drawn:
        return Drawn.of(self.data, self.partition.codes, self.prepared)

    def _sampled_silhouette(self) -> Score:
        part, rows = self._drawn.part, self._drawn.rows
        is_sample = len(rows) < np.count_nonzero(self.data.weights)
        if is_sample and len(rows) < FEWEST_PER_CLUSTER * self.partition.k:
            return Score.undefined("a sample holds too few rows of each cluster")
        partition = Partition(self.partition.codes[rows])
        return score_one(part, partition, [Request.parse("silhouette")])["silhouette"]
