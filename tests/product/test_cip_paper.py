"""The cells of the CIP paper's tables that replicate."""

import pytest
from conftest import REFERENCE

from replication.harness import Folder
from replication.papers import cip

LINKAGES = ("single", "average", "median")
# Tied distances make these trees, and so their sums of squares, depend on the row order.
TIED = {
    ("single", "breast"),
    ("average", "breast"),
    ("average", "heart"),
    ("single", "transfusion"),
    ("median", "transfusion"),
}
STEERED = {"heart", "seeds", "r15", "wdbc", "breast", "pima", "dim032"}
CELLS = [
    pytest.param(
        algorithm, name, marks=pytest.mark.slow if algorithm not in (*LINKAGES, "diana") else ()
    )
    for algorithm, sets in cip.PAPER.items()
    for name in sets
    if algorithm != "affinity_propagation" or name in STEERED
]


@pytest.mark.usefixtures("reference")
@pytest.mark.parametrize(("algorithm", "name"), CELLS)
def test_the_papers_choices(algorithm, name):
    indices = ["cip", "silhouette"]
    if algorithm in LINKAGES:
        indices += ["igp"] if (algorithm, name) in TIED else ["igp", "krzanowski_lai"]
    printed = dict(zip(cip.INDICES, cip.PAPER[algorithm][name]))
    chosen = cip.choices(cip.load(Folder(REFERENCE / "data"), name), algorithm, indices)
    assert {index: chosen[index].k for index in indices} == {
        index: printed[index] for index in indices
    }
