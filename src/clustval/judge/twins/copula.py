"""Twins of a table: the same margins, correlations, ties and gaps, but no groups.

A twin is a Gaussian cloud whose columns take the table's own values, rank for rank. Only a column
with several modes of its own is replaced by a bell curve, as those modes are groups.
"""

from dataclasses import replace

import numpy as np

from clustval.judge.preparing.columns import Columns
from clustval.judge.preparing.preprocessing import Preprocessing
from clustval.judge.preparing.relevance import normal_scores
from clustval.runtime.arrays import Bools, Floats, Ints

HERMITE_TERMS, BISECTIONS = 24, 12


class Copula:
    """A category counts as one variable, whose levels are ordered along `main_axis`.

    `modal` lists the columns that have several modes. `strength` is how closely a variable
    usually goes with its closest other.
    """

    def __init__(
        self, columns: Columns, preprocessing: Preprocessing, modal: Ints, main_axis: Floats
    ) -> None:
        self.columns, used = columns, preprocessing.used
        self.groups = [
            _in_order(columns, used[columns.sources[used] == source], main_axis)
            for source in np.unique(columns.sources[used])
        ]
        firsts = [group[0] for group in self.groups]
        variables = Columns.of_numbers(np.column_stack([self._variable(g) for g in self.groups]))
        if columns.gaps is not None:
            variables = replace(variables, gaps=columns.gaps[:, firsts])
        self.margins = [_margin(variables, place) for place in range(len(firsts))]
        correlations = _hidden_correlations(variables)
        self.factor = _factor(correlations, len(columns.values))
        self.strength = np.abs(correlations - np.eye(len(firsts))).max(axis=1).mean()
        for place in np.flatnonzero(np.isin(firsts, modal)):
            own = preprocessing.subset(np.flatnonzero(used == firsts[place]))
            self.margins[place] = _bell(self.margins[place], own.origins[0], own.log_units[0])

    def draw(self, rng: np.random.Generator) -> Floats:
        """Return a twin in the table's columns. Its hidden cloud has exactly the correlations."""
        columns = self.columns
        noise = rng.normal(size=(len(columns.values), len(self.factor)))
        hidden = np.linalg.qr(noise - noise.mean(axis=0))[0] @ self.factor
        twin = columns.values.copy()
        for group, margin, order in zip(self.groups, self.margins, hidden.T.argsort(axis=1)):
            is_category = columns.is_indicator[group[0]]
            cells = (
                np.equal.outer(margin, np.arange(len(group))) if is_category else margin[:, None]
            )
            twin[order[:, None], group] = cells
        return twin if columns.gaps is None else self._with_gaps(twin, columns.gaps)

    def _variable(self, group: Ints) -> Floats:
        values = self.columns.values[:, group]
        return values.argmax(axis=1) if self.columns.is_indicator[group[0]] else values[:, 0]

    def _with_gaps(self, twin: Floats, gaps: Bools) -> Floats:
        """Empty the same cells, and fill them in the same way."""
        from clustval.tables.features.gaps import fill_gaps

        if gaps.any() and not gaps.all(axis=0).any():
            twin[gaps] = np.nan
            fill_gaps(twin, gaps, self.columns.sources, self.columns.is_indicator)
        return twin


def _in_order(columns: Columns, group: Ints, main_axis: Floats) -> Ints:
    values = columns.values[:, group]
    return group[np.argsort(main_axis @ values / values.sum(axis=0).clip(min=1), kind="stable")]


def _margin(variables: Columns, place: int) -> Floats:
    """Return as many sorted values as there are rows, from the cells that were no gaps."""
    ordered = variables.ordered[place]
    if variables.gaps is None or variables.gaps[:, place].all():
        return ordered
    seen = np.sort(variables.values[~variables.gaps[:, place], place])
    positions = np.linspace(0, len(seen) - 1, len(ordered))
    if variables.is_tied[place]:
        return seen[positions.round().astype(np.int64)]
    return np.interp(positions, np.arange(len(seen)), seen)


def _quantiles(n: int) -> Floats:
    from scipy.special import ndtri

    return ndtri((np.arange(n) + 0.5) / n)


def _bell(margin: Floats, origin: float, log_unit: float) -> Floats:
    """Return values that are Gaussian once prepared, with the margin's mean and spread."""
    prepared = np.arcsinh((margin - origin) / log_unit) if log_unit else margin - origin
    bell = prepared.mean() + prepared.std() * _quantiles(len(margin))
    return origin + (log_unit * np.sinh(bell) if log_unit else bell)


def _hidden_correlations(variables: Columns) -> Floats:
    """Return the Gaussian correlations that give the observed ones once the values are tied.

    By Mehler's formula, the observed one is a power series in the hidden one, whose terms are the
    products of the two columns' Hermite coefficients.
    """
    scores, (n, d) = normal_scores(variables).astype(np.float64), variables.values.shape
    seen = np.ones((n, d)) if variables.gaps is None else (~variables.gaps).astype(np.float64)
    squares = np.square(scores).T @ seen
    observed = scores.T @ scores / np.sqrt(squares * squares.T + 1e-9)
    if not (variables.is_tied.any() or variables.floor_counts.any()):
        return observed
    points, polynomials = _quantiles(n), [np.zeros(n), np.ones(n)]
    for degree in range(HERMITE_TERMS):
        following = points * polynomials[-1] - np.sqrt(degree) * polynomials[-2]
        polynomials.append(following / np.sqrt(degree + 1))
    # By parts, a coefficient is a sum over the column's steps, which holds in the far tails too.
    jumps = np.diff(np.sort(normal_scores(replace(variables, gaps=None)), axis=0), axis=0)
    weighted = np.array(polynomials[1:-1]) * np.exp(-(points**2) / 2) / np.sqrt(2 * np.pi)
    degrees = np.arange(1, HERMITE_TERMS + 1)[:, None]
    coefficients = (weighted[:, 1:] + weighted[:, :-1]) / 2 @ jumps / np.sqrt(degrees)
    terms, hidden = coefficients[:, :, None] * coefficients[:, None], np.zeros((d, d))
    for step in range(1, BISECTIONS + 1):
        implied = hidden * np.polynomial.polynomial.polyval(hidden, terms, tensor=False)
        hidden += np.sign(observed - implied) / 2**step
    np.fill_diagonal(hidden, 1.0)
    return hidden


def _factor(correlations: Floats, n_rows: int) -> Floats:
    """Return F with F.T @ F near the correlations, and fewer rows than the table has."""
    variances, axes = np.linalg.eigh(correlations)
    return (axes * np.sqrt(variances.clip(min=1e-9))).T[-(n_rows - 1) :]
