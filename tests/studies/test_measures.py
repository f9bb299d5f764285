import numpy as np
import pandas as pd
import pytest
from scipy import stats

from clustval.runtime.errors import InputError
from clustval.studies.measures import Friedman, summarise
from clustval.studies.regression import Regression


def picks_of(agreements):
    wide = pd.DataFrame(agreements).rename_axis(index="set", columns="index")
    picks = wide.stack().rename("agreement").reset_index()
    return picks.assign(k=2, finds_k=picks["agreement"] > 0.5, correlation=picks["agreement"] / 2)


@pytest.fixture
def agreements():
    rng = np.random.default_rng(0)
    means = {"good": 0.7, "fair": 0.62, "weak": 0.5, "poor": 0.2}
    return {name: rng.normal(mean, 0.1, 14).round(1) for name, mean in means.items()}


def test_the_summary_matches_scipy(agreements):
    table = summarise(picks_of(agreements))
    assert list(table.index) == ["good", "fair", "weak", "poor"]
    for name, values in agreements.items():
        student = stats.ttest_1samp(values, 0).confidence_interval()
        wilson = stats.binomtest(int(sum(values > 0.5)), 14).proportion_ci(method="wilson")
        row = table.loc[name]
        assert [row["agreement_low"], row["agreement_high"]] == pytest.approx(student)
        assert [row["finds_k_low"], row["finds_k_high"]] == pytest.approx(wilson, abs=1e-12)


def test_the_friedman_test_matches_scipy_with_ties(agreements):
    test = Friedman.of(picks_of(agreements), "agreement")
    assert (test.statistic, test.p_value) == pytest.approx(
        tuple(stats.friedmanchisquare(*agreements.values()))
    )


def test_groups_are_the_runs_within_the_critical_difference():
    in_order = {name: np.full(14, 1 - place / 10) for place, name in enumerate("abcd")}
    test = Friedman.of(picks_of(in_order), "agreement")
    # The 5% point of the range of four standard normal values is 3.633.
    assert test.critical_difference == pytest.approx(3.633 * (4 * 5 / 12 / 14) ** 0.5, rel=1e-3)
    assert test.groups == [["a", "b"], ["b", "c"], ["c", "d"]]


def test_identical_indices_do_not_differ():
    test = Friedman.of(picks_of({"a": [0.1, 0.9], "b": [0.1, 0.9]}), "agreement")
    assert (test.p_value, test.groups) == (1, [["a", "b"]])


def test_one_data_set_is_too_few_for_the_test():
    with pytest.raises(InputError, match="two data sets"):
        Friedman.of(picks_of({"a": [0.1], "b": [0.2]}), "agreement")


@pytest.fixture
def scores():
    rng = np.random.default_rng(0)
    truth = rng.random(60)
    columns = {"set": np.arange(60) // 3, "true_k": 2 + (truth > 0.5), "rand": truth}
    noisy = {"cost": 7 - truth**3, "merit": truth + rng.normal(0, 0.3, 60)}
    return pd.DataFrame(columns | noisy)


def regress(scores, folds=10):
    rules = {"merit": "max", "cost": "min"}
    return Regression.of(scores, rules, ["rand"], folds, np.random.default_rng(0))


def test_the_regression_turns_scales_and_ranks_the_indices(scores):
    scores.loc[[3, 8], "merit"] = [np.nan, np.inf]
    regression, kept = regress(scores), scores.drop([3, 8])
    assert (regression.n_dropped, regression.recommended) == (2, "cost")
    assert regression.correlations.to_dict() == pytest.approx(
        {"cost": 1, "merit": stats.spearmanr(kept["merit"], kept["rand"]).statistic}
    )
    assert regression.predictors.agg(["min", "max"]).to_numpy().tolist() == [[0, 0], [1, 1]]
    by_k = abs(np.corrcoef(kept["true_k"], kept["rand"])[0, 1])
    assert regression.from_k_alone["rand"] == pytest.approx(by_k)
    assert "dropping 2" in repr(regression)


def test_folds_keep_a_data_set_together_or_are_given(scores):
    assert pd.Series(regress(scores).folds).groupby(scores["set"]).nunique().max() == 1
    assert regress(scores, folds=np.arange(60) % 2).folds.tolist() == [0, 1] * 30
    with pytest.raises(InputError, match="3 numbers for 60"):
        regress(scores, folds=[0, 1, 2])


def test_an_index_without_values_is_named(scores):
    with pytest.raises(InputError, match="merit has the fewest values"):
        regress(scores.assign(merit=np.nan))
