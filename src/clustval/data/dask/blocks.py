"""From a user's Dask array, frame or series to the Dask arrays that `chunks` works on."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from clustval.data.dask.order import is_shuffled, partitions_in_fixed_order, require_fixed_graph
from clustval.data.labels import UNASSIGNED, as_labels, encode_labels
from clustval.data.matrix import without_channel
from clustval.data.memberships import parse_memberships
from clustval.runtime.arrays import Ints
from clustval.runtime.chunks import by_chunk, mapped, run_packed
from clustval.runtime.errors import InputError
from clustval.runtime.workers import packed, sending_data


class DaskBlocks:
    """The blocks of rows of a Dask collection, each an array or a pandas object once computed.

    Their rows come in the same order each time, unless the caller can do with `any_order`.
    """

    def __init__(self, collection: Any, what: str, any_order: bool = False) -> None:
        has_axes = hasattr(type(collection), "ndim")
        if not has_axes or (collection := without_channel(collection)).ndim not in (1, 2):
            raise InputError(f"{what} must be a Dask array, frame or series of rows.")
        self.collection = collection
        self.what, self.lengths, self.is_shuffled = what, [math.nan], is_shuffled(collection)
        if self.is_shuffled:
            self.parts = partitions_in_fixed_order(collection)
        elif not hasattr(collection, "map_partitions"):
            collection = collection.rechunk({1: -1}) if collection.ndim == 2 else collection
            self.lengths = list(collection.chunks[0])
            self.parts = list(collection.to_delayed().ravel())
        else:
            self.parts = collection.to_delayed()
        if not any_order:
            require_fixed_graph(self.parts, what)

    def compute(self, function: Callable[..., Any], *columns: Sequence[Any]) -> list[Any]:
        """Return function(piece, *its entries of the columns), for each piece that has rows."""
        import dask

        tasks = [
            dask.delayed(_visit)(function, f"block {number} of {self.what}", *arguments)
            for number, arguments in enumerate(zip(self.parts, *columns))
        ]
        with sending_data():
            (found,) = dask.compute(tasks)
        self.lengths = [length for length, _ in found]
        if not any(self.lengths):
            raise InputError(f"There are no rows in {self.what}.")
        return [result for length, result in found if length]

    def counted_rows(self) -> list[int]:
        """Return the length of each piece, reading them if Dask does not know it."""
        if math.isnan(sum(self.lengths)) or not any(self.lengths):
            self.compute(len)
        return list(map(int, self.lengths))

    def joined(self, convert: Callable[[Any], Any], dtype: Any, shape: tuple[int, ...] = ()) -> Any:
        """Return the Dask array of convert(piece). `shape` is that of one row."""
        import dask
        import dask.array as da

        chunks = [
            da.from_delayed(dask.delayed(convert)(part), (length, *shape), dtype)
            for part, length in zip(self.parts, self.counted_rows())
            if length
        ]
        return da.concatenate(chunks)

    def labelled(self, label: Callable[[Any], Ints]) -> Any:
        """Return label(piece) as a Dask array or, if the rows have no lasting order, a series."""
        if self.is_shuffled:
            return label_series(self.collection, label)
        return self.joined(partial(run_packed, packed(label)), np.int64)


def dask_column(column: Any, what: str = "the labels") -> Any:
    """Return one value for each row as a flat Dask array."""
    pieces, declared = DaskBlocks(column, what), getattr(column, "dtype", None)
    if column.ndim == 2 and column.shape[1] != 1:
        raise InputError(f"There must be one column in {what}, not {column.shape[1]}.")
    # pandas' own types turn into different ones in NumPy, by whether a piece has gaps.
    is_plain = isinstance(declared, np.dtype) and not np.ma.isMaskedArray(column._meta)
    dtype = declared if is_plain else object
    return pieces.joined(partial(_flat, dtype=dtype), dtype)


def label_series(
    frame: Any, label: Callable[[Any], Any], name: str = "cluster", dtype: Any = np.int64
) -> Any:
    """Return label(piece) as a series of the frame, which follows its rows in any order."""
    return frame.map_partitions(partial(_series, packed(label), name, dtype), meta=(name, dtype))


def dask_memberships(memberships: Any) -> Any:
    """Return memberships as a Dask array that checks each block as it is read."""
    pieces = DaskBlocks(memberships, "the memberships")
    return pieces.joined(parse_memberships, np.float64, memberships.shape[1:])


def encode_chunks(labels: Any) -> tuple[Any, list[Any], Ints]:
    """Like `encode_labels`, but the numbers stay lazy. Return also the size of each cluster."""
    own_names, own_sizes = zip(*by_chunk(_census, [labels]))
    places, names = encode_labels(np.fromiter(chain(*own_names), object))
    sizes = np.bincount(places, np.concatenate(own_sizes), len(names)).astype(np.int64)
    numbers = {name: number for number, name in enumerate(names)}

    def encode(chunk: Any) -> Ints:
        codes, own = encode_labels(chunk)
        return np.array([*map(numbers.get, own), UNASSIGNED])[codes]

    return mapped(encode, [labels], np.int64), names, sizes


def _visit(function: Callable[..., Any], where: str, piece: Any, *rest: Any) -> tuple[int, Any]:
    try:
        return len(piece), function(piece, *rest) if len(piece) else None
    except InputError as error:
        raise InputError(f"In {where}: {error}") from None


def _series(label: bytes, name: str, dtype: Any, piece: Any) -> Any:
    import pandas as pd

    return pd.Series(run_packed(label, piece) if len(piece) else [], piece.index, dtype, name)


def _flat(piece: Any, dtype: Any) -> Any:
    return as_labels(piece).astype(dtype, copy=False)


def _census(chunk: Any) -> tuple[list[Any], Ints]:
    codes, names = encode_labels(chunk)
    return names, np.bincount(codes + 1, minlength=len(names) + 1)[1:]
