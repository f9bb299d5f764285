"""Work on blocks of rows, whether they are slices of arrays here or the chunks of Dask arrays.

A Dask array here has chunks of known length, none empty, that each span all columns. Functions that
are given to these helpers travel to the workers, so they must not hold a Dask array themselves.
"""

import pickle
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np

from clustval.runtime.arrays import Ints
from clustval.runtime.errors import InputError
from clustval.runtime.settings import Settings
from clustval.runtime.threads import blocks, single_threaded
from clustval.runtime.workers import packed, sending_data

Result = TypeVar("Result")

_HERE = Settings()


def is_dask(thing: object) -> bool:
    return type(thing).__module__.startswith("dask")


def refuse_dask(X: object) -> None:
    if is_dask(X):
        raise not_in_memory()


def not_in_memory() -> InputError:
    return InputError(
        "This needs the rows in memory, and X is a Dask collection. Pass X.compute(), or a "
        "sample. Scoring, cv.choose and the algorithm 'fcm' take X as it is."
    )


def fold(
    settings: Settings,
    of_block: Callable[..., Result],
    merge: Callable[[Result, Result], Result],
    arrays: Sequence[Any],
    size: int,
) -> Result:
    """Merge, in order, what `of_block` makes of each `size` rows of the arrays."""
    if is_dask(arrays[0]):
        return reduce(merge, by_chunk(lambda *own: fold(_HERE, of_block, merge, own, size), arrays))
    parts = settings.map(
        lambda rows: of_block(*[each[rows] for each in arrays]), blocks(len(arrays[0]), size)
    )
    return reduce(merge, parts)


def per_row(
    settings: Settings,
    fill: Callable[..., None],
    arrays: Sequence[Any],
    size: int,
    dtype: type = np.float64,
    shape: tuple[int, ...] = (),
) -> Any:
    """Return the array that fill(*blocks, out) writes, `size` rows at a time. Dask's stays lazy."""
    if is_dask(arrays[0]):
        return mapped(
            lambda *own: per_row(_HERE, fill, own, size, dtype, shape), arrays, dtype, shape
        )
    out: Any = np.empty((len(arrays[0]), *shape), dtype)
    row_blocks = blocks(len(out), size)
    list(settings.map(lambda rows: fill(*[each[rows] for each in (*arrays, out)]), row_blocks))
    return out


def gathered(array: Any, rows: Ints | slice) -> Any:
    """Return array[rows], in memory."""
    if isinstance(array, np.ndarray) and isinstance(rows, np.ndarray) and rows.dtype != bool:
        return array.take(rows, axis=0)  # for short rows, several times as fast as indexing
    if not is_dask(array):
        return array[rows]
    if isinstance(rows, slice):
        return array[rows].compute()
    distinct, places = np.unique(rows, return_inverse=True)

    def pick(chunk: Any, numbers: Ints) -> Any:
        start, stop = distinct.searchsorted([numbers[0], numbers[-1] + 1])
        return chunk[distinct[start:stop] - numbers[0]]

    return np.concatenate(by_chunk(pick, [array, row_numbers(array)]))[places]


def by_chunk(function: Callable[..., Result], arrays: Sequence[Any]) -> list[Result]:
    """Compute function(*chunks) for each chunk of Dask arrays that are cut alike."""

    def boxed(*chunks: Any) -> Any:
        return np.fromiter([function(*chunks)], object)

    with sending_data():
        return list(mapped(boxed, arrays, object, adjust_chunks={"i": 1}).compute())


def mapped(
    function: Callable[..., Any],
    arrays: Sequence[Any],
    dtype: type,
    shape: tuple[int, ...] = (),
    **options: Any,
) -> Any:
    """Return the Dask array whose chunks are function(*chunks). `shape` is that of one row."""
    import dask.array as da

    indexed = [(each, ("i", str(place))[: each.ndim]) for place, each in enumerate(arrays)]
    return da.blockwise(
        partial(run_packed, packed(function)),
        ("i", "j")[: 1 + len(shape)],
        *(part for pair in indexed for part in pair),
        new_axes=dict(zip("j", shape)),
        meta=np.empty((0, *shape), dtype),
        align_arrays=False,
        token="clustval",
        **options,
    )


def cut_like(array: Any, template: Any) -> Any:
    """Return an array, in memory or not, with its rows in the chunks of a Dask array."""
    import dask.array as da

    chunks = (template.chunks[0], *array.shape[1:])
    return array.rechunk(chunks) if is_dask(array) else da.from_array(array, chunks)


def row_numbers(template: Any) -> Any:
    import dask.array as da

    return da.arange(len(template), chunks=template.chunks[:1], dtype=np.int64)


def run_packed(function: bytes, *chunks: Any) -> Any:
    """Run a `packed` function as a task. A graph that holds only such bytes can be pickled."""
    with single_threaded():
        return pickle.loads(function)(*map(_plain, chunks))


def _plain(chunk: Any) -> Any:
    # Dask wraps a chunk with columns in a list, which has one entry for each chunk of columns.
    chunk = chunk[0] if isinstance(chunk, list) else chunk
    # A read-only or strided array would make numba compile each kernel again.
    return (
        np.require(chunk, requirements=["C", "A", "W"]) if isinstance(chunk, np.ndarray) else chunk
    )
