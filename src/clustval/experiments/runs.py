"""Run a design on many data sets: on all cores, and without repeating what is already stored."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

import clustval
from clustval.experiments.store import Store, fingerprint
from clustval.experiments.trials import Design, Outcome, Trial, run_trial

_COLUMNS = {
    "picks": ["algorithm", "index", "candidate", "k", "finds_k", "agreement", "correlation"],
    "failures": ["candidate", "reason"],
}


def run_trials(design: Design, trials: Sequence[Trial], store: Store | None) -> list[Outcome]:
    outcomes: dict[Trial, Outcome] = {}
    if store:
        prefix = fingerprint(_what_matters(design))
        keys = {trial: fingerprint([prefix, trial.points, trial.levels]) for trial in trials}
        outcomes = {trial: found for trial in trials if (found := store.load(keys[trial]))}
    waiting = [trial for trial in trials if trial not in outcomes]
    quiet = replace(design, settings=replace(design.settings, progress=False, client=None))
    finished = design.settings.map(partial(run_trial, quiet), waiting, "Data sets")
    for outcome, trial in zip(finished, waiting):
        outcomes[trial] = outcome
        if store:
            store.save(keys[trial], outcome)
    return [outcomes[trial] for trial in trials]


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


def tabulate(trials: Sequence[Trial], outcomes: Sequence[Any], part: str) -> pd.DataFrame:
    """Join one part of the outcomes into a table whose first columns describe the data set."""
    rows: list[dict[str, Any]] = []
    for trial, outcome in zip(trials, outcomes):
        about = {"set": trial.name, "kind": trial.kind, "true_k": trial.ks[0]}
        rows += [about | row for row in outcome[part]]
    columns = ["set", "kind", "true_k", *_COLUMNS[part]] if part in _COLUMNS else None
    return pd.DataFrame(rows, columns=columns)
