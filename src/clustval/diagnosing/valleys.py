"""Is there a valley between two clusters, deeper than k-means leaves in one cloud?

Each function takes a stack of tables, so that all twins are drawn, cut and measured at once.
"""

import numpy as np

from clustval.runtime.arrays import Floats, Ints

ROUNDS = 8
RIDGE = 0.1  # of the mean variance, so that few rows cannot be told apart by a thin direction
# Windows along the line from one cluster's middle, at 0, to the other's, at 1.
WIDTHS, PLACES = (0.25, 0.5), np.linspace(0.25, 0.75, 5)


def twin_clouds(spreads: Floats, n_rows: int, count: int, rng: np.random.Generator) -> Floats:
    """Return Gaussian clouds whose axes have exactly these spreads, and no correlation."""
    noise = rng.standard_normal((count, n_rows, len(spreads)), np.float32)
    noise -= noise.mean(axis=1, keepdims=True)
    factors = np.linalg.cholesky((_transposed(noise) @ noise).astype(np.float64) / n_rows)
    return noise @ (_transposed(np.linalg.inv(factors)) * spreads).astype(np.float32)


def adjacent_clusters(clouds: Floats, k: int) -> Ints:
    """Cut each cloud by k-means. Return 0 for its largest cluster, 1 for the nearest, else -1."""
    centers, each = clouds[:, :k], np.arange(len(clouds))
    for _ in range(ROUNDS):
        nearness = centers @ _transposed(clouds) - np.square(centers).sum(axis=2)[..., None] / 2
        members = (nearness == nearness.max(axis=1, keepdims=True)).astype(np.float32)
        sizes = members.sum(axis=2)
        centers = members @ clouds / sizes.clip(min=1)[..., None]
    largest = sizes.argmax(axis=1)
    apart = np.square(centers - centers[each, largest, None]).sum(axis=2)
    apart[each, largest], apart[sizes == 0] = np.inf, np.inf
    return np.where(members[each, largest], 0, 2 * members[each, apart.argmin(axis=1)] - 1)


def valleys(tables: Floats, sides: Ints) -> tuple[Floats, Floats]:
    """Return each valley's depth in standard errors, and its floor over the lower of its peaks."""
    places = _along_discriminant(tables, sides)
    depths, floors = [], []
    for width in WIDTHS:
        middles = np.r_[0, 1, PLACES].astype(places.dtype)[:, None]
        counts = (np.abs(places[:, None] - middles) < width / 2).sum(axis=2)
        peak, floor = counts[:, :2].min(axis=1), counts[:, 2:].min(axis=1)
        depths.append(np.sqrt(2 * peak + 0.75) - np.sqrt(2 * floor + 0.75))  # Anscombe's roots
        floors.append(floor / peak.clip(min=0.5))
    return np.max(depths, axis=0), floors[-1]


def _along_discriminant(tables: Floats, sides: Ints) -> Floats:
    """Place the rows on Fisher's axis, with the sides' medians at 0 and 1. Other rows get NaN."""
    members = np.stack([sides == 0, sides == 1], axis=1).astype(tables.dtype)
    sizes = members.sum(axis=2).astype(np.int64)
    means = members @ tables / sizes.clip(min=1)[..., None].astype(tables.dtype)
    residuals = (tables - _transposed(members) @ means) * (sides >= 0)[..., None]
    within, d = _transposed(residuals) @ residuals, tables.shape[2]
    within += (RIDGE * np.einsum("tii->t", within) / d + 1e-9)[:, None, None] * np.eye(d)
    axes = np.linalg.solve(within, (means[:, 1] - means[:, 0])[..., None])
    places = np.where(sides >= 0, (tables @ axes)[..., 0], np.nan)
    ordered = np.sort(np.where(members, places[:, None], np.inf), axis=2)
    medians = np.take_along_axis(ordered, sizes[..., None] // 2, axis=2)
    with np.errstate(all="ignore"):  # sides that coincide have no axis, and so no valley
        return (places - medians[:, 0]) / (medians[:, 1] - medians[:, 0])


def _transposed(stack: Floats) -> Floats:
    return stack.swapaxes(1, 2)
