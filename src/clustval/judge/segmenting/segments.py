"""Segments of all the rows: a space that tames skewed columns, a cut, and its predictor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clustval.clusterers.centers.lloyd import lloyd
from clustval.data.dataset import Dataset
from clustval.data.labels import size_ranks
from clustval.data.points import Points
from clustval.geometry.distances.all_pairs import MATRIX_BYTES
from clustval.judge.labelling.predictor import CenterPredictor, Space, squares_to
from clustval.judge.measuring.frame import Frame
from clustval.judge.preparing.preprocessing import Preprocessing
from clustval.judge.preparing.projections import row_blocks
from clustval.judge.preparing.sample import Sample
from clustval.judge.segmenting.balancing import head_starts, least_size
from clustval.judge.segmenting.cutting import Trial, ranked_trials
from clustval.runtime.arrays import Floats
from clustval.runtime.caller import either, name_of
from clustval.runtime.errors import InputError
from clustval.runtime.threads import blocks

MAX_POLISHED_CELLS, BLOCK_CELLS = 2**22, 2**21
MAX_WORK = 10**9  # rows of the sample times the sum of the ks: about half an hour on one core


@dataclass(frozen=True, eq=False)
class Segments:
    """`values` are the sample's rows in the space. `trials` starts with the one that was taken."""

    values: Floats
    trials: list[Trial]
    predictor: CenterPredictor

    @classmethod
    def cut(
        cls,
        data: Dataset,
        sample: Sample,
        preprocessing: Preprocessing,
        ks: Sequence[int],
        least_share: float,
        tames: bool,
    ) -> "Segments | None":
        """Return None if the rows are too much alike for any of the `ks`."""
        prepared = preprocessing.apply(sample.columns.values)
        frame = _taming(prepared) if tames else Frame.around(prepared)
        space, values = Space(sample.projection, preprocessing, frame), frame.place(prepared)
        trials = ranked_trials(values, _within_reach(ks, len(values)), least_share, data.settings)
        for place, trial in enumerate(trials):
            centers = Dataset(_centers(data, sample, space, values, trial), data.settings)
            if predictor := _balanced(data, CenterPredictor.of(space, centers), least_share):
                return cls(values, trials[place:], predictor)
        return None


def _within_reach(ks: Sequence[int], n_rows: int) -> list[int]:
    instead = either("cv.cluster(X, 'kmeans', k)", "`clustval sweep`")
    if not (possible := [k for k in ks if k <= n_rows]):
        raise InputError(
            f"Segments are cut on a sample of {n_rows:,} rows, which cannot make {ks[0]:,}. "
            f"Use {instead}."
        )
    if n_rows * sum(possible) > MAX_WORK:
        raise InputError(
            f"Cutting {n_rows:,} rows at each k up to {possible[-1]:,} would take half an hour or "
            f"more. Ask for a few values of {name_of('k')}, or use {instead}."
        )
    return possible


def _taming(values: Floats) -> Frame:
    """Beyond the median row, distance grows as a logarithm: a few extremes then move no centre."""
    middle = values.mean(axis=0)
    reach = float(np.median(np.linalg.norm(values - middle, axis=1))) or 1.0
    return Frame(middle, reach, reach)


def _centers(data: Dataset, sample: Sample, space: Space, values: Floats, trial: Trial) -> Points:
    centers = trial.cut.centers
    if sample.projection is None:  # only the metric relates the rows, so rows must be the centres
        return data.points.take(sample.rows[squares_to(values, centers).argmin(axis=0)])
    n_cells = len(data) * max(values.shape[1], data.points.storage.size // len(data))
    if sample.is_part and n_cells <= MAX_POLISHED_CELLS and not trial.cut.starts.any():
        placed = replace(space.place(data.points), weights=data.points.weights)
        centers = lloyd(Dataset(placed, data.settings), centers, tol=0).centers
    return Points.of_array(centers)


def _balanced(data: Dataset, plain: CenterPredictor, least_share: float) -> CenterPredictor | None:
    """Meet the least size on all the rows, and number the segments from the largest."""
    k = len(plain.anchors)
    spans = [
        rows
        for span in row_blocks(data.points, len(data))
        for rows in blocks(span.stop, BLOCK_CELLS // k, span.start)
    ]
    starts = np.zeros(k)
    nearest = np.concatenate(
        [plain.squares(data.points.take(rows)).argmin(axis=1) for rows in spans]
    )
    if np.bincount(nearest, data.weights, k).min() < least_size(data.weights, least_share):
        _require_room(data, k)
        squares = np.vstack([plain.squares(data.points.take(rows)) for rows in spans])
        if (moved := head_starts(squares, data.weights, least_share)) is None:
            return None
        starts, nearest = moved, (squares - moved).argmin(axis=1)
    numbers = size_ranks(np.bincount(nearest, data.weights, k))
    return replace(plain, anchor_labels=numbers, head_starts=starts).calibrated(data)


def _require_room(data: Dataset, k: int) -> None:
    """Moving the borders takes two tables of all rows against the centres."""
    needed, limit = 2 * 8 * len(data) * k, max(MATRIX_BYTES, data.settings.budget)
    if needed > limit:
        raise InputError(
            f"Holding {k:,} segments of {len(data):,} rows to {name_of('min_size')} needs "
            f"{needed / 2**30:,.1f} GB, and the limit is {limit / 2**30:,.0f} GB. Ask for less, "
            f"or raise {name_of('memory')}."
        )
