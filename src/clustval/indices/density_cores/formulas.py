"""Indices that judge a partition by its densest rows alone."""

from math import inf

import numpy as np

from clustval.data.dataset import Clustering, Cost, Takes, Undefined
from clustval.geometry.spanning_tree.tree import spanning_tree
from clustval.indices.density_cores.natural_neighbors import (
    density_cores,
    local_cores,
    natural_neighbors,
)
from clustval.indices.registry import Score, index
from clustval.indices.silhouettes import silhouette
from clustval.statistics.pairs.sums import NearSums


@index(
    best="min",
    bounds=(0, inf),
    source="Xie, Xiong, Dai, Wang and Zhang (2020)",
    status="approximation",
    peers="The sum is as Duan et al. (2023) print it. The rule for cores is clustval's own.",
    takes=Takes.DISTANCES,
    cost=Cost.NEIGHBORS,
)
def dcvi(clustering: Clustering) -> Score:
    """Sum over clusters of the longest edge joining their cores over the gap to another's cores.

    The edges are those of the minimum spanning tree of the cluster's cores. A core is a row that is
    in at least the average number of natural neighbourhoods. Undefined if a cluster has none.
    """
    rows, cores = density_cores(clustering.data)
    labels, k = clustering.labels[rows], clustering.n_clusters
    counts = np.bincount(labels, minlength=k)
    if not counts.all():
        raise Undefined(f"{clustering.name(int(counts.argmin()))} has no density core")
    tree = spanning_tree(cores)
    first, second = labels[tree.first], labels[tree.second]
    inside = first == second
    gaps, longest = np.full(k, inf), np.zeros(k)
    for ends in (first, second):
        np.minimum.at(gaps, ends[~inside], tree.lengths[~inside])
    np.maximum.at(longest, first[inside], tree.lengths[inside])
    # Only a cluster that is in pieces on the tree of all cores needs a tree of its own.
    for cluster in np.flatnonzero(np.bincount(first[inside], minlength=k) < counts - 1):
        longest[cluster] = spanning_tree(cores.take(np.flatnonzero(labels == cluster))).lengths[-1]
    terms = np.where(counts > 1, longest / gaps, 0.0)
    if np.isnan(terms).any():
        name = clustering.name(int(np.isnan(terms).argmax()))
        raise Undefined(f"the cores of {name} are one point, which is another cluster's core too")
    return Score(float(terms.sum()), per_cluster=terms, parts=_parts(clustering, len(rows)))


@index(
    best="max",
    bounds=(-1, 1),
    source="Cheng, Zhu, Huang, Wu and Yang (2019)",
    peers="The authors' program searches a directed graph, so it depends on the row order.",
    takes=Takes.PLAIN,
    cost=Cost.SORTED_PAIRS,
)
def lccv(clustering: Clustering) -> Score:
    """The silhouette of the local cores, each weighted by the share of rows that it represents.

    Local cores are the peaks of natural-neighbour density, and their distances are shortest paths
    in the neighbour graph. The value is 0 if all cores lie in one cluster.
    """
    rows, weights, paths = local_cores(clustering.data)
    cores = Clustering.of(paths, clustering.labels[rows])
    value = 0.0
    if cores.n_clusters > 1:
        value = float(silhouette(NearSums.of(cores)).per_point @ weights / weights.sum())
    return Score(value, parts=_parts(clustering, len(rows)))


def _parts(clustering: Clustering, n_cores: int) -> dict[str, float]:
    return {"natural_neighbors": natural_neighbors(clustering.data).size, "cores": n_cores}
