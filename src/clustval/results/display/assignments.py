"""How the answer of `assign` is shown."""

from dataclasses import replace

from clustval.report.records import Cell, Grid, Section, Summary
from clustval.report.style import colour
from clustval.report.wording import percent
from clustval.results.contents.assignment import AssignmentContents
from clustval.results.display.base import Display
from clustval.results.display.share_bars import ShareBars
from clustval.runtime.errors import counted

MAX_PRINTED = 20


class AssignmentDisplay(Display):
    title = "Clusters of new rows"

    def __init__(self, assignment: AssignmentContents) -> None:
        self.assignment, self.shares = assignment, assignment.shares
        before, now = (self.shares[name].to_numpy() for name in ("before", "now"))
        self.bars = ShareBars(list(self.shares.index), {"before": before, "now": now})

    def summary(self) -> Summary:
        grid = self._grid()
        if len(grid.rows) > MAX_PRINTED:
            caption = f"These are the first {MAX_PRINTED} of {len(grid.rows):,}. {grid.caption}"
            grid = replace(grid, rows=grid.rows[:MAX_PRINTED], caption=caption.strip())
        return replace(self.opening(), grids=[grid])

    def opening(self) -> Summary:
        found = self.assignment
        if found.holds:
            reasons = [
                "No share has moved and no column has shifted, beyond chance or a few points.",
                f"Unlike any {found._noun}: {counted(found._n_unfamiliar, 'row')}.",
            ]
        else:
            advice = "Mend any column whose unit or coding has changed. Otherwise fit again."
            reasons = [*found.changes, advice]
        return Summary(found.headline, reasons, notes=found.notes)

    def tiles(self) -> dict[str, str]:
        found, n_rows = self.assignment, int(self.shares["size"].sum())
        return {
            "Still holds": "Yes" if found.holds else "No",
            "Rows": f"{n_rows:,}",
            "Unfamiliar rows": percent(found._n_unfamiliar / max(1, n_rows)),
            "Shifted columns": f"{len(found.shifted):,}",
        }

    def sections(self) -> list[Section]:
        sections = [Section("Shares", pictures=[self.bars.picture()], grids=[self._grid()])]
        if shifted := self.assignment.shifted:
            rows = [[Cell(column), Cell(words)] for column, words in shifted.items()]
            grid = Grid(["Column", "Change"], rows, prose=(0, 1))
            sections.append(Section("Columns that have shifted", grids=[grid]))
        return sections

    def record(self) -> dict[str, str]:
        return {"Fitted on": counted(int(self.assignment._model.sizes.sum()), "row")}

    def _grid(self) -> Grid:
        rows = [
            [
                Cell(str(label), colour=colour(place)),
                Cell(f"{size:,}"),
                Cell(percent(before)),
                Cell(percent(now), is_chosen=moved),
            ]
            for place, (label, size, before, now, moved) in enumerate(self.shares.itertuples())
        ]
        header = [self.assignment._noun, "rows", "before", "now"]
        caption = "A marked share has moved." if any(row[3].is_chosen for row in rows) else ""
        if names := self.assignment._names:
            named = [[*row, Cell(name)] for row, name in zip(rows, names)]
            return Grid([*header, "name"], named, caption, prose=(0, len(header)))
        return Grid(header, rows, caption)
