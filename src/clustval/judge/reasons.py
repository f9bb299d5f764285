"""A finding in plain sentences."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from clustval.judge.finding import Finding
from clustval.judge.labelling.extension import SampleExtension
from clustval.judge.preparing.preprocessing import Form, Preprocessing
from clustval.judge.preparing.relevance import Relevance
from clustval.judge.proposing.candidate import ScoredCandidate
from clustval.runtime.errors import counted, listed

TWINS = "twins of the data, which keep the margins, correlations, ties and gaps but have no groups"
LEARNED = "one cloud (uniform, Gaussian, stretched, skewed or heavy-tailed) or one connected shape"
PREPARATIONS = {
    Form.AS_GIVEN: "in their own units",
    Form.STANDARDISED: "standardised",
    Form.LOGARITHMS: "standardised after taking logarithms of the skewed ones",
    Form.NUMBERS_ONLY: "prepared without the categories",
    Form.DIRECTIONS: "centred, and the rows at unit length",
}
# The share of a cluster's links that lead out of it: if it stands apart, and across a dip.
APART, DIPPING = 0.005, 0.04
VALLEY = 0.7  # of the lower peak
HOLLOW, RING_KURTOSIS = 15, 0.9


def explanation(
    finding: Finding, k: int, runner_up: int | None, choices: Mapping[str, int | None]
) -> list[str]:
    """Return why this is the verdict, what came second, and what the classical indices say."""
    if not finding.has_clusters:
        return list(filter(None, [_why_none(finding), _classical_opinions(choices, k)]))
    second = f"The runner-up has {runner_up} clusters." if runner_up else ""
    sentences = [_why_clusters(finding.candidate(finding.winner)), second]
    return list(filter(None, [*sentences, _classical_opinions(choices, k)]))


def sampling(extension: SampleExtension) -> list[str]:
    notes, n_rows, n_judged = [], len(extension.data), len(np.unique(extension.sample.rows))
    if extension.sample.is_part:
        nearest = "mean of a few of those" if extension.has_means else "of those"
        notes.append(
            f"The verdict rests on a sample of {n_judged:,} of the {n_rows:,} rows. Each other row "
            f"has the cluster of the nearest {nearest}."
        )
    if groups := extension.groups:
        sizes = sorted({len(group) for group in groups})
        span = f"{sizes[0]:,}" if len(sizes) == 1 else f"{sizes[0]:,} to {sizes[-1]:,}"
        found = counted(len(groups), "small, distinct cluster")
        notes.append(
            f"A search of the rows that lie far from the rest added {found} ({span} rows)."
        )
    return notes


def _why_clusters(winner: ScoredCandidate) -> str:
    """Say what sets the clusters apart."""
    foreign, valley, kurtosis, hollowness = (
        winner.features.table[:, winner.features.names.index(name)]
        for name in ("foreign neighbours", "touching valley", "kurtosis", "hollowness")
    )
    is_apart = foreign < APART
    has_dip = ~is_apart & ((valley < VALLEY) | (foreign < DIPPING))
    counts = {
        ("stands apart behind a gap", "stand apart behind gaps"): is_apart,
        ("touches another across a dip in density", "touch across dips in density"): has_dip,
        ("overlaps another", "overlap their neighbours"): ~is_apart & ~has_dip,
    }
    totals = {words: int(found.sum()) for words, found in counts.items() if found.any()}
    parts = [words[1] if n == winner.k else f"{n} {words[n > 1]}" for words, n in totals.items()]
    sentence = (
        f"The clusters {parts[0]}." if len(parts) == 1 else f"Of the clusters, {listed(parts)}."
    )
    if ((hollowness > HOLLOW) & (kurtosis < RING_KURTOSIS)).any():
        sentence += " Some are curved or hollow, which indices that favour round clusters penalise."
    return sentence


def _why_none(finding: Finding) -> str:
    tried = sum(len(pool.ranked) for pool in finding.ranking.pools)
    return (
        f"The best of {tried:,} candidate clusterings stands out neither against {TWINS}, nor "
        f"against what is found in {LEARNED}."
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


def prepared_columns(preprocessing: Preprocessing, n_columns: int) -> str:
    """Such as 'the related columns standardised'."""
    which = "the related columns" if len(preprocessing.used) < n_columns else "the columns"
    how = PREPARATIONS[Form.LOGARITHMS if preprocessing.log_units.any() else preprocessing.form]
    return f"{which} {how}{'' if preprocessing.whitening is None else ', and whitened'}"


def transformations(chosen: Preprocessing, names: Sequence[str]) -> list[str]:
    notes = []
    if (chosen.divisors != 1).any():
        notes.append("The columns were standardised.")
    if chosen.form is Form.DIRECTIONS:
        notes.append("The rows were centred and put at unit length, so their directions count.")
    if logged := [names[column] for column in chosen.used[chosen.log_units > 0]]:
        notes.append(f"Logarithms were taken of {listed(logged)}.")
    if chosen.whitening is not None:
        notes.append("Directions in which similar rows differ, such as overall size, count less.")
    return notes


def preparation(finding: Finding, relevance: Relevance, names: Sequence[str]) -> list[str]:
    """Say what was done to the columns, and whether another preparation disagrees.

    `names` has the name of the user's column behind each of the sample's.
    """
    ranking, chosen = finding.ranking, finding.pool.preprocessing
    notes = transformations(chosen, names)
    kept = {names[column] for column in chosen.used}
    for why, is_so in {
        "derived from other columns": relevance.is_derived,
        "unrelated to any other column": ~relevance.is_telling & ~relevance.is_derived,
        "the clusters are clearer without": relevance.is_telling,
    }.items():
        if idle := dict.fromkeys(n for n, is_it in zip(names, is_so) if is_it and n not in kept):
            notes.append(f"Set aside, as {why}: {listed(idle)}.")
    if not finding.has_clusters or len(ranking.pools) == 1:
        return notes
    if (place := finding.dissent) is None:
        others = counted(len(ranking.pools) - 1, "other reasonable preparation")
        return [*notes, f"The answer is much the same under {others}."]
    other = ranking.pool(place).preprocessing
    which = "all columns" if len(other.used) > len(chosen.used) else "the columns"
    return [
        *notes,
        f"With {which} {PREPARATIONS[other.form]}, the answer would differ: "
        f"{counted(finding.candidate(place).k, 'cluster')}, with an agreement of "
        f"{ranking.agreement[place, finding.winner]:.2f}.",
    ]
