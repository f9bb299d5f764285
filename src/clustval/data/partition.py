"""A clustering of the rows."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from clustval.data.dask.blocks import dask_column, dask_memberships, encode_chunks
from clustval.data.dask.order import is_shuffled
from clustval.data.labels import as_labels, encode_with_sizes, row_index
from clustval.data.memberships import (
    LazyMemberships,
    parse_centers,
    parse_fuzzifier,
    parse_memberships,
)
from clustval.runtime.arrays import Floats
from clustval.runtime.chunks import is_dask
from clustval.runtime.errors import InputError, counted


class Partition:
    """The cluster of each row, or its share in each cluster. Accepted wherever labels are.

    Parameters
    ----------
    labels
        One label of any hashable kind per row. -1, None, NaN and masked entries mean
        unassigned. Labels or memberships in a Dask collection stay lazy, and `codes` is then a
        Dask array.
    memberships
        In place of labels: a row for each point and a column for each cluster, each row summing
        to 1. A row's label is then the number of its largest column.
    centers
        With memberships: a row for each cluster, in the columns and units of the data. If they are
        left out, fuzzy indices take the means weighted by memberships ** fuzzifier.
    fuzzifier
        With memberships: the exponent m that fuzzy indices raise them to.
    info
        What the clusterer has to tell, such as the `eps` that it settled on.
    flaw
        Why no index should select this partition, if the clusterer knows a reason.
    notes
        Sentences to show with any result that holds this partition.

    Attributes
    ----------
    codes
        Each row's cluster as a number from 0 to len(names) - 1, or -1. Do not write to it.
    names
        The label of each of those numbers. A soft cluster that is no row's largest has none.
    sizes
        The number of rows that have each of `names`.
    index
        The row index of the pandas labels or memberships, if they were that, to check against X.
    soft
        The memberships, to be read by rows without computing them all. None if it is crisp.
    """

    def __init__(
        self,
        labels: Any = None,
        *,
        memberships: Any = None,
        centers: Any = None,
        fuzzifier: float = 2.0,
        info: Mapping[str, Any] | None = None,
        flaw: str | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        self.index = row_index(memberships if labels is None else labels)
        self.soft: Floats | LazyMemberships | None = memberships
        if memberships is not None and not isinstance(memberships, LazyMemberships):
            if labels is not None:
                raise InputError("Give labels or memberships, not both.")
            parse = dask_memberships if is_dask(memberships) else parse_memberships
            self.soft = parse(memberships)
            labels = self.soft.argmax(axis=1)
        if centers is not None and memberships is None:
            raise InputError("Centres go with memberships. Labels have their centroids as centres.")
        if is_dask(labels):
            column = dask_column(labels)
            self.codes, self.names, self.sizes = encode_chunks(column)
            # Only a series follows its rows through a shuffle.
            self.labels = labels if is_shuffled(labels) else column
        else:
            given = as_labels(labels)
            self.codes, self.names, self.sizes = encode_with_sizes(given)
            if given.dtype.kind not in "iu" or self.names != list(range(len(self.names))):
                self.labels = given.copy()
        self.centers = None if centers is None else parse_centers(centers, self.k)
        self.fuzzifier = 2.0 if memberships is None else parse_fuzzifier(fuzzifier)
        self.info = dict(info or {})
        self.flaw = flaw
        self.notes = tuple(notes)

    @classmethod
    def parse(cls, labels: Any) -> "Partition":
        return labels if isinstance(labels, Partition) else cls(labels)

    @cached_property
    def labels(self) -> Any:
        """The label of each row. Editing them leaves the partition as it is: make a new one."""
        return self.codes.copy()  # kernels trust `codes` to agree with `names` and `sizes`

    @property
    def k(self) -> int:
        """The number of clusters. Unassigned rows are not one."""
        return len(self.names) if self.soft is None else int(self.soft.shape[1])

    @property
    def memberships(self) -> Floats | None:
        """Each row's share in each cluster, or None if the partition is crisp."""
        if isinstance(self.soft, LazyMemberships):
            self.soft = self.soft[:]
        return self.soft

    @property
    def coverage(self) -> float:
        """The share of rows that have a cluster."""
        return int(self.sizes.sum()) / len(self.codes)

    def __len__(self) -> int:
        return len(self.codes)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.labels, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        clusters = counted(self.k, "cluster" if self.soft is None else "soft cluster")
        unassigned = len(self) - self.sizes.sum()
        rest = f", {unassigned:,} unassigned" if unassigned else ""
        summary = f"Partition({counted(len(self), 'row')} in {clusters}{rest})"
        return "\n".join([summary, *self.notes])
