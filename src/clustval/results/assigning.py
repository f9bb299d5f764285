"""What a verdict and a saved model both do with new rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from clustval.data.dask.blocks import DaskBlocks, label_series
from clustval.judge.assigning.assigner import Assigner
from clustval.results.assignment import Assignment
from clustval.runtime.chunks import is_dask, run_packed
from clustval.runtime.workers import packed


class Assigning:
    if TYPE_CHECKING:  # a field in one subclass, and worked out in the other

        @property
        def _model(self) -> Assigner: ...

        @property
        def kind(self) -> str: ...

    def predict(self, X: Any) -> Any:
        """Return the cluster of each new row, or -1 for one that is empty. Dask's stay lazy.

        Columns are found by name. Gaps and new categories are taken, and no row affects another.
        """
        model = self._model
        return _lazily(X, model.predict, "cluster", np.int64) if is_dask(X) else model.predict(X)

    def assign(self, X: Any) -> Assignment:
        """Label new rows as `predict` does, and say whether the clusters still hold for them."""
        model, noun = self._model, "segment" if self.kind == "segments" else "cluster"
        if not is_dask(X):
            return Assignment.of(model, model.assign(X), noun, self._cluster_names())
        from clustval.data.dask.sampling import sampled_rows

        pieces = DaskBlocks(X, "X", any_order=True)
        rows, sample = sampled_rows(pieces, np.random.default_rng(0))
        n_rows = sum(pieces.counted_rows())
        note = f"X has {n_rows:,} rows. The figures are of a random {len(rows):,} of them."
        return replace(
            Assignment.of(model, model.assign(sample), noun, self._cluster_names()),
            labels=self.predict(X),
            certainty=_lazily(X, partial(_marks, model, "certainty"), "certainty", float),
            unfamiliar=_lazily(X, partial(_marks, model, "unfamiliar"), "unfamiliar", bool),
            notes=[note] * (len(rows) < n_rows),
        )

    def _cluster_names(self) -> list[str]:
        """The clusters' short names, if they are at hand."""
        return []


def _marks(model: Assigner, field: str, piece: Any) -> Any:
    return getattr(model.assign(piece, compares=False), field)


def _lazily(X: Any, per_row: Callable[[Any], Any], name: str, dtype: Any) -> Any:
    """Return a series for a frame, which follows its rows in any order, and else an array."""
    if hasattr(X, "map_partitions"):
        return label_series(X, per_row, name, dtype)
    return DaskBlocks(X, "X").joined(partial(run_packed, packed(per_row)), dtype)
