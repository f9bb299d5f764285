"""A hierarchy as a sequence of merges, which is built once and cut at any k."""

from typing import NamedTuple

import numpy as np

from clustval.data.dataset import Clustering, Dataset
from clustval.geometry.neighbors.graph import neighbor_graph
from clustval.geometry.spanning_tree.tree import spanning_tree
from clustval.geometry.union_find import components
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import NoPartitionError, counted


class Merges(NamedTuple):
    """Merge e joins the cluster that holds row `first[e]` to the one that holds `second[e]`.

    The n - 1 merges are in the order in which they happen. Their heights need not rise, but those
    of height 0, which join identical rows, come first. `Merges(*spanning_tree(data))` is one.
    """

    first: Ints
    second: Ints
    heights: Floats

    def cut(self, k: int) -> Ints:
        """Return the labels after the first n - k merges, numbered by first row."""
        n = len(self.heights) + 1
        if k > 1 and self.heights[n - k] == 0:
            raise too_few_distinct(1 + int(np.count_nonzero(self.heights)), k)
        return components(n, self.first[: n - k], self.second[: n - k])


def twin_groups(data: Dataset) -> Ints:
    """Number the sets of rows that are at distance 0 from each other."""
    graph = neighbor_graph(data, 1)
    repeated = np.flatnonzero(graph.distances == 0)
    return components(len(data), repeated, graph.rows.ravel()[repeated])


def join_nearest(parts: Clustering, k: int) -> Ints:
    """Return the labels after single linkage has joined the parts into k clusters."""
    if k >= parts.n_clusters:
        return parts.labels
    first, second, _ = spanning_tree(parts.data)
    merged = np.arange(parts.n_clusters)
    bridges = np.flatnonzero(parts.labels[first] != parts.labels[second])
    ends, count = parts.labels[np.array([first[bridges], second[bridges]])], 0
    while (excess := merged.max() + 1 - k) > 0:
        count += excess
        merged = components(parts.n_clusters, ends[0, :count].copy(), ends[1, :count].copy())
    return merged[parts.labels]


def too_few_distinct(n_distinct: int, k: int) -> NoPartitionError:
    return NoPartitionError(f"{counted(n_distinct, 'distinct row')} cannot make {k} clusters.")
