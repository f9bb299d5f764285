"""What a soft partition holds: memberships, centres and a fuzzifier."""

import math
from abc import ABC, abstractmethod
from numbers import Real
from typing import Any

import numpy as np

from clustval.data.matrix import with_gaps
from clustval.runtime.arrays import Floats, Ints
from clustval.runtime.device import on_host
from clustval.runtime.errors import InputError, counted

SINGLE_PRECISION = 1e-5
MAX_ROUNDING = 0.05


class LazyMemberships(ABC):
    """Stands in for an array of memberships, and computes the rows that are asked for."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @abstractmethod
    def __getitem__(self, rows: Ints | slice) -> Floats: ...


def parse_fuzzifier(fuzzifier: Any) -> float:
    if not (isinstance(fuzzifier, Real) and 1 < float(fuzzifier) < math.inf):
        raise InputError(
            f"The fuzzifier must be a finite number greater than 1, not {fuzzifier}. "
            "2 is usual, and the clusters turn crisp as it nears 1."
        )
    return float(fuzzifier)


def parse_memberships(memberships: Any) -> Floats:
    """Return a copy with a row for each point. Rows that miss 1 by rounding are rescaled."""
    shares = _numbers(memberships, "memberships")
    if shares.ndim != 2 or shares.size == 0:
        raise InputError(
            "The memberships must have a row for each point and a column for each cluster, "
            f"but have shape {shares.shape}."
        )
    if not shares.min() >= 0:
        row, column = np.argwhere(~(shares >= 0))[0]
        value = shares[row, column]
        fault = "missing" if np.isnan(value) else f"negative ({value:g})"
        raise InputError(f"The membership in row {row}, column {column} is {fault}.")
    sums = np.einsum("ij->i", shares)
    miss = np.abs(sums - 1).max()
    if miss > SINGLE_PRECISION:
        _require_rounding(shares, sums)
    if miss > 1e-12:
        shares /= sums[:, None]
    return shares


def parse_centers(centers: Any, n_clusters: int) -> Floats:
    values = _numbers(centers, "centres")
    if values.ndim == 1:
        values = values[:, None]
    if values.ndim != 2 or len(values) != n_clusters:
        raise InputError(
            f"The memberships have {counted(n_clusters, 'cluster')}, so the centres need that "
            f"many rows, but have shape {values.shape}."
        )
    if not (is_finite := np.isfinite(values).all(axis=1)).all():
        raise InputError(f"Centre {is_finite.argmin()} has a missing or infinite value.")
    return values


def _numbers(table: Any, what: str) -> Floats:
    try:
        return with_gaps(on_host(table))
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} must be a full table of numbers ({error}).") from None


def _require_rounding(shares: Floats, sums: Floats) -> None:
    """Raise unless the decimals that the memberships were saved with explain each row's sum."""
    decimals = next((n for n in range(2, 8) if np.array_equal(shares, shares.round(n))), 8)
    slack = np.clip(shares.shape[1] * 0.501 / 10**decimals, SINGLE_PRECISION, MAX_ROUNDING)
    if not (is_off := np.abs(sums - 1) > slack).any():
        return
    if np.allclose(shares.sum(axis=0), 1, atol=MAX_ROUNDING):
        raise InputError(
            "The memberships look transposed: their columns sum to 1, and their rows do not. "
            "Each point needs a row, so pass U.T (scikit-fuzzy gives a row for each cluster)."
        )
    row = is_off.argmax()
    raise InputError(f"The memberships in row {row} sum to {sums[row]:.6g}; they must sum to 1.")
