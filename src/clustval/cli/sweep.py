"""The `sweep` command. Its docstring is its help."""

import clustval as cv
from clustval.cli.inputs import Reading
from clustval.cli.options import (
    Computing,
    File,
    Indices,
    parse_grid,
    parse_indices,
    parse_ks,
    parse_named,
)
from clustval.cli.output import LabelledOutput, settled


def sweep(
    file: File,
    /,
    *,
    algorithm: list[str] | None = None,
    k: str | None = None,
    index: Indices = None,
    grid: list[str] | None = None,
    output: LabelledOutput = LabelledOutput(),
    reading: Reading = Reading(),
    computing: Computing = Computing(),
) -> None:
    """Cluster at each k, and show which k each index selects.

    Parameters
    ----------
    algorithm
        A clusterer, as in ward or fcm:fuzzifier=1.5; kmeans by default. Repeat it to compare some.
    k
        The numbers of clusters, as in 2:20 (both ends included). By default 2 to sqrt(n) or 100.
    grid
        Values to try for a parameter of the algorithm, as in eps=0.1,0.2.
    """
    algorithms = [parse_named(each) for each in algorithm or ["kmeans"]]
    ks, indices = None if k is None else parse_ks(k), parse_indices(index)
    with output.working(file, computing.sample_weight):
        table, (weights,) = reading.load(file, computing.sample_weight)
        keywords = computing.keywords(weights)
        found = cv.sweep(table, algorithms, ks, indices, grid=parse_grid(grid), **keywords)
        found = settled(found, indices)
        output.show(found, file)
        if output.labels_out is not None:
            from clustval.judge.labelling.certainty import row_certainty

            best = found.best()
            output.write_labels(table, best.labels, row_certainty(found.data, best.partition))
