"""The verdict where no natural groups meet the brief: the most useful cut."""

from functools import partial

import numpy as np

from clustval.api.verdicts.classical import compared
from clustval.api.verdicts.search import Search
from clustval.data.partition import Partition
from clustval.judge.labelling.anchors import thin_reaches
from clustval.judge.preparing.preprocessing import Preprocessing, for_segments
from clustval.judge.preparing.sample import Sample
from clustval.judge.reasons import transformations
from clustval.judge.segmenting.brief import Brief
from clustval.judge.segmenting.cutting import cut_stability
from clustval.judge.segmenting.segments import Segments
from clustval.results.verdict import Verdict
from clustval.runtime.errors import InputError, counted, listed
from clustval.selection.candidates import Candidate

UNMISTAKABLE = 0.9  # confidence
# Cuts are cheap, and with more rows than the judge sees they depend less on the seed.
MAX_ROWS, MAX_CELLS = 20_000, 400_000


def segment_verdict(search: Search, brief: Brief) -> Verdict:
    data, sample, finding = search.data, search.sample, search.finding
    found = finding.candidate(finding.winner).k
    ks = brief.possible_ks(data, otherwise=range(2, found + 1))
    preprocessing, share = finding.pool.preprocessing, brief.least_share(data)
    # Where groups are clear, segments should merge or split those, and so share their space.
    is_clear = finding.has_clusters and finding.confidence >= UNMISTAKABLE
    if tames := search.relevance is not None and not is_clear:
        most = min(MAX_ROWS, MAX_CELLS // data.points.n_columns)
        sample = Sample.draw(data, most) if sample.is_part and most > len(sample.rows) else sample
        preprocessing = for_segments(sample.columns, preprocessing)
    if (segments := Segments.cut(data, sample, preprocessing, ks, share, tames)) is None:
        raise InputError(
            f"So many rows are identical, or equally far from others, that no cut gives "
            f"{listed(ks, limit=12).replace(' and ', ' or ')} clusters{brief.sizes}."
        )
    predictor, (best, *others) = segments.predictor, segments.trials
    labels, certainty, reaches = predictor.locate(data.points)
    limits = thin_reaches(labels, np.nan_to_num(reaches), finding.pool.graph.dimension)
    rows = sample.rows[: len(search.sample.rows)]  # the indices take all pairs of them
    own, values = labels[rows], segments.values[: len(rows)]
    rivals = (each.cut.labels(values) for each in others)
    return Verdict(
        data=data,
        levels=[Candidate(f"segments k={best.k}", Partition(labels))],
        confidence=best.reproducibility,
        runner_up=None,
        certainty=certainty,
        outliers=reaches > limits,
        explanation=[_why_cut(search, brief), *_merits(segments)],
        notes=[*search.notes, *_preparation(search, preprocessing)],
        comparison=compared(data, rows, predictor.space, [own, *rivals]),
        judged_rows=rows,
        _resample=partial(cut_stability, values, own, best.k, share, data.settings),
        _predictor=predictor,
        is_cut=True,
    )


def _why_cut(search: Search, brief: Brief) -> str:
    finding = search.finding
    if not finding.has_clusters:
        return "The data show no groups of their own, so the borders are a matter of convenience."
    winner = finding.candidate(finding.winner)
    k, sizes = winner.k, winner.sizes
    if k in (brief.ks or [k]) and sizes.min() >= brief.least_share(search.data) * sizes.sum():
        return (
            f"The data may have {k} groups of their own, but a cut is more dependable than those."
        )
    return f"The data suggest {k} groups of their own, but not of the number or size asked for."


def _merits(segments: Segments) -> list[str]:
    best, *others = segments.trials
    sentences = [
        f"The segments account for {best.explained:.0%} of the variation. Cuts of two separate "
        f"halves of the rows agree by {best.reproducibility:.2f}, where 1 is the same cut."
    ]
    if others:
        second = others[0]
        sentences.append(
            f"The runner-up has {counted(second.k, 'segment')} ({second.explained:.0%} and "
            f"{second.reproducibility:.2f})."
        )
    return sentences


def _preparation(search: Search, chosen: Preprocessing) -> list[str]:
    if search.relevance is None:
        return []
    names = search.sample.names
    notes = transformations(chosen, names)
    kept = {names[column] for column in chosen.used}
    if idle := dict.fromkeys(name for name in names if name not in kept):
        notes.append(f"Set aside: {listed(idle)}.")
    return notes
