"""A zip of one JSON record and plain arrays, from which only the classes below are built.

A change to the fields of one of them needs a default that keeps its meaning, or a new `VERSION`.
"""

import dataclasses
import hashlib
import io
import json
import math
import zipfile
from collections.abc import Iterable, Mapping
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from clustval import __version__
from clustval.data.dataset import Dataset
from clustval.data.metric import Metric
from clustval.data.points import Points
from clustval.data.provenance import ColumnKind, Provenance
from clustval.data.scaling import Coordinates
from clustval.data.storage.dense import DenseRows
from clustval.data.storage.sparse import SparseRows
from clustval.judge.assigning.assigner import Assigner
from clustval.judge.assigning.corners import Corners
from clustval.judge.assigning.drift import Margins
from clustval.judge.labelling.predictor import CenterPredictor, NearestLabelPredictor, Space
from clustval.judge.measuring.frame import Frame
from clustval.judge.preparing.preprocessing import Form, Preprocessing
from clustval.judge.preparing.projections import MainAxes, Unrolling
from clustval.runtime.errors import InputError
from clustval.tables.atomic import PathLike, atomic_path, check_destination, protect_other_files
from clustval.tables.features.encoding import Encoding
from clustval.tables.features.feature import Feature
from clustval.tables.features.gaps import Donors
from clustval.tables.features.schema import Schema
from clustval.tables.roles import Role

FORMAT, VERSION, RECORD, SEAL = "clustval model", 1, "model.json", "SHA256SUMS"
MAX_BYTES = 2**32  # unpacked
# By the names in the file, which stay when a class is renamed.
CLASSES: Mapping[str, Any] = {
    "anchors": NearestLabelPredictor,
    "centers": CenterPredictor,
    "column kind": ColumnKind,
    "coordinates": Coordinates,
    "corners": Corners,
    "dense rows": DenseRows,
    "donors": Donors,
    "encoding": Encoding,
    "feature": Feature,
    "form": Form,
    "frame": Frame,
    "main axes": MainAxes,
    "margins": Margins,
    "metric": Metric,
    "model": Assigner,
    "points": Points,
    "preprocessing": Preprocessing,
    "provenance": Provenance,
    "role": Role,
    "schema": Schema,
    "space": Space,
    "sparse rows": SparseRows,
    "unrolling": Unrolling,
}
_NAMES = {kind: name for name, kind in CLASSES.items()}


def check_archive_path(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    check_destination(path, inputs)
    protect_other_files(path, "a saved model", _is_archive)


def write_archive(path: PathLike, contents: Mapping[str, Any]) -> None:
    check_archive_path(path)
    arrays: list[np.ndarray] = []
    record = {"format": FORMAT, "version": VERSION, "written by": __version__}
    record["contents"] = {name: _encoded(value, arrays) for name, value in contents.items()}
    parts = {RECORD: json.dumps(record, allow_nan=False).encode()}
    for number, array in enumerate(arrays):
        np.save(stream := io.BytesIO(), array, allow_pickle=False)
        parts[f"{number}.npy"] = stream.getvalue()
    with atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, content in (parts | {SEAL: seal(parts)}).items():
            # A ZipInfo has a fixed date, so one model always gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def seal(parts: Mapping[str, bytes]) -> bytes:
    """A part that was edited or swapped passes the zip's own checksums, and gives wrong labels."""
    lines = (f"{hashlib.sha256(parts[name]).hexdigest()}  {name}\n" for name in sorted(parts))
    return "".join(lines).encode()


def _is_archive(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return RECORD in archive.namelist()


def read_archive(content: bytes) -> dict[str, Any]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        is_small = sum(each.file_size for each in archive.infolist()) <= MAX_BYTES
        names = archive.namelist() if is_small and RECORD in archive.namelist() else []
        parts = {name: archive.read(name) for name in names}
    record = json.loads(parts.get(RECORD, "{}"))
    if record.get("format") != FORMAT:
        raise InputError("it is not a saved model")
    if record["version"] > VERSION:
        raise InputError(
            f"clustval {record['written by']} wrote it in format {record['version']}, and this "
            f"version reads up to {VERSION}. Upgrade clustval"
        )
    if parts.pop(SEAL, None) != seal(parts):
        raise ValueError("a part was changed after saving")
    return {name: _decoded(value, parts) for name, value in record["contents"].items()}


def _encoded(value: Any, arrays: list[np.ndarray]) -> Any:
    """Anything that JSON lacks becomes an object of one member, whose name is its kind."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, csr_array):
        return {"csr": _encoded([value.data, value.indices, value.indptr, value.shape], arrays)}
    if isinstance(value, Dataset):
        return {"dataset": _encoded(value.points, arrays)}
    if isinstance(value, Enum):
        return {_NAMES[type(value)]: value.name}
    if type(value) in _NAMES:
        return {_NAMES[type(value)]: {n: _encoded(v, arrays) for n, v in _fields(value).items()}}
    if isinstance(value, Mapping):
        return {"map": {key: _encoded(item, arrays) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [_encoded(item, arrays) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if callable(value):
        raise InputError("A saved model holds no code, so its metric cannot be a function.")
    return value


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, tuple):
        return dict(value._asdict())  # type: ignore[attr-defined]
    found = ((each, getattr(value, each.name)) for each in dataclasses.fields(value))
    return {each.name: item for each, item in found if item is not None or each.default is not None}


def _decoded(value: Any, parts: Mapping[str, bytes]) -> Any:
    if not isinstance(value, dict):
        return tuple(_decoded(each, parts) for each in value) if isinstance(value, list) else value
    ((name, inner),) = value.items()
    match name:
        case "array":
            return np.load(io.BytesIO(parts[f"{inner}.npy"]), allow_pickle=False)
        case "csr":
            *arrays, shape = _decoded(inner, parts)
            (matrix := csr_array(tuple(arrays), shape)).check_format()
            return matrix
        case "dataset":
            return Dataset(_decoded(inner, parts))
        case "float":
            return float(inner)
    kind = dict if name == "map" else CLASSES[name]
    if issubclass(kind, Enum):
        return kind[inner]
    return kind(**{key: _decoded(item, parts) for key, item in inner.items()})
