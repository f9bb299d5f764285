"""The `choose` command. Its docstring is its help."""

import clustval as cv
from clustval.cli.inputs import Reading
from clustval.cli.options import Computing, File
from clustval.cli.output import LabelledOutput


def choose(
    file: File,
    /,
    *,
    output: LabelledOutput = LabelledOutput(),
    reading: Reading = Reading(),
    computing: Computing = Computing(),
) -> None:
    """Find the clusters in a table, or say that there are none."""
    with output.working(file, computing.sample_weight):
        table, (weights,) = reading.load(file, computing.sample_weight)
        verdict = cv.choose(table, **computing.keywords(weights))
        output.show(verdict, file)
        output.write_labels(table, verdict.labels, verdict.certainty)
