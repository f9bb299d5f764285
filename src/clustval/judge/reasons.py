"""A finding in plain sentences."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from clustval.judge.finding import Finding
from clustval.judge.preparing import preprocessing as views
from clustval.judge.preparing.columns import Columns
from clustval.judge.proposing.pool import Entry
from clustval.runtime.arrays import Ints
from clustval.runtime.errors import counted, listed

TESTED = "one cloud (uniform, Gaussian, stretched, skewed or heavy-tailed) or one connected shape"
PREPARATIONS = {
    views.AS_GIVEN: "in their own units",
    views.STANDARDISED: "standardised",
    views.LOGARITHMS: "standardised after taking logarithms of the skewed ones",
    views.NUMBERS_ONLY: "prepared without the categories",
}


def explanation(
    finding: Finding, k: int, runner_up: int | None, choices: Mapping[str, int | None]
) -> list[str]:
    """Return why this is the verdict, what came second, and what the classical indices say."""
    if not finding.has_clusters:
        return list(filter(None, [_why_none(finding), _classical_opinions(choices, k)]))
    second = f"The runner-up has {runner_up} clusters." if runner_up else ""
    sentences = [_why_clusters(finding.entry(finding.winner)), second]
    return list(filter(None, [*sentences, _classical_opinions(choices, k)]))


def sampling(n_rows: int, n_judged: int, groups: Sequence[Ints]) -> list[str]:
    notes = []
    if n_judged < n_rows:
        notes.append(
            f"The verdict rests on a sample of {n_judged:,} of the {n_rows:,} rows. Each other row "
            "has the cluster of the nearest of those."
        )
    if groups:
        sizes = listed(len(group) for group in groups)
        found = counted(len(groups), "small, distinct cluster")
        notes.append(f"A search of all rows added {found} ({sizes} rows) that the sample missed.")
    return notes


def _why_clusters(entry: Entry) -> str:
    """Say what sets the clusters apart."""
    foreign, valley, kurtosis, hollowness = (
        entry.evidence.table[:, entry.evidence.names.index(name)]
        for name in ("foreign neighbours", "touching valley", "kurtosis", "hollowness")
    )
    is_apart = foreign < 0.005
    has_dip = ~is_apart & ((valley < 0.7) | (foreign < 0.04))
    counts = {
        ("stands apart, with a gap around it", "stand apart, with gaps around them"): is_apart,
        ("touches another across a dip in density", "touch across dips in density"): has_dip,
        ("overlaps another", "overlap their neighbours"): ~is_apart & ~has_dip,
    }
    totals = {words: int(found.sum()) for words, found in counts.items() if found.any()}
    parts = [words[1] if n == entry.k else f"{n} {words[n > 1]}" for words, n in totals.items()]
    sentence = (
        f"The clusters {parts[0]}." if len(parts) == 1 else f"Of the clusters, {listed(parts)}."
    )
    if ((hollowness > 15) & (kurtosis < 0.9)).any():
        sentence += " Some are curved or hollow, which indices that favour round clusters penalise."
    return sentence


def _why_none(finding: Finding) -> str:
    tried = sum(len(hearing.ranked) for hearing in finding.trial.hearings)
    return (
        f"The best of {tried:,} candidate clusterings is no more distinct than those found in data "
        f"that form {TESTED}."
    )


def _classical_opinions(choices: Mapping[str, int | None], k: int) -> str:
    """Say where the classical indices, given the same finalists, agree and where not."""
    by_choice = defaultdict(list)
    for name, choice in choices.items():
        if choice is not None:
            by_choice[choice].append(name)
    opinions = [
        f"{listed(names)} {'agree' if choice == k else 'prefer'}{'s' * (len(names) == 1)}"
        + ("" if choice == k else f" {choice}")
        for choice, names in sorted(by_choice.items(), key=lambda pair: pair[0] != k)
    ]
    opening = "Classical indices must pick some clusters:" if k == 1 else "Among the finalists,"
    return f"{opening} {'; '.join(opinions)}." if opinions else ""


def preparation(finding: Finding, columns: Columns, names: Sequence[str]) -> list[str]:
    """Say what was done to the columns, and whether another preparation disagrees.

    `names` has the name of the user's column behind each of `columns`.
    """
    view, notes = finding.view, []
    if (view.divisors != 1).any():
        notes.append("The columns were standardised.")
    if logged := [names[column] for column in view.used[view.log_units > 0]]:
        notes.append(f"Logarithms were taken of {listed(logged)}.")
    unused = np.setdiff1d(np.arange(len(names)), view.used)
    for is_telling, why in enumerate(
        ["unrelated to any other column", "the clusters are clearer without"]
    ):
        if idle := dict.fromkeys(names[c] for c in unused if columns.is_telling[c] == is_telling):
            notes.append(f"Set aside, as {why}: {listed(idle)}.")
    if not finding.has_clusters or len(finding.trial.views) == 1:
        return notes
    if (place := finding.dissent) is None:
        others = counted(len(finding.trial.views) - 1, "other reasonable preparation")
        return [*notes, f"The answer is much the same under {others}."]
    other = finding.view_of(place)
    which = "all columns" if len(other.used) > len(view.used) else "the columns"
    return [
        *notes,
        f"With {which} {PREPARATIONS[other.kind]}, the answer would differ: "
        f"{counted(finding.entry(place).k, 'cluster')}, with an agreement of "
        f"{finding.trial.agreement[place, finding.winner]:.2f}.",
    ]
