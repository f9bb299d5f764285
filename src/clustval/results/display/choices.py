"""Each index over the candidates of a comparison: curves, tables, and the splits between them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from clustval.report.curves import CandidateAxis, Curve
from clustval.report.records import Cell, Grid, Picture, heights
from clustval.report.splits import Splits
from clustval.report.wording import NOTHING, clipped, index_value, percent
from clustval.results.contents.comparison import ComparisonContents
from clustval.runtime.arrays import Ints
from clustval.runtime.errors import listed
from clustval.selection.candidates import Candidate

RULES = {
    "max": "highest",
    "min": "lowest",
    "elbow": "elbow",
    "knee": "knee",
    "step": "largest step",
    "first": "first to pass",
    "before_first": "last before a pass",
    "last": "last to pass",
    "none": "no rule",
}
MAX_WITH_BARS, MAX_DOWN = 4, 24
MAX_LEVELS, SPLIT_ROWS = 7, 20_000


class Choices:
    """The indices' view of a comparison, beside the candidate that is recommended, if any."""

    def __init__(self, comparison: ComparisonContents, recommended: Candidate | None) -> None:
        self.comparison, self.recommended = comparison, recommended
        self.candidates = comparison.candidates

    def label(self, candidate: Candidate) -> str:
        """Name a candidate in a sentence."""
        return f"k={candidate.k}" if self.comparison.is_over_k else candidate.name

    @cached_property
    def axis(self) -> CandidateAxis:
        candidates = self.candidates
        is_over_k = all(each.asked_k for each in candidates)
        has_lines = is_over_k and all(np.diff([c.k for c in candidates]) != 0)
        return CandidateAxis(
            [each.name for each in candidates],
            np.array([each.k for each in candidates]),
            [each.series for each in candidates] if has_lines else None,
            np.array([each.partition.flaw is not None for each in candidates]),
            self._place(self.recommended),
        )

    def curve(self, name: str) -> Curve:
        scores, choice = self.comparison.details[name], self.comparison.choices[name]
        rule = RULES[self.comparison.requests[name].index.best]
        is_by_k = choice and not self.axis.is_by_name
        parts = dict.fromkeys(part for score in scores for part in score.parts if part != "k")
        return Curve(
            name,
            self.axis,
            np.array([score.value for score in scores]),
            np.array([score.standard_error for score in scores], float),
            {part: np.array([s.parts.get(part) for s in scores], float) for part in parts},
            self._place(choice),
            f"{rule} at k={choice.k}" if choice and is_by_k else rule,
            scores[-1].reason or "",
        )

    def curve_pictures(self) -> list[Picture]:
        """Return a plot for each index, unless they are so many that `index_grid` is better."""
        names = () if self.comparison.has_many_indices else self.comparison.requests
        return [
            Picture.drawn(self.curve(name).draw, self.axis.size, f"{name} for each candidate")
            for name in names
        ]

    def grids(self) -> list[Grid]:
        """Return the tables that suit this many indices and candidates."""
        if self.comparison.has_many_indices:
            return [self.index_grid(), *([self.vote_grid()] if self.comparison.votes else [])]
        is_abridged = len(self.candidates) > MAX_DOWN
        return [self.value_grid(), *([self.index_grid()] if is_abridged else [])]

    def value_grid(self) -> Grid:
        """A row for each candidate, and a column for each index."""
        columns = self._candidate_columns()
        if merits := self.comparison.merits if self.recommended else None:
            found = (merits.get(each.name) for each in self.candidates)
            columns["merit"] = [
                Cell("-" if merit is None else f"{merit:.2f}", each is self.recommended)
                for merit, each in zip(found, self.candidates)
            ]
        has_bars = len(self.comparison.requests) <= MAX_WITH_BARS
        for name, request in self.comparison.requests.items():
            curve, scores = self.curve(name), self.comparison.details[name]
            bars = heights(-curve.values if request.index.best == "min" else curve.values)
            texts = [index_value(each.value, each.standard_error) for each in scores]
            columns[name] = [
                Cell(text, place == curve.chosen, bar if has_bars else None)
                for place, (text, bar) in enumerate(zip(texts, bars))
            ]
        places = self._listed_places()
        caption = "Each choice is marked" + ("; a longer bar is better." if has_bars else ".")
        if any(each.index.best not in ("max", "min") for each in self.comparison.requests.values()):
            caption = "Each choice is marked."
        if len(places) < len(self.candidates):
            caption += f" These are {len(places)} of {len(self.candidates):,} candidates."
        if reasons := [r for found in self.comparison.reasons.values() for r in found.values()]:
            caption += f" A dash is no value: {'; or '.join(list(dict.fromkeys(reasons))[:3])}."
        rows = [[cells[place] for cells in columns.values()] for place in places]
        return Grid(list(columns), rows, caption, () if self.comparison.is_over_k else (0,))

    def index_grid(self) -> Grid:
        """A row for each index that has values, with its choice and a small curve."""
        rows, undefined = [], []
        for name, choice in self.comparison.choices.items():
            curve = self.curve(name)
            if np.isnan(curve.values).all():
                undefined.append(name)
                continue
            score = None if curve.chosen is None else self.comparison.details[name][curve.chosen]
            rows.append(
                [
                    Cell(name),
                    Cell(RULES[self.comparison.requests[name].index.best]),
                    Cell(self.label(choice) if choice else NOTHING),
                    Cell(index_value(score.value, score.standard_error) if score else ""),
                    Cell(curve=heights(curve.values).tolist(), peak=curve.chosen),
                ]
            )
        first, last = self.candidates[0], self.candidates[-1]
        span = f"k={first.k} to {last.k}" if self.comparison.is_over_k else "all candidates"
        caption = f"No value here: {listed(undefined, limit=12)}." if undefined else ""
        return Grid(["index", "rule", "choice", "value", span], rows, caption, (0, 1, 2, 4))

    def vote_grid(self) -> Grid:
        votes = self.comparison.votes
        rows = [
            [
                Cell(self.label(vote.candidate)),
                Cell(str(len(vote.indices)), bar=len(vote.indices) / len(votes[0].indices)),
                Cell(listed(vote.indices, limit=5)),
            ]
            for vote in votes
        ]
        caption = "Equivalent indices count once, and experimental ones not at all."
        return Grid(["choice", "votes", "from"], rows, caption, (0, 2))

    def splits(
        self, colouring: Ints, supported: Sequence[int], legend: Sequence[Cell] = ()
    ) -> Splits:
        """Return the clusterings at the `supported` k and some others, in the given colours."""
        chosen = [self.recommended, *self.comparison.choices.values()]
        series = self.recommended.series if self.recommended else None
        ranked = sorted(
            self.candidates, key=lambda c: (c is not chosen[0], c.series != series, c not in chosen)
        )
        by_k = {each.k: each for each in reversed(ranked) if each.k}
        ks = _ladder(list(by_k), supported)
        rows = np.sort(self.comparison.data.settings.rng().permutation(len(colouring))[:SPLIT_ROWS])
        labelings = [by_k[k].partition.codes[rows] for k in ks]
        return Splits(
            labelings,
            list(map(str, ks)),
            [k in supported for k in ks],
            colouring[rows],
            [each.text for each in legend],
        )

    def _candidate_columns(self) -> dict[str, list[Cell]]:
        def column(texts: Sequence[str]) -> list[Cell]:
            return [Cell(text, c is self.recommended) for text, c in zip(texts, self.candidates)]

        ks = [f"{each.k:,}" for each in self.candidates]
        columns = {"k": column(ks)}
        if not self.comparison.is_over_k:
            columns = {"candidate": column([clipped(each.name, 40) for each in self.candidates])}
            columns["k"] = list(map(Cell, ks))
        if min(coverages := [each.coverage for each in self.candidates]) < 1:
            columns["coverage"] = [Cell(percent(each)) for each in coverages]
        return columns

    def _listed_places(self) -> list[int]:
        """All candidates or, of many, those that are chosen and their neighbours."""
        chosen = map(self._place, [self.recommended, *self.comparison.choices.values()])
        centres = [place for place in chosen if place is not None] or [0]
        places = range(len(self.candidates))
        if len(places) <= MAX_DOWN:
            return list(places)
        nearest = sorted(places, key=lambda place: min(abs(place - each) for each in centres))
        return sorted(nearest[: MAX_DOWN // 2])

    def _place(self, candidate: Candidate | None) -> int | None:
        return next((p for p, each in enumerate(self.candidates) if each is candidate), None)


def _ladder(ks: Sequence[int], supported: Sequence[int]) -> list[int]:
    """Pick steps of about equal ratio, from the smallest k to a little past the supported ones."""
    picked = [k for k in ks if k in supported]
    steps = np.geomspace(min(ks), max(1.3 * max(supported), MAX_LEVELS + 1), MAX_LEVELS).tolist()
    for k in picked[: MAX_LEVELS - 1]:
        steps.remove(min(steps, key=lambda step: abs(np.log(step / k))))
    for step in steps:
        picked += sorted(set(ks) - set(picked), key=lambda k: (abs(np.log(k / step)), k))[:1]
    return sorted(picked)


def splits_picture(splits: Splits) -> Picture:
    caption = (
        "Each band is a group of rows, in the colour of its cluster, and each column is one "
        "number of clusters. Real clusters keep their rows from one step to the next, and "
        "arbitrary ones trade them."
    )
    height = max(3.2, 0.6 + 0.42 * len(splits.titles))
    return Picture.drawn(
        splits.draw, (5.2, height), "How the rows flow between clusterings", caption
    )
