"""A counting loop that costs a GPU one 32-bit add and one comparison a turn.

numba's `range` keeps two 64-bit counters and divides to find its length, and NVVM simplifies none
of that. This one's items are also visibly not negative, so indexing by them needs no wraparound.
"""

from typing import Any

from llvmlite import ir
from numba.cuda import cgutils, types
from numba.cuda.core.imputils import RefType, iternext_impl
from numba.cuda.extending import lower_builtin, models, register_model, type_callable

span: Any = type("span", (), {})
"""range(start, stop, stride), where start is not negative and all three are below 2**31."""


class _Cursor(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("SpanCursor", types.int64)


class _Span(types.SimpleIterableType):
    def __init__(self) -> None:
        super().__init__("Span", _Cursor())


@register_model(_Cursor)
@register_model(_Span)
class _Model(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        start = types.int32 if isinstance(kind, _Span) else types.EphemeralPointer(types.int32)
        fields = [("start", start), ("stop", types.int32), ("stride", types.int32)]
        super().__init__(manager, kind, fields)


@type_callable(span)
def _typing(context: Any) -> Any:
    return lambda start, stop, stride: _Span()


@lower_builtin(span, types.Integer, types.Integer, types.Integer)
def _create(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    pairs = zip(values, signature.args, strict=True)
    narrow = [context.cast(builder, value, kind, types.int32) for value, kind in pairs]
    return cgutils.make_anonymous_struct(builder, narrow)


@lower_builtin("getiter", _Span)
def _begin(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    start, stop, stride = cgutils.unpack_tuple(builder, values[0], 3)
    counter = cgutils.alloca_once_value(builder, start)
    return cgutils.make_anonymous_struct(builder, [counter, stop, stride])


@lower_builtin("iternext", _Cursor)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    counter, stop, stride = cgutils.unpack_tuple(builder, values[0], 3)
    item = builder.load(counter)
    result.set_valid(builder.icmp_signed("<", item, stop))
    result.yield_(builder.zext(item, ir.IntType(64)))
    builder.store(builder.add(item, stride, flags=["nsw"]), counter)
