"""How well a regression model predicts, on its own rows and on rows held out."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from clustval.runtime.arrays import Floats, Ints


class Regressor(Protocol):
    def predict(self, predictors: Floats) -> Floats: ...


Fit = Callable[[Floats, Floats], Regressor]


class Figures(NamedTuple):
    """The relative errors compare with always predicting the mean, which scores 100."""

    correlation: float
    mae: float
    rmse: float
    rae_percent: float
    rrse_percent: float


def correlation(one: Floats, other: Floats) -> float:
    """Return Pearson's correlation, or 0 if either side is constant."""
    if np.ptp(one) == 0 or np.ptp(other) == 0:
        return 0.0
    one, other = one - one.mean(), other - other.mean()
    return float(one @ other / np.sqrt((one @ one) * (other @ other)))


def training_figures(model: Regressor, predictors: Floats, target: Floats) -> Figures:
    return _figures(model.predict(predictors), target, np.full(len(target), target.mean()))


def cross_validated_figures(fit: Fit, predictors: Floats, target: Floats, folds: Ints) -> Figures:
    """Fit again without each fold, given as a number for each row, and pool the predictions."""
    predictions, baseline = np.empty((2, len(target)))
    for fold in np.unique(folds):
        held = folds == fold
        predictions[held] = fit(predictors[~held], target[~held]).predict(predictors[held])
        baseline[held] = target[~held].mean()
    return _figures(predictions, target, baseline)


def _figures(predictions: Floats, target: Floats, baseline: Floats) -> Figures:
    mae, rmse = _sizes(predictions - target)
    baseline_mae, baseline_rmse = _sizes(baseline - target)
    relative = (100 * mae / baseline_mae, 100 * rmse / baseline_rmse) if np.ptp(target) else None
    return Figures(correlation(predictions, target), mae, rmse, *(relative or (np.nan, np.nan)))


def _sizes(errors: Floats) -> tuple[float, float]:
    return float(np.abs(errors).mean()), float(np.sqrt(np.mean(errors**2)))
