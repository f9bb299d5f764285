"""How a diagnosis is shown."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from clustval.diagnosing.advice import Findings, most_agreed
from clustval.report.cluster_graphs import ACTION_COLOURS, ClusterGraph, ClusterTree, Nodes
from clustval.report.records import Cell, Grid, Picture, Section, Summary
from clustval.report.wording import NOTHING, clipped, p_value, percent
from clustval.results.contents.diagnosis import DiagnosisContents
from clustval.results.display.base import Display, data_record
from clustval.runtime.caller import setting
from clustval.runtime.errors import counted, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_PRINTED, MAX_DRAWN, MAX_LISTED = 40, 60, 1000
NULLS = {
    "search": "p is the chance of so clear a border if the two sides were one Gaussian cloud that "
    "a search had cut, corrected for the number of clusters. Clusters that share many neighbours "
    "are merged whatever p is.",
    "outside": "p is the chance of so few links across a border if its labels were shuffled, "
    "corrected for the number of clusters.",
}


class DiagnosisDisplay(Display):
    title = "Which clusters are real?"

    def __init__(self, diagnosis: DiagnosisContents) -> None:
        self.diagnosis, self.found = diagnosis, diagnosis.found
        self.counts: Counter[str] = Counter(each.action for each in self.found.advice)
        self.has_several = len(diagnosis.findings) > 1

    def summary(self) -> Summary:
        grids = [self._labelings()] * self.has_several + [self._clusters(MAX_PRINTED, False)]
        return Summary(self._headline(), self._reasons(), grids, self.diagnosis.notes)

    def tiles(self) -> dict[str, str]:
        return {
            "Clusters given": f"{len(self.found.advice):,}",
            "Kept as they are": f"{self.counts['keep']:,}",
            "After repair": f"{self.diagnosis.k:,}",
            "Doubtful rows": percent(float(self.found.doubtful.mean())),
        }

    def sections(self) -> list[Section]:
        graph = self._picture(
            self._graph(), "The clusters as a graph, with doubtful borders dashed"
        )
        sections = [
            Section("The borders", pictures=[graph]),
            Section("Advice for each cluster", grids=[self._clusters(MAX_LISTED, True)]),
        ]
        if self.has_several:
            tree = self._picture(self._tree(), "How the clusters split from labeling to labeling")
            sections.append(Section("All labelings", pictures=[tree], grids=[self._labelings()]))
        return sections

    def record(self) -> dict[str, str]:
        return data_record(self.diagnosis.data)

    def figure(self) -> "Figure":
        return _figure([self._graph(), self._tree()] if self.has_several else [self._graph()])

    def _headline(self) -> str:
        k = len(self.found.advice)
        if self.counts["keep"] == k:
            return "The one cluster hides no others." if k == 1 else f"Keep all {k:,} clusters."
        if self.diagnosis.k == 1:
            return f"No border between the {k:,} clusters holds up."
        steps = [f"{each} {self.counts[each]:,}" for each in ACTION_COLOURS if self.counts[each]]
        return f"Of {counted(k, 'cluster')}, {listed(steps)}. That leaves {self.diagnosis.k:,}."

    def _reasons(self) -> list[str]:
        name, agreements = self.diagnosis.name, self.diagnosis.agreements
        reasons = []
        if self.found.is_from_outside:
            reasons.append(
                "The labels were tested as classes from outside, which may overlap. If a search "
                f"found them in these rows, use {setting('origin', 'search')}."
            )
        elif self.counts["merge"]:
            reasons.append(
                "The labels were tested as the work of a search in these rows. If they are known "
                f"classes, use {setting('origin', 'outside')}."
            )
        if not self.has_several:
            return reasons
        is_best = name == most_agreed(self.diagnosis.findings, agreements)
        why = ", whose repair agrees best with those of the others" * is_best
        return [f"This is {clipped(name)}{why}.", *reasons]

    def _labelings(self) -> Grid:
        rows = [
            [
                Cell(clipped(each["labeling"]), each["labeling"] == self.diagnosis.name),
                *(Cell(f"{each[key]:,}") for key in ("k", "kept", "repaired_k")),
                Cell(f"{each['agreement']:.2f}", bar=max(each["agreement"], 0)),
            ]
            for each in self.diagnosis.labeling_records
        ]
        return Grid(["labeling", "clusters", "kept", "repaired", "agreement"], rows)

    def _clusters(self, most: int, has_reasons: bool) -> Grid:
        records = self.diagnosis.records
        places = np.sort(np.argsort([-each["size"] for each in records], kind="stable")[:most])
        rows = [
            [*_cells(records[place]), *[Cell(records[place]["reason"])] * has_reasons]
            for place in places.tolist()
        ]
        header = ["cluster", "rows", "advice", "p", "stability", "doubtful", "becomes"]
        part = f"These are the {most:,} largest. " * (len(records) > most)
        return Grid(
            header + ["reason"] * has_reasons,
            rows,
            part + NULLS[self.diagnosis.origin],
            prose=(0, 2, 7),
        )

    def _graph(self) -> ClusterGraph:
        advice, nodes = self.found.advice, _nodes(self.found)
        groups = [each.becomes[0] if len(each.becomes) == 1 else -1 for each in advice]
        merges = [(a, each.neighbor) for a, each in enumerate(advice) if each.action != "keep"]
        for a, heir in merges:
            if heir is not None and advice[a].action == "dissolve":
                groups[a] = groups[heir]
        links = {(min(a, b), max(a, b)): 0.0 for a, b in merges if b is not None}
        return ClusterGraph(nodes, links | self.found.links, groups)

    def _tree(self) -> ClusterTree:
        levels = sorted(self.diagnosis.findings.items(), key=lambda pair: len(pair[1].advice))
        return ClusterTree(
            [clipped(name, 18) for name, _ in levels],
            [_nodes(each) for _, each in levels],
            [each.partition.codes for _, each in levels],
        )

    @staticmethod
    def _picture(plot: ClusterGraph | ClusterTree, description: str) -> Picture:
        return Picture(_figure([plot]), description)


def _figure(plots: list[ClusterGraph | ClusterTree]) -> "Figure":
    from matplotlib.figure import Figure

    heights = [each.height for each in plots]
    figure = Figure(figsize=(10, sum(heights)), layout="constrained")
    for plot, (ax,) in zip(
        plots, figure.subplots(len(plots), squeeze=False, height_ratios=heights)
    ):
        plot.draw(ax)
    return figure


def _nodes(found: Findings) -> Nodes:
    partition = found.partition
    return Nodes(
        np.sort(np.argsort(-partition.sizes, kind="stable")[:MAX_DRAWN]),
        [clipped(name, 14) for name in partition.names],
        partition.sizes / partition.sizes.sum(),
        [each.action for each in found.advice],
        found.stabilities,
    )


def _cells(record: dict[str, Any]) -> list[Cell]:
    advice, stability = record["advice"], record["stability"]
    return [
        Cell(clipped(record["cluster"])),
        Cell(f"{record['size']:,}"),
        Cell(f"merge with {clipped(record['merge_with'])}" if advice == "merge" else advice),
        Cell(p_value(record["p_value"])),
        Cell(NOTHING if np.isnan(stability) else f"{stability:.2f}", bar=stability),
        Cell(percent(record["doubtful"] / record["size"])),
        Cell(listed(record["becomes"]) or NOTHING),
    ]
