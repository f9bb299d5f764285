"""Linear regression that drops the predictors it can do without, by Akaike's criterion."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from clustval.runtime.arrays import Floats

RIDGE = 1e-8
# A standardised coefficient beyond this only cancels another, collinear, one.
COLLINEAR_SIZE = 1.5


@dataclass(frozen=True, eq=False)
class Equation:
    """A linear model. A dropped predictor has a coefficient of zero."""

    coefficients: Floats
    intercept: float

    def predict(self, predictors: Floats) -> Floats:
        return predictors @ self.coefficients + self.intercept

    def blended(self, other: "Equation", share: float) -> "Equation":
        """Return the model that takes `share` of its prediction from `other`."""
        return Equation(
            (1 - share) * self.coefficients + share * other.coefficients,
            (1 - share) * self.intercept + share * other.intercept,
        )

    def text(self, names: Sequence[str]) -> str:
        terms = [
            f"{'-' if weight < 0 else '+'} {abs(weight):.4g} * {name}"
            for name, weight in zip(names, self.coefficients)
            if weight
        ]
        return " ".join([f"{self.intercept:.4g}", *terms])


def fit_linear(
    predictors: Floats, target: Floats, allowed: Iterable[int] | None = None
) -> Equation:
    """Fit the target on a subset of the `allowed` columns, which are all of them by default."""
    n, d = predictors.shape
    coefficients = np.zeros(d)
    varying = np.ptp(predictors, axis=0) > 0
    columns = [j for j in (range(d) if allowed is None else sorted(allowed)) if varying[j]]
    middle = float(target.mean())
    if not columns or np.ptp(target) == 0:
        return Equation(coefficients, middle)
    means = predictors.mean(axis=0)
    centred, residual = (predictors - means)[:, columns], target - middle
    deviations = np.linalg.norm(centred, axis=0) / (n - 1) ** 0.5
    coefficients[columns] = _selected_weights(centred / deviations, residual) / deviations
    return Equation(coefficients, middle - float(means @ coefficients))


def _selected_weights(standard: Floats, target: Floats) -> Floats:
    """Return the weights of standardised predictors for a centred target, zero where dropped."""
    n, d = standard.shape
    gram, moments = standard.T @ standard + RIDGE * np.eye(d), standard.T @ target

    def solve(kept: list[int]) -> tuple[Floats, float]:
        weights = np.zeros(d)
        weights[kept] = np.linalg.solve(gram[kept][:, kept], moments[kept])
        errors = standard @ weights - target
        return weights, float(errors @ errors)

    kept = list(range(d))
    weights, full_error = solve(kept)
    largest_allowed = COLLINEAR_SIZE * (target @ target / (n - 1)) ** 0.5
    while np.abs(weights).max() > largest_allowed:
        kept.remove(int(np.abs(weights).argmax()))
        weights, full_error = solve(kept)

    n_terms = len(kept) + 1
    best = float(n + n_terms)
    while kept and full_error > 0:
        del kept[np.abs(weights[kept]).argmin()]
        fewer, error = solve(kept)
        akaike = error / full_error * (n - n_terms) + 2 * (len(kept) + 1)
        if akaike >= best:
            break
        best, weights = akaike, fewer
    return weights
