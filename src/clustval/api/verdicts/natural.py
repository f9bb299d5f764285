"""The verdict on the groups that the data have by themselves, if any."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from clustval.api.verdicts.classical import compared
from clustval.api.verdicts.search import Search
from clustval.data.partition import Partition
from clustval.judge import reasons
from clustval.judge.finding import Finding, stabilities
from clustval.judge.labelling.extension import SampleExtension
from clustval.judge.labelling.predictor import NearestLabelPredictor
from clustval.judge.segmenting.brief import Brief
from clustval.results.verdict import Verdict
from clustval.runtime.caller import either
from clustval.selection.candidates import Candidate

# Below this confidence, a cut that is made to be reproducible serves better than the groups.
NATURAL_FROM = 0.7
SAME_GROUPS = 0.9  # agreement
SAMPLED_SLACK = 0.8


def natural_verdict(search: Search, brief: Brief, takes_any_level: bool = False) -> Verdict | None:
    """Return the best supported groups that meet the brief, or None if none do."""
    finding = search.finding
    if not finding.has_clusters or brief == Brief():
        return _verdict(search, finding) if brief.allows_none else None
    # The sample's shares are only estimates, so all the rows have the last word.
    least_share = brief.least_share(search.data) * (SAMPLED_SLACK if search.sample.is_part else 1)
    tried: set[int] = set()
    for place in dict.fromkeys([*finding.levels, *_without_crumbs(finding, least_share)]):
        found, steered = finding.candidate(place), _Steered(finding.ranking, finding.at_most, place)
        is_wanted = found.k in (brief.ks or [found.k]) and found.k not in tried
        if not is_wanted or found.sizes.min() < least_share * found.sizes.sum():
            continue
        is_asked_for = brief.ks is None or (takes_any_level and place in finding.levels)
        if not steered.has_clusters or not (is_asked_for or steered.confidence >= NATURAL_FROM):
            continue
        tried.add(found.k)
        verdict = _verdict(search, steered)
        if brief.is_met(search.data, verdict.labels):
            levels = [each for each in verdict.levels if brief.is_met(search.data, each.labels)]
            return replace(verdict, levels=levels)
    return None


def _without_crumbs(finding: Finding, least_share: float) -> Iterator[int]:
    """Yield the finalists that are the winner, with its too small clusters given to others."""
    winner, agreement = finding.candidate(finding.winner), finding.ranking.agreement[finding.winner]
    n_large = (winner.sizes >= least_share * winner.sizes.sum()).sum()
    for place in finding.ranking.order:
        if finding.candidate(place).k == n_large < winner.k and agreement[place] >= SAME_GROUPS:
            yield place


@dataclass(frozen=True, eq=False)
class _Steered(Finding):
    """The finding as it would be if another finalist had won."""

    place: int = 0

    @property
    def winner(self) -> int:
        return self.place


def _verdict(search: Search, finding: Finding) -> Verdict:
    data, sample = search.data, search.sample
    winner = finding.candidate(finding.winner).labels * finding.has_clusters
    extension = SampleExtension(data, sample, finding.pool, winner)
    notes, rows = search.notes, extension.rows
    if search.relevance:
        notes += reasons.preparation(finding, search.relevance, sample.names)
    notes += reasons.sampling(extension)

    @cache
    def predictor_of(place: int | None) -> NearestLabelPredictor:
        labels = finding.candidate(finding.winner if place is None else place).labels
        return extension.predictor(labels * (place is not None))

    def candidate(place: int | None) -> Candidate:
        partition = Partition(extension.labels(predictor_of(place)))
        family = "no clusters" if place is None else finding.candidate(place).family
        return Candidate(f"{family} k={partition.k}", partition)

    places: Sequence[int | None] = finding.levels if finding.has_clusters else [None]
    levels: list[Candidate] = []
    for level in map(candidate, places):  # copies may merge clusters, and so make two levels one
        if not levels or level.k not in (1, *(each.k for each in levels)):
            levels.append(level)
    others = (candidate(place) for place in finding.best_by_k)
    runner_up = next((each for each in others if each.k not in (1, levels[0].k)), None)
    predictor, k = predictor_of(places[0]), levels[0].k
    most = 2 * finding.candidate(finding.winner).k + 8  # further off, they only stretch the plots
    rivals = [predictor_of(p) for p in finding.best_by_k if finding.candidate(p).k <= most]
    comparison = compared(
        data,
        rows,
        extension.space,
        (each.anchor_labels[extension.nearest[rows, 0]] for each in (predictor, *rivals)),
    )
    choices = {name: each.k if each else None for name, each in comparison.choices.items()}
    judged = sample.columns, finding.pool.preprocessing, levels[0].labels[sample.rows]
    explanation = reasons.explanation(finding, k, runner_up.k if runner_up else None, choices)
    if k == 1:
        asking = either("k=range(3, 7)", "--k 3:6")
        explanation.append(f"If you need segments all the same, ask for some, as in {asking}.")
    return Verdict(
        data=data,
        levels=levels,
        confidence=finding.confidence + (1 - finding.confidence) * extension.enclosed_share,
        runner_up=runner_up,
        certainty=extension.certainty(predictor),
        outliers=extension.outliers(predictor),
        explanation=explanation,
        notes=notes,
        comparison=comparison,
        judged_rows=rows,
        _resample=partial(stabilities, *judged, k, data.settings),
        _predictor=predictor,
    )
