"""The indices of Halkidi and Vazirgiannis: scatter, separation and the density between clusters.

v_a is the length of the vector of the columns' variances in cluster a, and v_0 the same for all
points. M_ab is the distance between two of the k centres, and Mmin and Mmax are its extremes.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from math import inf

import numpy as np

from clustval.data.dataset import Takes, Undefined
from clustval.indices.halkidi.representatives import (
    Representatives,
    representatives,
    weights_within,
)
from clustval.indices.registry import Score, index, is_form, ratio, ratios_or_zero
from clustval.runtime.arrays import Floats
from clustval.runtime.ranges import require_whole
from clustval.statistics.centers.probes import Probes
from clustval.statistics.centers.scatter import Scatter

SD_SOURCE = "Halkidi, Vazirgiannis and Batistakis (2000)"
SHRINKINGS = np.arange(1, 9) / 10


@index(
    best="min",
    bounds=(0, inf),
    source=SD_SOURCE,
    peers="clusterCrit loses precision far from the origin.",
)
def sd_scat(scatter: Scatter) -> float:
    """mean(v_a) / v_0: the scatter of the clusters, against that of all points."""
    totals = scatter.squares.sum(axis=0) + scatter.between_by_column
    whole = float(np.linalg.norm(totals)) / scatter.n_points
    return ratio(_variance_lengths(scatter).mean(), whole, "all points coincide")


@index(best="min", bounds=(0, inf), source=SD_SOURCE, degree=-1)
def sd_dis(scatter: Scatter) -> float:
    """(Mmax / Mmin) times the sum over a of 1 / (the sum over b of M_ab)."""
    gaps = scatter.center_gaps
    unevenness = ratio(gaps.max(), scatter.nearest_center_gaps.min(), "all centres coincide")
    return unevenness * float(np.sum(1 / gaps.sum(axis=1)))


def _weigh_scatter(scores: Sequence[Score]) -> Sequence[Score]:
    largest_k, weight = max((each.parts["k"], each.parts["sd_dis"]) for each in scores)
    if len(scores) == 1:
        raise Undefined("it needs a series of partitions; for one, see sd_scat and sd_dis")
    if weight == inf:
        raise Undefined(f"two centres coincide at k = {largest_k}, which sets its weight")
    return [replace(s, value=weight * s.parts["sd_scat"] + s.parts["sd_dis"]) for s in scores]


@index(
    best="min",
    bounds=(0, inf),
    source=SD_SOURCE,
    aliases=("sdindex",),
    degree=-1,
    across=_weigh_scatter,
)
def sd(scatter: Scatter) -> Score:
    """`sd_dis` plus `sd_scat` times a weight, which is `sd_dis` at the largest k.

    Its values therefore depend on the range of k.
    """
    parts = {"sd_scat": sd_scat(scatter), "sd_dis": sd_dis(scatter), "k": scatter.n_clusters}
    return Score(parts["sd_dis"], parts=parts)


@index(
    best="min",
    bounds=(0, inf),
    source="Halkidi and Vazirgiannis (2001)",
    aliases=("sdbw",),
    peers="clusterCrit sums over pairs instead of averaging. The floor of 1 is ours: without it "
    "clusterCrit and clv give NaN or infinity. NbClust drops such a term, and counts only the "
    'points of a around its centre. So does form="nbclust".',
)
def s_dbw(scatter: Scatter, probes: Probes, *, form: str = "default") -> Score:
    """`sd_scat` plus the mean over pairs of clusters of the density midway over that at a centre.

    The density at a place is the number of the two clusters' points within sqrt(sum(v_a)) / k of
    it. That at the denser of the two centres is used, and is taken to be at least 1.
    """
    k, centers = scatter.n_clusters, scatter.centers
    radius = math.sqrt(_variance_lengths(scatter).sum()) / k
    counts = [
        probes.sums(a, np.vstack([centers, (centers + centers[a]) / 2]), lambda d: d <= radius)
        for a in range(k)
    ]
    at_center, midway = np.hsplit(np.array(counts), 2)
    own = at_center.diagonal()
    if is_form(form, "nbclust"):
        ratios = ratios_or_zero(midway + midway.T, np.maximum.outer(own, own))
    else:
        around = at_center + own
        ratios = (midway + midway.T) / np.maximum(np.maximum(around, around.T), 1.0)
    np.fill_diagonal(ratios, 0.0)
    parts = {"scatter": sd_scat(scatter), "density": float(ratios.sum()) / (k * (k - 1))}
    return Score(sum(parts.values()), parts=parts)


@index(
    best="max",
    bounds=(0, inf),
    source="Halkidi and Vazirgiannis (2008)",
    peers="fpc takes t_a alone for h, so that renaming clusters changes its value; it compares a "
    "squared distance with the radius; and it leaves out the absolute value in the change.",
    takes=Takes.WEIGHTS,
    degree=None,
    scale="standard",
)
def cdbw(scatter: Scatter, probes: Probes, *, n_representatives: int = 10) -> Score:
    """Separation times compactness² / (1 + change), measured at a few points of each cluster.

    These representatives are chosen farthest first, a tie going to the point farther from the
    centre. Two of different clusters are linked if each is the other's nearest. t_a is a cluster's
    standard deviation, t its mean over clusters, and h its mean over two. Separation is the mean
    length of the links to the nearest cluster, divided by 1 plus the density across links: their
    length / 2h times the share of points within h of their middle.

    Move the representatives 0.1, 0.2, ..., 0.8 of the way to their centre, and each time take the
    share of their cluster within t of them, over t. Compactness is the mean of these figures, and
    change their mean absolute step. The value, and at times the choice, depends on the unit.
    """
    require_whole("n_representatives", n_representatives, least=1)
    degrees = np.maximum(scatter.sizes - 1, 0.0)
    deviations = np.sqrt(ratios_or_zero(scatter.within_by_cluster, degrees))
    if not deviations.any():
        raise Undefined("every cluster is one repeated point")
    chosen = representatives(probes.clustering, n_representatives)
    separation = _separation(probes, chosen, deviations)
    densities = _inner_densities(probes, chosen, scatter.centers, float(deviations.mean()))
    compactness, change = float(densities.mean()), float(np.abs(np.diff(densities)).mean())
    parts = {"separation": separation, "compactness": compactness, "change": change}
    return Score(separation * compactness**2 / (1 + change), parts=parts)


def _variance_lengths(scatter: Scatter) -> Floats:
    return np.linalg.norm(scatter.squares, axis=1) / scatter.sizes


def _separation(probes: Probes, chosen: Representatives, deviations: Floats) -> float:
    k = probes.n_clusters
    radii = np.add.outer(deviations, deviations) / 2
    gaps, crowds = np.empty((2, k, k))
    for a, (others, lengths, middles) in enumerate(chosen.links()):
        counts = weights_within(probes, a, middles, radii[a, others])
        n_links = np.maximum(np.bincount(others, minlength=k), 1)  # it has none with itself
        gaps[a] = np.bincount(others, lengths, k) / n_links
        crowds[a] = np.bincount(others, lengths * counts, k) / n_links
    np.fill_diagonal(gaps, inf)
    shares = (crowds + crowds.T) / np.add.outer(probes.sizes, probes.sizes)
    density = ratios_or_zero(shares, 2 * radii).max(axis=1).mean()
    return float(gaps.min(axis=1).mean() / (1 + density))


def _inner_densities(
    probes: Probes, chosen: Representatives, centers: Floats, radius: float
) -> Floats:
    shares = []
    for a, own in enumerate(np.split(chosen.values, chosen.starts[1:-1])):
        moved = (own + SHRINKINGS[:, None, None] * (centers[a] - own)).reshape(-1, own.shape[1])
        counts = weights_within(probes, a, moved, np.full(len(moved), radius))
        shares.append(counts.reshape(len(SHRINKINGS), -1).mean(axis=1) / probes.sizes[a])
    return np.mean(shares, axis=0) / radius
