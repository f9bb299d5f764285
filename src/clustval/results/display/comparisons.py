"""How a sweep or a comparison is shown."""

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from clustval.judge.stability import refitted_stability
from clustval.report.records import Section, Summary
from clustval.report.splits import Splits
from clustval.report.wording import percent
from clustval.results.contents.comparison import ComparisonContents
from clustval.results.contents.separation import second_opinion
from clustval.results.display.base import Display, data_record, new_figure
from clustval.results.display.choices import Choices, splits_picture
from clustval.results.display.cluster_summary import ClusterSummary
from clustval.runtime.errors import UndefinedIndexError, counted, listed
from clustval.selection.candidates import Candidate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CLOSE_MERITS = 0.03
WHO_RECOMMENDS = (
    "The recommendation is not a vote: it weighs the gaps, density and shape of each cluster."
)


class ComparisonDisplay(Display):
    def __init__(self, comparison: ComparisonContents) -> None:
        self.comparison = comparison
        self.title = "How many clusters?" if comparison.is_over_k else "Which clustering is best?"
        self.best: Candidate | None = None
        try:
            self.best = comparison.best()
        except UndefinedIndexError as reason:
            self.refusal = str(reason)
        self.choices = Choices(comparison, self.best)

    @cached_property
    def cluster_summary(self) -> ClusterSummary:
        return ClusterSummary(self.comparison.data, self.comparison.best().partition)

    @property
    def splits(self) -> Splits:
        found, ks = self.cluster_summary, [each.k for each in self.comparison.levels]
        return self.choices.splits(found.colouring, ks, found.legend)

    def summary(self) -> Summary:
        grids = self.choices.grids()
        reasons = self._reasons + self._second_opinion + self._rivals
        return Summary(self._headline, reasons, grids, self.comparison.notes)

    def tiles(self) -> dict[str, str]:
        tiles = {"Clusters": f"{self.best.k:,}"} if self.best else {}
        tiles["Rows"] = f"{len(self.comparison.data):,}"
        tiles["Candidates"] = f"{len(self.comparison.candidates):,}"
        if self.best and self.best.coverage < 1:
            tiles["Rows in a cluster"] = percent(self.best.coverage)
        if self.best and (total := sum(map(len, self._backers.values()))):
            agreeing = self._backers.get(self.choices.label(self.best), ())
            tiles["Indices that agree"] = f"{len(agreeing)} of {total}"
        return tiles

    def sections(self) -> list[Section]:
        introduction = (
            "Each index's own choice is marked. An index always picks some clusters, even in data "
            "that have none."
        )
        choices = self.choices
        pictures, sections = choices.curve_pictures(), []
        if self.best:
            sections = self.cluster_summary.sections(
                refitted_stability(self.comparison.data, self.best)
            )
            if len((splits := self.splits).names) > 1:
                pictures.append(splits_picture(splits))
        grids = (
            choices.grids()[::-1] if self.comparison.has_many_indices else [choices.value_grid()]
        )
        candidates = Section("The candidates", introduction, (), pictures, grids)
        # Whoever brings clusterings wants their ranking, which many cards would bury.
        return [*sections, candidates] if self.comparison.is_over_k else [candidates, *sections]

    def record(self) -> dict[str, str]:
        candidates, record = self.comparison.candidates, {}
        methods = dict.fromkeys(each.algorithm for each in candidates if each.algorithm)
        if methods:
            ks = [each.k for each in candidates]
            record["Candidates"] = f"{listed(methods, limit=20)}, k = {min(ks)} to {max(ks)}"
        if self.best and self.best.params:
            record["Parameters"] = ", ".join(f"{n}={v}" for n, v in self.best.params.items())
        return record | data_record(self.comparison.data)

    def figure(self, names: list[str]) -> "Figure":
        """Draw the curve of each named index."""
        across = min(len(names), 2 if len(names) <= 6 else 4)
        down, (width, height) = -(-len(names) // across), self.choices.axis.size
        figure = new_figure(across * width, down * height)
        for place, name in enumerate(names):
            self.choices.curve(name).draw(figure.add_subplot(down, across, place + 1))
        return figure

    @property
    def _headline(self) -> str:
        if self.best is None:
            return self.refusal
        clusters = counted(self.best.k, "cluster")
        if doubt := self.comparison.doubt:
            least_bad = clusters if self.comparison.is_over_k else self.choices.label(self.best)
            return f"Nothing fits: {doubt}. The least bad is {least_bad}."
        if self.comparison.is_over_k:
            return f"{clusters} {'fits' if self.best.k == 1 else 'fit'} best."
        return f"Best: {self.choices.label(self.best)}, with {clusters}."

    @cached_property
    def _backers(self) -> dict[str, list[str]]:
        """The indices behind each candidate that has any, by its label, the most backed first."""
        label = self.choices.label
        if self.comparison.has_many_indices:
            return {label(vote.candidate): list(vote.indices) for vote in self.comparison.votes}
        backers = defaultdict(list)
        for name, choice in self.comparison.choices.items():
            if choice:
                backers[label(choice)].append(name)
        return dict(sorted(backers.items(), key=lambda pair: -len(pair[1])))

    @property
    def _reasons(self) -> list[str]:
        if self.best is None or not self._backers:
            return []
        rivals = dict(self._backers)
        agreeing = rivals.pop(self.choices.label(self.best), [])
        sentence = f"It is the choice of {self._who(agreeing)}" if agreeing else "No index picks it"
        if not rivals:
            return [f"{sentence}."]
        others = [
            f"{self._who(names)} prefer{'s' * (len(names) == 1)} {rival}"
            for rival, names in rivals.items()
        ]
        shown = others[:2] if self.comparison.has_many_indices else others
        return [f"{sentence}; {'; '.join(shown)}.", WHO_RECOMMENDS]

    @cached_property
    def _second_opinion(self) -> list[str]:
        """Say why the recommended clusters are better than their silhouette, if they are."""
        found = self.comparison
        if self.best is None or "silhouette" not in found.details:
            return []
        silhouette = found.details["silhouette"][found.candidates.index(self.best)].value
        second = second_opinion(found.data, self.best.partition, silhouette)
        return [f"Its clusters are {second.words}."] if second else []

    @property
    def _rivals(self) -> list[str]:
        if self.best is None:
            return []
        label, (_, *levels) = self.choices.label, self.comparison.levels
        merits, runner_up, sentences = self.comparison.merits, self.comparison.runner_up, []
        if levels:
            sentences.append(
                f"Also well supported, as another level: {listed(map(label, levels))}."
            )
        if runner_up and {self.best.name, runner_up.name} <= merits.keys():
            ours, theirs = merits[self.best.name], merits[runner_up.name]
            close = ", which is too close to call" if ours - theirs < CLOSE_MERITS else ""
            sentences.append(
                f"The runner-up is {label(runner_up)}, with a merit of {theirs:.2f} against "
                f"{ours:.2f}{close}."
            )
        return sentences

    def _who(self, names: list[str]) -> str:
        if self.comparison.has_many_indices:
            return f"{len(names)} {'index' if len(names) == 1 else 'indices'}"
        return listed(names, limit=8)
