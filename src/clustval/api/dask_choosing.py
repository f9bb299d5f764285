"""`choose` for a Dask collection: the answer of a sample, carried to every block."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np

from clustval.data.dask.blocks import DaskBlocks
from clustval.data.dask.order import require_same_source
from clustval.data.dask.points import dask_weights
from clustval.data.dask.sampling import sampled_rows
from clustval.data.new_rows import NewRows
from clustval.data.points import Points
from clustval.judge.labelling.predictor import NearestLabelPredictor
from clustval.judge.segmenting.brief import Brief
from clustval.results.verdict import Verdict
from clustval.runtime.arrays import Ints
from clustval.runtime.chunks import gathered
from clustval.runtime.errors import InputError
from clustval.runtime.settings import Settings
from clustval.runtime.workers import on_client

SIZE_MARGIN = 4  # standard errors of a share in the sample


@dataclass(frozen=True, eq=False, repr=False)
class DaskVerdict(Verdict):
    """Its `labels` are a Dask array over all rows. The rest describes `sampled_rows`.

    The rows of a shuffled frame have no lasting positions, so its labels are a series of it.
    """

    sampled_rows: Ints
    _labels: Any
    _source: Any

    @property
    def labels(self) -> Any:
        return self._labels

    def at(self, k: int) -> Verdict:
        if (verdict := super().at(k)) is self:
            return self
        pieces = DaskBlocks(self._source, "X", any_order=True)
        return _carried(verdict, pieces, self.sampled_rows)


@on_client
def choose_on_sample(
    decide: Callable[[Any, dict[str, Any], Brief], Verdict], X: Any, brief: Brief, /, **options: Any
) -> DaskVerdict:
    if (metric := options.get("metric")) in ("gower", "precomputed"):
        raise InputError(f"The {metric} metric needs the rows in memory. Pass X.compute().")
    settings = Settings(random_state=options.get("random_state") or 0)
    pieces = DaskBlocks(X, "X", any_order=options.get("sample_weight") is None)
    rows, sample = sampled_rows(pieces, settings.rng())
    total = sum(pieces.lengths)
    if options.get("sample_weight") is not None:
        require_same_source(X, options["sample_weight"])
        weights = dask_weights(options["sample_weight"], pieces.joined(np.asarray, float))
        options["sample_weight"] = gathered(weights, rows)
        total *= options["sample_weight"].mean()
    if brief.min_size is not None and len(rows) < sum(pieces.lengths):
        share = brief.min_size if brief.min_size < 1 else brief.min_size / total
        share += SIZE_MARGIN * np.sqrt(share / len(rows))
        brief = replace(brief, min_size=min(float(share), 0.999))
    return _carried(decide(sample, options | {"client": None}, brief), pieces, rows)


def _carried(verdict: Verdict, pieces: DaskBlocks, rows: Ints) -> DaskVerdict:
    assert verdict._predictor is not None
    label = partial(
        _label, template=verdict.data.points.take(slice(0)), predictor=verdict._predictor
    )
    labels = pieces.labelled(label)
    if len(rows) < (n_rows := sum(pieces.counted_rows())):
        note = (
            f"X has {n_rows:,} rows, and .labels covers them all. Everything else here "
            f"describes a random {len(rows):,} of them."
        )
        verdict = replace(verdict, notes=[note, *verdict.notes])
    found = {each.name: getattr(verdict, each.name) for each in fields(verdict)}
    return DaskVerdict(**found, sampled_rows=rows, _labels=labels, _source=pieces.collection)


def _label(piece: Any, template: Points, predictor: NearestLabelPredictor) -> Ints:
    return predictor(NewRows.read(template, piece).points)
