"""The kinds of generated data, and the function that draws a set of any of them."""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from clustval.datasets import curves, draws, mixtures, scenes, tabular, variations
from clustval.datasets.labelled import LabelledData, Sketch
from clustval.runtime.errors import InputError, require_choice

FEWEST_ROWS = 50
MAX_ROWS_BY_DEFAULT = 2000


class Recipe(NamedTuple):
    """How to sketch a kind, and the range of its number of rows when none is asked for."""

    sketch: Callable[[Generator, int], Sketch]
    fewest_rows: int = 120
    most_rows: int = MAX_ROWS_BY_DEFAULT


RECIPES = {
    "round": Recipe(mixtures.round_clouds, 80),
    "stretched": Recipe(mixtures.stretched),
    "skewed": Recipe(mixtures.skewed),
    "heavy_tailed": Recipe(mixtures.heavy_tailed),
    "solids": Recipe(mixtures.solids),
    "touching": Recipe(mixtures.touching, 200),
    "mixed_gaps": Recipe(mixtures.mixed_gaps),
    "uneven": Recipe(mixtures.uneven),
    "many": Recipe(mixtures.many, 800),
    "grid": Recipe(mixtures.grid, 600),
    "nested": Recipe(mixtures.nested, 250),
    "dense_in_sparse": Recipe(mixtures.dense_in_sparse),
    "crossing": Recipe(mixtures.crossing, 200),
    "one_column": Recipe(mixtures.one_column, 80),
    "high_dimensional": Recipe(mixtures.high_dimensional),
    "noisy": Recipe(mixtures.noisy, 200),
    "scene": Recipe(scenes.scene, 250),
    "narrow_gaps": Recipe(scenes.narrow_gaps, 500),
    "dotted": Recipe(scenes.dotted, 150, 1200),
    "noisy_scene": Recipe(scenes.noisy_scene, 900),
    "grazing": Recipe(scenes.grazing, 200),
    "bridged": Recipe(scenes.bridged, 250),
    "necks": Recipe(scenes.necks, 250),
    "enclosed": Recipe(scenes.enclosed, 200),
    "rings": Recipe(curves.rings, 250),
    "arcs": Recipe(curves.arcs, 200),
    "spirals": Recipe(curves.spirals, 250),
    "lines": Recipe(curves.lines, 200),
    "shells": Recipe(curves.shells, 400),
    "linked": Recipe(curves.linked, 400),
    "noisy_curves": Recipe(variations.noisy_curves, 400),
    "bent": Recipe(variations.bent, 300),
    "outliers": Recipe(variations.outliers, 250),
    "irrelevant_columns": Recipe(variations.irrelevant_columns),
    "mixed_units": Recipe(variations.mixed_units),
    "table": Recipe(tabular.table, 100),
    "embedding": Recipe(tabular.embedding, 250),
    "one_shape": Recipe(scenes.one_shape, 200),
    "no_clusters": Recipe(tabular.no_clusters, 60),
}

KINDS = tuple(RECIPES)


def generate(
    kind: str | None = None, *, n_rows: int | None = None, random_state: int = 0
) -> LabelledData:
    """Draw one labelled data set.

    A kind is a random family: the seed also decides the number of clusters and of columns, the
    sizes, the shapes and how close they lie.

    Parameters
    ----------
    kind
        One of `KINDS`. By default the seed picks one.
    n_rows
        At least 50. By default the seed picks up to 2,000, enough for the shapes to show.
    random_state
        The seed, from 0 up.

    Returns
    -------
    LabelledData
        It has the `points`, and each true labelling in `levels`.

    Examples
    --------
    >>> generate("spirals", n_rows=500).points.shape
    (500, 2)
    """
    if random_state < 0:
        raise InputError(f"The seed must not be negative, but is {random_state}.")
    if n_rows is not None and n_rows < FEWEST_ROWS:
        raise InputError(f"A generated set needs at least {FEWEST_ROWS} rows, not {n_rows}.")
    if kind is None:
        kind = draws.pick(np.random.default_rng(random_state), KINDS)
    require_choice("kind of data", kind, KINDS)
    recipe = RECIPES[kind]
    # The name is part of the seed, so that two kinds with one seed have nothing in common.
    rng = np.random.default_rng([random_state, zlib.crc32(kind.encode())])
    n_rows = n_rows or draws.count(rng, recipe.fewest_rows, recipe.most_rows)
    return recipe.sketch(rng, n_rows).finished(rng, n_rows, kind, f"{kind}-{random_state}")
