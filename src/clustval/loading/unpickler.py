"""Reading a pickle without running what it names.

Only containers of data are built. Any other class or function, ours too, becomes an inert `Stub`.
"""

import io
import math
import pickle
import re
from typing import Any, ClassVar, Self
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

JOBLIB_ARRAY = "joblib.numpy_pickle.NumpyArrayWrapper"
_ARRAYS = (
    "ArrowExtensionArray ArrowStringArray BooleanArray Categorical DatetimeArray FloatingArray "
    "IntegerArray IntervalArray PeriodArray StringArray TimedeltaArray"
)
_DTYPES = (
    "ArrowDtype BooleanDtype CategoricalDtype DatetimeTZDtype Float32Dtype Float64Dtype Int8Dtype "
    "Int16Dtype Int32Dtype Int64Dtype IntervalDtype PeriodDtype StringDtype UInt8Dtype UInt16Dtype "
    "UInt32Dtype UInt64Dtype"
)
_INDEXES = (
    "CategoricalIndex DatetimeIndex Index IntervalIndex MultiIndex PeriodIndex RangeIndex "
    "TimedeltaIndex _new_DatetimeIndex _new_Index _new_IntervalIndex"
)
_SPARSE = " ".join(
    f"{layout}_{kind}"
    for layout in ("bsr", "coo", "csc", "csr", "dia", "lil")
    for kind in ("array", "matrix")
)
# By package, since the modules that define them differ between its versions.
CONTAINERS = {
    "builtins": "bytearray complex frozenset object range set slice",
    "datetime": "date datetime time timedelta timezone",
    "decimal": "Decimal",
    "numpy": (
        "MaskedArray MT19937 __bit_generator_ctor __randomstate_ctor _frombuffer _mareconstruct "
        "_reconstruct dtype matrix ndarray scalar"
    ),
    "pandas": (
        f"{_ARRAYS} {_DTYPES} {_INDEXES} BlockManager DataFrame Day Hour Interval Minute "
        "MonthBegin MonthEnd NA Series SingleBlockManager Week __pyx_unpickle_IntervalMixin "
        "__pyx_unpickle_NDArrayBacked _nat_unpickle _timedelta_unpickle _unpickle_block "
        "_unpickle_timestamp"
    ),
    "polars": "DataFrame",
    "pyarrow": (
        "_reconstruct_table _restore_array chunked_array field py_buffer schema type_for_alias"
    ),
    "pytz": "_UTC _p",
    "scipy": _SPARSE,
    "zoneinfo": "ZoneInfo",
}
# Importing a module runs it, so of each package only those that hold its data types.
_HOMES = re.compile(
    r"\w+|numpy\.(_core\.(multiarray|numeric)|ma(\.core)?|random\._(mt19937|pickle))"
    r"|pandas\.(arrays|(_libs|core)\.[\w.]+)|polars\.dataframe\.frame|pyarrow\.lib"
    r"|scipy\.sparse\._\w+"
)


class Stub:
    """What a pickle said of an object: its class's `path`, its arguments and its state."""

    path: ClassVar[str]
    args: tuple[Any, ...]
    state: Any = None

    def __new__(cls, *args: Any, **_: Any) -> Self:
        stub = super().__new__(cls)
        stub.args = args
        return stub

    def __setstate__(self, state: Any) -> None:
        self.state = state


class DataUnpickler(pickle._Unpickler):
    """`stubs` has the class that stands for each name which was not admitted.

    It is the unpickler in Python, since only that can stop for the arrays of `joblib.dump`.
    """

    dispatch = pickle._Unpickler.dispatch.copy()
    stack: list[Any]

    def __init__(self, stream: io.BytesIO, stubs: dict[str, type[Stub]]) -> None:
        super().__init__(stream)
        self.stream, self.stubs = stream, stubs

    def _build(self) -> None:
        pickle._Unpickler.dispatch[pickle.BUILD[0]](self)  # type: ignore[arg-type]
        if isinstance(top := self.stack[-1], Stub) and top.path == JOBLIB_ARRAY:
            self.stack[-1] = self._joblib_array(top.state)
            self.stubs.pop(JOBLIB_ARRAY, None)

    dispatch[pickle.BUILD[0]] = _build  # type: ignore[assignment]

    def _joblib_array(self, header: dict[str, Any]) -> Any:
        """Its cells follow in the stream: as another pickle, or as bytes after some padding."""
        dtype, shape = header["dtype"], header["shape"]
        if dtype.hasobject:
            return DataUnpickler(self.stream, self.stubs).load()
        if header.get("numpy_array_alignment_bytes") is not None:
            self.stream.read(self.stream.read(1)[0])
        cells = np.frombuffer(self.stream.read(math.prod(shape) * dtype.itemsize), dtype)
        return cells.copy().reshape(shape, order=header["order"])

    def find_class(self, module: str, name: str) -> Any:
        package, path = module.partition(".")[0], f"{module}.{name}"
        if path == "builtins.getattr":
            return _method
        if name in CONTAINERS.get(package, "").split() and _HOMES.fullmatch(module):
            return super().find_class(module, name)
        return self.stubs.setdefault(path, type(name, (Stub,), {"path": path}))


def _method(owner: Any, name: str) -> Any:
    """Pickle writes a bound method as a call of `getattr`. These are the two that occur."""
    if (owner is ZoneInfo and name == "_unpickle") or (
        type(owner) is pd.DataFrame and name == "copy"
    ):
        return getattr(owner, name)
    raise pickle.UnpicklingError(f"it asks for the attribute {name!r:.40}")
