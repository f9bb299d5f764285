import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn import metrics

import clustval as cv
from clustval.indices import registry
from clustval.studies import runs

INDICES = ["silhouette", "davies_bouldin", "dunn"]
KS = range(2, 7)


class Stripes:
    """Slices the first column, and notes the size of each set that it is given."""

    seen = []  # noqa: RUF012 (shared by the copies that a study makes)
    interrupt_at = None

    def __init__(self, n_clusters=2, fail_at=None):
        self.n_clusters, self.fail_at = n_clusters, fail_at

    def fit_predict(self, X):
        if len(X) == Stripes.interrupt_at:
            raise KeyboardInterrupt
        if len(X) == self.fail_at:
            raise RuntimeError("out of luck")
        Stripes.seen.append(len(X))
        return X[:, 0].argsort().argsort() * self.n_clusters // len(X)


@pytest.fixture
def sets(blobs):
    return {f"blobs {k}": blobs(n=20 * k, k=k, seed=k) for k in (2, 3, 4)}


@pytest.fixture
def folder(sets, tmp_path):
    for (name, (X, y)), kind in zip(sets.items(), ["few", "few", "=more"]):
        (tmp_path / "data" / kind).mkdir(parents=True, exist_ok=True)
        table = pd.DataFrame(X, columns=["a", "b"]).assign(label=[f"class {each}" for each in y])
        table.to_csv(tmp_path / "data" / kind / f"{name}.csv", index=False)
    return tmp_path / "data"


def test_picks_are_what_a_sweep_and_scikit_learn_give():
    sets = [cv.datasets.generate("scene", n_rows=150, random_state=seed) for seed in range(3)]
    picks = cv.study(sets, k=KS, indices=INDICES).picks.set_index(["set", "index"])
    for data in sets:
        swept = cv.sweep(data.points, k=KS, indices=INDICES)
        truth = [metrics.adjusted_rand_score(data.labels, each.labels) for each in swept.candidates]
        for name, sign in zip(INDICES, [1, -1, 1]):
            pick, best = picks.loc[data.name, name], swept.best(name)
            assert (pick["k"], pick["finds_k"]) == (best.k, best.k == data.ks[0])
            assert pick["agreement"] == pytest.approx(truth[best.k - 2])
            assert pick["correlation"] == pytest.approx(
                spearmanr(sign * swept.table[name], truth)[0]
            )


def test_any_level_is_right_and_noise_rows_do_not_count():
    X = np.repeat([0, 1, 20, 21, 10], 6) + np.tile(np.arange(6) / 100, 5)
    fine, coarse = np.repeat([0, 1, 2, 3, -1], 6), np.repeat([0, 0, 1, 1, -1], 6)
    scores = cv.study([(X, fine, coarse)], k=[3, 5], indices="silhouette").scores
    assert scores["agreement"].tolist() == [1, 1]


def test_calling_a_whole_class_noise_is_not_agreement():
    class Lazy:
        def fit_predict(self, X):
            return np.repeat([0, 1, -1], 10)

    labels = np.repeat([0, 1, 2], 10)
    row = cv.study([(np.arange(30), labels)], Lazy(), indices="silhouette").scores.iloc[0]
    apart = np.append(labels[:20], np.arange(2, 12))
    assert row["agreement"] == pytest.approx(metrics.adjusted_rand_score(labels, apart))
    assert row["jaccard"] == 1


def test_an_index_chooses_within_each_algorithm_and_among_all(sets):
    result = cv.study(sets, [Stripes(), "kmeans"], KS, INDICES)
    assert result.picks["algorithm"].unique().tolist() == ["Stripes", "kmeans", "all"]
    assert result.table.loc["silhouette", ["agreement", "finds_k"]].tolist() == [1, 1]
    assert result.summary("Stripes").loc["silhouette", "agreement"] < 0.9
    with pytest.raises(cv.InputError, match="'kmeans'"):
        result.summary("kmean")


def test_a_failing_clusterer_is_reported_and_the_rest_go_on(sets):
    result = cv.study(sets, [Stripes(fail_at=60), "kmeans"], KS, INDICES)
    assert result.failures["set"].unique().tolist() == ["blobs 3"]
    assert "out of luck" in repr(result)
    assert result.table["answered"].eq(1).all()
    with pytest.raises(cv.InputError, match=r"No set could be clustered.*out of luck"):
        cv.study([sets["blobs 3"]], Stripes(fail_at=60), KS, INDICES)


def test_an_interrupted_study_resumes_without_repeating_work(sets, tmp_path, monkeypatch):
    def run(**options):
        monkeypatch.setattr(Stripes, "seen", [])
        return cv.study(sets, Stripes(), KS, INDICES, **{"n_jobs": 1, "store": tmp_path} | options)

    with monkeypatch.context() as patch:
        patch.setattr(Stripes, "interrupt_at", 80)
        with pytest.raises(KeyboardInterrupt):
            run()
    resumed = run(memory="64MB")
    assert set(Stripes.seen) == {80}
    fresh = run(store=None)
    pd.testing.assert_frame_equal(resumed.scores, fresh.scores)
    pd.testing.assert_frame_equal(resumed.picks, fresh.picks)
    run(scale="standard")
    assert set(Stripes.seen) == {40, 60, 80}


def test_a_study_of_tables_resumes_too(blobs, tmp_path, monkeypatch):
    points, labels = blobs()
    pd.DataFrame(points, columns=["x", "y"]).assign(label=labels).to_csv(tmp_path / "set.csv")
    first = cv.study(tmp_path / "set.csv", Stripes(), KS, INDICES, store=tmp_path / "store")
    monkeypatch.setattr(Stripes, "seen", [])
    again = cv.study(tmp_path / "set.csv", Stripes(), KS, INDICES, store=tmp_path / "store")
    assert Stripes.seen == []
    pd.testing.assert_frame_equal(again.scores, first.scores)


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 99, "result": 1}', "format 99"), ('{"form', "damaged")]
)
def test_stored_results_of_another_format_are_refused(sets, tmp_path, text, message):
    cv.study(sets, k=KS, indices=INDICES, store=tmp_path)
    next(tmp_path.iterdir()).write_text(text)
    with pytest.raises(cv.InputError, match=message):
        cv.study(sets, k=KS, indices=INDICES, store=tmp_path)


def test_other_processes_give_the_same_results_with_a_local_estimator(sets, monkeypatch):
    class Halves:
        def fit_predict(self, X):
            return X[:, 0] > 0

    alone = cv.study(sets, ["kmeans", Halves()], KS, INDICES, n_jobs=1)
    monkeypatch.setattr(runs, "SECONDS_BEFORE_PROCESSES", 0)
    spread = cv.study(sets, ["kmeans", Halves()], KS, INDICES, n_jobs=2)
    pd.testing.assert_frame_equal(spread.scores, alone.scores)
    pd.testing.assert_frame_equal(spread.picks, alone.picks)


def test_an_index_that_never_answers_scores_nothing_and_says_why(sets):
    result = cv.study(sets, "average", KS, ["silhouette", "calinski_harabasz"], metric="cityblock")
    assert result.table.loc["calinski_harabasz", ["agreement", "answered"]].tolist() == [0, 0]
    assert "Euclidean" in result.notes[0]


def test_a_folder_gives_the_same_as_its_arrays(sets, folder):
    from_files, from_arrays = (cv.study(each, k=KS, indices=INDICES) for each in (folder, sets))
    pd.testing.assert_frame_equal(from_files.table, from_arrays.table)
    assert sorted(from_files.by_kind()) == ["=more", "few"]


def test_large_sets_are_sampled_with_their_labels(blobs, monkeypatch):
    monkeypatch.setattr(Stripes, "seen", [])
    result = cv.study([blobs(n=900)], ["kmeans", Stripes()], KS, "silhouette", max_rows=70)
    assert set(Stripes.seen) == {70}
    assert result.table["agreement"].item() == 1


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("ring", {}, "'rings'"),
        ([], {}, "no data sets"),
        (np.zeros((9, 2)), {}, "pairs"),
        ((np.zeros((9, 2)), np.zeros(9)), {}, r"\[\(X, labels\)\]"),
        ({"a": ([1, 2, np.nan], [0, 0, 1])}, {}, "a: .*row 2"),
        ({"a": ([1, 2, 3], [0, 1])}, {}, "a: .*2 labels"),
        ({"a": ([1, 2, 3], [-1, -1, 0])}, {}, "two labelled rows"),
        (["rings", "rings"], {}, "named 'rings-0'"),
        ("rings", {"n_int": 3}, "no parameter 'n_int'"),
        ("rings", {"sample_weight": [1]}, "sample_weight"),
        ("rings", {"indices": ["rand"]}, "two labelings"),
    ],
)
def test_bad_input_names_the_cause(data, options, message):
    with pytest.raises(cv.InputError, match=message):
        cv.study(data, **options)


def test_the_command_writes_tables_and_plots(command, folder, tmp_path):
    out = tmp_path / "out"
    record = command(
        "study", folder, "--k", "2:6", "--index", ",".join(INDICES), "--out", out, "--json"
    ).json
    assert record["table"]["silhouette"]["finds_k"] == 1
    assert record["friedman"]["n_sets"] == 3
    assert set(pd.read_csv(out / "picks.csv")["kind"]) == {"few", "'=more"}
    assert {each.name for each in out.glob("*.png")} == {"summary.png", "kinds.png", "ranks.png"}
    assert json.loads(next((out / "progress").iterdir()).read_text())["format"] == 1
    missing = command("study", folder, "--truth", "lable")
    assert (missing.status, "'label'" in missing.err) == (2, True)


PLUGIN = """
import clustval as cv

@cv.register_index(best="max")
def count_of_clusters(clustering: cv.Clustering):
    return {} * clustering.n_clusters
"""


def test_a_new_index_is_compared_and_an_edit_to_it_is_noticed(
    command, folder, tmp_path, monkeypatch
):
    built_in = {each.name: each for each in registry.INDICES}
    monkeypatch.setattr(registry.INDICES, "_entries", built_in)

    def picked_by_new_index(sign):
        (tmp_path / "mine.py").write_text(PLUGIN.format(sign))
        options = ["--plugin", tmp_path / "mine.py", "--out", tmp_path, "--k", "2:4"]
        record = command("study", folder / "few" / "blobs 2.csv", *options, "--json").json
        assert "silhouette" in record["table"]
        return record["table"]["count_of_clusters"]["finds_k"]

    assert (picked_by_new_index(1), picked_by_new_index(-1)) == (0, 1)


def test_one_partition_for_each_set_gives_the_regression(sets, tmp_path):
    touching = [
        cv.datasets.generate("touching", n_rows=90, random_state=seed) for seed in range(12)
    ]
    result = cv.study(touching, k="true", indices=[*INDICES, "ball_hall"])
    assert "leaves out ball_hall" in repr(result)
    assert result.scores["k"].tolist() == [each.ks[0] for each in touching]
    assert result.to_dict()["recommended"] == result.regression().correlations.idxmax()
    assert "regression.csv" in [path.name for path in result.save(tmp_path)]
    with pytest.raises(cv.InputError, match="regression"):
        result.summary()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "winner"), [("noisy_blobs", "silhouette_cluster_mean"), ("mixed_density", "gamma")]
)
def test_the_case_studies_recommend_what_the_paper_does(name, winner):
    assert [cv.study(name, random_state=seed).recommended for seed in range(5)].count(winner) >= 4


def test_the_command_runs_a_case_study_with_the_papers_noise_policy(command, monkeypatch):
    def first_sets(name, random_state):
        return cv.datasets.case_study(name, random_state=random_state)[:16]

    monkeypatch.setattr("clustval.studies.sources.case_study", first_sets)
    as_in_paper = cv.study("mixed_density", noise="cluster").to_dict()
    assert command("study", "mixed_density", "--json").json == as_in_paper
    assert command("study", "mixed_density", "--json", "--noise", "nearest").json != as_in_paper


def test_mixed_units_are_rescaled_or_else_remarked_on():
    options = {"k": KS, "indices": "cip", "n_sets": 1, "max_rows": 100}
    given = cv.datasets.generate("mixed_units")
    raw, rescaled = cv.study(given, scale=False, **options), cv.study(given, **options)
    assert "In mixed_units-0, the spread of one column dominates" in repr(raw)
    assert "dominates" not in repr(rescaled)
    assert cv.study("mixed_units", **options).scores.equals(rescaled.scores)


def test_a_repeated_algorithm_has_the_names_that_a_sweep_gives_it(sets):
    algorithms, (X, y) = ["kmeans", ("kmeans", {"n_init": 1})], sets["blobs 3"]
    names = ["kmeans k=3", "kmeans_2 k=3"]
    assert cv.study([(X, y)], algorithms, 3, "cip").scores["candidate"].tolist() == names
    assert cv.sweep(X, algorithms, 3, "cip").table.index.tolist() == names


def test_a_study_with_nothing_to_choose_and_too_little_to_regress_says_both(sets):
    with pytest.raises(cv.InputError, match=r"No set has two candidates.*regression needs 4"):
        cv.study(sets, k=3, indices="cip").to_dict()
