"""Quadratic problems over two-valued variables: QUBO, Ising and maximum cut."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from gpuheur.problems import inputs
from gpuheur.problems.base import Problem
from gpuheur.problems.inputs import Entries

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CANCELLATION = 1e-6
"""A float value this far below the coefficients' total has lost digits, and is summed again."""


class SpinProblem(Problem):
    """Optimise `x @ couplings @ x + linear @ x + offset`, or a cut, with each x[i] in `domain`."""

    couplings: "csr_array"
    """Strictly upper triangular, with sorted indices and no repeats or stored zeros."""
    linear: np.ndarray
    """Of the same dtype as `couplings`: int64 for integer input, otherwise float64."""
    offset: int | float
    domain: tuple[int, int] = (0, 1)
    defined_by = (
        "couplings.indptr",
        "couplings.indices",
        "couplings.data",
        "linear",
        "offset",
        "domain",
    )

    def _store(
        self, entries: Entries, couplings: "csr_array", linear: np.ndarray, offset: int | float
    ) -> None:
        dtype = np.result_type(couplings.dtype, linear.dtype)
        self.size, self.labels, self.offset = entries.size, entries.labels, offset
        self.couplings = couplings.astype(dtype, copy=False)
        self.linear = linear.astype(dtype)
        self._magnitude = inputs.magnitude(self.couplings.data) + inputs.magnitude(self.linear)
        inputs.require_room(self._magnitude, "the coefficients")

    def check(self, solution: Any) -> np.ndarray:
        x = self._as_vector(solution)
        low, high = self.domain
        wrong = (x != low) & (x != high)
        if wrong.any():
            i = wrong.argmax()
            raise ValueError(f"solution[{i}] is {x[i]}; each value must be {low} or {high}")
        return x.astype(np.int64)

    def _as_vector(self, solution: Any) -> np.ndarray:
        if isinstance(solution, Mapping):
            names = range(self.size) if self.labels is None else self.labels
            inputs.indices_of(solution, names)
            try:
                solution = [solution[name] for name in names]
            except KeyError as error:
                raise ValueError(f"the solution has no value for {error}") from None
        x = inputs.as_numbers(solution, "the solution")
        if x.shape != (self.size,):
            raise ValueError(f"a solution needs {self.size} values, but its shape is {x.shape}")
        return x

    def evaluate(self, solution: Any) -> int | float:
        x = self.check(solution)
        value = self._sum(x).item() + self.offset
        if self.linear.dtype.kind == "i" or abs(value) >= _CANCELLATION * self._magnitude:
            return value
        at_row = np.repeat(x, np.diff(self.couplings.indptr))
        pairs = self.couplings.data * self._pair(at_row, x[self.couplings.indices])
        terms = np.concatenate([pairs, self.linear * x, [float(self.offset)]])
        return math.fsum(terms[terms != 0].data)

    def _sum(self, x: np.ndarray) -> np.generic:
        return (x * (self.couplings @ x + self.linear)).sum()

    @staticmethod
    def _pair(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """What a coupling is multiplied by, given the values at its ends."""
        return a * b

    def any_solution(self) -> np.ndarray:
        return np.full(self.size, self.domain[0], dtype=np.int64)

    def labelled(self, solution: np.ndarray) -> dict[Hashable, int] | None:
        if self.labels is None:
            return None
        return dict(zip(self.labels, self.check(solution).tolist(), strict=True))

    def __repr__(self) -> str:
        sense = "maximize" if self.maximize else "minimize"
        return (
            f"<{type(self).__name__}: {self.size} variables, {self.couplings.nnz} couplings, "
            f"{self.linear.dtype}, {sense}>"
        )


class Qubo(SpinProblem):
    """Minimise x'Qx + offset over x in {0, 1}. Each stored entry of Q counts once.

    Q is a square matrix (lists, NumPy, SciPy sparse or CuPy) or a dict `{(u, v): weight}`.
    """

    def __init__(
        self,
        Q: Any,
        *,
        offset: float = 0,
        maximize: bool = False,
        labels: Iterable[Hashable] | None = None,
    ) -> None:
        entries = inputs.as_entries(Q, "Q", labels)
        upper, lower, diagonal = _split(entries, "Q")
        self.maximize = bool(maximize)
        self._store(entries, _add(upper, lower), diagonal, _as_offset(offset))


class Ising(SpinProblem):
    """Minimise s'Js + h's + offset over s in {-1, +1}. Each stored entry of J counts once.

    J is a square matrix or a dict `{(u, v): weight}`; h is a vector or a dict `{u: weight}`.
    """

    domain = (-1, 1)

    def __init__(
        self,
        J: Any,
        h: Any = None,
        *,
        offset: float = 0,
        maximize: bool = False,
        labels: Iterable[Hashable] | None = None,
    ) -> None:
        h = {} if h is None else h
        named = isinstance(h, Mapping)
        fields = inputs.as_numbers(list(h.values()) if named else h, "h")
        if fields.ndim != 1:
            raise ValueError(f"h must be a vector, but its shape is {fields.shape}")
        inputs.require_finite(fields, "h")
        entries = inputs.as_entries(J, "J", labels, also=h if named else range(len(fields)))
        if named:
            linear = np.zeros(entries.size, fields.dtype)
            linear[inputs.indices_of(h, entries.labels or range(entries.size))] = fields
        elif len(fields) == entries.size:
            linear = fields
        else:
            raise ValueError(
                f"h has {len(fields)} values, but there are {entries.size} variables; "
                "where J has labels, give h as a dict"
            )
        upper, lower, diagonal = _split(entries, "J")
        self.maximize = bool(maximize)
        constant = diagonal.sum().item()  # s[i] * s[i] is always 1
        self._store(entries, _add(upper, lower), linear, _as_offset(offset) + constant)


class MaxCut(SpinProblem):
    """Put each vertex on side 0 or 1, maximising the weight of the edges between the sides.

    The graph is a symmetric or triangular matrix, a networkx graph or a dict `{(u, v): weight}`.
    """

    maximize = True

    def __init__(self, graph: Any, *, labels: Iterable[Hashable] | None = None) -> None:
        entries = inputs.as_entries(graph, "graph", labels)
        upper, lower, diagonal = _split(entries, "graph")
        lists_edges = inputs.is_graph(graph) or inputs.is_dict(graph)
        if not upper.nnz or not lower.nnz or (lists_edges and not upper.multiply(lower).nnz):
            upper = _add(upper, lower)
        else:
            _require_mirrored(upper, lower, entries)
        self._store(entries, upper, np.zeros_like(diagonal), 0)

    def check(self, solution: Any) -> np.ndarray:
        sides = self._as_vector(solution)
        return super().check(np.maximum(sides, 0) if (np.abs(sides) == 1).all() else sides)

    def _sum(self, x: np.ndarray) -> np.generic:
        return np.where(x, self.couplings @ (1 - x), self.couplings @ x).sum()

    @staticmethod
    def _pair(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return a != b

    def __repr__(self) -> str:
        return f"<MaxCut: {self.size} vertices, {self.couplings.nnz} edges, {self.linear.dtype}>"


def _as_offset(offset: Any) -> int | float:
    if isinstance(offset, int):
        return int(offset)
    number = inputs.as_numbers(offset, "offset")
    if number.ndim:
        raise ValueError("offset must be a single number")
    inputs.require_finite(number, "offset")
    return number.item()


def _place(entries: Entries, row: int, column: int) -> str:
    names = entries.labels or range(entries.size)
    return f"[{names[row]!r}, {names[column]!r}]"


def _split(entries: Entries, name: str) -> tuple["csr_array", "csr_array", np.ndarray]:
    """The part above the diagonal, the transposed part below it, and the diagonal."""
    from scipy.sparse import csr_array

    size, rows, columns, values, _ = entries
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        k = np.isfinite(values).argmin()
        place = _place(entries, rows[k], columns[k])
        raise ValueError(f"{name}{place} is {values[k]}; it must be finite")
    # Merging repeats must not wrap. The tighter limit applies to what is left afterwards.
    inputs.require_room(inputs.magnitude(values), "the coefficients", limit=2**63)
    rows, columns = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)

    def above(i: np.ndarray, j: np.ndarray) -> "csr_array":
        chosen = i < j
        keep = slice(None) if chosen.all() else chosen
        part = csr_array((values[keep], (i[keep], j[keep])), shape=(size, size))
        part.eliminate_zeros()
        return part

    diagonal = np.zeros(size, values.dtype)
    loops = rows == columns
    np.add.at(diagonal, rows[loops], values[loops])
    return above(rows, columns), above(columns, rows), diagonal


def _add(upper: "csr_array", lower: "csr_array") -> "csr_array":
    return upper + lower if upper.nnz and lower.nnz else upper if upper.nnz else lower


def _require_mirrored(upper: "csr_array", lower: "csr_array", entries: Entries) -> None:
    gap = upper - lower
    if gap.nnz and gap.dtype.kind == "f":  # a computed matrix is symmetric only up to rounding
        gap = abs(gap) > 1e-9 * abs(upper)
    if gap.nnz:
        i, j = (int(axis[0]) for axis in gap.nonzero())
        raise ValueError(
            f"graph must be symmetric or triangular, but graph{_place(entries, i, j)} is "
            f"{upper[i, j]} and graph{_place(entries, j, i)} is {lower[i, j]}"
        )
