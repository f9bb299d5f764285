"""Maps to learn from: those of `cv.datasets`, made less tidy, and a few harder kinds."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from clustval import datasets
from clustval.datasets.draws import count, directions, pick, spread

LEFT_AS_DRAWN = ("no_clusters", "one_shape", "mixed_units", "many", "grid", "touching", "grazing")


def tiles(rng):
    """Draw an even field that long, narrow cracks part into pieces, with a few strays in them."""
    n = count(rng, 700, 3000)
    k, points = count(rng, 2, 10, n / 200), rng.random((n, 2)) * n**0.5  # a row for each unit
    seeds = rng.random((k * count(rng, 1, 5) + 3, 2)) * n**0.5
    waves = np.sin(points @ rng.normal(0, 6 / n**0.5, (2, 2)) + rng.uniform(0, 6, 2))
    places, stretch = points + waves * pick(rng, [0, 0.05]) * n**0.5, [1, pick(rng, [1, 2, 4])]
    squares = cdist(places * stretch, seeds * stretch, "sqeuclidean")
    cells, next_cells = squares.argsort(axis=1)[:, :2].T
    owners = _grown(rng, cells, next_cells, len(seeds), k)
    normals = cdist(seeds * np.square(stretch), seeds * np.square(stretch))[cells] + 1e-9
    to_borders = (squares - squares.min(axis=1, keepdims=True)) / (2 * normals)
    to_borders[owners == owners[cells, None]] = np.inf
    labels = np.where(to_borders.min(axis=1) < rng.uniform(1.4, 3) / 2, -1, owners[cells])
    labels[np.bincount(labels + 1)[labels + 1] < 40] = -1
    densities = np.append(spread(rng, k, pick(rng, [1, 1, 2])), 0)
    densities = densities / densities.max()
    densities[-1] = pick(rng, [0, rng.uniform(0.02, 0.14)]) * densities[:-1].min()
    kept = rng.random(n) < densities[labels]
    return points[kept], (np.unique(np.append(labels[kept], -1), False, True)[1][:-1] - 1,)


def _grown(rng, cells, next_cells, n_cells, k):
    """Let k pieces take turns to annex a cell beside them. Some cells stay empty."""
    borders = np.zeros((n_cells, n_cells))
    np.add.at(borders, (cells, next_cells), 1)
    owners = np.where(np.arange(n_cells) < k, np.arange(n_cells), -1)
    for piece in rng.integers(k, size=round((n_cells - k) * rng.uniform(0.6, 1.5))):
        shared = borders[owners == piece].sum(axis=0) * (owners < 0)
        if shared.max() > 15:
            owners[shared.argmax()] = piece
    return owners


def overlapping(rng):
    """Draw a few Gaussians so close that the density hardly dips between them, or not at all."""
    n, d = count(rng, 70, 2500), pick(rng, [2, 2, 2, 3, count(rng, 1, 10)])
    k = count(rng, 2, 5, n / 40)
    labels, centers = rng.choice(k, n, p=rng.dirichlet(np.full(k, 12))), np.zeros((k, d))
    for cluster in range(1, k):
        steps = centers[rng.integers(cluster)] + directions(rng, 20, d) * rng.uniform(2.7, 4)
        apart = np.linalg.norm(steps[:, None] - centers[:cluster], axis=2).min(axis=1)
        centers[cluster] = steps[(apart > 2.6).argmax()]
    shapes = np.eye(d) + rng.normal(0, pick(rng, [0, 0.15, 0.4]) / d**0.5, (k, d, d))
    points = centers[labels] + np.einsum("nd,nde->ne", rng.normal(size=(n, d)), shapes[labels])
    points = points @ (np.eye(d) + rng.normal(0, pick(rng, [0, 0.5]) / d**0.5, (d, d)))
    return points * spread(rng, d, pick(rng, [1, 1, 30])), (labels,)


def of_kind(rng, kind, seed):
    """Draw a set of `cv.datasets`: mostly of its kind's usual size, and sometimes tiny or large."""
    size = rng.choice(["usual", "tiny", "large"], p=[0.85, 0.06, 0.09])
    n_rows = int(rng.integers(2000, 5001)) if size == "large" else None
    if size == "tiny" and kind not in ("no_clusters", "one_column"):
        kind = str(rng.choice(["round", "solids", "uneven", "no_clusters"]))
    data = datasets.generate(kind, n_rows=50 if size == "tiny" else n_rows, random_state=seed)
    rows = slice(int(rng.integers(8, 51)) if size == "tiny" else None)
    points, levels = data.points[rows], tuple(level[rows] for level in data.levels)
    if points.shape[1] in (2, 3) and len(points) > 150 and kind not in LEFT_AS_DRAWN:
        points, levels = _worn(rng, points, levels)
    if kind == "no_clusters" and rng.random() < 0.3:
        points = _lopsided(rng, points)
    return points, levels


def _lopsided(rng, points):
    """Return one cloud of the same shape as `points`, with wilder tails than the generator's."""
    cloud = rng.normal(size=points.shape)
    form = rng.integers(5)
    if form < 2:
        return np.exp(cloud * rng.uniform(0.5, 1.1)) if form else rng.exponential(size=cloud.shape)
    freedom = rng.uniform(1.5, 5)
    return cloud / np.sqrt(rng.chisquare(freedom, cloud.shape if form < 4 else (len(cloud), 1)))


def _worn(rng, points, levels):
    """Make a tidy set less so: thin it unevenly, blur it, stretch it, or add strays."""
    n, d = points.shape
    if rng.random() < 0.3:
        waves = (points - points.mean(axis=0)) / points.std(axis=0) @ rng.normal(0, 1.2, (d, 2))
        thinning = np.sin(waves + rng.uniform(0, 6, 2)).mean(axis=1)
        kept = rng.random(n) < rng.uniform(2, 6) ** ((thinning.min() - thinning) / 2)
        points, levels = points[kept], tuple(level[kept] for level in levels)
    if rng.random() < 0.25:
        spacing = np.median(KDTree(points).query(points, [5])[0])
        points = points + rng.normal(0, spacing * rng.uniform(0.15, 0.6), points.shape)
    if rng.random() < 0.15:
        points = points * rng.uniform(1, 2, d)
    if rng.random() < 0.12:
        size = (int(len(points) * rng.uniform(0.005, 0.05)) + 1, d)
        points = np.vstack([points, rng.uniform(points.min(axis=0), points.max(axis=0), size)])
        levels = tuple(np.append(level, np.full(size[0], -1)) for level in levels)
    return points, levels
