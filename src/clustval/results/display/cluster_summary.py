"""One clustering of the data, seen from every side."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.indices.registry import Request, Score
from clustval.judge.measuring.density_graph import principal_axes
from clustval.judge.preparing.projections import coordinates_of
from clustval.report.clusters import Projection, Silhouettes
from clustval.report.profiles import Profiles
from clustval.report.records import Card, Cell, Grid, Picture, Section
from clustval.report.style import MAX_CLUSTERS, colour
from clustval.report.wording import NOTHING, clipped, percent
from clustval.results.display.base import new_figure
from clustval.results.display.columns import count_columns, own_columns
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import counted
from clustval.selection.candidates import Candidate
from clustval.selection.sampling import sample_rows
from clustval.selection.scoring import score_candidates

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DRAWN_ROWS, DRAWN_BY_DISTANCES, DRAWN_BY_FUNCTION = 3000, 1200, 300
PROFILED_CELLS, FEWEST_PROFILED = 25_000_000, 10_000
FEWEST_PER_CLUSTER = 5
HALF_PAGE, WHOLE_PAGE = (4.3, 3.7), (8.6, 5.6)
MAX_CARDS = 12
STABILITY = (
    "Stability is how well a cluster comes back when resamples of the rows are clustered afresh: "
    "1 is perfectly, and below 0.6 it should not be relied on."
)


@dataclass(frozen=True, eq=False)
class ClusterSummary:
    """The records that describe a partition. Each is computed on first use, from a bounded sample.

    Attributes
    ----------
    prepared
        Where distances are not those of `data`: some of its rows as prepared, and their numbers.
    silhouette
        The silhouette of all rows, if it is known already.
    """

    data: Dataset
    partition: Partition
    prepared: tuple[Dataset, Ints] | None = None
    silhouette: Score | None = None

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
        return [clipped(self.partition.names[code]) for code in self.shown]

    @cached_property
    def sizes(self) -> Ints:
        return self.partition.sizes[self.shown]

    @cached_property
    def profiles(self) -> Profiles:
        rows, weights = sample_rows(self.data, self.labels, self._profiled_rows)
        columns = own_columns(self.data.points, rows).items()
        return Profiles.of(columns, self.labels[rows], weights, self.names)

    @cached_property
    def view(self) -> Projection:
        """The user's own columns if they are one or two numbers, or else the two main axes."""
        part, rows, _ = self._drawn
        labels = self.labels[rows]
        if 0 < count_columns(self.data.points) <= 2:
            columns = own_columns(self.data.points, rows)
            are_numbers = all(dtype.kind in "iuf" for dtype in columns.dtypes)
            if are_numbers and columns.notna().all(axis=None):
                jitter = self.data.settings.rng().random(len(rows))
                places = np.column_stack([columns.to_numpy(float), jitter])[:, :2]
                x, y, *_ = [*map(clipped, columns.columns), ""]
                return Projection(places, labels, self.names, (x, y), has_units=True)
        places, shares = _main_axes(coordinates_of(part.points))
        x, y = (f"Main axis {n + 1} ({percent(s)} of the spread)" for n, s in enumerate(shares))
        return Projection(places, labels, self.names, (x, y), has_units=False)

    @cached_property
    def silhouettes(self) -> Silhouettes:
        score, rows, weights = self.silhouette, np.arange(len(self.data)), self.data.weights
        if score is None or score.per_point is None:
            score, (_, rows, weights) = self._sampled_silhouette(), self._drawn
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
        means = np.bincount(labels + 1, weights * widths, k + 1)[1:] / np.where(
            totals, totals, np.nan
        )
        groups = [widths[labels == place] for place in range(k)]
        return Silhouettes(groups, means, np.average(widths, weights=weights), shares, self.names)

    def figure(self) -> "Figure":
        """Draw the 2-D view beside the silhouettes."""
        figure = new_figure(*((12.0, 5.6) if self._is_crowded else (8.6, 3.7)))
        left, right = figure.subplots(1, 2)
        self.view.draw(left)
        self.silhouettes.draw(right)
        return figure

    def view_picture(self, title: str | None = None) -> Picture:
        view = self.view
        caption = "Each mark is a row."
        if len(view.labels) < np.count_nonzero(self.data.weights):
            caption = f"A sample of {counted(len(view.labels), 'row')}."
        if (view.labels < 0).any():
            caption += " Grey ones are in none of the clusters above."
        if not view.has_units and len(self.shown) > 1:
            caption += " Clusters that overlap here may lie apart in other directions."
        draw = view.draw if title is None else replace(view, title=title).draw
        return Picture.drawn(draw, self._inches, "A scatter plot of the rows, by cluster", caption)

    def sections(self, stability: Floats | None = None) -> list[Section]:
        """Return the cards, the profiles and the plots."""
        if not len(self.shown):
            return []
        if self.sizes[0] == len(self.data):
            return [Section("The shape of the data", pictures=[self.view_picture()])]
        sections = [self._cluster_list(stability)]
        if self.profiles.features:
            sections.append(Section("Profiles", self._profiles_meaning, grids=[self.profiles.grid]))
        pictures = [self.view_picture()]
        if not self.silhouettes.reason:
            caption = "Rows below 0 are nearer to another cluster than to their own."
            description = "The silhouettes of each cluster's rows"
            pictures.append(
                Picture.drawn(self.silhouettes.draw, self._inches, description, caption)
            )
        return [*sections, Section("How distinct they are", pictures=pictures)]

    def grid(self, facts: Mapping[str, Floats], most: int = MAX_CLUSTERS) -> Grid:
        """Return a row for each of the first clusters, with these facts and its two main traits."""
        sizes = self.sizes[:most]
        columns = {
            "cluster": [Cell(name, colour=colour(n)) for n, name in enumerate(self.names)],
            "rows": [Cell(f"{size:,}", bar=size / sizes.max()) for size in sizes],
        }
        columns |= {name: [Cell(_fact(v)) for v in values] for name, values in facts.items()}
        prose = (0, len(columns))
        if self.profiles.features:
            traits = (self.profiles.traits(place)[:2] for place in range(len(sizes)))
            columns["what sets it apart"] = [
                Cell(", ".join(map(str, each)) or NOTHING) for each in traits
            ]
        k = len(self.partition.names)
        caption = f"These are the largest {len(sizes)} of {k:,}." if len(sizes) < k else ""
        return Grid(list(columns), list(zip(*columns.values())), caption, prose)

    def _cluster_list(self, stability: Floats | None) -> Section:
        """Introduce each cluster: on a card or, if they are many, in a row of a table."""
        facts, sentences = {}, []
        if not self.silhouettes.reason:
            facts["silhouette"] = self.silhouettes.means
        if self.profiles.features:
            sentences.append(
                "Each is listed with the averages that most set it apart from all rows."
            )
        if stability is not None and not np.isnan(stability).all():
            facts["stability"] = stability[self.shown]
            sentences.append(STABILITY)
        if self._is_crowded:
            return Section("The clusters", " ".join(sentences), grids=[self.grid(facts)])
        cards = [
            Card(
                f"Cluster {name}" if name.replace(".", "").isdigit() else name,
                colour(place),
                int(size),
                size / len(self.data),
                self.profiles.traits(place) if self.profiles.features else None,
                [(fact.capitalize(), _fact(values[place])) for fact, values in facts.items()],
            )
            for place, (name, size) in enumerate(zip(self.names, self.sizes))
        ]
        return Section("The clusters", " ".join(sentences), cards)

    @property
    def _is_crowded(self) -> bool:
        return len(self.shown) > MAX_CARDS

    @property
    def _inches(self) -> tuple[float, float]:
        return WHOLE_PAGE if self._is_crowded else HALF_PAGE

    @property
    def _profiles_meaning(self) -> str:
        meaning = (
            "Averages in the original units, and the share of rows in each category. Orange is "
            "above the figure for all rows, and blue below."
        )
        if self._profiled_rows < len(self.data):
            meaning += f" They are estimated from about {counted(self._profiled_rows, 'row')}."
        return meaning

    @cached_property
    def _profiled_rows(self) -> int:
        return max(FEWEST_PROFILED, PROFILED_CELLS // max(count_columns(self.data.points), 1))

    @cached_property
    def _drawn(self) -> tuple[Dataset, Ints, Floats]:
        """The rows that are plotted, their numbers in `data`, and what each stands for."""
        space, numbers = self.prepared or (self.data, np.arange(len(self.data)))
        points, size = space.points, DRAWN_ROWS
        if points.euclidean_values is None:
            size = DRAWN_BY_FUNCTION if points.metric.function else DRAWN_BY_DISTANCES
        rows, weights = sample_rows(space, self.partition.codes[numbers], size)
        settings = replace(space.settings, sample_size=None, progress=False)
        return Dataset(points.take(rows), settings), numbers[rows], weights

    def _sampled_silhouette(self) -> Score:
        part, rows, _ = self._drawn
        is_sample = len(rows) < np.count_nonzero(self.data.weights)
        if is_sample and len(rows) < FEWEST_PER_CLUSTER * self.partition.k:
            return Score.undefined("a sample holds too few rows of each cluster")
        candidate = Candidate("", Partition(self.partition.codes[rows]))
        requests = [Request.parse("silhouette")]
        return score_candidates(part, [candidate], requests, details=True)["silhouette"][0]


def _fact(value: float) -> str:
    return NOTHING if np.isnan(value) else f"{value:z.2f}"


def _main_axes(values: Floats) -> tuple[Floats, Floats]:
    """Return the first two principal components, and each one's share of the variance."""
    centered = values - values.mean(axis=0, dtype=float)
    total = np.square(centered).sum() or 1.0
    axes = principal_axes(centered)[:, :2]
    places = np.column_stack([centered @ axes, np.zeros(len(values))])[:, :2]
    return places, np.square(places).sum(axis=0) / total
