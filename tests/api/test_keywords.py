"""The public functions name their keywords, for editors, for mypy and in their errors."""

import inspect
import subprocess
import sys

import pytest

import clustval as cv
from clustval.api import keywords
from clustval.api.options import POINT_KEYWORDS, SETTING_KEYWORDS
from clustval.clusterers.registry import CLUSTERERS
from clustval.indices.registry import INDICES

X, LABELS = [0, 1, 10, 11], [0, 0, 1, 1]
TAKING_X = [cv.choose, cv.score, cv.evaluate, cv.cluster, cv.sweep, cv.compare, cv.robustness]
SCRIPT = """\
import clustval as cv
X = [[0.0], [1.0], [9.0]]
cv.score(X, [0, 0, 1], "ancv", n_neighbors=2, metric="cosine") + 1
cv.sweep(X, "kmeans", range(2, 3), ["cip", cv.index("ancv", epsilon=2)], n_init=3).best().k + 1
cv.choose(X, metrc="cosine")
cv.score(X, [0, 0, 1], metrc="cosine")
cv.sweep(X, scale="standardize")
cv.evaluate(X, [0, 0, 1], n_jobs="all")
"""


def test_the_typed_keywords_are_those_that_exist():
    assert set(keywords.Options.__annotations__) == {*POINT_KEYWORDS, *SETTING_KEYWORDS}
    for typed, entries, field in (
        (keywords.IndexParameters, INDICES, "formula"),
        (keywords.AlgorithmParameters, CLUSTERERS, "fit"),
    ):
        ours = [each for each in entries if getattr(each, field).__module__.startswith("clustval")]
        assert set(typed.__annotations__) == {name for each in ours for name in each.defaults}


@pytest.mark.parametrize("function", [*TAKING_X, cv.study, cv.scorer])
def test_each_keyword_is_in_the_signature_and_the_docstring(function):
    parameters = inspect.signature(function).parameters
    assert {"metric", "scale", "random_state", "columns"} <= set(parameters)
    words = set(function.__doc__.replace(",", " ").replace("*", " ").split())
    assert set(parameters) | {"Parameters", "Returns", "Examples"} <= words


@pytest.mark.parametrize(
    ("call", "nearest"),
    [
        (lambda: cv.score(X, LABELS, metrc="cosine"), "metric"),
        (lambda: cv.score(X, LABELS, "ancv", n_neighbours=2), "n_neighbors"),
        (lambda: cv.evaluate(X, LABELS, index="cip"), "indices"),
        (lambda: cv.choose(X, seed=1), "random_state"),
        (lambda: cv.cluster(X, n_clusters=2), "k"),
        (lambda: cv.sweep(X, scaling="standard"), "scale"),
        (lambda: cv.sweep(X, ninit=2), "n_init"),
        (lambda: cv.robustness(X, njobs=1), "n_jobs"),
        (lambda: cv.study("nested", n_set=1), "n_sets"),
        (lambda: cv.read_table("in.csv", sep=";"), "separator"),
        (lambda: cv.scorer(metrc="cosine"), "metric"),
        (lambda: cv.agreement(LABELS, LABELS, weights=X), "sample_weight"),
    ],
)
def test_a_mistyped_keyword_is_answered_with_the_nearest(call, nearest):
    with pytest.raises(cv.InputError, match=f"Did you mean '{nearest}'"):
        call()


def test_mypy_catches_a_wrong_keyword_in_a_users_script(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "script.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    lines = {int(line.split(":")[1]) for line in report.splitlines() if ": error:" in line}
    assert lines == {5, 6, 7, 8}, report
