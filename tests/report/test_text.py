import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clustval as cv
from clustval.report.wording import as_year, clipped, index_value, measure, percent

MANY = ["silhouette", "cip", "ch", "db", "dunn", "ball_hall", "pbm", "ray_turi"]


def test_the_answer_comes_first_and_each_choice_is_marked(blobs):
    sweep = cv.sweep(blobs()[0], k=range(2, 6))
    lines = repr(sweep).splitlines()
    assert lines[0] == "3 clusters fit best."
    (marked,) = (line for line in lines if "*" in line)
    assert marked.split()[0] == "3*"
    assert marked.count("*") == 2 + len(sweep.requests)
    assert max(map(len, lines[2:])) <= 80
    assert sweep._repr_html_().count(' chosen"') == 2 + len(sweep.requests)


def test_a_disagreement_names_both_sides(blobs):
    sweep = cv.sweep(blobs()[0], k=range(2, 6), indices=["cip", "banfield_raftery"])
    assert "choice of cip; banfield_raftery prefers k=5" in repr(sweep)


def test_many_indices_get_a_line_each_and_a_vote(blobs):
    sweep = cv.sweep(blobs()[0], k=range(2, 6), indices=[*MANY, "banfield_raftery"])
    rows = {line.split()[0]: line.split()[1:] for line in repr(sweep).splitlines() if line}
    assert rows["cip"][:2] == ["highest", "k=3"]
    assert rows["cip"][-1][1:4] == "[█]"
    assert [rows["k=3"][0], rows["k=5"][0]] == ["8", "1"]
    assert sweep.to_dict()["votes"][1] == {"candidate": 5, "indices": ["banfield_raftery"]}
    assert not any("too short" in note for note in sweep.notes)


def test_a_long_sweep_is_abridged_around_its_choices(blobs):
    sweep = cv.sweep(blobs(n=600, k=30)[0], k=range(2, 41), indices="cip")
    text = repr(replace(sweep, recommended=sweep.best("cip")))
    assert "30*" in text
    assert "12 of 39 candidates" in text


def test_estimates_are_marked_everywhere(blobs):
    points, labels = blobs(n=600)
    comparison = cv.compare(points, {"a": labels, "b": labels // 2}, sample_size=100)
    for result in (cv.evaluate(points, labels, sample_size=100), comparison):
        for text in (repr(result), result._repr_html_()):
            assert " ± 0." in text
            assert "is an estimate" in text
    assert comparison.to_dict()["candidates"][0]["standard_errors"]["silhouette"] > 0


def test_what_is_undefined_prints_its_reason():
    assert "only one cluster" in repr(cv.evaluate([0, 1, 2], [0, 0, 0]))
    text = repr(cv.compare([0, 1, 2], {"a": [0, 0, 0], "b": [-1, -1, -1]}))
    assert text.startswith("No candidate can be recommended")
    assert "only one cluster" in text


def test_printing_a_verdict_does_not_resample(verdict):
    lazy = replace(verdict, _resample=pytest.fail)
    assert repr(lazy).startswith("4 clusters")
    assert "high age" in lazy._repr_html_()


@settings(derandomize=True)
@given(st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300))
def test_a_written_figure_is_close_to_its_value(value):
    assert float(index_value(value).replace(",", "")) == pytest.approx(value, rel=0.006, abs=0)


def test_wording_at_the_edges():
    assert [percent(each) for each in (0, 1e-4, 0.999, 1)] == ["0%", "<1%", ">99%", "100%"]
    assert [index_value(each) for each in (math.nan, math.inf, 999.99)] == ["-", "inf", "1000"]
    assert measure(1.7e9 + 0.26, spread=2) == "1,700,000,000.3"
    assert [as_year(each, "Year_Birth") for each in ("1,954", "21,954")] == ["1954", "21,954"]
    assert clipped("a" * 40 + "1") != clipped("a" * 40 + "2")
