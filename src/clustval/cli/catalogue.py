"""The output of `clustval indices`."""

from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from clustval.api.listing import KINDS, describe, facts, family
from clustval.cli.output import print_json
from clustval.cli.streams import print_styled
from clustval.indices.evidence import COLUMNS, evidence
from clustval.indices.registry import INDICES, Index
from clustval.results.plain import plain

PAGE_WIDTH = 100
PIPED_WIDTH = 170  # a whole line for each index, for grep
LISTED_EVIDENCE = {"k-means": "agreement_kmeans", "Any": "agreement_any"}


def show_catalogue(name: str | None, as_json: bool) -> None:
    """Print one index in full, or without a name a line for each."""
    indices = list(INDICES) if name is None else [INDICES[name]]
    if as_json:
        print_json(plain({each.name: describe(each) for each in indices}))
        return
    console = Console(markup=False, highlight=False, emoji=False)
    with console.capture() as page:
        if name is None:
            console.width = console.width if console.is_terminal else PIPED_WIDTH
            _print_list(console, indices)
        else:
            console.width = min(console.width, PAGE_WIDTH)
            _print_entry(console, indices[0])
    print_styled(Text.from_ansi(line.rstrip()) for line in page.get().splitlines())


def _print_list(console: Console, indices: list[Index]) -> None:
    for kind, title in KINDS.items():
        console.print(title, style="bold")
        console.print(_table([each for each in indices if each.kind == kind]), "")
    console.print("* experimental", style="dim")
    for heading, column in LISTED_EVIDENCE.items():
        console.print(f"{heading}: {COLUMNS[column]}", style="dim")
    console.print("`clustval indices NAME` explains one, by our name or another package's.")


def _table(indices: list[Index]) -> Table:
    columns = {
        "Name": [each.name + "*" * (each.status == "experimental") for each in indices],
        "Best": [each.best for each in indices],
        "Cost": [each.cost for each in indices],
    }
    for heading, column in LISTED_EVIDENCE.items():
        if any(figures := [_figure(evidence(each.name)[column]) for each in indices]):
            columns[heading] = figures
    # Only the definition gives way in a narrow terminal.
    fixed = (Column(heading, no_wrap=True) for heading in columns)
    definition = Column("Definition", no_wrap=True, ratio=1)
    table = Table(*fixed, definition, box=None, expand=True, header_style="dim")
    for index, (name, *cells) in zip(indices, zip(*columns.values())):
        table.add_row(Text(name, "cyan"), *cells, _prose(index.description.partition("\n")[0]))
    return table


def _print_entry(console: Console, index: Index) -> None:
    console.print(index.name, style="bold cyan")
    for paragraph in filter(None, [*index.description.split("\n\n"), family(index)[1]]):
        console.print(Padding(_prose(paragraph), (1, 0, 0, 2), expand=False))
    table = Table.grid(Column(style="bold", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for heading, text in facts(index).items():
        table.add_row(heading, _prose(text))
    figures = [(key, value) for key, value in evidence(index.name).items() if value is not None]
    for row, (key, value) in enumerate(figures):
        table.add_row("" if row else "Evidence", f"{_figure(value)} {COLUMNS[key]}")
    console.print(Padding(table, (1, 0, 0, 2), expand=False))


def _prose(text: str) -> Text:
    """Join a docstring's lines, and colour what stands between backticks."""
    parts = " ".join(text.split()).split("`")
    return Text.assemble(*((part, "cyan" * (number % 2)) for number, part in enumerate(parts)))


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"
