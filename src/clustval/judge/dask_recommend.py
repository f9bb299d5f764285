"""The judge's pick among candidates whose rows lie in a Dask collection."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.judge.preparing.sample import MAX_ROWS
from clustval.judge.recommend import Recommendation, recommend
from clustval.runtime.chunks import gathered
from clustval.runtime.workers import current_client
from clustval.selection.candidates import Candidate


def recommend_on_sample(data: Dataset, candidates: Sequence[Candidate]) -> Recommendation:
    """Bring just the rows that the judge would draw into memory, with their labels."""
    settings = data.settings
    size = min(len(data), MAX_ROWS, settings.sample_size or MAX_ROWS)
    rows = np.sort(settings.rng().choice(len(data), size, replace=False))

    def on_sample(candidate: Candidate) -> Candidate:
        whole = candidate.partition
        return replace(candidate, partition=Partition(gathered(whole.codes, rows), flaw=whole.flaw))

    with current_client(settings.client if settings.has_cluster else None):
        return recommend(data.take(rows), list(map(on_sample, candidates)))
