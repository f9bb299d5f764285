"""The `assign` command. Its docstring is its help."""

from typing import Annotated

from cyclopts import Parameter

from clustval.cli.inputs import load_model
from clustval.cli.options import File
from clustval.cli.output import LabelledOutput

READING = Parameter(group="Reading the table")


def assign(
    model: str,
    file: File,
    /,
    *,
    output: LabelledOutput = LabelledOutput(),
    separator: Annotated[str | None, READING] = None,
    decimal: Annotated[str | None, READING] = None,
    encoding: Annotated[str | None, READING] = None,
    header: Annotated[int | None, READING] = None,
    sheet: Annotated[str | None, READING] = None,
) -> None:
    """Give new rows the clusters of a saved model, and say whether those still hold.

    Parameters
    ----------
    model
        The file that `choose --save` wrote. It knows which columns to use, and as what.
    separator
        The character between cells, or tab or space.
    decimal
        The decimal mark, a point or a comma, for numbers such as 1,234 that could have either.
    encoding
        The text's encoding, as in cp1250.
    header
        The row that names the columns, counted from 1; 0 if there is none.
    sheet
        The workbook's sheet, by name or counted from 1.
    """
    with output.working(model, file):
        from clustval.tables.new_table import read_new_table
        from clustval.tables.source import FileOptions

        saved = load_model(model)
        options = FileOptions(separator, decimal, encoding, header, sheet)
        rows = read_new_table(file, options, saved._model.reading.provenance, output.labels_out)
        found = saved.assign(rows)
        output.show(found, file)
        output.write_labels(rows, found.labels, found.certainty, unfamiliar=found.unfamiliar)
