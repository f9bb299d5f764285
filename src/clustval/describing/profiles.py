"""Each column's typical value in each cluster, and the traits that follow from them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from clustval.describing.records import Trait
from clustval.report.profiles import ProfiledColumn, most_telling
from clustval.runtime.arrays import Floats, Ints
from clustval.statistics.contingency import shared_rows

MAX_LEVELS, MAX_WEIGHED = 100, 40
ANY_LEAD = 0.2  # so that a strong trait counts a little even where it parts no more clusters
LEAST_CONTRAST = 0.5  # standard deviations between a cluster and the other rows
PARTING_SHARE = 0.5  # of a column's variance, lying between the clusters
SKEWED_FROM = 1.0  # the usual bar for "highly skewed"
FEWEST_VALUES = 6  # the median of a count from 0 to 3 hides most differences


@dataclass(frozen=True, eq=False)
class Groups:
    """Rows in `k` clusters. Those in none have the code `k`, and count only overall."""

    codes: Ints
    weights: Floats
    k: int

    @classmethod
    def of(cls, labels: Ints, weights: Floats, k: int) -> "Groups":
        return cls(np.where(labels < 0, k, labels), weights, k)

    def take(self, rows: Ints) -> "Groups":
        return Groups(self.codes[rows], self.weights[rows], self.k)

    def sums(self, values: Floats | float = 1.0) -> Floats:
        return np.bincount(self.codes, self.weights * values, self.k + 1)

    @cached_property
    def totals(self) -> Floats:
        return self.sums()

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes[self.weights > 0], minlength=self.k + 1)

    def means(self, values: Floats) -> tuple[Floats, float, float]:
        """Return the clusters' means, and the mean and the standard deviation of all rows."""
        sums = self.sums(values)
        mean = sums.sum() / self.totals.sum()
        spread = np.sqrt(self.weights @ np.square(values - mean) / self.totals.sum())
        return divided(sums, self.totals)[: self.k], float(mean), float(spread)


@dataclass(frozen=True, eq=False)
class Profiles:
    """The profiled columns of some rows."""

    groups: Groups
    features: Sequence[ProfiledColumn]

    @classmethod
    def of(cls, frame: pd.DataFrame, groups: Groups, dates: Collection[str] = ()) -> "Profiles":
        """Gaps are skipped."""
        features: list[ProfiledColumn] = []
        for name, column in frame.items():
            if column.dtype.kind not in "iufb":
                features += _levels(name, column, groups)
                continue
            values = column.to_numpy(float, na_value=np.nan)
            is_known = np.isfinite(values)
            known = groups if is_known.all() else groups.take(is_known)
            if known.weights.any():
                features.append(_number(name, values[is_known], known, name in dates))
        return cls(groups, features)

    @cached_property
    def shares(self) -> Floats:
        return self.groups.totals[:-1] / self.groups.totals.sum()

    def telling(self, most: int) -> list[ProfiledColumn]:
        return most_telling(self.features, self.shares, most)

    def traits(self, cluster: int, most: int) -> list[Trait]:
        """Return what most sets a cluster apart, with at most one level of each category."""
        rest = 1 - self.shares[cluster]
        if not self.features or rest < 1e-9:
            return []
        effects = self._effects[:, cluster]
        errors = abs(effects) * np.sqrt(self.groups.sizes[cluster] / rest)
        noise = np.sqrt(2 * np.log(len(effects) + 1))  # about the most errors that chance gives
        telling = np.flatnonzero((abs(effects) >= LEAST_CONTRAST * rest) & (errors >= noise))
        strongest = telling[np.argsort(-abs(effects[telling]), kind="stable")]
        traits: dict[str, Trait] = {}
        for place in self._each_adding_most(cluster, strongest[:MAX_WEIGHED].tolist()):
            trait = self._trait(place, cluster, float(effects[place]))
            traits.setdefault(trait.column, trait)
            if len(traits) == most:
                break
        return [*traits.values(), *self._middling(cluster)[: max(0, 2 - len(traits))]]

    def _middling(self, cluster: int) -> list[Trait]:
        """Return the measurements that part the other clusters, and have this one in between."""
        between = np.square(self._effects) @ self.shares
        is_middling = abs(self._effects[:, cluster]) < LEAST_CONTRAST * (1 - self.shares[cluster])
        places = np.flatnonzero(is_middling & (between >= PARTING_SHARE))
        return [
            self._trait(place, cluster, 0.0)
            for place in places[np.argsort(-between[places], kind="stable")].tolist()
            if self.features[place].kind in ("mean", "median")
            and not np.isnan(self.features[place].values[cluster])
        ]

    def _each_adding_most(self, cluster: int, places: list[int]) -> Iterator[int]:
        """Yield features that part the cluster from those that the earlier ones leave like it."""
        places = [place for place in places if self._shows(place, cluster)]
        effects = self._effects[places]
        leads = (np.sign(effects[:, [cluster]]) * (effects[:, [cluster]] - effects)).clip(min=0)
        strengths, likeness = abs(effects[:, cluster]), np.ones(self.groups.k)
        likeness[cluster] = 0
        scores = strengths
        for _ in places:
            yield places[best := int(scores.argmax())]
            strengths[best] = -1
            likeness *= np.exp(-np.square(leads[best]).clip(max=30))
            scores = strengths * (ANY_LEAD + leads @ likeness / (likeness.sum() or 1.0))

    def _shows(self, place: int, cluster: int) -> bool:
        """Whether the figures, as they are written, bear the effect out."""
        each, is_high = self.features[place], self._effects[place, cluster] > 0
        value = each.values[cluster]
        differs = each.write(value) != each.write(each.usual) and (value > each.usual) == is_high
        return bool(differs and (is_high or each.level is None))

    def _trait(self, place: int, cluster: int, effect: float) -> Trait:
        each = self.features[place]
        value, usual = each.write(each.values[cluster]), each.write(each.usual)
        share = each.values[cluster] if each.kind == "share" else 0.0
        return Trait(each.column, each.level, each.kind, value, usual, effect, share)

    @cached_property
    def _effects(self) -> Floats:
        return np.array([each.effects for each in self.features])


def divided(sums: Floats, totals: Floats) -> Floats:
    return sums / np.where(totals > 0, totals, np.nan)


def _levels(name: str, column: pd.Series, groups: Groups) -> Iterator[ProfiledColumn]:
    codes, levels = column.factorize()
    counts = shared_rows(codes + 1, len(levels) + 1, groups.codes, groups.k + 1, groups.weights)[1:]
    totals, rows = counts.sum(axis=0), np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
    commonest = np.argsort(-rows, kind="stable")[:MAX_LEVELS]
    # A level of one row would name that row.
    for level in sorted(commonest[rows[commonest] > 1], key=lambda level: str(levels[level])):
        usual = float(counts[level].sum() / totals.sum())
        shares, spread = divided(counts[level], totals)[:-1], (usual * (1 - usual)) ** 0.5
        effects = _effects(shares, usual, spread)
        yield ProfiledColumn(
            name, str(levels[level]), "share", tuple(shares.tolist()), usual, spread, effects
        )


def _number(name: str, values: Floats, groups: Groups, is_date: bool) -> ProfiledColumn:
    origin = float(values[0])
    offsets = values - origin
    unit = float(abs(offsets).max()) or 1.0  # so that powers stay in range
    offsets /= unit
    means, mean, spread = groups.means(offsets)
    kind = "share" if ((values == 0) | (values == 1)).all() else "date" if is_date else "mean"
    scores = (offsets - mean) / (spread or 1.0)
    skewness = groups.weights @ (scores * scores * scores) / groups.totals.sum()
    is_skewed = kind == "mean" and abs(skewness) > SKEWED_FROM
    if is_skewed and (by_ranks := _by_ranks(name, values, groups)):
        return by_ranks
    typical, effects = tuple((origin + unit * means).tolist()), _effects(means, mean, spread)
    return ProfiledColumn(name, None, kind, typical, origin + unit * mean, unit * spread, effects)


def _by_ranks(name: str, values: Floats, groups: Groups) -> ProfiledColumn | None:
    """Return the medians, unless ties make them blind to how the clusters differ."""
    distinct, codes = np.unique(values, return_inverse=True)
    if len(distinct) < FEWEST_VALUES:
        return None
    order = np.argsort(groups.codes * len(distinct) + codes)
    ends = np.cumsum(np.bincount(groups.codes, minlength=groups.k + 1))[:-1]
    medians = [_median(values[rows], groups.weights[rows]) for rows in np.split(order, ends)[:-1]]
    counts = np.bincount(codes, groups.weights)
    usual = _median(distinct, counts)
    if not (abs(np.array(medians) - usual) > 0).any():
        return None
    ranks = (np.cumsum(counts) - counts / 2)[codes]
    spread = float(np.median(abs(values - usual)) or np.diff(distinct).mean())
    effects = _effects(*groups.means(ranks))
    return ProfiledColumn(name, None, "median", tuple(medians), usual, spread, effects)


def _median(ascending: Floats, weights: Floats) -> float:
    reached = np.cumsum(weights)
    if not len(reached) or not reached[-1]:
        return np.nan
    halves = np.searchsorted(reached, reached[-1] / 2 * np.array([1 - 1e-12, 1 + 1e-12]))
    return float(ascending[halves].mean())


def _effects(means: Floats, mean: float, spread: float) -> tuple[float, ...]:
    return tuple(np.nan_to_num((means - mean) / (spread or np.inf)).tolist())
