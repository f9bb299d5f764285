"""The commands. Their docstrings are their help."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import clustval as cv
from clustval.cli.inputs import Reading
from clustval.cli.options import Computing, File, parse_grid, parse_indices, parse_ks, parse_named
from clustval.cli.output import LabelledOutput, Output
from clustval.data.errors import InputError

if TYPE_CHECKING:
    from clustval.api.comparison import Comparison

SOFT_INDICES = ["partition_coefficient", "partition_entropy", "xie_beni", "silhouette"]


def sweep(
    file: File,
    /,
    *,
    algorithm: list[str] | None = None,
    k: str | None = None,
    index: list[str] | None = None,
    grid: list[str] | None = None,
    output: LabelledOutput = LabelledOutput(),
    reading: Reading = Reading(),
    computing: Computing = Computing(),
) -> None:
    """Cluster at each k, and show which k each index selects.

    Parameters
    ----------
    file
        The table, or - for standard input.
    algorithm
        A clusterer, as in ward or fcm:fuzzifier=1.5; kmeans by default. Repeat it to compare some.
    k
        The numbers of clusters, as in 2:20 (both ends included). By default 2 to sqrt(n) or 100.
    index
        An index, as in cip or ancv:n_neighbors=5, or all. Repeat it for several.
    grid
        Values to try for a parameter of the algorithm, as in eps=0.1,0.2.
    """
    algorithms = [parse_named(each) for each in algorithm or ["kmeans"]]
    ks, indices = None if k is None else parse_ks(k), parse_indices(index)
    with output.working(file, computing.sample_weight):
        table, (weights,) = reading.load(file, computing.sample_weight)
        keywords = computing.keywords(weights)
        found = cv.sweep(table, algorithms, ks, indices, grid=parse_grid(grid), **keywords)
        found = _settled(found, indices)
        if output.labels_out is not None:
            from clustval.api.certainty import row_certainty

            best = found.best()
            output.write_labels(table, best.labels, row_certainty(found.data, best.partition))
        output.show(found, file)


def score(
    file: File,
    /,
    *,
    labels: str | None = None,
    memberships: str | None = None,
    fuzzifier: float = 2.0,
    index: list[str] | None = None,
    truth: str | None = None,
    output: Output = Output(),
    reading: Reading = Reading(),
    computing: Computing = Computing(),
) -> None:
    """Score one clustering.

    Parameters
    ----------
    file
        The table, or - for standard input.
    labels
        The column, the file or the FILE:COLUMN that holds the clusters.
    memberships
        In place of labels, a column for each soft cluster, as in u1,u2,u3.
    fuzzifier
        The exponent that fuzzy indices raise the memberships to.
    index
        An index, as in cip or ancv:n_neighbors=5, or all. Repeat it for several.
    truth
        The column or file of reference labels, for the external indices.
    """
    if bool(labels) == bool(memberships):
        raise InputError("Give either --labels or --memberships.")
    columns = [each.strip() for each in memberships.split(",") if each] if memberships else []
    indices = parse_indices(index or (SOFT_INDICES if columns else None))
    wanted = (labels, truth, computing.sample_weight, *columns)
    with output.working(file, *wanted):
        table, (found, reference, weights, *shares) = reading.load(file, *wanted)
        if columns:
            import numpy as np

            found = cv.Partition(memberships=np.array(shares).T, fuzzifier=fuzzifier)
        keywords = computing.keywords(weights)
        output.show(cv.evaluate(table, found, indices, truth=reference, **keywords), file)


def compare(
    file: File,
    /,
    *,
    labels: list[str],
    index: list[str] | None = None,
    output: Output = Output(),
    reading: Reading = Reading(),
    computing: Computing = Computing(),
) -> None:
    """Rank clusterings that you already have.

    Parameters
    ----------
    file
        The table, or - for standard input.
    labels
        A column, a file or FILE:COLUMN, once for each clustering; or one file that has them all.
    index
        An index, as in cip or ancv:n_neighbors=5, or all. Repeat it for several.
    """
    runs, indices = _runs(labels), parse_indices(index)
    with output.working(file, computing.sample_weight, *labels):
        table, (weights, *columns) = reading.load(file, computing.sample_weight, *runs.values())
        found = cv.compare(table, dict(zip(runs, columns)), indices, **computing.keywords(weights))
        output.show(_settled(found, indices), file)


def indices(name: str | None = None, /, *, json: bool = False) -> None:
    """List the indices, or explain one.

    Parameters
    ----------
    name
        An index, by our name or another package's.
    json
        Print one JSON object.
    """
    from clustval.cli.catalogue import show_catalogue

    show_catalogue(name, json)


def _runs(labels: list[str]) -> dict[str, str]:
    """Return where each clustering is, by its name. A file given alone stands for its columns."""
    from clustval.tables import labelings_in

    runs = dict(zip(labels, labels))
    if len(runs) == 1 and os.path.isfile(labels[0]):
        runs = labelings_in(labels[0])
    if len(runs) < 2:
        raise InputError(
            "Give --labels at least twice, or one file with a column for each clustering. For one "
            "clustering, use `clustval score`."
        )
    return runs


def _settled(comparison: "Comparison", indices: Any) -> "Comparison":
    """If the user named indices and they agree, that is the answer."""
    picks = {each.name: each for each in comparison.choices.values() if each}
    if indices in (None, "all") or len(picks) != 1:
        return comparison
    return replace(comparison, recommended=picks.popitem()[1])
