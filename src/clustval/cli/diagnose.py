"""The `diagnose` and `clusterability` commands. Their docstrings are their help."""

import clustval as cv
from clustval.cli.inputs import Reading, labelings_named
from clustval.cli.options import Computing, File
from clustval.cli.output import LabelledOutput, Output
from clustval.runtime.choices import Origin


def diagnose(
    file: File,
    /,
    *,
    labels: list[str],
    origin: Origin = "auto",
    output: LabelledOutput = LabelledOutput(),
    reading: Reading = Reading(),
    computing: Computing = Computing(),
) -> None:
    """Say which clusters to keep, merge, split or dissolve, and repair the labels.

    Parameters
    ----------
    labels
        A column, a file or FILE:COLUMN. For several, write a,b or give a file that has them all.
    origin
        Whether a search found the labels in these rows, or they are classes from outside.
    """
    runs = labelings_named(labels)
    with output.working(file, computing.sample_weight, *runs.values()):
        table, (weights, *columns) = reading.load(file, computing.sample_weight, *runs.values())
        found = cv.diagnose(
            table, dict(zip(runs, columns)), origin=origin, **computing.keywords(weights)
        )
        output.show(found, file)
        output.write_columns(table, {"repaired": found.repaired, "doubtful": found.doubtful})


def clusterability(
    file: File,
    /,
    *,
    output: Output = Output(),
    reading: Reading = Reading(),
    computing: Computing = Computing(),
) -> None:
    """Test whether a table has any clusters to find."""
    with output.working(file, computing.sample_weight):
        table, (weights,) = reading.load(file, computing.sample_weight)
        output.show(cv.clusterability(table, **computing.keywords(weights)), file)
