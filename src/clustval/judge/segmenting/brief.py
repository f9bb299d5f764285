"""What the user asks of the clusters: how many, and how small at least."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from clustval.data.dataset import Dataset
from clustval.runtime.arrays import Ints
from clustval.runtime.caller import name_of, setting
from clustval.runtime.errors import InputError, counted
from clustval.selection.candidates import parse_ks

ROUNDING = 1e-9  # 7% of 100 rows is a hair above 7


@dataclass(frozen=True)
class Brief:
    """`min_size` is a share below 1, or else a number of rows, which count by their weights."""

    ks: tuple[int, ...] | None = None
    min_size: float | None = None

    @classmethod
    def parse(cls, k: int | Iterable[int] | None, min_size: Any) -> "Brief":
        ks = None if k is None else tuple(parse_ks(k))
        if ks == (1,):
            raise InputError(f"{setting('k', 1)} leaves nothing to choose. Allow 2 or more.")
        is_number = isinstance(min_size, Real) and not isinstance(min_size, bool)
        if min_size is not None and not (
            is_number and (0 < min_size < 1 or (min_size >= 1 and min_size % 1 == 0))
        ):
            raise InputError(
                f"{name_of('min_size')} must be a share between 0 and 1 or a whole number of rows, "
                f"not {min_size!r}."
            )
        return cls(ks, None if min_size is None else float(min_size))

    @property
    def allows_none(self) -> bool:
        return self.ks is None or 1 in self.ks

    def least_share(self, data: Dataset) -> float:
        """Return the share of the rows that each cluster must have."""
        if self.min_size is None:
            return 0.0
        share = self.min_size if self.min_size < 1 else self.min_size / data.weights.sum()
        return float(share * (1 - ROUNDING))

    def is_met(self, data: Dataset, labels: Ints) -> bool:
        sizes = np.bincount(labels + 1, data.weights)[1:]
        has_number = self.ks is None or len(sizes) in self.ks
        return has_number and bool(sizes.min() >= self.least_share(data) * sizes.sum())

    def possible_ks(self, data: Dataset, otherwise: Iterable[int]) -> list[int]:
        """Return the numbers of segments for which there are rows enough, or say why none."""
        n_rows, share = int(np.count_nonzero(data.weights)), self.least_share(data)
        is_counted = data.points.weights is None
        most = n_rows // max(1, math.ceil(share * n_rows)) if is_counted or not share else 1 / share
        wanted = [k for k in self.ks or otherwise if k > 1]
        if possible := [k for k in wanted if k <= min(most, n_rows)]:
            return possible
        raise InputError(
            f"{counted(n_rows, 'row')} cannot make {wanted[0]:,} clusters{self.sizes}: there is "
            f"room for {int(min(most, n_rows)):,}."
        )

    @property
    def sizes(self) -> str:
        """The least size, as words to follow "clusters"."""
        if self.min_size is None:
            return ""
        if self.min_size < 1:
            return f" of at least {100 * self.min_size:.4g}% of the rows"
        return f" of at least {counted(int(self.min_size), 'row')}"
