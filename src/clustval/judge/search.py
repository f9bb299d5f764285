"""The whole procedure on a sample: views, hearings, finalists and their merits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from clustval.judge.boosted_trees import Forest
from clustval.judge.measuring.density_graph import Landscape
from clustval.judge.preparing.columns import Columns, spreads
from clustval.judge.preparing.preprocessing import KINDS, View, blurred
from clustval.judge.proposing.pool import Entry, Hearing
from clustval.judge.proposing.proposals import Proposal
from clustval.judge.ranking.finalists import Finalist, agreements, finalist_evidence, shortlist
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.settings import Settings

MODEL_FILE = "judge.npz"
BROUGHT = "brought"
FEWEST_ROWS = 6


class Judge(NamedTuple):
    """What was learned from generated data.

    Attributes
    ----------
    cluster
        How nearly a cluster is a true one.
    merit
        How far a finalist falls short of the best one.
    structure, success
        From the winner: the log odds that the data have clusters, and that it agrees with them.
    """

    cluster: Forest
    merit: Forest
    structure: Forest
    success: Forest


@cache
def shipped_judge() -> Judge:
    with (files("clustval.judge") / MODEL_FILE).open("rb") as file, np.load(file) as arrays:
        return Judge(
            *(
                Forest(*(arrays[f"{model}.{field}"] for field in Forest._fields))
                for model in Judge._fields
            )
        )


def landscape_of(columns: Columns, view: View, settings: Settings) -> Landscape:
    values = view.apply(blurred(columns, settings.rng()))
    is_flag = columns.is_flag[view.used]
    return Landscape(values, settings, values[:, is_flag] if is_flag.any() else None)


def view_evidence(columns: Columns, view: View, n_views: int) -> dict[str, float]:
    widths = np.sort(spreads(columns.values[:, view.used])) + 1e-300
    return {
        "view": KINDS.index(view.kind),
        "views": n_views,
        "log columns": np.log(len(view.used)),
        "share of columns used": len(view.used) / len(columns.sources),
        "share of flags": columns.is_flag[view.used].mean(),
        "share of coarse columns": (columns.steps[view.used] > 0).mean(),
        "log widest over least": np.log(widths[-1]) - np.log(widths[0]),
        "log widest over typical": np.log(widths[-1]) - np.log(widths[(len(widths) - 1) // 2]),
        "mean skew": np.abs(columns.skews[view.used]).mean(),
    }


@dataclass(eq=False)
class Trial:
    """The finalists of all views. `brought` has the place of each clustering that the user gave."""

    judge: Judge
    views: Sequence[View]
    hearings: Sequence[Hearing]
    view_evidence: Sequence[dict[str, float]]
    finalists: list[Finalist]
    brought: list[int | None]

    @classmethod
    def hold(
        cls,
        columns: Columns,
        views: Sequence[View],
        settings: Settings,
        judge: Judge,
        brought: Sequence[Ints] = (),
    ) -> "Trial":
        def hear(view: View) -> Hearing:
            hearing = Hearing(landscape_of(columns, view, settings), judge.cluster)
            hearing.deliberate()
            return hearing

        hearings = list(settings.map(hear, views))
        entries = hearings[0].hear(Proposal(labels, BROUGHT) for labels in brought)
        finalists = [Finalist(e, view) for view, h in enumerate(hearings) for e in shortlist(h)]
        finalists = list(dict.fromkeys(finalists + [Finalist(e, 0) for e in entries if e]))
        places = [finalists.index(Finalist(e, 0)) if e else None for e in entries]
        evidence = [view_evidence(columns, view, len(views)) for view in views]
        return cls(judge, views, hearings, evidence, finalists, places)

    @cached_property
    def agreement(self) -> Floats:
        return agreements(self.finalists)

    @cached_property
    def evidence(self) -> tuple[list[str], Floats]:
        found = finalist_evidence(self.hearings, self.view_evidence, self.finalists, self.agreement)
        return list(found), np.column_stack(list(found.values()))

    @cached_property
    def merits(self) -> Floats:
        return self.judge.merit.predict(*self.evidence)

    @cached_property
    def ranking(self) -> list[int]:
        """The places of the finalists, best first."""
        return np.argsort(-self.merits, kind="stable").tolist()

    def entry(self, place: int) -> Entry:
        return self.finalists[place].entry

    def chance(self, model: Forest) -> float:
        """Return the probability that `judge.structure` or `judge.success` gives the winner."""
        names, table = self.evidence
        (log_odds,) = model.predict(names, table[self.ranking[:1]])
        return float(1 / (1 + np.exp(-log_odds)))
