"""Judges that have not seen a real set's source, so that its figures are not flattered."""

from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.real import source_of
from clustval.judge.model import MODEL_FILE, Judge

HELD_OUT_FILE = Path(__file__).with_name("held_out.npz")
# The other models see generated data alone.
HELD_OUT_MODELS = ("table_merit", "vector_merit", "structure", "agreement")


@contextmanager
def judge_without(name):
    """Let `choose` and `compare` use a judge that was trained without this set's source."""
    judge = _by_source().get(source_of(name))
    if judge is None:  # the shipped judge has not seen it either
        yield
        return
    with (
        patch("clustval.api.verdicts.search.shipped_judge", lambda: judge),
        patch("clustval.judge.recommend.shipped_judge", lambda: judge),
    ):
        yield


@cache
def _by_source():
    shipped, folds = dict(np.load(files("clustval.judge") / MODEL_FILE)), {}
    for key, array in np.load(HELD_OUT_FILE).items():
        fold, _, name = key.partition("/")
        folds.setdefault(fold, {})[name] = array
    return {
        source: Judge.of_arrays(shipped | arrays)
        for arrays in folds.values()
        for source in arrays["sources"].tolist()
    }
