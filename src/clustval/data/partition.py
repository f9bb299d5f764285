"""A clustering of the rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from clustval.data.arrays import Ints
from clustval.data.errors import counted
from clustval.data.labels import as_labels, encode_labels


class Partition:
    """The cluster of each row. Accepted wherever labels are.

    Parameters
    ----------
    labels
        One label of any hashable kind per row. -1, None and NaN mean unassigned.
    info
        What the clusterer has to tell, such as the `eps` that it settled on.
    flaw
        Why no index should select this partition, if the clusterer knows a reason.

    Attributes
    ----------
    codes
        Each row's cluster as a number from 0 to k - 1, or -1.
    names
        The label of each of those numbers.
    """

    def __init__(
        self, labels: Any, *, info: Mapping[str, Any] | None = None, flaw: str | None = None
    ) -> None:
        given = as_labels(labels)
        self.codes, self.names = encode_labels(given)
        self.labels = self.codes if np.array_equal(given, self.codes) else given.copy()
        self.info = dict(info or {})
        self.flaw = flaw

    @classmethod
    def parse(cls, labels: Any) -> "Partition":
        return labels if isinstance(labels, Partition) else cls(labels)

    @property
    def k(self) -> int:
        """The number of clusters. Unassigned rows are not one."""
        return len(self.names)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=self.k + 1)[1:]

    @property
    def coverage(self) -> float:
        """The share of rows that have a cluster."""
        return float(np.count_nonzero(self.codes >= 0) / len(self))

    def __len__(self) -> int:
        return len(self.codes)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.labels, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        unassigned = len(self) - self.sizes.sum()
        rest = f", {unassigned:,} unassigned" if unassigned else ""
        return f"Partition({counted(len(self), 'row')} in {counted(self.k, 'cluster')}{rest})"
