import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.stats import gaussian_kde

from clustval import datasets
from clustval.runtime.errors import InputError

WITHOUT_CLUSTERS = {"no_clusters", "one_shape"}
WITH_CLUSTERS = [kind for kind in datasets.KINDS if kind not in WITHOUT_CLUSTERS]


@pytest.mark.parametrize("kind", datasets.KINDS)
@pytest.mark.parametrize("n_rows", [50, 333, None])
def test_every_kind_gives_finite_rows_and_consecutive_labels(kind, n_rows):
    for seed in range(3):
        data = datasets.generate(kind, n_rows=n_rows, random_state=seed)
        assert len(data.points) == (n_rows or len(data.labels))
        assert np.isfinite(data.points).all()
        assert (data.ks[0] == 1) == (kind in WITHOUT_CLUSTERS)
        for level, k in zip(data.levels, data.ks):
            assert set(level) - {-1} == set(range(k))


@pytest.mark.parametrize("kind", WITH_CLUSTERS)
def test_neighbours_mostly_share_a_label(kind):
    shares = []
    for seed in range(4):
        data = datasets.generate(kind, n_rows=500, random_state=seed)
        points, labels = data.points[data.labels >= 0], data.labels[data.labels >= 0]
        if kind in ("table", "mixed_units"):
            points = points / points.std(axis=0)
        nearest = cKDTree(points).query(points, 2)[1][:, 1]
        shares.append(np.mean(labels[nearest] == labels))
    assert np.median(shares) > 0.8


def test_touching_pairs_have_a_dip_between_them():
    sets = [datasets.generate("touching", n_rows=1500, random_state=seed) for seed in range(30)]
    pairs = [data for data in sets if data.ks == (2,)]
    assert len(pairs) >= 3
    for data in pairs:
        one, other = (data.points[data.labels == label] for label in (0, 1))
        direction = np.linalg.solve(np.cov(one.T) + np.cov(other.T), one.mean(0) - other.mean(0))
        ends = (one @ direction).mean(), (other @ direction).mean()
        density = gaussian_kde(data.points @ direction, 0.15)(np.linspace(*ends, 20))
        assert density.min() < 0.85 * min(density[0], density[-1])


def test_nested_levels_refine_each_other():
    data = datasets.generate("nested", random_state=1)
    fine, coarse = data.levels
    assert data.ks[0] > data.ks[1] > 1
    assert len(set(zip(fine, coarse))) == data.ks[0]


def test_a_seed_repeats_a_set_and_its_name_says_how():
    data = datasets.generate(random_state=7)
    again = datasets.generate(data.kind, random_state=7)
    assert data.name == f"{data.kind}-7"
    np.testing.assert_array_equal(data.points, again.points)
    assert not np.array_equal(data.points, datasets.generate(data.kind, random_state=8).points)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"kind": "spiral"}, "'spirals'"), ({"n_rows": 5}, "50 rows"), ({"random_state": -1}, "seed")],
)
def test_bad_requests_name_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        datasets.generate(**options)


@pytest.mark.parametrize("name", datasets.CASE_STUDIES)
def test_a_case_study_has_25_sets_for_each_k(name):
    sets = datasets.case_study(name)
    assert np.bincount([data.ks[0] for data in sets]).tolist() == [0, 0, 25, 25, 25, 25]
    assert {data.points.shape for data in sets} == {(150, 2)}
    assert min(np.bincount(data.labels).min() for data in sets) >= 2


def test_the_example_is_a_table_with_four_segments():
    table = datasets.example()
    assert list(table) == ["age", "income", "visits_per_month", "basket", "segment"]
    assert table.groupby("segment")["age"].mean().idxmax() == "retirees"
