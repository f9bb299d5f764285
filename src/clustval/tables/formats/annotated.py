"""AnnData objects and .h5ad files, as tables: `obs`, and an entry of `obsm` as a list column."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clustval.data.matrix import is_anndata
from clustval.runtime.arrays import Ints
from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError, counted, import_extra, listed
from clustval.runtime.names import distinct_names
from clustval.tables.source import Annotations, Source, frame_source

HDF5_START = b"\x89HDF\r\n\x1a\n"
USUAL_POINTS, MATRIX, MAPS = "X_pca", "X", ("X_umap", "X_tsne")
MAX_UNREDUCED = 50  # variables; up to here scanpy, too, measures distances in the matrix itself
MAX_DENSE_CELLS = 2**28


@dataclass(frozen=True, eq=False)
class HeldMatrix:
    """The matrix of an AnnData in memory or backed. It is too large to copy until it is read."""

    adata: Any
    cells: pd.Index

    def read(self, rows: Ints) -> tuple[Any, pd.Index] | None:
        adata = self.adata
        if not adata.obs_names.equals(self.cells):  # filtered or sorted in place since
            return None
        owner = adata if adata.raw is None else adata.raw
        return None if owner.X is None else (_rows_of(owner.X, rows), owner.var_names)


@dataclass(frozen=True, eq=False)
class StoredMatrix:
    """The matrix of an .h5ad file, which stays on the disk until some rows are read."""

    path: str
    cells: pd.Index

    def read(self, rows: Ints) -> tuple[Any, pd.Index] | None:
        if not os.path.exists(self.path):
            return None
        with _opened(self.path) as (file, io):
            owner = file["raw"] if "raw/X" in file else file
            if MATRIX not in owner or not io.read_elem(file["obs"]).index.equals(self.cells):
                return None
            return _rows_of(_lazy(owner[MATRIX], io), rows), io.read_elem(owner["var"]).index


def is_hdf5(path: str | os.PathLike[str]) -> bool:
    if not os.path.isfile(path := os.path.expanduser(path)):  # a pipe can be read only once
        return False
    with open(path, "rb") as file:
        return file.read(len(HDF5_START)) == HDF5_START


def anndata_source(adata: Any, wanted: Iterable[object]) -> Source:
    """Take `obs`, and the `wanted` entries of `obsm` or else the usual one."""
    entries = dict(adata.obsm)
    if adata.n_vars and (MATRIX in wanted or USUAL_POINTS not in entries) and adata.X is not None:
        entries[MATRIX] = adata.X
    matrix = HeldMatrix(adata, adata.obs_names.copy())
    return _source(adata.obs.copy(), entries, adata.var_names, list(wanted), matrix, None)


def read_h5ad(path: str, wanted: Iterable[object]) -> Source:
    """Like `anndata_source`, reading nothing else. A backed AnnData would load every layer."""
    with _opened(path) as (file, io):
        obs, genes = io.read_elem(file["obs"]), io.read_elem(file["var"]).index
        stored = {**file.get("obsm", {}), **({MATRIX: file[MATRIX]} if MATRIX in file else {})}
        entries = {
            name: io.read_elem(each) if name in wanted and name != MATRIX else _lazy(each, io)
            for name, each in stored.items()
        }
        path = os.path.abspath(path)
        return _source(obs, entries, genes, list(wanted), StoredMatrix(path, obs.index), path)


def extend_h5ad(original: str, added: pd.DataFrame, path: Path) -> None:
    """Copy a file, with more columns in `obs`."""
    shutil.copyfile(original, path)
    with _opened(os.fspath(path), "r+") as (file, io):
        obs = io.read_elem(file["obs"])
        columns = {name: _obs_column(column) for name, column in added.items()}
        # Objects, since older readers do not know the encoding of pandas' own strings.
        obs = obs.astype(dict.fromkeys(obs.columns[obs.dtypes == "str"], object))
        io.write_elem(file, "obs", obs.assign(**columns).set_axis(obs.index.astype(object)))


def write_obs(adata: Any, judged: Any, columns: Mapping[str, Any]) -> None:
    """Set columns of `obs`, whose cells must be the rows of `judged`, if those have names."""
    if not is_anndata(adata):
        raise InputError(f"This writes into an AnnData, not a {type(adata).__name__}.")
    index = judged.index if isinstance(judged, pd.DataFrame) else pd.RangeIndex(0)
    n_rows = len(next(iter(columns.values())))
    if n_rows != adata.n_obs or (index.dtype.kind == "O" and not index.equals(adata.obs_names)):
        raise InputError("The AnnData's cells are not those that were clustered, in their order.")
    for name, values in columns.items():
        adata.obs[name] = _obs_column(values)


def _obs_column(values: Any) -> Any:
    """Return labels as scanpy's tools take them, as categories of text. Floats stay as they are."""
    values = np.asarray(values)
    if values.dtype.kind == "f":
        return values
    codes, levels = pd.factorize(values, sort=True)
    return pd.Categorical.from_codes(codes, pd.Index(list(map(str, levels)), dtype=object))


@contextmanager
def _opened(path: str, mode: str = "r") -> Iterator[tuple[Any, Any]]:
    h5py, io = (import_extra(name, "anndata") for name in ("h5py", "anndata.io"))
    with h5py.File(path, mode) as file:
        if not all(isinstance(file.get(name), h5py.Group) for name in ("obs", "var")):
            raise InputError("It is an HDF5 file, but no .h5ad file of anndata 0.7 or later.")
        yield file, io


def _lazy(element: Any, io: Any) -> Any:
    is_sparse = element.attrs.get("encoding-type") in ("csr_matrix", "csc_matrix")
    return io.sparse_dataset(element) if is_sparse else element


def _rows_of(matrix: Any, rows: Ints | slice) -> Any:
    if hasattr(matrix, "tocsr"):
        return matrix.tocsr()[rows]
    taken = matrix[rows]
    return taken.tocsr() if hasattr(taken, "tocsr") else np.asarray(taken)


def _source(
    obs: pd.DataFrame,
    entries: Mapping[str, Any],
    genes: pd.Index,
    wanted: list[object],
    matrix: HeldMatrix | StoredMatrix,
    path: str | None,
) -> Source:
    names = [name for name in entries if name in wanted and name not in obs]
    if not names and (not wanted or USUAL_POINTS in entries):
        names = [_usual_entry(entries)]
    body, lists = frame_source(obs).body, {}
    taken = list(body.columns)
    blocks = []
    for name in names:
        values = _dense(name, entries[name])
        parts = genes if name == MATRIX else (f"{name}_{i + 1}" for i in range(values.shape[1]))
        lists[name] = tuple(distinct_names(parts, taken))
        taken += lists[name]
        blocks.append(pd.DataFrame(values, obs.index, lists[name]))
    (key,) = distinct_names([obs.index.name or "cell"], taken)
    cells = pd.DataFrame({key: obs.index}, obs.index)
    named = next((name for name in MAPS if name in entries), None)
    layout = None if named is None else (named, _dense(named, entries[named])[:, :2].copy())
    return replace(
        frame_source(pd.concat([cells, obs], axis=1)),
        body=pd.concat([cells, body, *blocks], axis=1),
        annotations=Annotations(lists, key, matrix, layout, path),
    )


def _usual_entry(entries: Mapping[str, Any]) -> str:
    if USUAL_POINTS in entries:
        return USUAL_POINTS
    if MATRIX in entries and 0 < entries[MATRIX].shape[1] <= MAX_UNREDUCED:
        return MATRIX
    others = f" Or name what to measure with {setting('columns')}: {listed(entries, limit=12)}."
    raise InputError(
        f"The AnnData has no obsm[{USUAL_POINTS!r}]. Compute it, as scanpy.pp.pca does."
        + others * bool(entries)
    )


def _dense(name: str, entry: Any) -> Any:
    if len(entry.shape) != 2:
        raise InputError(f"{name} must have rows and columns, but has shape {entry.shape}.")
    if entry.shape[0] * entry.shape[1] > MAX_DENSE_CELLS:
        raise InputError(
            f"{name} has {counted(entry.shape[1], 'column')}, too many for a table of this length. "
            "Reduce it first, or pass the matrix itself as X."
        )
    values = _rows_of(entry, slice(None))
    try:
        return np.array(values.toarray() if hasattr(values, "tocsr") else values, float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers.") from None
