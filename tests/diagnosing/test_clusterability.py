import numpy as np
import pytest

import clustval as cv
from clustval.diagnosing.dip import dip

DIPS = [0.037245277278, 0.079672578036, 0.053705082304]  # by diptest 0.12


def sample(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=60) + 4 * rng.integers(seed + 1, size=60)


def test_the_dip_is_that_of_the_diptest_package():
    assert [dip(sample(seed)) for seed in range(3)] == pytest.approx(DIPS, rel=1e-8)


def test_two_equal_heaps_have_the_greatest_dip():
    assert dip(np.repeat([0.0, 1.0], 50)) == pytest.approx(0.25)


def test_groups_fail_every_null_and_a_cloud_only_the_uniform_one(tmp_path):
    cloud = np.random.default_rng(0).normal(size=(200, 3))
    none, some = (
        cv.clusterability(cloud),
        cv.clusterability(cloud + 7 * (np.arange(200) % 2)[:, None]),
    )
    assert (none.has_clusters, some.has_clusters) == (False, True)
    assert none.tests.query("p_value < 0.05").index.tolist() == ["hopkins"]
    assert (some.tests["p_value"] < 0.05).all()
    assert "The data have clusters." in some.report(tmp_path / "page.html").read_text("utf-8")


def test_too_few_rows_are_refused():
    with pytest.raises(cv.InputError, match="at least 12 rows"):
        cv.clusterability([1, 2, 3, 5, 8, 13, 21])
