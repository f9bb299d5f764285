"""What the classical indices make of a verdict and its rivals."""

from collections.abc import Iterable
from dataclasses import replace

from clustval.api.sweeping import score_comparison
from clustval.data.dataset import Dataset
from clustval.data.partition import Partition
from clustval.data.points import Points
from clustval.indices.registry import Request
from clustval.judge.labelling.predictor import Space
from clustval.judge.measuring.density_graph import MAX_AXES, principal_axes
from clustval.results.comparison import Comparison
from clustval.runtime.arrays import Ints
from clustval.selection.candidates import Candidate
from clustval.selection.requests import refusal

CLASSICAL = ("silhouette", "calinski_harabasz", "davies_bouldin")


def compared(data: Dataset, rows: Ints, space: Space, labelings: Iterable[Ints]) -> Comparison:
    """Score the first labeling of these rows at each k, and recommend the very first."""
    by_k: dict[int, Candidate] = {}
    for partition in map(Partition, labelings):
        by_k.setdefault(partition.k, Candidate(f"k={partition.k}", partition, asked_k=partition.k))
    points = replace(space.place(data.points.take(rows)), weights=None)
    if space.projection is not None and points.n_columns > MAX_AXES:
        centered = points.values - points.values.mean(axis=0)
        points = Points.of_array(centered @ principal_axes(centered))
    judged = Dataset(points, replace(data.settings, sample_size=None))
    requests = [each for each in map(Request.parse, CLASSICAL) if not refusal(each.index, points)]
    comparison = score_comparison(judged, [by_k[k] for k in sorted(by_k)], requests, {})
    return replace(comparison, recommended=next(iter(by_k.values())))
