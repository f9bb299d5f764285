"""One round of affinity propagation, which skips the messages that cannot matter yet.

Each row's columns come in runs. A run sleeps while all its similarities have been below the row's
second-best offer, since no availability there is positive. Its responsibilities are then negative
and support nobody, and both of its messages follow exactly from a number per row and per column.
"""

from typing import NamedTuple

import numpy as np

from clustval.runtime.arrays import Bools, Floats
from clustval.runtime.compile import kernel

RUN = 64


class Messages(NamedTuple):
    """The state of a propagation.

    In a sleeping run, A[i, j] is `plain_availabilities[j]`, and R[i, j] is S[i, j] times the weight
    of the rounds so far, less `best_offers[i]`.
    """

    similarities: Floats
    responsibilities: Floats
    availabilities: Floats
    run_maxima: Floats  # of the similarities, for each row and run
    is_awake: Bools  # the run that holds a row's own column always is
    plain_availabilities: Floats
    best_offers: Floats


@kernel
def pass_messages(
    messages: Messages,
    start: int,
    stop: int,
    damping: float,
    weight: float,
    support: Floats,
    next_support: Floats,
) -> None:
    """Update the availabilities, then the responsibilities, of the rows from `start` to `stop`.

    `support[j]` is R[j, j] plus the positive responsibilities of the other rows for j, and these
    rows' new share of it is added to `next_support`.
    """
    similarities, responsibilities, availabilities, run_maxima, is_awake, plain, offers = messages
    n_runs, fresh = run_maxima.shape[1], 1 - damping
    for i in range(start, stop):
        s, r, a = similarities[i], responsibilities[i], availabilities[i]
        own = damping * a[i] + fresh * (support[i] - r[i])
        _renew_availabilities(s, r, a, i // RUN, damping, support, np.inf)
        a[i] = own
        first, second = _two_best(s, a, i // RUN, -np.inf, -np.inf)
        for waking in range(2):  # the runs that are awake go first, to raise the bar for others
            for run in range(n_runs):
                if waking:
                    if is_awake[i, run] or run_maxima[i, run] < second:
                        continue
                    is_awake[i, run] = True
                    for j in range(run * RUN, min(len(s), run * RUN + RUN)):
                        r[j], a[j] = weight * s[j] - offers[i], plain[j]
                elif run == i // RUN or not is_awake[i, run]:
                    continue
                if _renew_availabilities(s, r, a, run, damping, support, second):
                    first, second = _two_best(s, a, run, first, second)
        for run in range(n_runs):
            if is_awake[i, run]:
                _renew_responsibilities(s, r, a, run, damping, first, second, next_support)
        next_support[i] += min(0.0, r[i])
        offers[i] = damping * offers[i] + fresh * first


@kernel
def _renew_availabilities(
    s: Floats, r: Floats, a: Floats, run: int, damping: float, support: Floats, bar: float
) -> bool:
    """Update a run, and return whether it has an offer, a + s, above the bar."""
    is_hopeful = False
    for lane in range(min(RUN, len(s) - run * RUN)):
        j = np.uint64(run * RUN + lane)  # unsigned indices and plain comparisons vectorise best
        spare = support[j] - (r[j] if r[j] > 0 else 0.0)
        availability = damping * a[j] + (1 - damping) * (spare if spare < 0 else 0.0)
        is_hopeful |= availability + s[j] > bar
        a[j] = availability
    return is_hopeful


@kernel
def _two_best(s: Floats, a: Floats, run: int, first: float, second: float) -> tuple[float, float]:
    for lane in range(min(RUN, len(s) - run * RUN)):
        offer = a[np.uint64(run * RUN + lane)] + s[np.uint64(run * RUN + lane)]
        lesser, first = (offer if offer < first else first), (offer if offer > first else first)
        second = lesser if lesser > second else second
    return first, second


@kernel
def _renew_responsibilities(
    s: Floats,
    r: Floats,
    a: Floats,
    run: int,
    damping: float,
    first: float,
    second: float,
    next_support: Floats,
) -> None:
    for lane in range(min(RUN, len(s) - run * RUN)):
        j = np.uint64(run * RUN + lane)
        rival = second if a[j] + s[j] == first else first
        responsibility = damping * r[j] + (1 - damping) * (s[j] - rival)
        r[j] = responsibility
        next_support[j] += responsibility if responsibility > 0 else 0.0
