"""Run a design on many data sets: on all cores, and without repeating what is already stored."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

import clustval
from clustval.studies.measures import MEASURES
from clustval.studies.sources import StudySet
from clustval.studies.store import Store, fingerprint
from clustval.studies.trials import Design, Outcome, run_trial

# About what it costs to start a process and load the kernels there.
SECONDS_BEFORE_PROCESSES = 4
_COLUMNS = {
    "picks": ["algorithm", "index", "candidate", "k", *MEASURES, "reason"],
    "failures": ["candidate", "reason"],
}


def run_trials(design: Design, sets: Sequence[StudySet], store: Store | None) -> list[Outcome]:
    outcomes: dict[StudySet, Outcome] = {}
    if store:
        prefix = fingerprint(_what_matters(design))
        keys = {each: fingerprint([prefix, *_contents(each)]) for each in sets}
        outcomes = {each: found for each in sets if (found := store.load(keys[each]))}
    waiting = [each for each in sets if each not in outcomes]
    finished = design.settings.track(_outcomes(design, waiting), "Data sets", len(waiting))
    for outcome, study_set in zip(finished, waiting):
        outcomes[study_set] = outcome
        if store:
            store.save(keys[study_set], outcome)
    return [outcomes[each] for each in sets]


def _outcomes(design: Design, sets: Sequence[StudySet]) -> Iterator[Outcome]:
    """Yield the outcomes in order: here at first, and from other processes if it takes long.

    Many indices on a small set are mostly Python, which threads cannot share.
    """
    if design.settings.has_cluster:
        yield from design.settings.map_distributed(partial(run_trial, design), sets)
        return
    cores, started = design.settings.threads, time.monotonic()
    here = _quiet(design, threads=cores)
    is_local = design.settings.device == "cpu"
    for done, study_set in enumerate(sets):
        workers = min(cores, len(sets) - done)
        if is_local and workers > 1 and time.monotonic() - started >= SECONDS_BEFORE_PROCESSES:
            work = delayed(run_trial)
            shared = _quiet(design, threads=cores // workers)
            pool = Parallel(workers, return_as="generator", batch_size=1, max_nbytes=None)
            yield from pool(work(shared, each) for each in sets[done:])
            return
        yield run_trial(here, study_set)


def _quiet(design: Design, threads: int) -> Design:
    return replace(design, settings=replace(design.settings, progress=False, n_jobs=threads))


def _what_matters(design: Design) -> list[Any]:
    """Return all that can change an outcome. The cores, memory and device cannot."""
    settings = design.settings
    return [
        clustval.__version__,
        [(name, each.clusterer.fit, each.params) for name, each in design.methods.items()],
        [(str(each), each.index.formula, each.index.best) for each in design.requests],
        [design.ks, design.grid, design.params],
        [settings.noise, settings.sample_size, settings.random_state],
    ]


def _contents(study_set: StudySet) -> list[Any]:
    """Return only what is computed on. The state of the user's own frame has addresses in it."""
    points = study_set.points
    columns = points.provenance and replace(points.provenance, encoding=None)
    rows = [points.storage, points.metric, points.weights, points.coordinates, columns]
    return [*rows, study_set.levels]


def tabulate(sets: Sequence[StudySet], outcomes: Sequence[Any], part: str) -> pd.DataFrame:
    """Join one part of the outcomes into a table whose first columns describe the data set."""
    rows: list[dict[str, Any]] = []
    for study_set, outcome in zip(sets, outcomes):
        about = {"set": study_set.name, "kind": study_set.kind, "true_k": study_set.ks[0]}
        rows += [about | row for row in outcome[part]]
    columns = ["set", "kind", "true_k", *_COLUMNS[part]] if part in _COLUMNS else None
    return pd.DataFrame(rows, columns=columns)
