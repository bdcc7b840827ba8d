"""Lane values on the CPU: a numba type that is an LLVM vector.

LLVM splits a vector over whatever registers the CPU has, so nothing rests on auto-vectorisation.
Nothing widens: an operation keeps the lanes' type, and a scalar operand is converted to it.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from cuda_kernels.primitives import LANES


class LanesType(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Lanes({element})")


@register_model(LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        element = manager.lookup(kind.element).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, LANES))


def _as_lanes(context: Any, builder: Any, value: Any, source: Any, target: LanesType) -> Any:
    """Convert a scalar or a lane value."""
    vector = context.get_value_type(target)
    if not isinstance(source, LanesType):
        scalar = context.cast(builder, value, source, target.element)
        one = builder.insert_element(vector(ir.Undefined), scalar, ir.IntType(32)(0))
        return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))
    old, new = source.element, target.element
    if old == new:
        return value
    if isinstance(new, types.Float):
        return builder.sitofp(value, vector)
    if new.bitwidth < old.bitwidth:
        return builder.trunc(value, vector)
    return (builder.sext if old.signed else builder.zext)(value, vector)


def _define(function: Any, result: Callable[[LanesType], LanesType], emit: Any) -> None:
    @type_callable(function)
    def typing(context: Any) -> Any:
        def typer(a, b):  # type: ignore[no-untyped-def]
            fits = isinstance(a, LanesType) and (b == a or isinstance(b, types.Number))
            return result(a) if fits else None

        return typer

    def lowering(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind, other = signature.args
        b = _as_lanes(context, builder, values[1], other, kind)
        return emit(builder, isinstance(kind.element, types.Float), values[0], b)

    for other in (LanesType, types.Number):
        lower_builtin(function, LanesType, other)(lowering)


def _arithmetic(name: str) -> Any:
    return lambda builder, real, a, b: getattr(builder, "f" * real + name)(a, b)


def _comparison(sign: str) -> Any:
    return lambda builder, real, a, b: (builder.fcmp_ordered if real else builder.icmp_signed)(
        sign, a, b
    )


for _name in ("add", "sub", "mul", "and_", "or_", "xor", "rshift"):
    _emit = _arithmetic("ashr" if _name == "rshift" else _name)
    _define(getattr(operator, _name), lambda kind: kind, _emit)
_define(operator.iadd, lambda kind: kind, _arithmetic("add"))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define(getattr(operator, _name), lambda _: LanesType(types.boolean), _comparison(_sign))


def _pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """The address of array[start], from the first two arguments."""
    kind = signature.args[0]
    data = context.make_array(kind)(context, builder, values[0]).data
    start = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.gep(data, [start], inbounds=True)


@intrinsic
def load(typing, array, start):  # type: ignore[no-untyped-def]
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        pointer = _pointer(context, builder, signature, values)
        return builder.load(builder.bitcast(pointer, vector.as_pointer()), align=1)

    return LanesType(array.dtype)(array, start), emit


@intrinsic
def store(typing, array, start, value):  # type: ignore[no-untyped-def]
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _as_lanes(context, builder, values[2], value, LanesType(array.dtype))
        pointer = _pointer(context, builder, signature, values)
        builder.store(vector, builder.bitcast(pointer, vector.type.as_pointer()), align=1)

    return types.none(array, start, value), emit


@intrinsic
def splat(typing, value):  # type: ignore[no-untyped-def]
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_lanes(context, builder, values[0], value, signature.return_type)

    return LanesType(types.unliteral(value))(value), emit


@intrinsic
def cast(typing, value, kind):  # type: ignore[no-untyped-def]
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_lanes(context, builder, values[0], value, signature.return_type)

    return LanesType(kind.instance_type)(value, kind), emit


@intrinsic
def where(typing, condition, yes, no):  # type: ignore[no-untyped-def]
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], values[1], _as_lanes(context, builder, values[2], no, yes))

    return yes(condition, yes, no), emit


@intrinsic
def add_where(typing, total, mask, amount):  # type: ignore[no-untyped-def]
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide_mask = _as_lanes(context, builder, values[1], mask, total)
        amounts = _as_lanes(context, builder, values[2], amount, total)
        return builder.add(values[0], builder.and_(wide_mask, amounts))

    return total(total, mask, amount), emit


@intrinsic
def ballot(typing, condition):  # type: ignore[no-untyped-def]
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(condition), emit


def _atomic(operation: str) -> Any:
    def typer(typing, array, index, value):  # type: ignore[no-untyped-def]
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            amount = context.cast(builder, values[2], value, array.dtype)
            pointer = _pointer(context, builder, signature, values)
            return builder.atomic_rmw(operation, pointer, amount, "acq_rel")

        return array.dtype(array, index, value), emit

    return intrinsic(typer)


atomic_add, atomic_min = _atomic("add"), _atomic("min")
