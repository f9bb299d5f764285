"""How an index selects a candidate, and how the indices vote."""

import math

import numpy as np
import pytest

import clustval as cv
from clustval.indices.registry import Index, Request
from clustval.selection.rules import select
from clustval.selection.vote import count_votes


def candidate(k, unassigned=0, series="", **partition):
    labels = np.arange(20) % k
    labels[20 - unassigned :] = -1
    return cv.Candidate(f"{series} k={k}", cv.Partition(labels, **partition), series)


def score(value):
    if isinstance(value, bool):
        return cv.Score(0.0, passes=value)
    return cv.Score.undefined("no value") if math.isnan(value) else cv.Score(value)


def chosen(rule, values, candidates=None):
    candidates = candidates or [candidate(k) for k in range(2, 2 + len(values))]
    return select(Index("test", float, rule), candidates, list(map(score, values))).k


@pytest.mark.parametrize(
    ("rule", "values", "k"),
    [
        ("max", [1, 3, 2], 3),
        ("min", [2, 3, 1], 4),
        ("max", [1, 3, 3 + 1e-15], 3),
        ("max", [math.nan, 1, 0], 3),
        ("max", [9, math.inf, math.inf], 3),
        ("min", [math.inf, 7], 3),
        ("elbow", [100, 70, 10, 8, 7], 4),
        ("knee", [1, 30, 90, 92, 93], 4),
        ("elbow", [100, math.nan, 10, 8, 7], 5),
        ("step", [100, 90, 40, 35], 4),
        ("step", [0, 10, 0], 3),
        ("first", [False, True, False, True], 3),
        ("before_first", [False, False, True], 3),
        ("before_first", [True, False], 1),
    ],
)
def test_rule(rule, values, k):
    assert chosen(rule, values) == k


@pytest.mark.parametrize(
    ("rule", "values", "reason"),
    [
        ("max", [math.nan, math.nan], "no value"),
        ("min", [math.inf, math.inf], "worst possible"),
        ("elbow", [2, 1], "3 consecutive"),
        ("step", [2, math.nan, 1], "2 consecutive"),
        ("first", [False, False], "no k in the range passes"),
        ("none", [1, 2], "no selection rule"),
    ],
)
def test_no_answer(rule, values, reason):
    with pytest.raises(cv.UndefinedIndexError, match=reason):
        chosen(rule, values)


def test_candidates_may_come_in_any_order():
    candidates = [candidate(k) for k in (5, 3, 2, 4)]
    assert chosen("max", [1, 1, 0, 1], candidates) == 3
    assert chosen("elbow", [8, 10, 100, 9], candidates) == 3


def test_a_curve_needs_one_series():
    candidates = [candidate(2), candidate(3), candidate(4, series="other")]
    with pytest.raises(cv.UndefinedIndexError, match="not one series"):
        chosen("elbow", [9, 2, 1], candidates)


def test_low_coverage_wins_only_when_none_is_better_covered():
    assert chosen("max", [9, 1], [candidate(2, unassigned=5), candidate(3, unassigned=4)]) == 3
    assert chosen("max", [9, 1], [candidate(2, unassigned=9), candidate(3, unassigned=5)]) == 2


def test_a_flawed_partition_never_wins():
    assert chosen("max", [9, 1], [candidate(2, flaw="it collapsed"), candidate(3)]) == 3


def votes(choices):
    requests = {str(each): each for each in map(Request.parse, choices)}
    picks = {name: k and candidate(k) for name, k in zip(requests, choices.values())}
    return [(vote.candidate.k, vote.indices) for vote in count_votes(requests, picks)]


def test_votes_are_ordered_by_count_and_then_by_k():
    found = votes({"dunn": 5, "cip": 4, "tau": 4, "gamma": 2, "hartigan": None})
    assert found == [(4, ("cip", "tau")), (2, ("gamma",)), (5, ("dunn",))]


def test_equivalent_indices_count_once():
    choices = {"gdi11": 2, "dunn": 2, "pearson_gamma": 2, "db": 3, cv.index("db", q=2): 3}
    assert votes(choices) == [(2, ("dunn", "pearson_gamma")), (3, ("davies_bouldin",))]


def test_experimental_indices_and_fuzzy_ones_on_crisp_labels_do_not_vote():
    choices = {"gpvi": 2, "partition_coefficient": 2, "xie_beni": 3, "ray_turi": 3}
    assert votes(choices) == [(3, ("ray_turi",))]


def test_the_vote_of_all_indices_finds_plain_clusters(blobs):
    result = cv.sweep(blobs(200, 3, 4)[0], "ward", range(2, 9), "all")
    first, second, *_ = count_votes(result.requests, result.choices)
    assert first.candidate.k == 4
    assert len(first.indices) > 3 * len(second.indices)
