"""Eight numbers that a kernel treats as one, in the processor's vector registers.

The compiler vectorises only an innermost loop, whose sums then go through memory. With lanes, a
kernel keeps the sums of several rows in registers while it runs over their columns.

Lanes take `+`, `-`, `*` and `/`, with each other or with a number. The body of each function here
says what it does, and its decorator gives the instructions that a kernel runs in its place.
Roots, absolute values and extremes presume that no lane is NaN.
"""

import operator
from collections.abc import Callable
from functools import wraps
from typing import Any, SupportsIndex, TypeAlias, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from clustval.runtime.arrays import Floats

Lanes: TypeAlias = Floats
Place: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...]
Function = TypeVar("Function", bound=Callable[..., Any])

LANES = 8  # one register of AVX-512, two of AVX2, or four of NEON

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_SHUFFLE = ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _spread(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == _LANES:
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _SHUFFLE(None))


def _compile_as(lower: Callable[..., Any], gives: Any) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        type_callable(function)(lambda _: wraps(function)(lambda *kinds: gives))
        lower_builtin(function, types.VarArg(types.Any))(lower)
        return function

    return register


def _on_lanes(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *(_spread(context, builder, *x) for x in zip(signature.args, values)))

    return lower


def _on_numbers(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args)
        return emit(builder, *(context.cast(builder, *pair, types.float64) for pair in pairs))

    return lower


def _arithmetic(emit: Callable[..., Any], gives: Any = _LANES) -> Callable[[Function], Function]:
    """Compile calls to emit(builder, *lanes), with numbers spread over all lanes."""
    return _compile_as(_on_lanes(emit), gives)


def _memory(emit: Callable[..., Any], gives: Any) -> Callable[[Function], Function]:
    """Compile calls of function(array, place, ...) to emit(builder, address, ...)."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (kind, place_kind, *_), (array, place, *rest) = signature.args, values
        if (kind.dtype, kind.layout) != (types.float64, "C"):
            raise TypeError(f"Lanes lie in C-contiguous float64, not in {kind}.")
        numbers = [(place, place_kind)]
        if kind.ndim > 1:
            numbers = list(zip(cgutils.unpack_tuple(builder, place), place_kind))
        first = [context.cast(builder, *number, types.intp) for number in numbers]
        last = [*first[:-1], builder.add(first[-1], first[-1].type(LANES - 1))]
        array = context.make_array(kind)(context, builder, array)
        address, _ = (
            cgutils.get_item_pointer(
                context, builder, kind, array, each, boundscheck=context.enable_boundscheck
            )
            for each in (first, last)
        )
        return emit(builder, builder.bitcast(address, _VECTOR.as_pointer()), *rest)

    return _compile_as(lower, gives)


def _store(builder: Any, address: Any, lanes: Any) -> None:
    builder.store(lanes, address, align=8)


def _call(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *operands: Any) -> Any:
        kind = operands[0].type
        function = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(kind, [kind] * len(operands)),
            f"llvm.{name}.{f'v{LANES}' if kind == _VECTOR else ''}f64",
        )
        return builder.call(function, operands, fastmath=("nnan",))

    return emit


def _pick(builder: Any, a: Any, b: Any, if_less: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), if_less, otherwise)


def _any_less(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


def _folded(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, lanes: Any) -> Any:
        for step in (4, 2, 1):
            partners = _SHUFFLE([lane ^ step for lane in range(LANES)])
            lanes = combine(builder, lanes, builder.shuffle_vector(lanes, lanes, partners))
        return builder.extract_element(lanes, ir.IntType(32)(0))

    return emit


def _window(array: Floats, place: Place) -> Floats:
    *line, first = map(operator.index, place if isinstance(place, tuple) else [place])
    return array[tuple(line)][first : first + LANES]


@_memory(lambda builder, address: builder.load(address, align=8), _LANES)
def load(array: Floats, place: Place) -> Lanes:
    """Read from array[place] onward, along the last axis."""
    return _window(array, place).copy()


@_memory(_store, types.none)
def store(array: Floats, place: Place, lanes: Lanes) -> None:
    _window(array, place)[:] = lanes


@_arithmetic(lambda builder, lanes: lanes)
def filled(number: float) -> Lanes:
    return np.full(LANES, float(number))


@_arithmetic(_call("sqrt"))
def sqrt(lanes: Lanes) -> Lanes:
    return np.sqrt(lanes)


@_arithmetic(_call("fabs"))
def absolute(lanes: Lanes) -> Lanes:
    return np.abs(lanes)


@_arithmetic(_pick)
def where_less(a: Any, b: Any, if_less: Any, otherwise: Any) -> Lanes:
    return np.where(a < b, if_less, otherwise)


@_arithmetic(_any_less, types.boolean)
def any_less(a: Lanes, b: Lanes | float) -> bool:
    return bool((a < b).any())


@_arithmetic(_call("minnum"))
def minimum(a: Lanes, b: Lanes | float) -> Lanes:
    return np.minimum(a, b)


@_arithmetic(_call("maxnum"))
def maximum(a: Lanes, b: Lanes | float) -> Lanes:
    return np.maximum(a, b)


@_arithmetic(_folded(ir.IRBuilder.fadd), types.float64)
def total(lanes: Lanes) -> float:
    return float(lanes.sum())


@_arithmetic(_folded(_call("minnum")), types.float64)
def least(lanes: Lanes) -> float:
    return float(lanes.min())


@_arithmetic(_folded(_call("maxnum")), types.float64)
def greatest(lanes: Lanes) -> float:
    return float(lanes.max())


@_compile_as(_on_numbers(_call("minnum")), types.float64)
def smaller(a: float, b: float) -> float:
    """For `x[i] = smaller(x[i], y)`. With `min`, that becomes a masked store, which can be slow."""
    return min(a, b)


@_compile_as(_on_numbers(_call("maxnum")), types.float64)
def larger(a: float, b: float) -> float:
    return max(a, b)


def _register_operator(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    type_callable(function)(lambda _: lambda a, b: _LANES if _LANES in (a, b) else None)
    for kinds in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(function, *kinds)(_on_lanes(emit))


for _name, _emit in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _form in (_name, f"i{_name}"):
        _register_operator(getattr(operator, _form), getattr(ir.IRBuilder, _emit))
