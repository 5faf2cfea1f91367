"""Eight float32 at a time, since LLVM will not vectorise a loop over a list of neighbours by itself.

These are LLVM's own vectors, which it maps to whatever the processor has. Arrays must be contiguous.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.types.containers import StarArgTuple, UniTuple
from numba.extending import intrinsic, overload, register_model

WIDTH = 8
Lanes = Any  # `WIDTH` float32, which exist only in compiled code
# For each mask, the lanes that it has, and then the rest.
LANE_ORDERS = np.argsort(~np.arange(2**WIDTH)[:, None] >> np.arange(WIDTH) & 1, axis=1, kind="stable").astype(np.uint32)

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_FLOATS, _INDICES = ir.VectorType(_FLOAT, WIDTH), ir.VectorType(_INDEX, WIDTH)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def instruction(result: Any, *kinds: Any) -> Callable[[Callable[..., Any]], Any]:
    """Makes a function that writes LLVM's code callable from compiled code.

    Each argument is converted to its kind. One whose kind is None is an array, and comes as a pointer.
    """

    def converted(context: Any, builder: Any, value: Any, given: Any, kind: Any) -> Any:
        if kind is None:
            return context.make_array(given)(context, builder, value).data
        if kind is _LANES and given != _LANES:
            return _repeated(builder, context.cast(builder, value, given, types.float32))
        return context.cast(builder, value, given, kind)

    def define(write: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            parts = zip(cgutils.unpack_tuple(builder, values[0]), signature.args[0], kinds, strict=True)
            made = write(builder, *(converted(context, builder, *each) for each in parts))
            return context.make_tuple(builder, result, made) if isinstance(made, list) else made

        def typed(typing: Any, *given: Any) -> Any:
            return result(StarArgTuple.from_types(given)), generate

        return intrinsic(typed)

    return define


def _shuffled(builder: Any, first: Any, second: Any, *lanes: int) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INDEX, len(lanes)), list(lanes)))


def _repeated(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.Constant(ir.VectorType(value.type, WIDTH), None), value, _INDEX(0))
    return _shuffled(builder, one, one, *[0] * WIDTH)


def _pointer(builder: Any, array: Any, at: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(array, [at]), kind.as_pointer())


def _call(builder: Any, name: str, value: Any) -> Any:
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(value.type, [value.type]), name)
    return builder.call(function, [value])


def _overload(operation: Any, name: str) -> None:
    apply = instruction(_LANES, _LANES, _LANES)(lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"]))
    overload(operation, jit_options={"forceinline": True})(
        lambda a, b: (lambda a, b: apply(a, b)) if _LANES in (a, b) else None
    )


for _name in ("add", "sub", "mul"):
    _overload(getattr(operator, _name), f"f{_name}")
    _overload(getattr(operator, f"i{_name}"), f"f{_name}")
_overload(operator.truediv, "fdiv")


@instruction(_LANES, _LANES)
def lanes(builder: Any, value: Any) -> Any:
    return value


@instruction(_LANES, _LANES)
def root(builder: Any, value: Any) -> Any:
    return _call(builder, f"llvm.sqrt.v{WIDTH}f32", value)


@instruction(_LANES, _LANES, _LANES)
def larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@instruction(_LANES, _LANES, _LANES)
def smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@instruction(types.float64, _LANES)
def total(builder: Any, value: Any) -> Any:
    for half in (4, 2, 1):
        low, high = (_shuffled(builder, value, value, *range(start, start + half)) for start in (0, half))
        value = builder.fadd(low, high)
    return builder.fpext(builder.extract_element(value, _INDEX(0)), ir.DoubleType())


@instruction(_LANES, None, types.int64)
def load(builder: Any, array: Any, at: Any) -> Any:
    return builder.load(_pointer(builder, array, at, _FLOATS), align=4)


@instruction(UniTuple(_LANES, 4), None, None, types.int64)
def gather(builder: Any, table: Any, indices: Any, at: Any) -> Any:
    """The four columns of the rows `indices[at:]`. Whole rows, transposed, are quicker than gathering instructions."""
    rows = []
    for lane in range(WIDTH):
        index = builder.zext(builder.load(builder.gep(indices, [builder.add(at, at.type(lane))])), at.type)
        start = _pointer(builder, table, builder.shl(index, at.type(2)), ir.VectorType(_FLOAT, 4))
        rows.append(builder.load(start, align=4))
    a, b, c, d = (_shuffled(builder, rows[lane], rows[lane + 4], *range(WIDTH)) for lane in range(4))
    return [
        _shuffled(builder, _shuffled(builder, a, b, *paired), _shuffled(builder, c, d, *paired), *joined)
        for paired in ((0, 8, 1, 9, 4, 12, 5, 13), (2, 10, 3, 11, 6, 14, 7, 15))
        for joined in ((0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15))
    ]


@instruction(types.int64, _LANES, _LANES)
def below(builder: Any, a: Any, b: Any) -> Any:
    """A bit for each lane."""
    return builder.zext(builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(WIDTH)), ir.IntType(64))


@instruction(types.int64, None, types.int64, None, types.int64, types.uint32)
def append(builder: Any, indices: Any, at: Any, lane_orders: Any, mask: Any, first: Any) -> Any:
    """Writes `first` plus each lane of the mask, and returns where they end. It spoils a whole row's width."""
    row = builder.load(_pointer(builder, lane_orders, builder.mul(mask, mask.type(WIDTH)), _INDICES), align=4)
    builder.store(builder.add(row, _repeated(builder, first)), _pointer(builder, indices, at, _INDICES), align=4)
    return builder.add(at, builder.ctpop(mask))


@instruction(types.int64, None, types.int64, types.uint32)
def pad(builder: Any, indices: Any, at: Any, index: Any) -> Any:
    builder.store(_repeated(builder, index), _pointer(builder, indices, at, _INDICES), align=4)
    return at
