"""A counting loop that costs one add and one comparison a turn.

numba's `range` keeps two 64-bit counters and divides to find its length, and NVVM simplifies none
of that. This one's items are also visibly not negative, so indexing by them needs no wraparound.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils


class _Cursor(types.SimpleIteratorType):
    def __init__(self, counter: Any) -> None:
        super().__init__(f"StridedCursor({counter})", types.int64)
        self.counter, self.start = counter, types.EphemeralPointer(counter)


class _Strided(types.SimpleIterableType):
    def __init__(self, counter: Any) -> None:
        super().__init__(f"Strided({counter})", _Cursor(counter))
        self.counter = self.start = counter


def define_loop(extending: Any, imputils: Any, counter: Any) -> Any:
    """Teach one compiler, given its modules of these names, a function like `range`.

    Its start is not negative, and its start, stop and stride are all below 2**31.
    """
    strided = type("strided", (), {})

    @extending.register_model(_Cursor)
    @extending.register_model(_Strided)
    class Model(extending.models.StructModel):
        def __init__(self, manager: Any, kind: Any) -> None:
            fields = [("start", kind.start), ("stop", kind.counter), ("stride", kind.counter)]
            super().__init__(manager, kind, fields)

    extending.type_callable(strided)(lambda context: lambda start, stop, stride: _Strided(counter))
    extending.lower_builtin(strided, types.Any, types.Any, types.Any)(_create)
    extending.lower_builtin("getiter", _Strided)(_begin)
    step = imputils.iternext_impl(imputils.RefType.UNTRACKED)(_next)
    extending.lower_builtin("iternext", _Cursor)(step)
    return strided


def _create(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    counter, pairs = signature.return_type.counter, zip(values, signature.args, strict=True)
    start, stop, stride = (context.cast(builder, value, kind, counter) for value, kind in pairs)
    start = builder.and_(start, start.type(2**31 - 1))
    return cgutils.make_anonymous_struct(builder, [start, stop, stride])


def _begin(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    start, stop, stride = cgutils.unpack_tuple(builder, values[0], 3)
    counter = cgutils.alloca_once_value(builder, start)
    return cgutils.make_anonymous_struct(builder, [counter, stop, stride])


def _next(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    counter, stop, stride = cgutils.unpack_tuple(builder, values[0], 3)
    item = builder.load(counter)
    result.set_valid(builder.icmp_signed("<", item, stop))
    result.yield_(builder.zext(item, ir.IntType(64)))
    builder.store(builder.add(item, stride, flags=["nsw"]), counter)
