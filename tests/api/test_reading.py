"""Every function gives a frame the same reading."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

import clustval as cv
from clustval.cli import run

TRUTH = np.repeat([0, 1, 2], 60)
POINTS = 10 * np.eye(3)[TRUTH] + np.random.default_rng(0).normal(size=(180, 3))
GROUPS = pd.DataFrame(POINTS, columns=["a", "b", "c"])
PLAN = np.array(["free", "team", "firm"])[TRUTH]
MESSY = GROUPS.assign(
    customer_id=np.random.default_rng(1).permutation(180) * 977, plan=PLAN, Class=TRUTH + 1
)
ENCODED = np.column_stack([POINTS, np.eye(3)[TRUTH]])
EXPECTED = silhouette_score(ENCODED, TRUTH)


def finds_groups(labels):
    return adjusted_rand_score(TRUTH, labels) == 1


@pytest.mark.parametrize(
    "form", [pd.DataFrame, pl.from_pandas, cv.as_table, lambda frame: dd.from_pandas(frame, 3)]
)
def test_every_form_of_a_table_gives_the_value_of_its_encoded_columns(form):
    expected = cv.score(ENCODED, TRUTH, "davies_bouldin")
    assert cv.score(form(MESSY), "Class", "davies_bouldin") == pytest.approx(expected, rel=1e-10)
    scaled = [cv.score(X, TRUTH, "cip", scale="standard") for X in (MESSY, form(MESSY))]
    assert scaled[0] == pytest.approx(scaled[1], rel=1e-10)


def test_every_function_reads_a_frame_alike_and_says_so():
    results = [
        cv.evaluate(MESSY, "Class"),
        cv.compare(MESSY, {"mine": TRUTH, "other": TRUTH % 2}),
        cv.sweep(MESSY, k=range(2, 5)),
        cv.choose(MESSY),
        cv.robustness(MESSY, range(2, 5), fuzzifiers=[2]),
        cv.cluster(MESSY, k=3),
    ]
    for result in results:
        assert "Left out: customer_id (an identifier)" in " ".join(result.notes)
        assert "Used as categories: plan." in result.notes
    assert results[0]["silhouette"] == pytest.approx(EXPECTED)
    assert results[2].table.loc[3, "silhouette"] == pytest.approx(EXPECTED)
    assert cv.study([(MESSY, "Class")], k=[2, 3], indices="silhouette").scores[
        "silhouette"
    ].max() == pytest.approx(EXPECTED)


def test_a_bare_score_logs_the_reading(caplog):
    cv.score(GROUPS.assign(order_id=range(180)), TRUTH)
    assert "order_id (an identifier)" in caplog.text


@pytest.mark.parametrize("estimator", [cv.AutoCluster(), cv.FuzzyCMeans(3)])
def test_estimators_read_frames_and_new_rows_alike(estimator):
    assert finds_groups(estimator.fit(MESSY).labels_)
    new = MESSY.iloc[[0, 60, 120]].assign(a=[np.nan, 0.5, 0.1], plan=["free", "new", None])
    assert estimator.predict(new).tolist() == estimator.labels_[[0, 60, 120]].tolist()


def test_plain_measurements_keep_the_textbook_value():
    frame = GROUPS.assign(count=TRUTH * 2 + np.arange(180) % 3, flag=TRUTH == 1, fee=2.5)
    for metric in ("euclidean", "cosine"):
        expected = silhouette_score(frame.astype(float), TRUTH, metric=metric)
        assert cv.score(frame, TRUTH, metric=metric) == pytest.approx(expected)
        assert cv.score(frame.assign(id=range(180)), TRUTH, metric=metric) == pytest.approx(
            expected
        )
    assert cv.evaluate(frame, TRUTH).notes == []


def test_the_stand_ins_for_scikit_learn_measure_every_column():
    frame = MESSY.drop(columns="plan")
    assert cv.metrics.silhouette_score(frame, TRUTH) == pytest.approx(
        silhouette_score(frame, TRUTH)
    )


def test_labels_and_their_like_stay_out_of_the_distances():
    runs = GROUPS.assign(run_1=TRUTH, run_2=TRUTH % 2, run_3=np.arange(180) % 40)
    expected = silhouette_score(POINTS, TRUTH)
    assert cv.score(runs, runs["run_1"]) == pytest.approx(expected)
    table = cv.compare(runs, ["run_1", "run_2"]).table
    assert table.loc["run_1", "silhouette"] == pytest.approx(expected)
    with pytest.raises(cv.InputError, match="Did you mean 'run_1'"):
        cv.score(runs, "rum_1")


def test_a_list_column_can_be_named():
    vectors = np.tile(POINTS, 6)
    frame = pd.DataFrame({"vector": list(vectors), "mine": TRUTH, "trial": np.arange(180) % 9})
    expected = pytest.approx(silhouette_score(vectors, TRUTH))
    assert cv.score(frame, "mine") == expected
    assert cv.score(frame.assign(size=np.arange(180.0) ** 2), TRUTH, columns="vector") == expected
    assert (
        cv.score(frame.assign(vector=[str(each.tolist()) for each in vectors]), "mine") == expected
    )


@pytest.mark.parametrize("algorithm", ["kmeans", "ward", "fcm", "hdbscan", KMeans()])
def test_empty_rows_are_unassigned_and_change_nothing(algorithm):
    frame = MESSY.reindex(range(185)).assign(customer_id=range(185))
    labels = cv.cluster(frame, algorithm, None if algorithm == "hdbscan" else 3).labels
    assert finds_groups(labels[:180])
    assert (labels[180:] == -1).all()
    assert cv.score(frame, np.append(TRUTH, [0] * 5)) == pytest.approx(EXPECTED)


def test_empty_rows_of_a_dask_frame_are_left_out():
    frame = dd.from_pandas(GROUPS.reindex(range(185)), 3)
    value = cv.score(frame, np.append(TRUTH, [0] * 5), "calinski_harabasz")
    assert value == pytest.approx(cv.score(POINTS, TRUTH, "calinski_harabasz"))


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
@pytest.mark.parametrize("code", [-999, 9999])
def test_a_code_for_a_gap_makes_no_cluster(form, code):
    cloud = np.random.default_rng(0).normal(50, 5, (500, 3))
    cloud[::50, 1] = code
    verdict = cv.choose(form(cloud))
    assert verdict.k == 1
    assert f"read {code} as missing in 10 rows" in " ".join(verdict.notes)


def test_hours_wrap_by_their_name_or_by_an_option():
    hours = (8 * TRUTH + np.random.default_rng(0).normal(0, 0.7, 180)) % 24
    assert finds_groups(cv.choose(pd.DataFrame({"hour": hours})).labels)
    shifts = pd.DataFrame({"shift": hours})
    assert not finds_groups(cv.cluster(shifts, k=3).labels)
    assert finds_groups(cv.cluster(shifts, k=3, wrap={"shift": 24}, scale="standard").labels)
    with pytest.raises(cv.InputError, match="positive period"):
        cv.cluster(shifts, k=3, wrap="shift")


def test_a_town_on_the_180th_meridian_stays_whole():
    places = np.array([[-17, 180], [-15, 168], [-21, -170]])[TRUTH] + POINTS[:, :2] % 1 - 0.5
    towns = pd.DataFrame({"longitude": (places[:, 1] + 180) % 360 - 180, "latitude": places[:, 0]})
    assert finds_groups(cv.sweep(towns, k=range(2, 7)).best().labels)
    on_globe = cv.score(towns.assign(id=range(180)), TRUTH, metric="haversine")
    assert cv.score(towns, TRUTH) == pytest.approx(on_globe, abs=1e-3)


def test_messages_speak_the_language_of_the_caller(tmp_path, capsys):
    frame = GROUPS.assign(a=GROUPS["a"].mask(GROUPS.index < 5, -999))
    assert "numeric='a'" in " ".join(cv.evaluate(frame, TRUTH).notes)
    frame.assign(label=TRUTH).to_csv(tmp_path / "in.csv", index=False)
    assert run(["score", str(tmp_path / "in.csv"), "--labels", "label", "--wrap", "b=50"]) == 0
    notes = capsys.readouterr().err
    assert "--numeric a" in notes
    assert "Wrapped around: b (every 50)" in notes


@pytest.mark.parametrize("extra", [{}, {"cell_id": range(5, 905, 5)}, {"louvain": TRUTH}])
def test_a_wide_frame_of_counts_keeps_its_values_and_loses_its_codes(extra):
    counts = np.random.default_rng(0).poisson(1 + TRUTH[:, None], (180, 130))
    counts[:3, 7] = 60
    frame = pd.DataFrame(counts).add_prefix("gene").assign(**extra)
    assert cv.score(frame, TRUTH) == pytest.approx(silhouette_score(counts, TRUTH))


def test_fuzzy_c_means_takes_gaps_in_new_rows_after_a_fit_without_any():
    model, new = cv.FuzzyCMeans(3).fit(GROUPS), GROUPS[:2].copy()
    new.iloc[0], new.iloc[1, 2] = np.nan, np.nan
    assert model.predict(new).tolist() == [-1, model.labels_[1]]


@pytest.mark.parametrize("algorithm", ["latent_classes", "kmeans"])
def test_the_advice_on_gaps_in_an_array_can_be_followed(algorithm):
    X = POINTS.copy()
    X[::9, 0] = np.nan
    with pytest.raises(cv.InputError, match=r"pass pandas.DataFrame\(X\)\.$"):
        cv.cluster(X, algorithm, k=3)
    assert finds_groups(cv.cluster(pd.DataFrame(X), algorithm, k=3).labels)


def test_a_file_of_series_with_one_channel_is_a_table(tmp_path):
    np.save(path := tmp_path / "series.npy", POINTS[:, :, None])
    np.testing.assert_array_equal(cv.read_table(path).features, POINTS)


def test_a_wide_frame_is_read_as_a_tall_one_is():
    wide = pd.DataFrame(POINTS.T, index=[7, 7, 2]).add_prefix("gene").assign(count=[3, 9, 4])
    pd.testing.assert_frame_equal(cv.as_table(wide).features, wide.astype(float))
    with pytest.raises(cv.InputError, match="'far' is infinite in row 2"):
        cv.choose(wide.assign(far=[0.5, np.inf, 2]))


@pytest.mark.parametrize("name", ["Cluster#", "groundtruth", "gt", "subtype", "PatientIdentifier"])
def test_other_names_of_labellings_and_identifiers(name):
    values = 7919 * np.arange(180) % 100_003 if "Patient" in name else TRUTH + 1
    assert cv.as_table(GROUPS.assign(**{name: values})).used == ["a", "b", "c"]
