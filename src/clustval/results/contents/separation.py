"""How distinct clusters are, where the silhouette on the columns as given understates it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.data.points import Points
from clustval.geometry.neighbors.graph import nearest_rows
from clustval.indices.registry import Request
from clustval.judge.preparing.preprocessing import Form, Preprocessing
from clustval.judge.preparing.projections import coordinates_of
from clustval.judge.preparing.sample import Sample
from clustval.judge.preparing.spaces import whitened_spaces
from clustval.judge.reasons import prepared_columns
from clustval.runtime.arrays import Bools, Floats, Ints
from clustval.runtime.chunks import gathered
from clustval.selection.scoring import score_one

# The bands of Kaufman and Rousseeuw (1990), in our words.
BANDS = {0.7: "well", 0.5: "fairly well", 0.25: "weakly", -np.inf: "hardly"}
CONVINCING = 0.5  # a silhouette above it needs no second opinion
LEAST_GAIN = 0.05  # less is no reason to speak of another preparation
MAX_ROWS, MAX_ROWS_BY_FUNCTION, FEWEST_ROWS = 2000, 300, 20
ROWS_PER_NEIGHBOR, FEWEST_NEIGHBORS, MAX_NEIGHBORS = 30, 6, 12
# Clusters stand apart if few links to nearest neighbours leave them: few of all links, and few
# beside those that cutting the cluster itself in half would sever.
MAX_LEAVING, MAX_LEAVING_PER_SEVERED = 0.02, 0.15
FEWEST_APART = 0.95  # of the rows


@dataclass(frozen=True)
class Separation:
    """A second opinion on clusters whose silhouette is low.

    Attributes
    ----------
    preparation
        What must be done to the columns for it to hold, or "" if nothing.
    silhouette
        Under that preparation, on a sample.
    has_gaps
        Whether there is a gap around the clusters, whatever their shape.
    """

    preparation: str
    silhouette: float
    has_gaps: bool

    @property
    def words(self) -> str:
        """Such as 'well separated with the columns standardised'."""
        where = f" with {self.preparation}" if self.preparation else ""
        if self.has_gaps and self.silhouette <= CONVINCING:
            return f"well separated{where}, by gaps that the silhouette cannot see"
        return f"{band(self.silhouette)} separated{where}"


def band(silhouette: float) -> str:
    return next(word for least, word in BANDS.items() if silhouette > least)


def second_opinion(data: Dataset, partition: Partition, silhouette: float) -> Separation | None:
    """Return what this silhouette misses: gaps, or a reasonable preparation that does better."""
    if not silhouette <= CONVINCING:
        return None
    part, labels = _assigned_sample(data, partition)
    if len(labels) < FEWEST_ROWS or not 1 < len(np.unique(labels)) <= len(labels) / 3:
        return None
    found: list[Separation] = []
    for spaces in _spaces(part):
        found += [
            Separation(how, _silhouette(e, labels), _has_gaps(e, labels)) for how, e in spaces
        ]
        if any(each.has_gaps or each.silhouette > CONVINCING for each in found):
            break
    given, best = found[0], max(found, key=lambda each: each.silhouette)
    gain = best.silhouette - given.silhouette
    is_better = gain > LEAST_GAIN and band(best.silhouette) != band(silhouette)
    if is_better and best.silhouette > CONVINCING:
        return best
    if apart := next((each for each in found if each.has_gaps), None):
        return apart if apart is not given else replace(given, silhouette=silhouette)
    return best if is_better else None


def _assigned_sample(data: Dataset, partition: Partition) -> tuple[Dataset, Ints]:
    most = MAX_ROWS_BY_FUNCTION if data.points.metric.function else MAX_ROWS
    rows = np.sort(data.settings.rng().choice(len(data), min(most, len(data)), replace=False))
    points, labels = data.points.take(rows), gathered(partition.codes, rows)
    counts = np.flatnonzero((labels >= 0) & (points.weights is None or points.weights > 0))
    settings = replace(data.settings, sample_size=None, progress=False, client=None)
    return Dataset(replace(points.take(counts), weights=None), settings), labels[counts]


def _spaces(part: Dataset) -> Iterator[list[tuple[str, Dataset]]]:
    """Yield the rows as given and as `choose` would prepare them; and then also whitened."""
    if not part.points.may_rescale or part.points.euclidean_values is None:
        yield [("", part)]
        return
    sample = Sample.draw(part)
    assert sample.projection is not None
    values, usual = sample.projection(part.points), sample.preprocessings(part.points)[0]
    n_columns = values.shape[1]

    def space(each: Preprocessing) -> tuple[str, Dataset]:
        points = Points.of_array(each.apply(values))
        return prepared_columns(each, n_columns), Dataset(points, part.settings)

    others = [e for e in usual if len(e.used) < n_columns or e.form is not Form.AS_GIVEN]
    yield [("", part), *map(space, others)]
    yield [*map(space, whitened_spaces(sample.columns, usual, part.settings))]


def _silhouette(space: Dataset, labels: Ints) -> float:
    return score_one(space, Partition(labels), [Request.parse("silhouette")])["silhouette"].value


def _has_gaps(space: Dataset, labels: Ints) -> bool:
    """Whether nearly all rows lie in clusters with a gap around them."""
    values = coordinates_of(space.points)
    # Copies of a row are each other's neighbours, whatever lies beside them.
    _, rows = np.unique(np.column_stack([values, labels]), axis=0, return_index=True)
    if len(rows) < FEWEST_ROWS:
        return False
    distinct, values, labels = space.take(rows), values[rows], labels[rows]
    n_neighbors = min(max(len(rows) // ROWS_PER_NEIGHBOR, FEWEST_NEIGHBORS), MAX_NEIGHBORS)
    nearest = nearest_rows(distinct, distinct.points, n_neighbors + 1).rows
    is_leaving, n_apart = labels[nearest] != labels[:, None], 0
    for cluster in np.unique(labels):
        members = labels == cluster
        half = _is_in_first_half(values, members)
        severed = (half[nearest] != half[:, None]) & ~is_leaving
        leaving = is_leaving[members].sum()
        if leaving <= min(
            MAX_LEAVING * n_neighbors * members.sum(),
            MAX_LEAVING_PER_SEVERED * severed[members].sum(),
        ):
            n_apart += members.sum()
    return bool(n_apart >= FEWEST_APART * len(labels))


def _is_in_first_half(values: Floats, members: Bools) -> Bools:
    """Cut a cluster across the line from its centre to its farthest row."""
    offsets = values[members] - values[members].mean(axis=0)
    places = values @ offsets[np.square(offsets).sum(axis=1).argmax()]
    return places < np.median(places[members])
