"""The `score` command. Its docstring is its help."""

from contextlib import nullcontext

import clustval as cv
from clustval.cli.inputs import Reading
from clustval.cli.options import Computing, File, Indices, parse_indices
from clustval.cli.output import Output
from clustval.runtime.errors import InputError

SOFT_INDICES = ["partition_coefficient", "partition_entropy", "xie_beni", "silhouette"]


def score(
    file: File,
    /,
    *,
    labels: str | None = None,
    memberships: str | None = None,
    fuzzifier: float = 2.0,
    index: Indices = None,
    truth: str | None = None,
    output: Output = Output(),
    reading: Reading = Reading(),
    computing: Computing = Computing(),
) -> None:
    """Score one clustering.

    Parameters
    ----------
    labels
        The column, the file or the FILE:COLUMN that holds the clusters.
    memberships
        In place of labels, a column for each soft cluster, as in u1,u2,u3.
    fuzzifier
        The exponent that fuzzy indices raise the memberships to.
    truth
        The column or file of reference labels, for the external indices.
    """
    if bool(labels) == bool(memberships):
        raise InputError("Give either --labels or --memberships.")
    columns = [each.strip() for each in memberships.split(",") if each] if memberships else []
    indices = parse_indices(index or (SOFT_INDICES if columns else None))
    wanted = (labels, truth, computing.sample_weight, *columns)
    with output.working(file, *wanted):
        with computing.preparing("score") if indices is None else nullcontext():
            table, (found, reference, weights, *shares) = reading.load(file, *wanted)
        if columns:
            import numpy as np

            found = cv.Partition(memberships=np.array(shares).T, fuzzifier=fuzzifier)
        keywords = computing.keywords(weights)
        output.show(cv.evaluate(table, found, indices, truth=reference, **keywords), file)
