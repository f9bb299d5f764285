import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from clustval.studies.accuracy import cross_validated_figures, training_figures
from clustval.studies.linear import fit_linear
from clustval.studies.model_tree import fit_tree
from clustval.studies.regressors import LinearModel, ModelTree


@pytest.fixture(params=range(3))
def weka(request, reference):
    """The predictors, a target, Weka's folds and Weka's results for that target."""
    stored = reference.oracle("index-selection")
    case = stored["cases"][request.param]
    table = pd.DataFrame(stored["rows"], columns=stored["columns"])
    return table.iloc[:, :5], table[case["target"]].to_numpy(), np.array(stored["fold"]), case


def test_the_linear_model_matches_weka(weka):
    predictors, target, _, case = weka
    model, expected = LinearModel().fit(predictors, target).model_, case["linear"]
    coefficients = dict(zip(predictors, model.coefficients))
    assert coefficients == pytest.approx(expected["coefficients"], abs=1e-6)
    assert model.intercept == pytest.approx(expected["intercept"], abs=1e-6)


def test_the_tree_matches_weka(weka):
    predictors, target, _, case = weka

    def described(node):
        if node.split is None:
            return {"rows": node.n_rows}
        return {
            "feature": predictors.columns[node.split.column],
            "threshold": pytest.approx(node.split.threshold, abs=1e-6),
            "left": described(node.split.left),
            "right": described(node.split.right),
        }

    tree, expected = ModelTree().fit(predictors, target), case["m5"]
    assert described(tree.model_) == expected["tree"]
    assert str(tree).count("rows)") == expected["leaves"]
    predictions = tree.predict(predictors)[::10]
    assert predictions == pytest.approx(expected["predictions_every_10th_row"], abs=1e-6)


@pytest.mark.parametrize(("name", "fit"), [("linear", fit_linear), ("m5", fit_tree)])
def test_the_figures_match_weka(weka, name, fit):
    table, target, folds, case = weka
    predictors = table.to_numpy()
    trained = training_figures(fit(predictors, target), predictors, target)
    held_out = cross_validated_figures(fit, predictors, target, folds)
    assert trained._asdict() == pytest.approx(case[name]["train"], abs=1e-6)
    assert held_out._asdict() == pytest.approx(case[name]["cv"], abs=1e-6)


def test_the_linear_model_is_least_squares_on_the_columns_that_matter():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=(300, 3)), columns=["a", "idle", "b"]).assign(flat=0.1)
    target = 5 + 2 * table["a"] - 3 * table["b"] + rng.normal(0, 0.1, 300)
    model = LinearModel().fit(table, target)
    a, b, intercept = np.linalg.lstsq(table[["a", "b"]].assign(one=1), target)[0]
    assert model.model_.coefficients == pytest.approx([a, 0, b, 0])
    assert str(model) == f"{intercept:.4g} + {a:.4g} * a - {-b:.4g} * b"


def test_the_tree_finds_a_jump_that_a_line_cannot():
    x = np.linspace(-1, 1, 400)[:, None]
    target = np.where(x[:, 0] < 0, 2 + x[:, 0], -2 * x[:, 0] - 1)
    tree = ModelTree().fit(x, target)
    assert tree.model_.split.threshold == pytest.approx(0)
    assert tree.score(x, target) > 0.99 > 0.9 > LinearModel().fit(x, target).score(x, target)


@pytest.mark.parametrize("fit", [fit_linear, fit_tree])
def test_a_constant_target_or_constant_predictors_give_the_mean(fit):
    varied, flat = np.arange(12.0), np.full(12, 0.1)
    model = fit(varied[:, None], flat)
    assert model.predict(varied[:, None]) == pytest.approx(flat)
    assert training_figures(model, varied[:, None], flat).correlation == 0
    assert fit(flat[:, None], varied).predict(flat[:, None]) == pytest.approx(np.full(12, 5.5))


@parametrize_with_checks([LinearModel(), ModelTree(min_samples_split=40)])
def test_scikit_learn_accepts_the_regressors(estimator, check):
    check(estimator)
