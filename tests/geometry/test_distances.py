"""Each metric against SciPy, and Gower's against its definition."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score

import clustval as cv
from clustval.data.metric import METRICS, SPARSE_METRICS, Metric
from clustval.data.points import Points
from clustval.data.storage.sparse import SparseRows
from clustval.geometry.distances.between import between, paired

SCIPY_METRICS = [name for name in METRICS if name not in ("gower", "haversine", "precomputed")]


def all_distances(X, metric, **keywords):
    points = Points.parse(X, metric, **keywords)
    return between(points, points) * points.distance_unit


def scipy_distances(points, metric):
    points = points != 0 if Metric.parse(metric).is_boolean else points
    return pdist(points, "cityblock" if metric == "manhattan" else metric)


@pytest.mark.parametrize("metric", SCIPY_METRICS)
def test_metric_matches_scipy(patchy, metric):
    points, labels = np.abs(patchy[0]), patchy[1]
    expected = scipy_distances(points, metric)
    found = squareform(all_distances(points, metric), checks=False)
    assert found == pytest.approx(expected, rel=1e-9, abs=1e-14)
    silhouette = silhouette_score(squareform(expected), labels, metric="precomputed")
    assert cv.score(points, labels, metric=metric) == pytest.approx(silhouette, rel=1e-9)


@pytest.mark.parametrize("metric", SPARSE_METRICS)
def test_sparse_rows_match_scipy(patchy, widened, metric):
    points = np.vstack([patchy[0][:20], patchy[0][:3], patchy[0][:3] * (1 + 1e-9)])
    X = widened(points)
    assert isinstance(Points.parse(X, metric).storage, SparseRows)
    found = all_distances(X, metric)
    assert (found == found.T).all()
    assert squareform(found, checks=False) == pytest.approx(
        scipy_distances(X.toarray(), metric), rel=1e-9, abs=1e-15 if metric == "cosine" else 0
    )


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "canberra", "gower"])
def test_paired_is_the_diagonal_of_between(patchy, widened, metric):
    for X in [patchy[0], widened(patchy[0])][: 1 + (metric in SPARSE_METRICS)]:
        points = Points.parse(X, metric)
        others = points.take(np.roll(np.arange(60), 1))
        assert paired(points, others) == pytest.approx(between(points, others).diagonal())


@pytest.mark.parametrize("p", [0.5, 1, 2, 3, np.inf])
def test_minkowski_takes_an_exponent(patchy, p):
    found = all_distances(patchy[0], f"minkowski:p={p}")
    assert found == pytest.approx(squareform(pdist(patchy[0], "minkowski", p=p)))


@pytest.mark.parametrize("metric", ["minkowski:p=0", "minkowski:q=3", "cosine:p=3"])
def test_a_misread_exponent_is_refused(metric):
    with pytest.raises(cv.InputError, match="minkowski:p=3"):
        Metric.parse(metric)


@pytest.mark.parametrize("metric", ["seuclidean", "mahalanobis"])
def test_whitening_is_fixed_on_the_whole_data(blobs, metric):
    points, labels = blobs(1200, 3)
    points[:, 1] += 5 * points[:, 0]
    expected = silhouette_score(squareform(pdist(points, metric)), labels, metric="precomputed")
    assert cv.score(points, labels, metric=metric, memory="1MB") == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["seuclidean", "mahalanobis", "gower"])
def test_weights_enter_a_metric_as_repeated_rows_do(patchy, metric):
    points, weights = patchy[0], np.arange(60) % 4
    rows = np.arange(60).repeat(weights)
    weighted = all_distances(points, metric, sample_weight=weights)
    assert weighted[np.ix_(rows, rows)] == pytest.approx(all_distances(points[rows], metric))


def test_mahalanobis_ignores_a_collinear_column_and_maps_back(patchy):
    points = patchy[0]
    wider = np.column_stack([points, points[:, 0] - points[:, 1]])
    assert all_distances(wider, "mahalanobis") == pytest.approx(
        all_distances(points, "mahalanobis")
    )
    parsed = Points.parse(wider, "mahalanobis")
    assert parsed.coordinates.to_given(parsed.values) == pytest.approx(wider, abs=1e-9)
    with pytest.raises(cv.InputError, match="equally far apart"):
        Points.parse(points[:6], "mahalanobis")


@pytest.fixture
def customers():
    """Sixty rows in three segments: two numbers and two categories, with a few gaps."""
    rng = np.random.default_rng(0)
    labels = np.arange(60) % 3
    frame = pd.DataFrame(
        {
            "age": 25 + 20 * labels + rng.normal(0, 3, 60),
            "income": np.array([3e4, 9e4, 5e4])[labels] + rng.normal(0, 4e3, 60),
            "plan": np.array(["free", "team", "solo"])[labels],
            "region": np.array(["north", "south", "south"])[labels],
        }
    )
    return frame.mask(rng.random((60, 4)) < 0.05), labels


def naive_gower(frame):
    ranges = {name: frame[name].max() - frame[name].min() for name in ("age", "income")}

    def distance(a, b):
        shared = [name for name in a if pd.notna(a[name]) and pd.notna(b[name])]
        terms = [abs(a[n] - b[n]) / ranges[n] if n in ranges else a[n] != b[n] for n in shared]
        return np.mean(terms)

    rows = frame.to_dict("records")
    return np.array([[distance(a, b) for b in rows] for a in rows])


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.astype({"plan": "category"}),
        lambda frame: frame.assign(income=frame.income / 1e9, plan=frame.plan.str[::-1], same=1),
        lambda frame: frame.to_numpy(),
        lambda frame: frame.to_numpy().tolist(),
        pl.from_pandas,
    ],
    ids=["pandas", "nullable", "categorical", "other units", "objects", "lists", "polars"],
)
def test_gower_matches_its_definition(customers, convert):
    frame, _ = customers
    assert all_distances(convert(frame), "gower") == pytest.approx(naive_gower(frame))


def test_gower_ranks_ordered_categories_and_dates():
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["S", "L", "M", None], ["S", "M", "L"], ordered=True),
            "day": pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-05", None]),
        }
    )
    assert all_distances(frame, "gower")[0] == pytest.approx([0, 1.25 / 2, 1.5 / 2, 1])


def test_gower_reads_the_numbers_that_numpy_made_text():
    rows = [["a", 1], ["a", 2], ["b", 5]]
    assert (all_distances(np.array(rows), "gower") == all_distances(rows, "gower")).all()


def test_gower_finds_the_segments_from_the_command(customers, command, tmp_path):
    frame, labels = customers
    frame.assign(segment=labels).to_csv(path := tmp_path / "customers.csv", index=False)
    options = ("--metric", "gower", "--json")
    scored = command("score", path, "--labels", "segment", *options).json
    expected = silhouette_score(naive_gower(frame), labels, metric="precomputed")
    assert scored["scores"] == {"silhouette": pytest.approx(expected)}
    swept = command("sweep", path, "--ignore", "segment", "--algorithm", "average", *options).json
    assert swept["best"] == {"silhouette": 3}


@pytest.mark.parametrize("answer", [-1.0, np.nan, np.inf])
def test_a_function_must_give_distances(answer):
    with pytest.raises(cv.InputError, match="negative, infinite or NaN"):
        cv.score([0, 1, 5, 6], [0, 0, 1, 1], metric=lambda a, b: answer)
