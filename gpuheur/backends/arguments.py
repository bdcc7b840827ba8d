"""A kernel's arguments as types and as machine words, the same on every target.

Arguments are C-contiguous arrays, Python scalars and named tuples of those. Each scalar is one
64-bit word, and an array is the words of numba's array structure.
"""

import struct
from collections.abc import Callable
from typing import Any, NamedTuple


class ArrayType(NamedTuple):
    dtype: str
    ndim: int


class TupleType(NamedTuple):
    kind: Any
    items: tuple[Any, ...]

    def __repr__(self) -> str:
        return f"{self.kind.__name__}{getattr(self.kind, '_fields', '')}{self.items}"


def flatten(value: Any, address: Callable[[Any], int], words: list[int]) -> Any:
    """Append the value's words; return its type, which with the kernel identifies the code."""
    if isinstance(value, tuple):
        return TupleType(type(value), tuple(flatten(item, address, words) for item in value))
    if isinstance(value, int):
        words.append((value + 2**63) % 2**64 - 2**63)  # A seed may use all 64 bits.
        return "int64"
    if isinstance(value, float):
        words.extend(struct.unpack("q", struct.pack("d", value)))
        return "float64"
    if not (value.ndim and value.flags.c_contiguous):
        raise TypeError("a kernel takes ints, floats, C-contiguous arrays and tuples of them")
    words.extend((0, 0, value.size, value.itemsize, address(value), *value.shape, *value.strides))
    return ArrayType(value.dtype.str, value.ndim)


def numba_type(kind: Any) -> Any:
    import numba
    import numpy as np

    if isinstance(kind, TupleType):
        return numba.types.BaseTuple.from_types([numba_type(k) for k in kind.items], kind.kind)
    if isinstance(kind, ArrayType):
        return numba.types.Array(numba.from_dtype(np.dtype(kind.dtype)), kind.ndim, "C")
    return getattr(numba.types, kind)
