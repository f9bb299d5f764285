"""Places in the plane for a few thousand rows, such that their clusters show."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clustval.data.dataset import Dataset
from clustval.judge.measuring.density_graph import principal_axes
from clustval.judge.preparing.projections import coordinates_of
from clustval.runtime.arrays import Floats, Ints
from clustval.selection.sampling import sample_rows

DRAWN_ROWS, DRAWN_BY_DISTANCES, DRAWN_BY_FUNCTION = 3000, 1200, 300
NEIGHBORS = 5
CHECKED_ROWS, LAID_OUT_ROWS, FEWEST_LAID_OUT = 500, 1000, 50
KEPT_PURITY = 0.8  # of the share of neighbours in a row's own cluster, in all the dimensions


@dataclass(frozen=True, eq=False)
class Drawn:
    """A sample as it was clustered, with its numbers in the data and what each stands for."""

    part: Dataset
    rows: Ints
    weights: Floats

    @classmethod
    def of(cls, data: Dataset, codes: Ints, prepared: tuple[Dataset, Ints] | None) -> "Drawn":
        """`prepared` has some rows and their numbers, where distances are not those of `data`."""
        space, numbers = prepared or (data, np.arange(len(data)))
        points, size = space.points, DRAWN_ROWS
        if points.euclidean_values is None:
            size = DRAWN_BY_FUNCTION if points.metric.function else DRAWN_BY_DISTANCES
        rows, weights = sample_rows(space, codes[numbers], size)
        settings = replace(space.settings, sample_size=None, progress=False)
        return cls(Dataset(points.take(rows), settings), numbers[rows], weights)

    @cached_property
    def axes(self) -> tuple[Floats, Floats]:
        """The leading principal components, two at least, and their shares of the variance."""
        return _main_axes(coordinates_of(self.part.points))

    def centers(self, labels: Ints, k: int) -> Floats:
        """Return each cluster's median along the axes; the origin if none of it was drawn."""
        axes, own = self.axes[0], labels[self.rows]
        parts = (axes[own == place] for place in range(k))
        return np.array([np.median(p, axis=0) if len(p) else 0 * axes[0] for p in parts])

    def central_rows(self, labels: Ints, k: int) -> list[Ints]:
        """Return some rows of each cluster, those nearest to its centre first."""
        own = labels[self.rows]
        offsets = self.axes[0] - self.centers(labels, k)[own]
        order = np.square(offsets).sum(axis=1).argsort(kind="stable")
        found = (self.rows[order[own[order] == place]] for place in range(k))
        return [each if len(each) else np.flatnonzero(labels == n) for n, each in enumerate(found)]


def _main_axes(values: Floats) -> tuple[Floats, Floats]:
    centered = values - values.mean(axis=0, dtype=float)
    total = np.square(centered).sum() or 1.0
    places = centered @ principal_axes(centered)
    places = np.pad(places, [(0, 0), (0, max(0, 2 - places.shape[1]))])
    return places, np.square(places).sum(axis=0) / total


def plane_shows_clusters(axes: Floats, labels: Ints) -> bool:
    """Whether the first two axes keep the clusters about as far apart as all of them do."""
    if len(labels) < FEWEST_LAID_OUT or axes.shape[1] <= 2:
        return True
    return _purity(axes[:, :2], labels) >= KEPT_PURITY * _purity(axes, labels)


def neighbor_layout(axes: Floats, seed: int) -> Floats:
    """Lay out the graph of nearest neighbours by t-SNE, which never sees the labels.

    It stops after the phase in which attraction is exaggerated. That is a quarter of the usual
    work, and gives compact groups much as UMAP does.
    """
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    scaled = axes / axes[:, 0].std()
    model = TSNE(
        perplexity=10,
        early_exaggeration=3,
        learning_rate=len(axes) / 6,
        max_iter=250,
        init=scaled[:, :2] * 1e-2,
        angle=0.9,
        random_state=seed,
    )
    with threadpool_limits(1):  # or the order of its sums would depend on the cores
        return model.fit_transform(scaled).astype(float)


def _purity(places: Floats, labels: Ints) -> float:
    from scipy.spatial.distance import cdist

    rows = np.arange(0, len(places), -(-len(places) // CHECKED_ROWS))
    distances = cdist(places[rows], places, "sqeuclidean")
    distances[np.arange(len(rows)), rows] = np.inf
    nearest = distances.argpartition(NEIGHBORS, axis=1)[:, :NEIGHBORS]
    return float((labels[nearest] == labels[rows, None]).mean())
