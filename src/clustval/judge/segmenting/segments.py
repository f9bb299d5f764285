"""Segments of all the rows: a space that tames skewed columns, a cut, and its predictor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clustval.clusterers.centers.lloyd import lloyd
from clustval.data.dataset import Dataset
from clustval.data.points import Points
from clustval.judge.labelling.predictor import CenterPredictor, Space, squares_to
from clustval.judge.measuring.frame import Frame
from clustval.judge.preparing.preprocessing import Preprocessing
from clustval.judge.preparing.projections import row_blocks
from clustval.judge.preparing.sample import Sample
from clustval.judge.segmenting.balancing import head_starts
from clustval.judge.segmenting.cutting import Trial, ranked_trials
from clustval.runtime.arrays import Floats

MAX_POLISHED_CELLS = 2**22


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
        trials = ranked_trials(values, ks, least_share, data.settings)
        for place, trial in enumerate(trials):
            centers = Dataset(_centers(data, sample, space, values, trial), data.settings)
            if predictor := _balanced(data, CenterPredictor.of(space, centers), least_share):
                return cls(values, trials[place:], predictor)
        return None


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
    spans = row_blocks(data.points, len(data))
    squares = np.vstack([plain.squares(data.points.take(rows)) for rows in spans])
    if (starts := head_starts(squares, data.weights, least_share)) is None:
        return None
    squares -= starts
    sizes = np.bincount(squares.argmin(axis=1), data.weights, len(starts))
    numbers = np.argsort(-sizes, kind="stable").argsort()
    return replace(plain, anchor_labels=numbers, head_starts=starts).calibrated(data)
