"""Predict external scores from internal indices, and rank the indices by what they tell.

The method of Tomasini, Borges, Machado and Emmendorfer (2017), "A Study on the Relationship
between Internal and External Validity Indices Applied to Partitioning and Density-based Clustering
Algorithms".
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import InputError, counted
from clustval.runtime.ranges import require_whole
from clustval.studies.accuracy import (
    Regressor,
    correlation,
    cross_validated_figures,
    training_figures,
)
from clustval.studies.linear import Equation, fit_linear
from clustval.studies.model_tree import Node, fit_tree

FEWEST_ROWS = 4


@dataclass(frozen=True, eq=False)
class Regression:
    """Linear models and model trees of each target. They are fitted when first asked for.

    Attributes
    ----------
    predictors, targets
        A row for each partition. Every column runs from 0, the worst, to 1, the best.
    true_k, folds
        Each row's number of classes, and its fold in cross-validation.
    n_dropped
        The partitions left out because an index was undefined or infinite.
    """

    predictors: pd.DataFrame
    targets: pd.DataFrame
    true_k: Ints
    folds: Ints
    n_dropped: int

    @classmethod
    def of(
        cls,
        scores: pd.DataFrame,
        rules: Mapping[str, str],
        targets: Sequence[str],
        folds: Any,
        rng: np.random.Generator,
    ) -> "Regression":
        """Take the columns of `rules`, each "max" or "min", and of `targets` from the scores."""
        values = scores[[*rules, *targets]].to_numpy(float)
        finite = np.isfinite(values)
        kept = finite.all(axis=1)
        if kept.sum() < FEWEST_ROWS:
            rarest = [*rules, *targets][finite.sum(axis=0).argmin()]
            culprit = "" if kept.all() else f" {rarest} has the fewest values; leave it out."
            raise InputError(
                f"A regression needs {FEWEST_ROWS} partitions on which every index has a value, "
                f"but has {kept.sum()}.{culprit}"
            )
        signs = [-1 if rule == "min" else 1 for rule in rules.values()] + [1] * len(targets)
        table = pd.DataFrame(_zero_to_one(values[kept] * signs), columns=[*rules, *targets])
        fold_of_row = _folds(scores["set"], folds, rng)[kept]
        true_k = scores["true_k"].to_numpy()[kept]
        return cls(
            table[list(rules)], table[list(targets)], true_k, fold_of_row, int(np.sum(~kept))
        )

    def _fit_each(self, fit: Callable[[Floats, Floats], Any]) -> dict[str, Any]:
        predictors = self.predictors.to_numpy()
        return {name: fit(predictors, target.to_numpy()) for name, target in self.targets.items()}

    @cached_property
    def equations(self) -> dict[str, Equation]:
        """The linear model of each target."""
        return self._fit_each(fit_linear)

    @cached_property
    def trees(self) -> dict[str, Node]:
        """The M5 model tree of each target."""
        return self._fit_each(fit_tree)

    @cached_property
    def correlations(self) -> pd.Series:
        """Each index's Spearman correlation with the targets, averaged over them, best first."""
        targets = rankdata(self.targets, axis=0).T
        predictors = rankdata(self.predictors, axis=0).T
        means = [np.mean([correlation(x, y) for y in targets]) for x in predictors]
        return pd.Series(means, self.predictors.columns).sort_values(ascending=False, kind="stable")

    @property
    def recommended(self) -> str:
        """The index that follows the targets most closely."""
        return str(self.correlations.index[0])

    @property
    def ranking(self) -> pd.DataFrame:
        """The correlations, beside the standardised coefficients and the splits in the trees."""
        ranking = pd.DataFrame({"spearman": self.correlations})
        for name, equation in self.equations.items():
            deviation = self.targets[name].std() or 1
            ranking[f"weight_{name}"] = self.predictors.std() * equation.coefficients / deviation
        splits = [split for tree in self.trees.values() for split in tree.splits()]
        counts = Counter(self.predictors.columns[split.column] for split in splits)
        ranking["tree_splits"] = [counts[name] for name in ranking.index]
        return ranking

    @cached_property
    def figures(self) -> pd.DataFrame:
        """Correlation and errors of each target and model, on training rows and cross-validated."""
        predictors, rows = self.predictors.to_numpy(), {}
        for name in self.targets:
            target = self.targets[name].to_numpy()
            models: dict[str, tuple[Regressor, Callable[[Floats, Floats], Regressor]]] = {
                "linear": (self.equations[name], fit_linear),
                "tree": (self.trees[name], fit_tree),
            }
            for kind, (model, fit) in models.items():
                rows[name, kind, "training"] = training_figures(model, predictors, target)
                if np.ptp(self.folds):
                    held_out = cross_validated_figures(fit, predictors, target, self.folds)
                    rows[name, kind, "cross-validated"] = held_out
        index = pd.MultiIndex.from_tuples(rows, names=["target", "model", "rows"])
        return pd.DataFrame(list(rows.values()), index)

    @property
    def from_k_alone(self) -> pd.Series:
        """Each target's correlation with its mean for each true k.

        A model that does no better may have learned nothing but k.
        """
        means = self.targets.groupby(self.true_k).transform("mean")
        return pd.Series(
            {
                name: correlation(means[name].to_numpy(), target.to_numpy())
                for name, target in self.targets.items()
            }
        )

    @property
    def sentences(self) -> list[str]:
        """How well each target is predicted, in words."""
        held_out = "cross-validated" if np.ptp(self.folds) else "training"
        reached = self.figures["correlation"].xs(held_out, level="rows")
        lines = [
            f"{name}: {held_out} correlation {reached[name, 'linear']:.2f} for the linear model "
            f"and {reached[name, 'tree']:.2f} for the tree; the true k alone gives {from_k:.2f}."
            for name, from_k in self.from_k_alone.items()
        ]
        if self.n_dropped:
            lines.append(f"Dropped for an undefined value: {counted(self.n_dropped, 'partition')}.")
        return lines

    def __repr__(self) -> str:
        names, show = list(self.predictors), {"float_format": "{:.2f}".format}
        dropped = f", after dropping {self.n_dropped} with no value" if self.n_dropped else ""
        blocks = [
            f"Regression on {counted(len(self.targets), 'partition')}{dropped}. "
            "Every column is scaled from 0, the worst, to 1.",
            *(f"{name}, linear:\n{each.text(names)}" for name, each in self.equations.items()),
            *(f"{name}, tree:\n{each.text(names)}" for name, each in self.trees.items()),
            self.figures.to_string(**show),
            f"Correlation from the true k alone:\n{self.from_k_alone.to_string(**show)}",
            self.ranking.to_string(**show),
            f"Recommended: {self.recommended}",
        ]
        return "\n\n".join(blocks)


def _zero_to_one(values: Floats) -> Floats:
    spans = np.ptp(values, axis=0)
    return (values - values.min(axis=0)) / np.where(spans > 0, spans, 1)


def _folds(sets: pd.Series, folds: Any, rng: np.random.Generator) -> Ints:
    """Deal whole data sets into folds: partitions of one set are too alike to test each other."""
    if np.ndim(folds):
        if len(folds) != len(sets):
            raise InputError(f"folds has {len(folds)} numbers for {len(sets)} partitions.")
        return pd.factorize(np.asarray(folds))[0]
    require_whole("folds", folds, least=2)
    codes, names = pd.factorize(sets)
    return rng.permutation(len(names))[codes] % folds
