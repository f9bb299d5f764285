"""The two generators of Tomasini, Borges, Machado and Emmendorfer (2017).

They are not among `KINDS`: their classes may lie on top of each other, so their labels are not
what a person would draw.
"""

import numpy as np
from numpy.random import Generator

from clustval.datasets.labelled import LabelledData
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.errors import require_choice

N_ROWS = 150
N_SETS = 100


def _noisy_blobs(rng: Generator, k: int) -> tuple[Floats, Ints]:
    """Half of each class is Gaussian, and half is uniform over the box around all the Gaussians."""
    sizes = 2 + rng.multinomial(N_ROWS - 2 * k, [1 / k] * k)
    dense, stray = np.arange(k).repeat(sizes - sizes // 2), np.arange(k).repeat(sizes // 2)
    centres, widths = rng.uniform(-10, 10, (k, 2)), 0.33 * rng.uniform(1, 10, (k, 1))
    blobs = centres[dense] + widths[dense] * rng.normal(size=(len(dense), 2))
    low, high = blobs.min(axis=0), blobs.max(axis=0)
    strays = low + (high - low) * rng.random((len(stray), 2))
    return np.concatenate([blobs, strays]), np.concatenate([dense, stray])


def _mixed_density(rng: Generator, k: int) -> tuple[Floats, Ints]:
    """Gaussians of similar width, each taking a random share of the rows that are left."""
    sizes: list[int] = []
    for to_come in range(k - 1, 0, -1):
        sizes.append(int(rng.integers(2, N_ROWS - sum(sizes) - 2 * to_come, endpoint=True)))
    labels = np.arange(k).repeat([*sizes, N_ROWS - sum(sizes)])
    centres, widths = rng.uniform(-5, 5, (k, 2)), rng.uniform(0.5, 1, (k, 2))
    return rng.normal(centres[labels], widths[labels]), labels


_GENERATORS = {"noisy_blobs": _noisy_blobs, "mixed_density": _mixed_density}

CASE_STUDIES = tuple(_GENERATORS)


def case_study(name: str, *, random_state: int = 0) -> list[LabelledData]:
    """Return the 100 sets of one of `CASE_STUDIES`: 150 points in 2, 3, 4 or 5 classes.

    Parameters
    ----------
    name, random_state
        The case study, and the seed.

    Returns
    -------
    list[LabelledData]
        Each has its `points` and its true `levels`.

    Examples
    --------
    >>> len(case_study("noisy_blobs"))
    100
    """
    require_choice("case study", name, CASE_STUDIES)
    rng = np.random.default_rng(random_state)
    drawn = (_GENERATORS[name](rng, 2 + i % 4) for i in range(N_SETS))
    return [
        LabelledData(points, (labels,), name, f"{name}-{random_state}-{i}")
        for i, (points, labels) in enumerate(drawn)
    ]
