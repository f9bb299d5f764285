"""What a paper reports about indices: hit rates, agreement, intervals and the Friedman test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from clustval.runtime.errors import InputError, counted

LEVEL = 0.95
# Each is a column of the picks, with what a reader should call it.
MEASURES = {
    "agreement": "agreement of the pick with the truth",
    "finds_k": "share of sets with the right k",
    "correlation": "rank correlation with agreement, within a set",
}
# Agreements that differ by rounding alone must tie.
_DECIMALS = 10


def summarise(picks: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each index, best first: every measure with its 95% interval.

    `picks` has a row for each data set and index.
    """
    by_index = picks.groupby("index")
    columns: dict[str, pd.Series] = {}
    for measure in MEASURES:
        values = by_index[measure]
        interval = _wilson_interval if measure == "finds_k" else _student_interval
        low, high = interval(values)
        columns |= {measure: values.mean(), f"{measure}_low": low, f"{measure}_high": high}
    columns["mean_rank"] = _ranks(picks, "agreement").mean()
    columns["answered"] = by_index["k"].count() / by_index.size()
    return pd.DataFrame(columns).sort_values("agreement", ascending=False, kind="stable")


def _wilson_interval(hits: "pd.api.typing.SeriesGroupBy") -> tuple[pd.Series, pd.Series]:
    share, pull = hits.mean(), stats.norm.ppf((1 + LEVEL) / 2) ** 2 / hits.count()
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (share + pull / 2 - reach) / (1 + pull), (share + pull / 2 + reach) / (1 + pull)


def _student_interval(values: "pd.api.typing.SeriesGroupBy") -> tuple[pd.Series, pd.Series]:
    reach = values.sem() * stats.t.ppf((1 + LEVEL) / 2, values.count() - 1)
    return (values.mean() - reach).clip(lower=-1), (values.mean() + reach).clip(upper=1)


def _ranks(picks: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Rank the indices on each data set from 1, the best, leaving out those that never apply."""
    wide = picks.pivot(index="set", columns="index", values=measure).astype(float)
    return wide.dropna(axis=1).round(_DECIMALS).rank(axis=1, ascending=False)


@dataclass(frozen=True, eq=False)
class Friedman:
    """Whether the indices differ by more than chance, and by how much two must differ to count.

    Attributes
    ----------
    mean_ranks
        Each index's rank, averaged over the data sets, best first.
    statistic, p_value
        Friedman's chi-squared, corrected for ties.
    critical_difference
        Nemenyi's: mean ranks further apart than this differ at the 5% level.
    """

    mean_ranks: pd.Series
    n_sets: int
    statistic: float
    p_value: float
    critical_difference: float

    @classmethod
    def of(cls, picks: pd.DataFrame, measure: str) -> "Friedman":
        ranks = _ranks(picks, measure)
        n, m = ranks.shape
        if n < 2 or m < 2:
            raise InputError(
                f"The Friedman test needs two indices and two data sets, but has {m} and {n}."
            )
        centred = ranks.to_numpy() - (m + 1) / 2
        total = np.sum(centred**2)
        statistic = float((m - 1) * np.sum(centred.sum(axis=0) ** 2) / total) if total else 0.0
        critical = stats.studentized_range.ppf(LEVEL, m, np.inf) * (m * (m + 1) / 12 / n) ** 0.5
        p_value = float(stats.chi2.sf(statistic, m - 1))
        return cls(ranks.mean().sort_values(kind="stable"), n, statistic, p_value, float(critical))

    @property
    def groups(self) -> list[list[str]]:
        """The longest runs of indices that the test cannot tell apart. The first holds the best."""
        ranks = self.mean_ranks.to_numpy()
        ends = np.searchsorted(ranks, ranks + self.critical_difference, side="right")
        starts = np.flatnonzero(np.diff(ends, prepend=0))
        return [list(self.mean_ranks.index[start : ends[start]]) for start in starts]

    def __repr__(self) -> str:
        p_value = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
        return (
            f"Friedman test on {counted(self.n_sets, 'set')}: chi-squared = {self.statistic:.1f}, "
            f"{p_value}. Mean ranks over {self.critical_difference:.2f} apart differ."
        )
