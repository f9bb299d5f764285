"""From labels of any hashable kind to cluster numbers."""

from typing import Any

import numpy as np

from clustval.data.column_kernels import count_labels
from clustval.runtime.arrays import Bools, Ints
from clustval.runtime.device import on_host
from clustval.runtime.errors import InputError

UNASSIGNED = -1


def as_labels(labels: Any) -> Any:
    """Return the labels as a flat array, in which numbers stay numbers and masked ones are None."""
    if labels is None or isinstance(labels, (str, bytes, set, dict, int, float, np.generic)):
        raise InputError(f"Labels must be a sequence with one entry per row, not {labels!r:.60}.")
    labels = on_host(labels)
    if np.ma.isMaskedArray(labels) and np.ma.is_masked(labels):
        array = np.where(np.ma.getmaskarray(labels), None, np.asarray(labels, object))  # type: ignore[call-overload]
    elif hasattr(labels, "__array__"):
        array = np.asarray(labels)
    else:
        array = np.fromiter(labels, dtype=object)
        kinds = set(map(type, array))
        if kinds <= {int, np.int64, np.int32} and np.all(abs(array) < 2**62):
            array = array.astype(np.int64)
        elif type(np.ma.masked) in kinds:
            array[[each is np.ma.masked for each in array]] = None
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(
            f"Labels must be one-dimensional, but have shape {array.shape}. "
            "For memberships, pass cv.Partition(memberships=...)."
        )
    if len(array) == 0:
        raise InputError("There are no labels.")
    return array


def encode_labels(labels: Any) -> tuple[Ints, list[Any]]:
    """Number the clusters from 0 and return their names. -1, None and NaN become UNASSIGNED."""
    return encode_with_sizes(labels)[:2]


def encode_with_sizes(labels: Any) -> tuple[Ints, list[Any], Ints]:
    """Like `encode_labels`, with the number of rows in each cluster."""
    if labels.dtype.kind == "i":
        codes = labels.astype(np.int64)
        if len(counts := count_labels(codes, 4 * len(codes))):
            return _without_gaps(codes, counts[1:])
    codes, names = _encode_any(labels)
    return codes, names, count_labels(codes, len(codes))[1:]


def _encode_any(labels: Any) -> tuple[Ints, list[Any]]:
    import pandas as pd

    try:
        codes, distinct = pd.factorize(labels.astype(float) if labels.dtype == "f2" else labels)
    except TypeError as error:
        raise InputError(f"Each label must be a number, text or tuple ({error}).") from None
    names = distinct.tolist()
    kept = [code for code, name in enumerate(names) if name not in (UNASSIGNED, "-1")]
    kept.sort(key=lambda code: _sorting_key(names[code]))
    renumbered = np.full(len(names) + 1, UNASSIGNED)
    renumbered[kept] = np.arange(len(kept))
    return renumbered[codes], [names[code] for code in kept]


def unknown_rows(labels: Any) -> Bools:
    """Mark the labels that are missing: None, NaN and their kin, but not -1."""
    if labels.dtype.kind in "biuSU":
        return np.zeros(len(labels), bool)
    import pandas as pd

    return pd.isna(labels)


def by_first_appearance(labels: Ints) -> Ints:
    """Renumber integer labels 0, 1, ... in order of first row, keeping UNASSIGNED."""
    codes, names = encode_labels(np.asarray(labels))
    first_rows = np.full(len(names) + 1, len(codes))
    np.minimum.at(first_rows, codes, np.arange(len(codes)))
    return np.append(first_rows[:-1].argsort().argsort(), UNASSIGNED)[codes]


def size_ranks(sizes: Ints) -> Ints:
    """Return a number for each cluster, from 0 for the largest. Ties keep their order."""
    return np.argsort(-sizes, kind="stable").argsort()


def row_index(rows: Any) -> Any:
    """Return the pandas index of a frame, a series or a `Partition`, and for anything else None."""
    index = getattr(rows, "index", None)
    return index if hasattr(index, "equals") else None


def require_aligned(table: Any, column: Any, what: str = "labels") -> None:
    """Refuse a pandas series whose index says that its rows are not those of the table."""
    ours, theirs = row_index(table), row_index(column)
    if ours is None or theirs is None or len(ours) != len(theirs) or ours.equals(theirs):
        return
    # A bare 0, 1, 2, ... means "by position", unless the other index is a shuffle of it.
    positions = np.arange(len(ours))
    is_bare = np.array_equal(ours, positions) or np.array_equal(theirs, positions)
    if not is_bare or theirs.isin(ours).all():
        raise InputError(
            f"The {what} have a different row index from the data. Match them by index with "
            ".reindex(X.index), or by position with .to_numpy()."
        )


def _without_gaps(labels: Ints, counts: Ints) -> tuple[Ints, list[Any], Ints]:
    (names,) = counts.nonzero()
    if len(names) < len(counts):
        numbers = np.full(len(counts) + 1, UNASSIGNED)
        numbers[names] = np.arange(len(names))
        labels = numbers[labels]
    return labels, names.tolist(), counts[names]


def _sorting_key(name: Any) -> tuple[float, str]:
    return (name, "") if isinstance(name, int | float) else (np.inf, str(name))
