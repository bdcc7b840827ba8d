"""QUBO, Ising and maximum cut in one form, so that the same model searches alike as any of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from cuda_kernels.graphs import mirror_rows
from gpuheur.backends import Backend, link
from gpuheur.problems import MaxCut, SpinProblem

from .integers import to_integers

MOST_VARIABLES, MOST_COUPLINGS = 60_000_000, 1_000_000_000
"""Kernels index a tile of 32 replicas, and both copies of the couplings, with 31 bits."""
FEW_TERMS = 500
"""A model this small is quick in any type, so its floats keep all the digits there is room for."""


@dataclass(frozen=True)
class SpinModel:
    """Minimise biases @ x + x @ W @ x / 2 over x in {0, 1}, in integers.

    W is symmetric with a zero diagonal, and is stored by rows.
    """

    starts: np.ndarray
    neighbours: np.ndarray
    weights: np.ndarray
    biases: np.ndarray
    unit: float
    domain: tuple[int, int]

    @classmethod
    def of(cls, problem: SpinProblem, host: Backend) -> Self:
        upper, size = problem.couplings, problem.size
        if size > MOST_VARIABLES or upper.nnz > MOST_COUPLINGS:
            raise ValueError(
                f"the limit is {MOST_VARIABLES:,} variables and {MOST_COUPLINGS:,} couplings"
            )
        values, count, narrow = np.concatenate([upper.data, problem.linear]), upper.nnz, np.inf
        if values.dtype.kind == "f" and len(values) > FEW_TERMS and values.any():
            sizes = np.abs(values)  # Try to leave every field within 32 bits.
            fields = _row_sums(upper.indptr, sizes[:count]) + sizes[count:]
            fields += np.bincount(upper.indices, sizes[:count], size)
            narrow = 2**29 * float(sizes.max() / fields.max())
        values, unit = to_integers(values, 2 * len(values), narrow)
        if problem.maximize:
            np.negative(values, out=values)
        starts = upper.indptr.astype(np.uint32)
        triangle = starts.copy(), upper.indices.astype(np.uint32), values[:count]
        starts[1:] += np.bincount(upper.indices, minlength=size).cumsum(dtype=np.uint32)
        neighbours, weights = np.empty(2 * count, np.uint32), np.empty(2 * count, np.int64)
        host.launch(link(mirror_rows), 1, triangle, starts[:-1].copy(), neighbours, weights)
        biases = values[count:].copy()
        if isinstance(problem, MaxCut):  # An edge is cut when x + y - 2xy is 1.
            biases = _row_sums(starts, weights)
            weights *= -2
        elif problem.domain == (-1, 1):  # Put s = 2x - 1, and halve.
            biases, unit = biases - _row_sums(starts, weights), unit * 2
            weights *= 2
        return cls(starts, neighbours, weights, biases, unit, problem.domain)

    @cached_property
    def degrees(self) -> np.ndarray:
        return np.diff(self.starts).astype(np.int64)

    @cached_property
    def heaviest(self) -> int:
        return int(max(self.weights.max(initial=1), -self.weights.min(initial=0)))

    @cached_property
    def middle_fields(self) -> np.ndarray:
        """Twice each variable's field when all the others are 1/2."""
        return 2 * self.biases + _row_sums(self.starts, self.weights)

    @cached_property
    def field_bounds(self) -> np.ndarray:
        """The largest cost change that flipping each variable can make."""
        return (np.abs(self.middle_fields) + _row_sums(self.starts, np.abs(self.weights))) // 2

    @cached_property
    def widest_field(self) -> int:
        return int(self.field_bounds.max())

    def spreads(self) -> bool:
        """Whether neighbourhoods grow as in a random graph, where differences form one piece."""
        seen = frontier = np.array([self.degrees.argmax()])
        for _ in range(12):
            rows = [self.neighbours[self.starts[i] : self.starts[i + 1]] for i in frontier]
            frontier = np.setdiff1d(np.concatenate([seen[:0], *rows]), seen)
            if len(seen := np.append(seen, frontier)) > 3000:
                return True
        return False

    def decode(self, masks: np.ndarray) -> np.ndarray:
        return np.where(masks, self.domain[1], self.domain[0])


def _row_sums(starts: np.ndarray, values: np.ndarray) -> np.ndarray:
    sums, filled = np.zeros(len(starts) - 1, values.dtype), starts[1:] > starts[:-1]
    sums[filled] = np.add.reduceat(values, starts[:-1][filled])
    return sums
