"""The linear model and the model tree as scikit-learn regressors."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from clustval.runtime.arrays import Floats
from clustval.studies.linear import Equation, fit_linear
from clustval.studies.model_tree import FEWEST_TO_SPLIT, Node, fit_tree


class _Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    def _model(self, predictors: Floats, target: Floats) -> Equation | Node:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        predictors, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        self.model_ = self._model(predictors, target.astype(np.float64))
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.model_.predict(validate_data(self, X, dtype=np.float64, reset=False))

    def __str__(self) -> str:
        if not hasattr(self, "model_"):
            return repr(self)
        numbered = [f"x{column}" for column in range(self.n_features_in_)]
        return self.model_.text(getattr(self, "feature_names_in_", numbered))


class LinearModel(_Regressor):
    """Linear regression that drops collinear and needless predictors.

    Once fitted, it prints as its equation.
    """

    def _model(self, predictors: Floats, target: Floats) -> Equation:
        return fit_linear(predictors, target)


class ModelTree(_Regressor):
    """An M5 model tree, pruned and smoothed. Once fitted, it prints as its tree and equations.

    Parameters
    ----------
    min_samples_split
        A node with fewer rows is a leaf. Values under 4 act as 4.
    """

    def __init__(self, min_samples_split: int = FEWEST_TO_SPLIT) -> None:
        self.min_samples_split = min_samples_split

    def _model(self, predictors: Floats, target: Floats) -> Node:
        return fit_tree(predictors, target, self.min_samples_split)
