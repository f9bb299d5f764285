"""Where a command's result goes."""

import json as json_module
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from clustval.cli.streams import discard, print_styled
from clustval.runtime.errors import InputError, listed

if TYPE_CHECKING:
    from clustval.report.records import Summary
    from clustval.results.comparison import Comparison
    from clustval.results.display.base import Displayed
    from clustval.runtime.arrays import Floats, Ints
    from clustval.tables import Table

OUTPUT = Group("Output", sort_key=0)


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class Output:
    """What to print and write.

    Parameters
    ----------
    json
        Print one JSON object instead of a table.
    report
        Also write one HTML page that works offline, as in report.html.
    quote
        Show the names and texts of a few typical rows.
    """

    json: bool = False
    report: str | None = None
    quote: Annotated[bool, Parameter(negative="--no-quote")] = True

    @contextmanager
    def working(self, *inputs: str | None) -> Iterator[None]:
        """Refuse paths that cannot be written, then explain any wait for the compiler."""
        from clustval.cli.first_run import announced_compiling

        self._check(inputs)
        with announced_compiling(tell):
            yield

    def show(self, result: "Displayed", source: str = "-") -> None:
        """Print the result, and write the report on the file named `source`."""
        display = result.display() if self.quote else result.display().without_quotes()
        with suppress(BrokenPipeError):  # `head` has seen enough, but the files are still wanted
            if self.json:
                print_json(record := result.to_dict())
                tell(*record["notes"])
            else:
                _print_summary(display.full_summary())
        if self.report is not None:
            title = display.title if source == "-" else f"{display.title} · {Path(source).name}"
            display.write(self.report, title, shlex.join(["clustval", *sys.argv[1:]]))
            tell(f"Wrote {self.report}.")

    def _check(self, inputs: Iterable[str | None]) -> None:
        if self.report is not None:
            from clustval.tables import check_destination

            check_destination(self.report, _files(inputs), (".html", ".htm"))


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class LabelledOutput(Output):
    """The output of a command that makes clusters.

    Parameters
    ----------
    labels_out
        Also write the table with each row's cluster, and whether that is in doubt: .csv, .tsv,
        .xlsx, .parquet or, from such a file, .h5ad.
    """

    labels_out: str | None = None

    def write_labels(
        self, table: "Table", labels: "Ints", certainty: "Floats", **more: Any
    ) -> None:
        self.write_columns(table, {"cluster": labels, "certainty": certainty.round(2), **more})

    def write_columns(self, table: "Table", added: dict[str, Any]) -> None:
        from clustval.tables import write_labels

        if self.labels_out is not None:
            names = write_labels(table, self.labels_out, added)
            tell(f"Wrote {self.labels_out}, with {listed(names)} added.")

    def check_model_path(self, path: str, *inputs: str | None) -> None:
        from clustval.results.saving.archive import check_archive_path

        others = [Path(each).resolve() for each in (self.report, self.labels_out) if each]
        if Path(path).resolve() in others:
            raise InputError(f"Cannot write {path}: another output has that name.")
        check_archive_path(path, _files(inputs))

    def _check(self, inputs: Iterable[str | None]) -> None:
        super()._check(inputs)
        if self.labels_out is not None:
            from clustval.tables import check_output

            check_output(self.labels_out, _files(inputs))


def settled(comparison: "Comparison", indices: Any) -> "Comparison":
    """If the user named indices and they agree, that is the answer."""
    picks = {each.name: each for each in comparison.choices.values() if each}
    if indices in (None, "all") or len(picks) != 1:
        return comparison
    return replace(comparison, recommended=picks.popitem()[1])


def print_json(record: Any) -> None:
    print(json_module.dumps(record, indent=2, allow_nan=False))


def tell(*notes: str) -> None:
    """Print each on standard error, if anyone still reads it."""
    from clustval.report.wording import printable

    try:
        for note in notes:
            print(printable(note), file=sys.stderr)
    except BrokenPipeError:
        discard(sys.stderr)


def _print_summary(summary: "Summary") -> None:
    from clustval.report.text import lines

    print_styled(lines(summary))
    if summary.notes:
        tell("", *summary.notes)


def _files(inputs: Iterable[str | None]) -> list[str]:
    from clustval.tables import split_label_file

    return [split_label_file(each)[0] for each in inputs if each]
