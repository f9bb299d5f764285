"""What a verdict means, for a reader who knows no statistics."""

import numpy as np

from clustval.judge.finding import CLEAR
from clustval.report.records import Section
from clustval.report.wording import percent
from clustval.results.contents.verdict import LIKELY, VerdictContents
from clustval.results.display.descriptions import STABLE_FROM, UNSTABLE_BELOW, as_shown
from clustval.runtime.caller import either
from clustval.runtime.errors import counted, listed

MAX_NAMED, NAMED_OF_MANY, MAX_COMPARED = 6, 3, 20
SURE_OF_NONE = 0.75


def briefing(verdict: VerdictContents) -> Section:
    """Say what was found, how far to trust it and what to do next."""
    tellers = (_found, _trust, _advice) if verdict.k > 1 else (_nothing, _doubt, _instead)
    headings = ("What was found", "How far to trust it", "What to do next")
    points = [(head, " ".join(tell(verdict))) for head, tell in zip(headings, tellers)]
    return Section("", points=points)


def _found(verdict: VerdictContents) -> list[str]:
    clusters, rows = verdict.description.clusters, counted(len(verdict.data), "row")
    opening = f"The {rows} fall into {verdict.k:,} clusters of similar rows"
    if verdict.is_cut:
        opening = (
            "The data have no dependable groups of the number and size that were asked for, so "
            f"the {rows} were cut into {verdict.k:,} segments"
        )
    largest = sorted(clusters, key=lambda each: -each.share)
    shown = clusters if len(clusters) <= MAX_NAMED else largest[:NAMED_OF_MANY]
    names = listed(f"\u201c{each.name}\u201d ({percent(each.share)})" for each in shown)
    sentences = [f"{opening}{':' if shown is clusters else '. The largest are'} {names}."]
    if weightiest := verdict.description.weightiest:
        sentences.append(weightiest)
    return sentences


def _trust(verdict: VerdictContents) -> list[str]:
    if verdict.is_cut:
        overall = "The borders are lines of convenience, like those between clothing sizes."
        if verdict.confidence < LIKELY:
            overall += " Other rows of the same kind would put them in quite other places."
    elif verdict.confidence >= CLEAR:
        overall = "The clusters stand apart, and are very likely real."
    elif verdict.confidence >= LIKELY and verdict.has_sharp_borders:
        overall = "There are real groups here, but some may belong together or hold smaller ones."
    elif verdict.confidence >= LIKELY:
        overall = "There are real groups here, but they shade into each other."
    else:
        overall = "Treat this as a first guess: there are groups, but maybe not just these."
    sentences, stability = [overall], as_shown(verdict.stability)
    sentences.append(_meaning_of_figure(verdict))
    if not np.isnan(stability).all():
        n_stable = int((stability >= STABLE_FROM).sum())
        every = "both" if verdict.k == 2 else f"all {verdict.k:,}"
        how_many = every if n_stable == verdict.k else f"{n_stable or 'none'} of the {verdict.k:,}"
        sentences.append(
            f"When the analysis was repeated on part of the rows, {how_many} clusters came back."
        )
        if n_stable == verdict.k and verdict.confidence < CLEAR and not verdict.is_cut:
            sentences.append("So the doubt is whether fewer or more clusters would be truer.")
    shaky = (stability >= UNSTABLE_BELOW) & (stability < STABLE_FROM)
    for marks, words in (
        (shaky, "came back in part"),
        (stability < UNSTABLE_BELOW, "did not hold"),
    ):
        if marks.any():
            sentences.append(f"{_which(verdict, marks).capitalize()} {words}.")
    if (share := float(verdict.doubtful.mean())) >= 0.01:
        sentences.append(
            f"{percent(share)} of the rows could as well be in a neighbouring cluster."
        )
    return sentences


def _meaning_of_figure(verdict: VerdictContents) -> str:
    if verdict.is_cut:
        return "The reproducibility says how alike the cuts of two separate halves of the rows are."
    return (
        "The confidence is how well such answers agree with the true groups, where those are known."
    )


def _advice(verdict: VerdictContents) -> list[str]:
    unstable = as_shown(verdict.stability) < UNSTABLE_BELOW
    if unstable.mean() > 0.5:
        sentences = ["Do not act on these clusters yet: ask for fewer, or gather more rows."]
    elif unstable.any():
        sentences = ["Work with the stable clusters, and make no plans on those marked unstable."]
    elif verdict.confidence >= CLEAR and not verdict.is_cut:
        sentences = ["Check below that the clusters make sense to you, and put them to use."]
    elif verdict.has_sharp_borders or verdict.is_cut:
        sentences = ["Use the clusters if they make sense to you, as one good way among others."]
    else:
        sentences = ["Use the clusters as broad types: a row near a border may belong to either."]
    if others := [level.k for level in verdict.levels[1:]]:
        sentences.append(f"For another level of detail, see the {listed(others)} clusters below.")
    elif verdict.runner_up and verdict.kind == "overlapping" and verdict.k <= MAX_COMPARED:
        k = verdict.runner_up.k
        how = either(f"verdict.at({k})", f"--k {k}")
        sentences.append(f"Compare them with the next best answer, of {k:,} clusters: {how}.")
    if verdict.description.is_blank:
        how = either("describe=", "--describe")
        sentences.append(f"To learn what they are, add the rows' texts or names with {how}.")
    return sentences


def _nothing(verdict: VerdictContents) -> list[str]:
    return [
        f"The {counted(len(verdict.data), 'row')} differ from each other by degrees. No way of "
        "dividing them stands out from what data without groups would give."
    ]


def _doubt(verdict: VerdictContents) -> list[str]:
    if verdict.confidence >= SURE_OF_NONE:
        return ["It is unlikely that distinct groups were missed in these columns."]
    return ["This is a close call: there may be groups that overlap too much to show."]


def _instead(verdict: VerdictContents) -> list[str]:
    return [
        "Do not present any division of these rows as natural groups. If you need segments all the "
        f"same, say how many, as with {either('k=range(3, 7)', '--k 3:6')}: you will get the most "
        "useful cuts, each described. Or try again with only the columns that matter to you."
    ]


def _which(verdict: VerdictContents, marks: np.ndarray) -> str:
    labels = [verdict.description.clusters[place].label for place in np.flatnonzero(marks)]
    if len(labels) > MAX_NAMED:
        return counted(len(labels), "cluster")
    return f"cluster{'s' * (len(labels) > 1)} {listed(labels)}"
