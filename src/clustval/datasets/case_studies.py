"""The two generators of Tomasini, Borges, Machado and Emmendorfer (2017).

They are not among `KINDS`: their classes may lie on top of each other, so their labels are not
what a person would draw.
"""

import numpy as np
from numpy.random import Generator

from clustval.data.errors import require_choice
from clustval.datasets.labelled import LabelledData, Sketch

N_ROWS = 150
N_SETS = 100


def _noisy_blobs(rng: Generator, k: int) -> Sketch:
    """Half of each class is Gaussian, and half is uniform over the box around all the Gaussians."""
    sizes = 2 + rng.multinomial(N_ROWS - 2 * k, np.full(k, 1 / k))
    blobs = [
        rng.normal(rng.uniform(-10, 10, 2), 0.33 * rng.uniform(1, 10), (size - size // 2, 2))
        for size in sizes
    ]
    low, high = np.vstack(blobs).min(axis=0), np.vstack(blobs).max(axis=0)
    strays = [rng.uniform(low, high, (size // 2, 2)) for size in sizes]
    return Sketch([np.vstack(halves) for halves in zip(blobs, strays)])


def _mixed_density(rng: Generator, k: int) -> Sketch:
    """Gaussians of similar width, each taking a random share of the rows that are left."""
    sizes: list[int] = []
    for to_come in range(k - 1, 0, -1):
        sizes.append(int(rng.integers(2, N_ROWS - sum(sizes) - 2 * to_come, endpoint=True)))
    sizes.append(N_ROWS - sum(sizes))
    return Sketch(
        [rng.normal(rng.uniform(-5, 5, 2), rng.uniform(0.5, 1, 2), (size, 2)) for size in sizes]
    )


_GENERATORS = {"noisy_blobs": _noisy_blobs, "mixed_density": _mixed_density}

CASE_STUDIES = tuple(_GENERATORS)


def case_study(name: str, *, random_state: int = 0) -> list[LabelledData]:
    """Return the 100 sets of one of `CASE_STUDIES`: 150 points in 2, 3, 4 or 5 classes."""
    require_choice("case study", name, CASE_STUDIES)
    rng = np.random.default_rng(random_state)
    return [
        _GENERATORS[name](rng, 2 + i % 4).finished(rng, N_ROWS, name, f"{name}-{random_state}-{i}")
        for i in range(N_SETS)
    ]
