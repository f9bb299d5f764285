"""`choose` for a Dask collection: the answer of a sample, carried to every block."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from clustval.api.options import new_points
from clustval.data.dask.blocks import DaskBlocks, label_series
from clustval.data.dask.order import require_same_source
from clustval.data.dask.points import dask_weights
from clustval.data.points import Points
from clustval.judge.labelling.predictor import NearestLabelPredictor
from clustval.results.verdict import Verdict
from clustval.runtime.arrays import Ints
from clustval.runtime.chunks import gathered, run_packed
from clustval.runtime.errors import InputError
from clustval.runtime.settings import Settings
from clustval.runtime.workers import on_client, packed

MAX_ROWS, FEWEST_ROWS, MAX_CELLS = 100_000, 5000, 2**24


@dataclass(frozen=True, eq=False, repr=False)
class DaskVerdict(Verdict):
    """Its `labels` are a Dask array over all rows. The rest describes `sampled_rows`.

    The rows of a shuffled frame have no lasting positions, so its labels are a series of it.
    """

    sampled_rows: Ints
    _labels: Any

    @property
    def labels(self) -> Any:
        return self._labels


@on_client
def choose_on_sample(
    decide: Callable[[Any, dict[str, Any]], tuple[Verdict, NearestLabelPredictor]],
    X: Any,
    /,
    **options: Any,
) -> DaskVerdict:
    if (metric := options.get("metric")) in ("gower", "precomputed"):
        raise InputError(f"The {metric} metric needs the rows in memory. Pass X.compute().")
    settings = Settings(random_state=options.get("random_state") or 0)
    pieces = DaskBlocks(X, "X", any_order=options.get("sample_weight") is None)
    rows, sample = _sample(pieces, int(np.prod(X.shape[1:])), settings.rng())
    if options.get("sample_weight") is not None:
        require_same_source(X, options["sample_weight"])
        weights = dask_weights(options["sample_weight"], pieces.joined(np.asarray, float))
        options["sample_weight"] = gathered(weights, rows)
    verdict, predictor = decide(sample, options | {"client": None})
    label = partial(_label, model=verdict.data.points.take(slice(0)), predictor=predictor)
    if pieces.is_shuffled:
        labels = label_series(X, label)
    else:
        labels = pieces.joined(partial(run_packed, packed(label)), np.int64)
    if len(rows) < (n_rows := sum(pieces.lengths)):
        note = (
            f"X has {n_rows:,} rows, and .labels covers them all. Everything else here "
            f"describes a random {len(rows):,} of them."
        )
        verdict = replace(verdict, notes=[note, *verdict.notes])
    found = {each.name: getattr(verdict, each.name) for each in fields(verdict)}
    return DaskVerdict(**found, sampled_rows=rows, _labels=labels)


def _sample(pieces: DaskBlocks, n_columns: int, rng: np.random.Generator) -> tuple[Ints, Any]:
    """Return the numbers of some random rows, and those rows as an array or a pandas object."""
    firsts = np.cumsum([0, *pieces.counted_rows()])
    size = min(firsts[-1], MAX_ROWS, max(FEWEST_ROWS, MAX_CELLS // max(n_columns, 1)))
    rows = np.sort(rng.choice(firsts[-1], size, replace=False))
    by_piece = np.split(rows, rows.searchsorted(firsts[1:-1]))
    parts = pieces.compute(_take, [own - first for own, first in zip(by_piece, firsts)])
    is_array = isinstance(parts[0], np.ndarray)
    return rows, np.concatenate(parts) if is_array else pd.concat(parts, ignore_index=True)


def _take(piece: Any, rows: Ints) -> Any:
    return piece.take(rows, axis=0)


def _label(piece: Any, model: Points, predictor: NearestLabelPredictor) -> Ints:
    return predictor(new_points(model, piece))
