"""Agglomerative hierarchies. The partition at k is the state after the first n - k merges."""

from clustval.clusterers.hierarchical.linkage_merges import linkage_merges
from clustval.clusterers.registry import Cut, clusterer
from clustval.data.dataset import Dataset, Takes
from clustval.geometry.spanning_tree.merges import Merges
from clustval.geometry.spanning_tree.tree import spanning_tree


@clusterer(source="Sneath (1957)", cost="n log n", takes=Takes.DISTANCES)
def single(data: Dataset) -> Cut:
    """Merge the two clusters with the nearest pair of rows."""
    return Merges(*spanning_tree(data)).cut


@clusterer(source="Sokal and Michener (1958)", cost="n² d", takes=Takes.DISTANCES)
def average(data: Dataset) -> Cut:
    """Merge the two clusters with the least mean distance between their rows."""
    return linkage_merges(data, "average").cut


@clusterer(source="Sørensen (1948)", cost="n² d", takes=Takes.DISTANCES)
def complete(data: Dataset) -> Cut:
    """Merge the two clusters whose furthest pair of rows is nearest."""
    return linkage_merges(data, "complete").cut


@clusterer(source="Gower (1967)", cost="n² d")
def median(data: Dataset) -> Cut:
    """Merge the two clusters with the nearest representatives, and take their midpoint."""
    return linkage_merges(data, "median").cut


@clusterer(
    source="Ward (1963)", cost="n² d", metrics=("euclidean", "sqeuclidean", "cosine", "correlation")
)
def ward(data: Dataset) -> Cut:
    """Merge the two clusters that add least to the sum of squares.

    With an angular metric, that of the rows at unit length.
    """
    return linkage_merges(data, "ward").cut
