"""QUBO, Ising and maximum cut in one form, so that the same model searches alike as any of them."""

from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from gpuheur.problems import MaxCut, SpinProblem

from .integers import to_integers

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FEW_TERMS = 2000
"""A model this small is quick in any type, so its floats keep all the digits there is room for."""


class SpinModel(NamedTuple):
    """Minimise biases @ x + x @ couplings @ x / 2 over x in {0, 1}, in integers."""

    couplings: "csr_array"
    """Symmetric, with a zero diagonal."""
    biases: np.ndarray
    unit: float
    domain: tuple[int, int]

    @classmethod
    def of(cls, problem: SpinProblem) -> Self:
        upper, count = problem.couplings, problem.couplings.nnz
        values = np.concatenate([upper.data, problem.linear])
        roomy = values.dtype.kind == "i" or len(values) < FEW_TERMS
        values, unit = to_integers(values, len(values), np.inf if roomy else _narrow(problem))
        if problem.maximize:
            values = -values
        upper = type(upper)((values[:count], upper.indices, upper.indptr), upper.shape)
        couplings, biases = (upper + upper.T).tocsr(), values[count:]
        if isinstance(problem, MaxCut):  # An edge is cut when x + y - 2xy is 1.
            biases = couplings.sum(axis=1)
            couplings.data *= -2
        elif problem.domain == (-1, 1):  # Put s = 2x - 1, and halve.
            biases, unit = biases - couplings.sum(axis=1), unit * 2
            couplings.data *= 2
        return cls(couplings, biases, unit, problem.domain)

    def row_sums(self, values: np.ndarray) -> np.ndarray:
        """Sum, for each variable, values that go with `couplings.data`."""
        matrix = self.couplings
        return type(matrix)((values, matrix.indices, matrix.indptr), matrix.shape).sum(axis=1)

    def field_bounds(self) -> np.ndarray:
        """The largest cost change that flipping each variable can make."""
        highest = self.biases + self.row_sums(np.maximum(self.couplings.data, 0))
        lowest = self.biases + self.row_sums(np.minimum(self.couplings.data, 0))
        return np.maximum(highest, -lowest)

    def flip_costs(self, solutions: np.ndarray) -> np.ndarray:
        x = (solutions > 0).T.astype(np.int64)
        return (1 - 2 * x) * (self.couplings @ x + self.biases[:, None])


def _narrow(problem: SpinProblem) -> float:
    """How large the largest coefficient may be for every field to fit in 32 bits."""
    sizes, linear = abs(problem.couplings), np.abs(problem.linear)
    largest = max(sizes.data.max(initial=0), linear.max())
    widest = (sizes.sum(axis=0) + sizes.sum(axis=1) + linear).max()
    return float(2**29 * (largest / widest)) if largest else 1.0
