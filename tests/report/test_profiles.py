"""The figures behind the page, against pandas and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import silhouette_samples

import clustval as cv
from clustval.describing import description
from clustval.judge.labelling.certainty import row_certainty
from clustval.judge.measuring.overlaps import best_jaccard
from clustval.judge.stability import refitted_stability
from clustval.results.display.descriptions import profile_section


def features(result):
    return {each.name: each for each in result.display().cluster_summary.describer.own.features}


def test_profiles_are_in_the_original_units_and_skip_gaps(customers, evaluation):
    found, groups = features(evaluation), customers.groupby("segment")
    assert found["income"].values == pytest.approx(groups["income"].mean().to_numpy())
    assert found["income"].usual == pytest.approx(customers["income"].mean())
    shares = pd.crosstab(customers["segment"], customers["region"], normalize="index")
    assert found["region: north"].values == pytest.approx(shares["north"].to_numpy())
    assert not any("customer_id" in name for name in found)


def test_traits_are_the_planted_ones_and_no_others(evaluation):
    clusters = evaluation.display().cluster_summary.description.clusters
    traits = {each.label: each.traits for each in clusters}
    assert (traits["retirees"][0].column, traits["retirees"][0].effect > 1) == ("age", True)
    assert str(traits["students"][0]) == "channel: app in 100% (overall 22%)"
    assert not any("region" in each.column for found in traits.values() for each in found)


def test_weights_count_as_repeated_rows(blobs):
    points, labels = blobs(d=3)
    weights = np.arange(len(points)) % 3
    rows = np.repeat(np.arange(len(points)), weights)
    weighted = features(cv.evaluate(points, labels, "cip", sample_weight=weights))
    for name, repeated in features(cv.evaluate(points[rows], labels[rows], "cip")).items():
        assert weighted[name].values == pytest.approx(repeated.values)
        assert weighted[name].spread == pytest.approx(repeated.spread)


@pytest.mark.parametrize(("offset", "unit"), [(1.7e9, 1), (0, 1e-200), (0, 1e200)])
def test_an_offset_or_unit_changes_no_trait(blobs, offset, unit):
    points, labels = blobs()
    plain, moved = (
        features(cv.evaluate(X, labels, "cip")) for X in (points, points * unit + offset)
    )
    assert moved["column 0"].effects == pytest.approx(plain["column 0"].effects, abs=1e-6)
    assert len({moved["column 0"].write(mean) for mean in moved["column 0"].values}) > 1


def test_of_300_columns_the_telling_ones_are_shown(blobs):
    points, labels = blobs(d=300)
    points = np.roll(points, 200, axis=1)
    found = cv.evaluate(points, labels, "cip").display().cluster_summary.description
    (grid,) = profile_section(found).grids
    assert {"column 200", "column 201"} < {row[0].text for row in grid.rows}
    assert len(grid.rows) == 24
    assert "of 300" in grid.caption


@pytest.mark.parametrize("index", ["silhouette", "cip"])
def test_silhouettes_are_exact_on_few_rows(blobs, index):
    points, labels = blobs()
    found = cv.evaluate(points, labels, index).display().cluster_summary.silhouettes
    widths = silhouette_samples(points, labels)
    assert found.mean == pytest.approx(widths.mean())
    assert found.means == pytest.approx([widths[labels == c].mean() for c in range(3)])


def test_a_sample_keeps_a_tiny_cluster_and_gives_it_its_true_weight(blobs, monkeypatch):
    monkeypatch.setattr(description, "PROFILED_CELLS", 0)
    points, labels = blobs(n=60_000)
    points[:12] += 1000
    labels[:12] = 3
    cluster_summary = cv.evaluate(points, labels, "cip").display().cluster_summary
    assert len(cluster_summary.view.labels) < 4000
    assert np.count_nonzero(cluster_summary.view.labels == 3) == 12
    first = cluster_summary.describer.own.features[0]
    assert first.usual == pytest.approx(np.median(points[:, 0]), abs=0.2)
    assert first.values[3] == pytest.approx(np.median(points[:12, 0]))


def test_the_view_of_planar_data_keeps_its_distances(blobs):
    points, labels = blobs()
    lifted = points @ np.linalg.qr(np.random.default_rng(0).normal(size=(80, 2)))[0].T
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    for X, metric in ((lifted, "euclidean"), (distances, "precomputed")):
        places = cv.evaluate(X, labels, metric=metric).display().cluster_summary.view.places
        drawn = np.linalg.norm(places - places[0], axis=1)
        assert drawn / drawn.max() == pytest.approx(distances[0] / distances[0].max(), abs=1e-6)


def test_best_jaccard_by_hand():
    labels, others = np.array([0, 0, 0, 1, 1, -1]), np.array([1, 1, 0, -1, -1, 1])
    assert best_jaccard(labels, others, 3) == pytest.approx([2 / 4, 0, np.nan], nan_ok=True)


def test_real_clusters_are_stable_and_arbitrary_ones_are_not(blobs):
    sweep = cv.sweep(blobs(n=300, d=8)[0], k=[3, 12], indices="cip")
    real, arbitrary = (refitted_stability(sweep.data, each) for each in sweep.candidates)
    assert real == pytest.approx(np.ones(3))
    assert arbitrary.mean() < 0.75


def test_a_misplaced_row_is_uncertain_and_an_unassigned_one_has_no_certainty(blobs):
    points, labels = blobs()
    labels[0], labels[1] = (labels[0] + 1) % 3, -1
    found = cv.evaluate(points, labels, "cip")
    certainty = row_certainty(found.data, found.partition)
    assert certainty[0] == pytest.approx(1 / 7)
    assert np.isnan(certainty[1])
    assert np.median(certainty[2:]) == 1
