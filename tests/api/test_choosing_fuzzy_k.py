import numpy as np
import pandas as pd
import pytest

import clustval as cv
from clustval.api.remarks import log_once

KS = range(2, 15)


def mentions_units(result):
    return any("with scale='minmax'" in note for note in result.notes)


@pytest.mark.parametrize("unit", [1e-60, 0.01, 1000])
def test_a_sweep_that_names_hy_works_on_its_scale(blobs, unit):
    points, _ = blobs()
    sweep = cv.sweep(points * unit, "fcm", range(2, 6), "hy")
    scaled = cv.sweep(points, "fcm", range(2, 6), "hy", scale="minmax")
    assert sweep.table["hy"].to_numpy() == pytest.approx(scaled.table["hy"].to_numpy())
    assert "Each column was scaled to [0, 1]." in sweep.notes
    assert not mentions_units(sweep)


def test_hy_on_other_scales_is_never_silent(blobs, caplog):
    points, labels = blobs()
    assert mentions_units(cv.sweep(points, "fcm", [2, 3], "hy", scale=False))
    assert mentions_units(cv.compare(points, [labels], "hy"))
    assert mentions_units(cv.evaluate(points, labels, "hy"))
    log_once.cache_clear()
    unit_box = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    assert not mentions_units(cv.compare(unit_box, [labels], "hy"))
    cv.score(unit_box, labels, "hy")
    cv.score(points, labels, "hy", scale=False)
    assert not caplog.text
    cv.score(points, labels, "hy")
    assert "depends on the units" in caplog.text


def test_robustness_tabulates_the_sweeps(blobs):
    points, _ = blobs(90)
    result = cv.robustness(points, range(2, 6), ["hy", "bensaid"], fuzzifiers=[3, 1.5])
    sweep = cv.sweep(points, "fcm", range(2, 6), ["hy", "bensaid"], fuzzifier=3)
    assert result.table.loc[3.0].to_dict() == {n: each.k for n, each in sweep.choices.items()}
    assert result.stability.loc["hy"].tolist() == [3, 1]
    assert [text.get_text() for text in result.plot().axes[0].texts][:2] == ["3", "3"]


def test_a_fuzzifier_at_which_all_collapse_counts_against_stability():
    points = np.random.default_rng(0).normal(size=(120, 30))
    points[:60] += 1
    result = cv.robustness(points, [2, 3], "hy", fuzzifiers=[1.1, 9], n_init=1)
    assert result.choices == {"hy": {1.1: 2, 9: None}}
    assert result.collapsed == {1.1: [], 9: [2, 3]}
    assert result.to_dict()["share"] == {"hy": 0.5}
    assert "collapsed for every k" in repr(result)


@pytest.mark.parametrize("options", [{"fuzzifiers": []}, {"fuzzifiers": [2, 1]}, {"fuzzifier": 2}])
def test_robustness_refuses_bad_fuzzifiers(options):
    with pytest.raises(cv.InputError, match="fuzzifier"):
        cv.robustness([0, 1, 10, 11], **options)


def test_the_commands(command, blobs, tmp_path):
    path = tmp_path / "points.csv"
    pd.DataFrame(blobs(90)[0] * 500, columns=["x", "y"]).to_csv(path, index=False)
    found = command("robustness", path, "--k", "2:5", "--fuzzifiers", "1.5,2", "--json").json
    assert (found["k"], found["choices"]["hy"]) == (3, [3, 3])
    assert command("robustness", path, "--fuzzifiers", "soft").status == 2
    arguments = ["--algorithm", "fcm:fuzzifier=1.5", "--k", "2:5", "--index", "hy", "--json"]
    assert command("sweep", path, *arguments).json["best"] == {"hy": 3}


def test_the_objective_on_iris(reference):
    for m, objective in [(2, 60.57596), (1.001, 78.9408)]:
        fit = cv.cluster(reference.points("papers/uci-iris"), "fcm", 3, fuzzifier=m)
        assert fit.info["objective"] == pytest.approx(objective, abs=1e-3)


RIVALS = {"hy": 3, "xie_beni": 2, "kwon": 2, "chen_linkens": 2, "pcaes": 3}
SURE = ["hy", "mpc", "chen_linkens", "fukuyama_sugeno", "hf", "ecs", "imi"]


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("papers/uci-iris", RIVALS),
        ("papers/uci-seeds", RIVALS),
        ("papers/uci-heart", {"hy": 2}),
        ("papers/uci-wpbc", {"hy": 2}),
        pytest.param("papers/uci-phoneme", {"hy": 2}, marks=pytest.mark.slow),
        ("suite/fcps-hepta", dict.fromkeys(SURE, 7)),
        ("suite/fcps-tetra", dict.fromkeys(SURE, 4)),
    ],
)
def test_known_choices(reference, name, expected, seed):
    sweep = cv.sweep(reference.points(name), "fcm", KS, list(expected), random_state=seed)
    assert {index: sweep.best(index).k for index in expected} == expected


def test_hy_on_iris_over_the_fuzzifiers(reference):
    result = cv.robustness(reference.points("papers/uci-iris"), KS, "hy")
    assert list(result.table["hy"]) == [3, 3, 3, 2, 2]
    assert list(result.comparisons[2].table["hy"][:2]) == pytest.approx([0.2023, 0.1701], abs=5e-5)


def test_heart_collapses_at_fuzzifier_three(reference):
    result = cv.robustness(reference.points("papers/uci-heart"), KS, "hy", fuzzifiers=[3])
    assert result.collapsed == {3: list(KS)}
