"""What each cluster is like, in the user's own columns and units."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from clustval.report.records import Cell, Grid, Trait
from clustval.report.style import SMALL, TEXT, colour, say, tidy
from clustval.report.wording import clipped, measure, percent
from clustval.runtime.arrays import Floats, Ints
from clustval.statistics.contingency import shared_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_TRAITS, MAX_LEVELS = 3, 100
LEAST_CONTRAST = 0.5  # standard deviations between a cluster and the other rows
FULL_SHADE = 2.0  # standard deviations
MAX_ACROSS, MAX_DOWN = 8, 16


@dataclass(frozen=True, eq=False)
class ProfiledColumn:
    """A numeric column, or one level of a category: its mean in each cluster and overall."""

    column: str
    level: str | None
    means: Floats
    usual: float
    spread: float

    @property
    def name(self) -> str:
        column = clipped(self.column)
        return column if self.level is None else f"{column}: {clipped(self.level, 20)}"

    @property
    def effects(self) -> Floats:
        """How many standard deviations each cluster lies above all rows."""
        return np.nan_to_num((self.means - self.usual) / (self.spread or np.inf))

    def write(self, value: float) -> str:
        return measure(value, self.spread) if self.level is None else percent(value)


@dataclass(frozen=True, eq=False)
class Profiles:
    """The features of the named clusters, which hold these `shares` and `sizes` of the rows."""

    names: Sequence[str]
    sizes: Floats
    shares: Floats
    features: Sequence[ProfiledColumn]

    @classmethod
    def of(
        cls, columns: Iterable[tuple[str, Any]], labels: Ints, weights: Floats, names: Sequence[str]
    ) -> "Profiles":
        """Take pandas columns. Gaps are skipped, and rows labelled -1 count only overall."""
        groups = np.where(labels < 0, len(names), labels)
        features = [
            feature
            for name, column in columns
            for feature in _features(name, column, groups, weights, len(names))
        ]
        sizes = np.bincount(groups, weights > 0, len(names) + 1)[:-1]
        shares = np.bincount(groups, weights, len(names) + 1)[:-1] / weights.sum()
        return cls(names, sizes, shares, features)

    def traits(self, cluster: int) -> list[Trait]:
        """Return what most sets a cluster apart, with at most one level of each category."""
        if not self.features or self.shares[cluster] > 1 - 1e-9:
            return []
        effects = self._effects[:, cluster]
        contrasts = abs(effects) / (1 - self.shares[cluster])
        errors = abs(effects) * np.sqrt(self.sizes[cluster] / (1 - self.shares[cluster]))
        is_telling = (contrasts >= LEAST_CONTRAST) & (errors >= self._noise)
        traits: dict[str, Trait] = {}
        for place in sorted(
            np.flatnonzero(is_telling).tolist(), key=lambda place: -contrasts[place]
        ):
            feature, is_high = self.features[place], bool(effects[place] > 0)
            if len(traits) < MAX_TRAITS and (is_high or feature.level is None):
                value, usual = feature.write(feature.means[cluster]), feature.write(feature.usual)
                traits.setdefault(feature.column, Trait(feature.name, value, usual, is_high))
        return list(traits.values())

    def telling(self, most: int) -> list[ProfiledColumn]:
        """Return the features that differ most between clusters, in the order of the table."""
        if len(self.features) <= most:
            return list(self.features)
        explained = np.square(self._effects) @ self.shares
        # Each cluster's own best feature comes first, or a small cluster would have none.
        explained[abs(self._effects).argmax(axis=0)] += 1
        return [self.features[p] for p in np.sort(np.argsort(-explained, kind="stable")[:most])]

    @property
    def grid(self) -> Grid:
        """The means, with the clusters across the page if they fit and otherwise down it."""
        is_across = len(self.names) <= MAX_ACROSS
        features = self.telling(MAX_DOWN if is_across else MAX_ACROSS)
        cells = [
            [Cell(each.write(m), shade=s) for m, s in zip(each.means, _shades(each))]
            + [Cell(each.write(each.usual))]
            for each in features
        ]
        clusters = [Cell(name, colour=colour(n)) for n, name in enumerate(self.names)]
        clusters.append(Cell("All rows"))
        caption = ""
        if len(features) < len(self.features):
            caption = f"These {len(features)} of {len(self.features):,} differ most by cluster."
        if is_across:
            rows = [[Cell(each.name), *row] for each, row in zip(features, cells)]
            header = [Cell(), *clusters]
            return Grid([h.text for h in header], rows, caption, colours=[h.colour for h in header])
        rows = [[cluster, *row] for cluster, row in zip(clusters, zip(*cells))]
        return Grid(["Cluster", *(each.name for each in features)], rows, caption)

    def draw(self, ax: "Axes") -> None:
        """Draw a heat map, with the means written in if there is room."""
        tidy(ax, "Profiles", "Cluster")
        if not (features := self.telling(MAX_DOWN)):
            say(ax, "There are no columns to describe the clusters by.")
            return
        shades = np.array([_shades(each) for each in features])
        ax.imshow(shades, cmap="RdBu_r", vmin=-1.8, vmax=1.8, aspect="auto")
        for row, each in enumerate(features if len(self.names) <= MAX_ACROSS else ()):
            for place, mean in enumerate(each.means):
                text = each.write(mean)
                ax.text(place, row, text, ha="center", va="center", fontsize=SMALL, color=TEXT)
        step = 1 + len(self.names) // 20
        turn = 90 * (sum(map(len, self.names[::step])) > 40)
        places = range(0, len(self.names), step)
        ax.set_xticks(places, self.names[::step], rotation=turn, parse_math=False)
        ax.set_yticks(range(len(features)), [each.name for each in features], parse_math=False)
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0)

    @cached_property
    def _effects(self) -> Floats:
        return np.array([each.effects for each in self.features])

    @property
    def _noise(self) -> float:
        """About the most standard errors that chance gives one of this many features."""
        return float(np.sqrt(2 * np.log(len(self.features) + 1)))


def _shades(feature: ProfiledColumn) -> Floats:
    return (feature.effects / FULL_SHADE).clip(-1, 1)


def _features(
    name: str, column: Any, groups: Ints, weights: Floats, k: int
) -> Iterator[ProfiledColumn]:
    if column.dtype.kind in "iuf":
        values = column.to_numpy(float, na_value=np.nan)
        if (is_gap := np.isnan(values)).any():
            values, groups, weights = values[~is_gap], groups[~is_gap], weights[~is_gap]
        if weights.any():
            yield _number(name, values, groups, weights, k)
        return
    codes, levels = column.factorize()
    if len(levels) <= MAX_LEVELS:
        counts = shared_rows(codes + 1, len(levels) + 1, groups, k + 1, weights)[1:]
        totals = counts.sum(axis=0)
        for level, row in sorted(zip(map(str, levels), counts), key=lambda pair: pair[0]):
            usual = row.sum() / totals.sum()
            spread = np.sqrt(usual * (1 - usual))
            yield ProfiledColumn(name, level, _divided(row, totals)[:k], usual, spread)


def _number(name: str, values: Floats, groups: Ints, weights: Floats, k: int) -> ProfiledColumn:
    offsets = values - values[0]
    unit = max(offsets.max(), -offsets.min()) or 1.0  # so that squares stay in range
    offsets /= unit
    weighted = offsets * weights
    sums, totals = np.bincount(groups, weighted, k + 1), np.bincount(groups, weights, k + 1)
    mean = sums.sum() / totals.sum()
    spread = np.sqrt(max(weighted @ offsets / totals.sum() - mean**2, 0.0))
    means = values[0] + unit * _divided(sums, totals)[:k]
    return ProfiledColumn(name, None, means, values[0] + unit * mean, unit * spread)


def _divided(sums: Floats, totals: Floats) -> Floats:
    return sums / np.where(totals > 0, totals, np.nan)
