"""M5 model trees: a regression tree with a linear model in each leaf.

After Quinlan (1992), "Learning with continuous classes", and Wang and Witten (1997), "Induction
of model trees for predicting continuous classes".
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from clustval.runtime.arrays import Floats
from clustval.studies.linear import Equation, fit_linear

FEWEST_TO_SPLIT = 4
# Shares of the standard deviation of the whole target.
FLAT_ENOUGH = 0.05
EXACT_ENOUGH = 1e-5
# Values or gains closer than this count as equal.
TOLERANCE = 1e-6
# A parent's model weighs as much as this many rows of its child.
SMOOTHING_ROWS = 15


class Branch(NamedTuple):
    """Rows with `column <= threshold` go left."""

    column: int
    threshold: float
    left: "Node"
    right: "Node"


@dataclass(frozen=True, eq=False)
class Node:
    """A tree. Without a split it is a leaf, which predicts with its equation."""

    n_rows: int
    equation: Equation
    split: Branch | None = None

    def predict(self, predictors: Floats) -> Floats:
        if self.split is None:
            return self.equation.predict(predictors)
        column, threshold, left, right = self.split
        goes_left = predictors[:, column] <= threshold
        predictions = np.empty(len(predictors))
        predictions[goes_left] = left.predict(predictors[goes_left])
        predictions[~goes_left] = right.predict(predictors[~goes_left])
        return predictions

    def splits(self) -> list[Branch]:
        if self.split is None:
            return []
        return [self.split, *self.split.left.splits(), *self.split.right.splits()]

    def text(self, names: Sequence[str]) -> str:
        """Return the tree as indented conditions, with an equation at each leaf."""
        return "\n".join(self._lines(names, indent=""))

    def _lines(self, names: Sequence[str], indent: str) -> Iterator[str]:
        if self.split is None:
            yield f"{indent}{self.equation.text(names)}  ({self.n_rows} rows)"
            return
        column, threshold, left, right = self.split
        for sign, child in (("<=", left), (">", right)):
            yield f"{indent}{names[column]} {sign} {threshold:.4g}:"
            yield from child._lines(names, indent + "    ")


class _Pruned(NamedTuple):
    """A subtree, and what its parent needs in order to decide whether to keep it."""

    node: Node
    squared_error: float
    n_parameters: int
    tested: frozenset[int]


def fit_tree(predictors: Floats, target: Floats, min_rows: int = FEWEST_TO_SPLIT) -> Node:
    """Grow, prune and smooth a tree. A node with fewer than `min_rows` rows is not split."""
    pruned = _grow(predictors, target, float(target.std()), max(min_rows, FEWEST_TO_SPLIT))
    return _smoothed(pruned.node, [])


def _grow(predictors: Floats, target: Floats, deviation: float, min_rows: int) -> _Pruned:
    n = len(target)
    mean = float(target.mean())
    centred = target - mean
    scatter = float(centred @ centred)
    worth_splitting = n >= min_rows and scatter / n >= (FLAT_ENOUGH * deviation) ** 2 > 0
    cut = _best_cut(predictors, centred) if worth_splitting else None
    if cut is None:
        leaf = Node(n, Equation(np.zeros(predictors.shape[1]), mean))
        return _Pruned(leaf, scatter, 1, frozenset())

    column, threshold = cut
    goes_left = predictors[:, column] <= threshold
    left = _grow(predictors[goes_left], target[goes_left], deviation, min_rows)
    right = _grow(predictors[~goes_left], target[~goes_left], deviation, min_rows)
    tested = left.tested | right.tested | {column}
    equation = fit_linear(predictors, target, tested)
    errors = equation.predict(predictors) - target
    n_terms = int(np.count_nonzero(equation.coefficients)) + 1
    as_leaf = _Pruned(Node(n, equation), float(errors @ errors), n_terms, tested)
    as_tree = _Pruned(
        Node(n, equation, Branch(column, threshold, left.node, right.node)),
        left.squared_error + right.squared_error,
        left.n_parameters + right.n_parameters + 1,
        tested,
    )
    bar = max(_expected_error(as_tree), EXACT_ENOUGH * deviation)
    return as_leaf if _expected_error(as_leaf) <= bar else as_tree


def _expected_error(pruned: _Pruned) -> float:
    """Return the training error, raised for each parameter to stand for the error on new rows."""
    n, v = pruned.node.n_rows, pruned.n_parameters
    return (pruned.squared_error / n) ** 0.5 * ((n + 2 * v) / (n - v) if n > v else 10)


def _best_cut(predictors: Floats, centred: Floats) -> tuple[int, float] | None:
    """Return the column and threshold that leave the least impurity, and a fifth on each side."""
    n = len(centred)
    margin = max(1, n // 5)
    order = predictors.argsort(axis=0, kind="stable")
    values, targets = np.take_along_axis(predictors, order, axis=0), centred[order]
    sums, squares = targets.cumsum(axis=0), (targets**2).cumsum(axis=0)
    last_left = slice(margin, n - margin - 1)
    n_left = np.arange(1, n)[last_left, None]
    impurity = _impurity(n_left, sums[last_left], squares[last_left]) + _impurity(
        n - n_left, sums[-1] - sums[last_left], squares[-1] - squares[last_left]
    )
    impurity[(values[1:] - values[:-1])[last_left] < TOLERANCE] = np.inf

    cut, least = None, np.inf
    for column, candidate in enumerate(impurity.min(axis=0) / n):
        if candidate < least - TOLERANCE:
            row = margin + impurity[:, column].argmin()
            cut, least = (
                (column, float(values[row, column] + values[row + 1, column]) / 2),
                candidate,
            )
    return cut


def _impurity(n: Floats, total: Floats, squares: Floats) -> Floats:
    """Return the rows times the fifth root of their variance."""
    return n * np.abs(squares / n - (total / n) ** 2) ** 0.2


def _smoothed(node: Node, above: list[tuple[Equation, float]]) -> Node:
    """Fold the models on the way to the root into each leaf's equation."""
    if node.split is None:
        equation = node.equation
        for parent, share in reversed(above):
            equation = equation.blended(parent, share)
        return replace(node, equation=equation)
    left, right = (
        _smoothed(
            child, [*above, (node.equation, SMOOTHING_ROWS / (child.n_rows + SMOOTHING_ROWS))]
        )
        for child in (node.split.left, node.split.right)
    )
    return replace(node, split=node.split._replace(left=left, right=right))
