"""Which rows lie within one radius of each other, without listing every such pair."""

from collections.abc import Callable
from functools import partial

import numpy as np

from clustval.clusterers.density.radius_kernels import link_block
from clustval.data.dataset import Dataset
from clustval.geometry.distances.between import between
from clustval.geometry.distances.lower_bounds import SquareBounds
from clustval.geometry.neighbors.graph import NeighborGraph, require_few_edges
from clustval.geometry.neighbors.search import (
    NeighborSearch,
    blank_answers,
    coordinate_ranks,
    in_metric,
    kd_tree,
    search_order,
)
from clustval.geometry.neighbors.tree_search_kernels import count_pairs
from clustval.geometry.tags import Tags
from clustval.geometry.union_find import components
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.threads import blocks

TILE = 512


def pairs_within(data: Dataset, radius: float) -> int:
    """Count the ordered pairs of rows within `radius`, up to rounding, each row with itself too."""
    points, tree = data.points, kd_tree(data)
    if tree is None:
        parts = blocks(len(data), data.settings.budget // (16 * len(data)))
        return sum(int((between(points.take(rows), points) <= radius).sum()) for rows in parts)
    bound = np.nextafter(_to_reach(data, radius) ** 2, np.inf)
    parts = blocks(len(data), min(8192, 2**31 // points.storage.size))
    return sum(
        data.settings.map(lambda rows: count_pairs(tree, rows.start, rows.stop, bound), parts)
    )


def linked_within(data: Dataset, groups: Ints, radius: float) -> Ints:
    """Join the groups 0, 1, ... that have rows at most `radius` apart, and renumber them."""
    n, unsettled, reach = len(data), search_order(data), _to_reach(data, radius)
    while True:
        sizes, tags = np.bincount(groups), Tags(groups, np.zeros(n), np.arange(n))
        # The largest group is the dearest to search from, and the others will come to it.
        picks = unsettled[groups[unsettled] != sizes.argmax()]
        search = NeighborSearch(data, tags, data.points, tags, limits=np.full(len(sizes), reach))
        rows, reaches = (each[picks, 0] for each in search.answer(picks))
        is_link = (rows >= 0) & (reaches <= reach)
        if not is_link.any():
            return groups
        groups = components(len(sizes), groups[picks[is_link]], groups[rows[is_link]])[groups]
        is_settled = np.zeros(n, np.bool_)
        is_settled[picks] = ~is_link & (reaches >= reach)  # not if its group lowered the limit
        unsettled = unsettled[~is_settled[unsettled]]


def scan_within(data: Dataset, radius: float, size: int) -> tuple[NeighborGraph, Ints]:
    """List up to `size` rows within `radius` of each row, nearest first, by measuring every pair.

    Empty places are infinitely far. Also return a partner for each row, perhaps itself: these and
    the lists connect the rows whose lists are full, wherever steps within `radius` among them do.
    """
    n, reach, ranks = len(data), _to_reach(data, radius), coordinate_ranks(data)
    require_few_edges(n, size)
    (rows, reaches), partners = blank_answers(n, size), np.arange(n)
    measurer, bound, values = _screen(data, reach)
    row_blocks = blocks(n, TILE)
    for own in data.settings.track(row_blocks, "Finding neighbours", len(row_blocks)):
        parts = blocks(own.stop, TILE)
        for part, block in zip(parts, data.settings.map(measurer(own), parts), strict=True):
            corner = own.start, part.start
            link_block(block, corner, bound, values, reach, ranks, rows, reaches, partners)
    return NeighborGraph(rows, in_metric(data, reaches)), partners


def _screen(
    data: Dataset, reach: float
) -> tuple[Callable[[slice], Callable[[slice], Floats]], float, Floats]:
    """Return what makes the blocks for `link_block`, with its `bound` and `values`."""
    points, tree = data.points, kd_tree(data)
    if tree is None:

        def measure(own: slice, part: slice) -> Floats:
            return between(points.take(own), points.take(part))

        return lambda own: partial(measure, own), reach, np.empty((len(data), 0))
    bounds = SquareBounds(points.values, tree.boxes[0])
    bound = float(bounds.squared(reach)) * (1 + 1e-9)
    return lambda own: bounds.from_queries(points.values[own]), bound, points.values


def _to_reach(data: Dataset, radius: float) -> float:
    """Return the greatest reach that `in_metric` puts within `radius`."""
    metric = data.points.metric
    if metric.name == "euclidean" or data.points.euclidean_values is None:
        return float(radius)
    rounded = metric.to_euclidean(radius)
    nearby = rounded + np.arange(-8, 9) * np.spacing(rounded) / 2
    return float(nearby.max(where=in_metric(data, nearby) <= radius, initial=0.0))
