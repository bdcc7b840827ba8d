"""Users' arrays, dicts and graphs, turned into int64 or float64 NumPy arrays."""

import numbers
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

EXACT_LIMIT = 2**62
"""Integer costs stay below this, so that the difference of any two fits in 64 bits."""


class Labels(tuple[Hashable, ...]):
    """Names that are known to be distinct, and need not be hashed again."""


class Entries(NamedTuple):
    """The stored entries of a square matrix. A position may repeat."""

    size: int
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    labels: Labels | None


def is_graph(data: Any) -> bool:
    return hasattr(data, "is_directed") and hasattr(data, "edges")


def is_sparse(data: Any) -> bool:
    return hasattr(data, "tocoo")


def is_dict(data: Any) -> bool:
    return isinstance(data, Mapping) and not is_sparse(data)  # SciPy's DOK format is a dict too


def on_host(data: Any) -> Any:
    """Copy a CuPy array, dense or sparse, to the host. Anything else is returned as it is."""
    on_gpu = type(data).__module__.startswith("cupy") or hasattr(data, "__cuda_array_interface__")
    return data.get() if on_gpu and hasattr(data, "get") else data


def as_array(data: Any, name: str) -> np.ndarray:
    """`data` as an array of its own dtype, which may share the caller's memory."""
    if np.ma.is_masked(data):
        raise ValueError(f"{name} has masked entries; fill them first")
    try:
        array = np.asarray(on_host(data))
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths") from None
    # NumPy turns a list of integers into floats if no one integer type holds them all.
    if isinstance(data, list | tuple) and array.dtype.kind == "f":
        large = (np.abs(array) >= np.float64(2**53)) & np.isfinite(array)
        if large.any():
            return np.array(data, dtype=object)
    return array


def as_numbers(data: Any, name: str) -> np.ndarray:
    """`data` as int64 if its type is integer, or else as float64. It may share memory."""
    array = as_array(data, name)
    kind = array.dtype.kind
    if kind == "O" and all(isinstance(item, numbers.Integral | np.bool_) for item in array.flat):
        kind = "u"
    elif kind == "O" and all(isinstance(item, numbers.Real | np.bool_) for item in array.flat):
        kind = "f"
    if kind not in "biuf":
        found = f"{array.dtype.name} values" if array.ndim else repr(data)[:60]
        raise ValueError(f"{name} must hold real numbers, not {found}")
    if kind == "u" and array.size and max(int(array.max()), -int(array.min())) >= 2**63:
        raise ValueError(f"{name} holds an integer too large for 64 bits; scale it, or use floats")
    return array.astype(np.float64 if kind == "f" and array.size else np.int64, copy=False)


def require_finite(array: np.ndarray, name: str) -> None:
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(array))[0].tolist()
        raise ValueError(f"{name}{place or ''} is {array[tuple(place)]}; it must be finite")


def square_size(shape: tuple[int, ...], name: str) -> int:
    if shape != (0,) and (len(shape) != 2 or shape[0] != shape[1]):
        raise ValueError(f"{name} must be a square matrix, but its shape is {shape}")
    return shape[0]


def magnitude(values: np.ndarray) -> int | float:
    """The sum of absolute values: exact for integers wherever it nears 64 bits."""
    with np.errstate(over="ignore"):
        total = float(np.abs(values, dtype=np.float64).sum())
    if values.dtype.kind == "f":
        return total
    return int(total) if total < EXACT_LIMIT / 2 else sum(map(abs, values.ravel().tolist()))


def require_room(total: int | float, what: str, limit: int = EXACT_LIMIT) -> None:
    """Refuse costs whose sums could wrap (integers) or overflow (floats)."""
    if isinstance(total, int) and total >= limit:
        raise ValueError(
            f"{what} can add up to {total:.3g}, too large for exact 64-bit sums "
            "(the limit is 2**62); scale them down, or use floats"
        )
    if not total < 1e300:
        raise ValueError(f"{what} are too large to add up as floats; scale them down")


def as_labels(labels: Iterable[Hashable] | None, size: int | None = None) -> Any:
    """Labels, None, or a range of consecutive numbers, which takes no memory."""
    if labels is None or (isinstance(labels, range) and (labels.step, len(labels)) == (1, size)):
        return labels
    names = Labels(labels.tolist() if isinstance(labels, np.ndarray) else labels)
    if size is not None and len(names) != size:
        raise ValueError(f"there are {len(names)} labels for a problem of size {size}")
    try:
        distinct = len(names if isinstance(labels, Labels) else set(names))
    except TypeError as error:
        raise ValueError(f"labels must be hashable: {error}") from None
    if distinct < len(names):
        raise ValueError(f"the label {Counter(names).most_common(1)[0][0]!r} is used twice")
    return names


def indices_of(keys: Iterable[Hashable], labels: Iterable[Hashable]) -> np.ndarray:
    index = {label: i for i, label in enumerate(labels)}
    try:
        return np.fromiter(map(index.__getitem__, keys), np.int64)
    except KeyError as error:
        raise ValueError(f"{error} is not one of the problem's labels") from None


def as_entries(
    data: Any,
    name: str,
    labels: Iterable[Hashable] | None,
    also: Iterable[Hashable] = (),
    weight: str = "weight",
) -> Entries:
    """Read a matrix, a dict keyed by pairs, or a graph. `also` adds labels to a dict's own."""
    data = on_host(data)
    if is_graph(data):
        edges = list(data.edges(data=weight, default=1))
        return _from_edges(edges, name, as_labels(labels), [*data.nodes, *also])
    if is_dict(data):
        for key in data:
            if not isinstance(key, tuple) or len(key) != 2:
                raise ValueError(f"the keys of {name} must be pairs (u, v), not {key!r}")
        edges = [(u, v, weight) for (u, v), weight in data.items()]
        nodes = [node for pair in data for node in pair]
        return _from_edges(edges, name, as_labels(labels), [*nodes, *also])
    if is_sparse(data):
        size = square_size(data.shape, name)
        stored = data.tocoo()
        rows, columns, values = stored.row, stored.col, stored.data
    else:
        dense = as_array(data, name)
        size = square_size(dense.shape, name)
        if dense.dtype.kind not in "biuf":
            dense = as_numbers(dense, name)
        dense = dense.reshape(size, size)
        present = dense != 0
        index = np.arange(size, dtype=np.int32)
        rows = np.repeat(index, present.sum(axis=1))
        columns = np.broadcast_to(index, dense.shape)[present]
        values = dense[present]
    return Entries(size, rows, columns, as_numbers(values, name), as_labels(labels, size))


def _from_edges(
    edges: list[tuple[Hashable, Hashable, Any]], name: str, labels: Labels | None, nodes: list[Any]
) -> Entries:
    if labels is None:
        distinct = dict.fromkeys(nodes)
        try:
            labels = Labels(sorted(distinct))  # so that keys 0..n-1 are their own indices
        except TypeError:
            labels = Labels(distinct)
    ends = indices_of((node for edge in edges for node in edge[:2]), labels)
    values = as_numbers([edge[2] for edge in edges], name)
    if values.ndim != 1:
        raise ValueError(f"each entry of {name} must be a single number")
    return Entries(len(labels), ends[::2], ends[1::2], values, labels)
