"""Expectation-maximisation, a block of rows at a time.

A start is labels from 0 to k - 1, where -1 is in no component, or shares of shape (k, n).
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.threads import stop_if_abandoned
from clustval.statistics.mixtures import kernels
from clustval.statistics.mixtures.model import Components, Model

Map: TypeAlias = Callable[[Callable[[slice], Any], list[slice]], Iterable[Any]]


@dataclass
class Fit:
    """A fitted mixture. The log-likelihood and the entropy of the shares are sums over the rows."""

    model: Model
    components: Components
    background: float
    labels: Ints
    log_likelihood: float
    entropy: float
    rounds: int

    @property
    def k(self) -> int:
        return len(self.components.sizes)

    @property
    def n_parameters(self) -> int:
        return self.model.n_parameters(self.k)

    @property
    def bic(self) -> float:
        return self.n_parameters * math.log(self.model.total) - 2 * self.log_likelihood

    @property
    def icl(self) -> float:
        return self.bic + 2 * self.entropy

    @cached_property
    def shares(self) -> Floats:
        """Each component's share of each row, (k, n). What is short of 1 is the background's."""
        return np.hstack([self.shares_of(rows) for rows in self.model.blocks(self.k)])

    def shares_of(self, rows: Any) -> Floats:
        logs = self._log_joint(rows)
        n = logs.shape[1]
        kernels.normalise(logs, self.background, np.ones(n), np.empty(n, np.int64))
        return logs

    def log_densities(self) -> Floats:
        """The mixture's log density at each row, also at rows that a weight of 0 held out."""
        parts = [np.logaddexp.reduce(self._log_joint(rows)) for rows in self.model.blocks(self.k)]
        return np.logaddexp(np.concatenate(parts), self.background)

    def _log_joint(self, rows: slice) -> Floats:
        return self.model.log_joint(self.model.block(rows), self.components, exact=True)


class PartitionScore(NamedTuple):
    """Likelihoods at the parameters that a partition implies.

    The classification likelihood takes each row from its own components alone, by its shares.
    """

    log_likelihood: float
    classification_likelihood: float
    n_parameters: int
    components: Components


def flat_background(values: Floats, share: float = 0.01) -> float:
    """Return the log density of a component that spreads this share over the rows' box."""
    return float(math.log(share) - np.log(np.ptp(values, axis=0) + 1e-9).sum())


def fit_mixture(
    model: Model,
    start: Ints | Floats | Components,
    *,
    rounds: int,
    tol: float = 3e-4,
    background: float = -math.inf,
    map_blocks: Map = map,
) -> Fit:
    """Estimate the components of `start`, then reassign and estimate again up to `rounds` times.

    It stops when the log-likelihood per row changes by less than `tol`. `background` is a log
    density beside the components, which takes the rows that none of them explains. Given the
    components of an earlier fit of this model, it goes on from there.
    """
    components, is_partial = (
        (start, True) if isinstance(start, Components) else _components_of(model, start, map_blocks)
    )
    row_blocks, labels = model.blocks(len(components.sizes)), np.empty(model.n_rows, np.int64)
    mass = np.empty(model.n_rows) if background > -math.inf and model.needs_mass else None

    def step(rows: slice) -> tuple[float, float, Any]:
        block, weights = model.block(rows), model.weights[rows]
        shares = model.log_joint(block, components, exact=is_partial or mass is not None)
        likelihood, entropy = kernels.normalise(shares, background, weights, labels[rows])
        if done == rounds:
            return likelihood, entropy, 0.0
        if model.is_weighted:
            shares *= weights
        if mass is not None:
            mass[rows] = shares.sum(axis=0)
        return likelihood, entropy, model.sums(block, shares, components)

    done, previous = 0, -math.inf
    while True:
        likelihood, entropy, sums = _summed(step, row_blocks, map_blocks)
        if done == rounds or not abs(likelihood - previous) >= tol * model.total:
            return Fit(model, components, background, labels, likelihood, entropy, done)
        components, is_partial = model.maximise(sums, mass, components), False
        done, previous = done + 1, likelihood


def score_partition(
    model: Model,
    start: Ints | Floats,
    *,
    beside: Sequence[Model] = (),
    background: float = -math.inf,
    map_blocks: Map = map,
) -> PartitionScore:
    """Score a partition as it is. Rows in no component are the background's, if there is one.

    `beside` holds models of further columns, which are independent of these within a component.
    """
    components, is_partial = _components_of(model, start, map_blocks)
    others = [(each, _components_of(each, start, map_blocks)[0]) for each in beside]
    k, has_background = len(components.sizes), background > -math.inf

    def step(rows: slice) -> tuple[float, float]:
        logs = model.log_joint(model.block(rows), components, exact=is_partial or has_background)
        for other, its in others:
            logs += other.log_joint(other.block(rows), its, exact=True)
            logs -= np.log(its.sizes / other.total)[:, None]
        shares, weights = _weighted_shares(model, start, k, rows), model.weights[rows]
        own = float(np.vdot(shares, logs))
        if has_background:
            own += background * float(weights.sum() - shares.sum())
        labels = np.empty(len(weights), np.int64)
        return kernels.normalise(logs, background, weights, labels)[0], own

    finest = max((each.blocks(k) for each in (model, *beside)), key=len)
    likelihood, own = _summed(step, finest, map_blocks)
    count = model.n_parameters(k) + sum(each.n_parameters(k) - (k - 1) for each in beside)
    return PartitionScore(likelihood, own, count, components)


def _components_of(model: Model, start: Ints | Floats, map_blocks: Map) -> tuple[Components, bool]:
    """Return the components of a start, and whether it leaves out some of the rows' weight."""
    k = int(start.max()) + 1 if len(start.shape) == 1 else start.shape[0]
    mass = np.empty(model.n_rows) if model.needs_mass else None

    def estimate(last: Components | None) -> tuple[Components, bool]:
        def step(rows: slice) -> tuple[Floats]:
            shares = _weighted_shares(model, start, k, rows)
            if mass is not None:
                mass[rows] = shares.sum(axis=0)
            return (model.sums(model.block(rows), shares, last),)

        (sums,) = _summed(step, model.blocks(k), map_blocks)
        is_partial = mass is not None and mass.sum() < model.total * (1 - 1e-12)
        return model.maximise(sums, mass if is_partial else None, last), is_partial

    first = estimate(None)
    return estimate(first[0]) if model.sums_about_means else first


def _weighted_shares(model: Model, start: Ints | Floats, k: int, rows: slice) -> Floats:
    shares = np.arange(k)[:, None] == start[rows] if len(start.shape) == 1 else start[:, rows]
    return shares * model.weights[rows]


def _summed(step: Callable[[slice], Any], row_blocks: list[slice], map_blocks: Map) -> Any:
    """Add up the steps' results in the order of the blocks, whichever thread made them."""
    if len(row_blocks) == 1:
        return step(row_blocks[0])
    stop_if_abandoned()
    parts = iter(map_blocks(step, row_blocks))
    sums = next(parts)
    for part in parts:
        sums = [so_far + more for so_far, more in zip(sums, part)]
    return sums
