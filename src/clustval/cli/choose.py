"""The `choose` command. Its docstring is its help."""

import re
from typing import Annotated

from cyclopts import Group, Parameter

import clustval as cv
from clustval.cli.inputs import Reading, load_model
from clustval.cli.options import Computing, File, parse_ks
from clustval.cli.output import OUTPUT, LabelledOutput, tell
from clustval.runtime.errors import InputError

SEGMENTS = Parameter(group=Group("Segments to order", sort_key=-1))


def choose(
    file: File,
    /,
    *,
    k: Annotated[str | None, SEGMENTS] = None,
    min_size: Annotated[str | None, SEGMENTS] = None,
    like: Annotated[str | None, SEGMENTS] = None,
    save: Annotated[str | None, Parameter(group=OUTPUT)] = None,
    output: LabelledOutput = LabelledOutput(),
    reading: Reading = Reading(),
    computing: Computing = Computing(),
) -> None:
    """Find the clusters in a table, or say that there are none.

    Parameters
    ----------
    k
        The number of clusters that you need, or a range such as 3:6. If no natural groups fit,
        the rows are cut into segments.
    min_size
        The smallest cluster that is of use, as in 5% or 200.
    like
        A saved model, whose numbers the matching clusters get.
    save
        Also write the model for `assign`, as in segments.model.
    """
    ks = None if k is None else parse_ks(k)
    least = None if min_size is None else _parse_size(min_size)
    with output.working(file, computing.sample_weight, like):
        if save is not None:
            output.check_model_path(save, file, computing.sample_weight)
        earlier = load_model(like) if like else None
        with computing.preparing("choose"):
            table, (weights,) = reading.load(file, computing.sample_weight)
        verdict = cv.choose(
            table, k=ks, min_size=least, like=earlier, **computing.keywords(weights)
        )
        if save is not None:  # first, since not every verdict can be saved
            verdict.save(save)
        output.show(verdict, file)
        output.write_labels(table, verdict.labels, verdict.certainty)
        if save is not None:
            tell(f"Wrote {save}.")


def _parse_size(text: str) -> float:
    found = re.fullmatch(r"(\d*\.?\d+) ?(%?)", text.strip())
    if not found or (found[2] and float(found[1]) >= 100):
        raise InputError(f"--min-size {text} is not a share such as 5% or a number of rows.")
    return float(found[1]) / (100 if found[2] else 1)
