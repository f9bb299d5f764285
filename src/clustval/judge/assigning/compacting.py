"""Keeping less of the user's rows, where means do the same work."""

from dataclasses import replace

import numpy as np

from clustval.data.dataset import Dataset
from clustval.data.points import Points
from clustval.data.provenance import Provenance
from clustval.judge.labelling.predictor import CenterPredictor, NearestLabelPredictor
from clustval.judge.measuring.overlaps import cluster_centers
from clustval.runtime.arrays import Floats, Ints

KEPT_SHARE = 0.99  # of the rows must keep their label
ROWS_PER_MEAN, MAX_MEANS = 10, 250


def bare(points: Points) -> Points:
    """Return the points with only what distances need."""
    return Points(points.storage, points.metric)


def by_centers(
    predictor: NearestLabelPredictor, rows: Dataset, labels: Ints, is_whole: bool
) -> NearestLabelPredictor:
    """Return a predictor of just the centres if they give these rows their labels.

    If the rows are all that were fitted, every one must keep its label.
    """
    names, codes = np.unique(labels, return_inverse=True)
    is_complete = len(names) == len(np.unique(predictor.anchor_labels))
    if isinstance(predictor, CenterPredictor) or predictor.space.projection is None:
        return predictor
    if not is_complete:
        return predictor
    centers = cluster_centers(predictor.space.place(rows.points).values, codes)
    plain = CenterPredictor.of(predictor.space, Dataset(Points.of_array(centers), rows.settings))
    kept = np.bincount(codes, plain(rows.points) == codes) / np.bincount(codes)
    if kept.min() < (1 if is_whole else KEPT_SHARE):
        return predictor
    return replace(plain, anchor_labels=names).calibrated(rows)


def with_mean_donors(provenance: Provenance, cells: Floats, labels: Ints) -> Provenance:
    """Let means of small groups of one cluster, and not rows, fill the gaps of new rows."""
    from clustval.tables.features.encoding import Encoding
    from clustval.tables.features.gaps import Donors

    assert isinstance(provenance.encoding, Encoding)
    spreads = np.abs(cells - cells.mean(axis=0)).mean(axis=0)
    scaled = cells / np.where(spreads > 0, spreads, 1.0)
    most_means = min(MAX_MEANS, 2**16 // cells.shape[1] + 1)
    least, means = max(ROWS_PER_MEAN, len(cells) // most_means), []
    groups = [np.flatnonzero(labels == name) for name in np.unique(labels)]
    while groups:
        if len(rows := groups.pop()) < 2 * least:
            means.append(cells[rows].mean(axis=0))
        else:
            widest = scaled[rows, scaled[rows].var(axis=0).argmax()]
            groups += np.array_split(rows[widest.argsort(kind="stable")], 2)
    donors = Donors(np.array(means), is_sample=True)
    return replace(provenance, encoding=replace(provenance.encoding, donors=donors))
