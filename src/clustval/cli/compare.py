"""The `compare` command. Its docstring is its help."""

import clustval as cv
from clustval.cli.inputs import Reading, labelings_named
from clustval.cli.options import (
    Computing,
    File,
    Indices,
    parse_indices,
)
from clustval.cli.output import Output, settled
from clustval.runtime.errors import InputError


def compare(
    file: File,
    /,
    *,
    labels: list[str],
    index: Indices = None,
    output: Output = Output(),
    reading: Reading = Reading(),
    computing: Computing = Computing(),
) -> None:
    """Rank clusterings that you already have.

    Parameters
    ----------
    labels
        A column, a file or FILE:COLUMN for each clustering, as in a,b; or one file that has all.
    """
    runs, indices = _runs(labels), parse_indices(index)
    with output.working(file, computing.sample_weight, *runs.values()):
        table, (weights, *columns) = reading.load(file, computing.sample_weight, *runs.values())
        found = cv.compare(table, dict(zip(runs, columns)), indices, **computing.keywords(weights))
        output.show(settled(found, indices), file)


def _runs(labels: list[str]) -> dict[str, str]:
    if len(runs := labelings_named(labels)) < 2:
        raise InputError(
            "Give --labels at least twice, or one file with a column for each clustering. For one "
            "clustering, use `clustval score`."
        )
    return runs
