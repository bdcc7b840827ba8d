"""A problem that is the user's own state, move and cost change."""

import math
from typing import Any

import numpy as np

from gpuheur.problems import inputs
from gpuheur.problems.base import Problem
from gpuheur.problems.objectives import Function, as_vector, call, require_function


class Custom(Problem):
    """Minimise `cost(state)` by the moves that `propose` makes.

    Each function takes `data` as its last argument, if that is given.

    Parameters
    ----------
    initial
        A state, which is a one-dimensional array, or a function from a NumPy Generator to one.
    cost
        `cost(state)` is the full cost.
    propose
        `propose(state, random)` returns a move, as a number or a tuple, and changes nothing.
        `random` is a tuple of six numbers, each uniform on (0, 1).
    delta
        `delta(state, move)` is the change in cost that the move would make; infinity refuses it.
    apply
        `apply(state, move)` makes the move, in place.
    """

    defined_by: tuple[str, ...] = ("data",)
    probed = True

    def __init__(
        self,
        *,
        initial: Any,
        cost: Function,
        propose: Function,
        delta: Function,
        apply: Function,
        data: Any = None,
        maximize: bool = False,
    ) -> None:
        given = {"cost": cost, "propose": propose, "delta": delta, "apply": apply}
        self.functions = {name: require_function(name, item) for name, item in given.items()}
        self.data, self.maximize = data, bool(maximize)
        self._initial = initial if callable(initial) else inputs.as_array(initial, "initial").copy()
        state = self.starts(1, 0)[0]
        if state.ndim != 1 or state.dtype.kind not in "biuf":
            raise ValueError(
                f"a state must be a 1-D array of numbers, not {state.dtype} of shape {state.shape}"
            )
        self.size, self.dtype = len(state), state.dtype

    def starts(self, count: int, seed: int) -> np.ndarray:
        """A starting state for each of `count` members, or one for all."""
        if not callable(self._initial):
            return self._initial[None].copy()
        random, data = np.random.default_rng(seed), [] if self.data is None else [self.data]
        return np.array([self._initial(random, *data) for _ in range(count)])

    def check(self, solution: Any) -> np.ndarray:
        given = as_vector(solution, self.size)
        inputs.require_finite(given, "the state")
        state = given.astype(self.dtype)
        if self.dtype.kind != "f" and (state != given).any():
            raise ValueError(f"the state has a value that {self.dtype} cannot hold")
        return state

    def evaluate(self, solution: Any) -> int | float:
        value = np.asarray(call(self.functions["cost"], self.data, self.check(solution))).item()
        return (-math.inf if self.maximize else math.inf) if value != value else value

    def any_solution(self) -> np.ndarray:
        return self.starts(1, 0)[0]

    def __repr__(self) -> str:
        sense = "maximize" if self.maximize else "minimize"
        return f"<{type(self).__name__}: a state of {self.size} {self.dtype}, {sense}>"
