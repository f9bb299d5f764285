"""The preparation of the columns in which a labeling was probably found.

In any other, its clusters would seem to overlap, and the advice would be to merge them.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.data.points import Points
from clustval.geometry.neighbors.graph import neighbor_graph
from clustval.judge.measuring.frame import plain_dataset
from clustval.judge.preparing.preprocessing import FEWEST_VECTOR_COLUMNS, for_segments
from clustval.judge.preparing.sample import Sample
from clustval.judge.preparing.spaces import whitened_spaces
from clustval.judge.reasons import prepared_columns
from clustval.runtime.arrays import Floats
from clustval.runtime.caller import either

MAX_ROWS, FEWEST_ROWS, NEIGHBORS = 1500, 30, 5
# Another preparation must mend many links between neighbours, and a good part of those astray.
LEAST_GAIN, MOST_LEFT = 0.03, 0.6


def prepared(data: Dataset, partitions: Sequence[Partition]) -> tuple[Dataset, list[str]]:
    """Return the data as given, unless neighbours share labels far more often in another form."""
    points = data.points
    is_open = points.may_rescale and points.metric.name == "euclidean"
    if not is_open or points.euclidean_values is None or points.n_columns >= FEWEST_VECTOR_COLUMNS:
        return data, []
    sample = Sample.draw(data, MAX_ROWS)
    if len(sample.rows) < FEWEST_ROWS or sample.projection is None:
        return data, []
    labels = np.array([each.codes[sample.rows] for each in partitions])

    def astray(values: Floats) -> float:
        nearest = neighbor_graph(plain_dataset(values, data.settings), NEIGHBORS).rows
        return float(np.mean(labels[:, nearest] != labels[:, :, None]))

    if (least := astray(points.values[sample.rows])) < LEAST_GAIN:
        return data, []
    columns, usual, best = sample.columns, sample.preprocessings(points)[0], None
    for options in (
        [*usual, for_segments(columns, usual[0])],
        whitened_spaces(columns, usual, data.settings),
    ):
        shares = {each: astray(each.apply(columns.values)) for each in options}
        if min(shares.values(), default=1) <= min(least - LEAST_GAIN, MOST_LEFT * least):
            best, least = min(shares.items(), key=lambda each: each[1])
    if best is None:
        return data, []
    values = Points.of_array(best.apply(sample.projection(points)))
    how = prepared_columns(best, len(sample.names))
    note = (
        f"The labels fit far better with {how}, so they were tested there. To keep "
        f"your own units, pass {either('scale=False', '--scale none')}."
    )
    return Dataset(replace(values, weights=points.weights), data.settings), [note]
