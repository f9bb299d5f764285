"""What can be measured about each cluster of a clustering, free of units."""

from typing import NamedTuple

import numpy as np

from clustval.judge.measuring import gaussian_kernels, graph_kernels
from clustval.judge.measuring.density_graph import GAUSSIAN_AXES, SCALES, DensityGraph, EdgeLevels
from clustval.judge.measuring.gaussian_kernels import SEPARATION, SHAPE
from clustval.judge.measuring.graph_kernels import BASIN
from clustval.runtime.arrays import Floats, Ints

STRAY_LEVEL = 2  # log density below its cluster's mean, from which a row weighs less and less
FAR_NEIGHBORS = 3  # the last of a row's nearest
SLIGHT = 1e-3  # keeps a ratio finite for a cluster with no spread or no border
BASIN_SCALES = ("tree", "curve", "fine", "medium", "coarse")
# Measures whose mean over the other clusters tells what kind of data this is.
TYPICAL = (
    *("touching distance", "touching valley", "medium exit over mean", "medium ridge significance"),
    *("middle neck", "neck of lesser"),
    *("negentropy", "cut share", "kurtosis", "elongation", "log size", "log width", "mean level"),
)


class ClusterFeatures(NamedTuple):
    """A row of measures for each cluster; and the cluster that each is most strongly linked to."""

    names: tuple[str, ...]
    table: Floats
    rivals: Ints


def graph_features(graph: DensityGraph) -> dict[str, float]:
    nearest, (fine, medium, _) = graph.distances, graph.densities
    variances = graph.values.var(axis=0)
    return {
        "log rows": np.log(graph.n_rows),
        "axes": graph.n_axes,
        "effective axes": variances.sum() ** 2 / np.square(variances).sum(),
        "local dimension": graph.dimension,
        "regularity": np.median(nearest[:, 0] / nearest[:, : SCALES[0]][:, -1]),
        "straightness": np.median(fine.levels - graph.along.levels) / graph.dimension,
        "level spread": medium.levels.std(),
        "level tail": np.diff(np.quantile(medium.levels, [0.5, 0.95]))[0],
    }


def cluster_features(graph: DensityGraph, labels: Ints) -> ClusterFeatures:
    """Measure each cluster. There must be at least two."""
    sizes = np.bincount(labels).astype(np.float64)
    measures = {"log size": np.log(sizes), "share": sizes / len(labels)}
    measures["clusters"] = np.full(len(sizes), len(sizes))
    measures |= _basins(graph, labels, sizes)
    links, rivals = _links(graph, labels, sizes)
    measures |= links
    measures["neck margin"] = -measures["neck of lesser"] - measures["middle neck"]
    measures |= _densities(graph, labels, sizes, rivals)
    measures |= _gaussians(graph, labels, sizes, rivals)
    measures["negentropy"] = (
        measures["log width"] - (measures["mean level"] + np.log(sizes)) / graph.dimension
    )
    own = np.array([measures[name] for name in TYPICAL])
    typical = ((own @ sizes)[:, None] - own * sizes) / (len(labels) - sizes)
    measures |= {f"others' {name}": row for name, row in zip(TYPICAL, typical)}
    for name in ("log size", "log width", "mean level"):
        measures[f"others' {name}"] -= measures[name]
    del measures["log width"], measures["mean level"]  # these two carry the unit
    return ClusterFeatures(tuple(measures), np.array(list(measures.values()), np.float32).T, rivals)


def _basins(graph: DensityGraph, labels: Ints, sizes: Floats) -> dict[str, Floats]:
    def basins(edges: EdgeLevels) -> dict[str, Floats]:
        out = np.zeros((len(sizes), len(BASIN)))
        graph_kernels.basins(*edges, labels, sizes, out)
        return dict(zip(BASIN, out.T))

    fine, medium, coarse = map(basins, graph.densities)
    curve = fine if graph.along is graph.densities[0] else basins(graph.along)
    measures: dict[str, Floats] = {}
    for scale, found in zip(BASIN_SCALES, (basins(graph.gaps), curve, fine, medium, coarse)):
        found["margin"] = found["exit over mean"] - found["middle ridge"]
        measures |= {f"{scale} {name}": column for name, column in found.items()}
    necks = basins(graph.necks)
    return measures | {
        "inner neck": necks["ridge depth"],
        "inner neck by size": necks["ridge significance"],
        "middle neck": necks["middle ridge"],
    }


def _links(graph: DensityGraph, labels: Ints, sizes: Floats) -> tuple[dict[str, Floats], Ints]:
    k = len(sizes)
    table, pieces, largest = np.zeros((k, k)), np.zeros(len(labels)), np.zeros(k)
    graph_kernels.links(graph.first, graph.second, graph.strengths, labels, table, pieces)
    np.maximum.at(largest, labels, pieces)
    volumes = table.sum(axis=1)
    np.fill_diagonal(table, 0.0)
    rivals, cut, strongest = table.argmax(axis=1), table.sum(axis=1), table.max(axis=1)
    # A cut through the middle of an even cloud of this size would be about this strong.
    section = volumes * sizes ** (graph.section_power - 1)
    measures = {
        "cut share": np.log(cut / volumes),
        "neck": np.log(strongest / section),
        "neck of lesser": np.log(strongest / np.minimum(section, section[rivals])),
        "strongest link": np.log(strongest),
        "rival's share of cut": strongest / cut,
        "largest piece": largest / sizes,
    }
    return measures, rivals


def _densities(graph: DensityGraph, labels: Ints, sizes: Floats, rivals: Ints) -> dict[str, Floats]:
    levels = graph.densities[1].levels
    means = np.bincount(labels, levels) / sizes
    offsets = levels - means[labels]
    spreads = np.sqrt(np.bincount(labels, offsets**2) / sizes)
    near = graph.neighbors
    foreign = np.count_nonzero(labels[near] != labels[:, None], axis=1) / near.shape[1]
    border = np.bincount(labels, foreign) + SLIGHT
    far = graph.nearest[:, -FAR_NEIGHBORS:]
    facing = np.bincount(labels, np.count_nonzero(labels[far] != labels[:, None], axis=1))
    growth = np.log(graph.radii[2] / graph.radii[0])
    return {
        "mean level": means,
        "level spread within": spreads,
        "level skew": np.bincount(labels, offsets**2 * offsets) / sizes / (spreads**3 + SLIGHT),
        "level over rival's": means - means[rivals],
        "level contrast": np.abs(means - means[rivals]) / (spreads + spreads[rivals] + 0.1),
        "border level": (np.bincount(labels, foreign * offsets) + 10 * SLIGHT) / border,
        "foreign neighbours": border / sizes,
        "foreign nearest": np.bincount(labels, labels[near[:, 0]] != labels) / sizes,
        # Along a crack many rows face another cluster and few touch it. At a neck, few do either.
        "facing over touching": np.log((facing + 1) / (border + 1)),
        "radius growth": np.bincount(labels, growth) / sizes,
    }


def _gaussians(graph: DensityGraph, labels: Ints, sizes: Floats, rivals: Ints) -> dict[str, Floats]:
    values, k = graph.values, len(sizes)
    d, g = graph.n_axes, min(graph.n_axes, GAUSSIAN_AXES)
    levels = graph.densities[1].levels
    # Strays that were swept into a cluster should not shape it.
    weights = np.exp(
        -np.clip(levels - (np.bincount(labels, levels) / sizes)[labels] - STRAY_LEVEL, 0, 20)
    )
    means, covs, rests = np.zeros((k, d)), np.zeros((k, g, g)), np.zeros(k)
    gaussian_kernels.cluster_moments(values, labels, weights, means, covs, rests)
    variances, axes = np.linalg.eigh(covs)
    main = [-1, -min(g, 2)]
    scaled_axes = (axes[:, :, main] / np.sqrt(variances[:, None, main])).transpose(0, 2, 1).copy()
    radii = np.sqrt(variances.sum(axis=1) + rests)
    norms = np.square(means).sum(axis=1)
    gaps = np.sqrt(np.maximum(norms + norms[:, None] - 2 * means @ means.T, 0))
    gaps /= radii + radii[:, None]
    np.fill_diagonal(gaps, np.inf)
    both_rivals = np.column_stack([rivals, gaps.argmin(axis=1)])
    order, bounds = labels.argsort(kind="stable"), np.append(0, sizes.cumsum()).astype(np.int64)
    shapes, apart = np.zeros((k, len(SHAPE))), np.empty((k, 2, len(SEPARATION)))
    moments = (weights, means, covs, rests, scaled_axes)
    gaussian_kernels.describe_clusters(values, order, bounds, *moments, both_rivals, shapes, apart)
    measures = dict(zip(SHAPE, shapes.T))
    for place, rival in enumerate(("touching", "closest")):
        measures |= {f"{rival} {name}": row for name, row in zip(SEPARATION, apart[:, place].T)}
    measures["centre gap"] = gaps.min(axis=1)
    measures["elongation"] = np.log(variances[:, -1] / variances[:, -min(g, 2)])
    measures["main axis share"] = variances[:, -1] / radii**2
    measures["flags' share of step"] = _flag_share(graph, labels, sizes, means, rivals)
    return measures


def _flag_share(
    graph: DensityGraph, labels: Ints, sizes: Floats, means: Floats, rivals: Ints
) -> Floats:
    """How much of the step from each cluster to its rival is along the yes-or-no columns."""
    if graph.flags is None:
        return np.zeros(len(sizes))
    centers = np.equal.outer(np.arange(len(sizes)), labels) @ graph.flags / sizes[:, None]
    in_flags, in_all = (np.square(each - each[rivals]).sum(axis=1) for each in (centers, means))
    return in_flags / (in_all + 1e-12)


def cluster_table(
    features: list[ClusterFeatures], context: dict[str, float]
) -> tuple[list[str], Floats]:
    """Return a row for each cluster, with the features of the graph beside its own."""
    own = np.vstack([each.table for each in features])
    shared = np.tile(np.array(list(context.values()), np.float32), (len(own), 1))
    return [*features[0].names, *context], np.hstack([own, shared])
