"""Problems that are a user's function of a whole solution."""

import math
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

import numpy as np

from gpuheur.problems import inputs
from gpuheur.problems.base import Problem
from gpuheur.validation import one_of, real, whole

MOST_VARIABLES = 10**7
MUTATIONS = ("adaptive", "uniform", "non-uniform")
Function = Callable[..., Any]


def call(function: Function, data: Any, *arguments: Any) -> Any:
    """Call a user's function in Python. Arithmetic faults give NaN, as they do in compiled code."""
    try:
        with np.errstate(all="ignore"):
            return function(*arguments) if data is None else function(*arguments, data)
    except (ZeroDivisionError, OverflowError):
        return math.nan
    except ValueError as error:
        if str(error).startswith(("math domain error", "expected a")):
            return math.nan
        raise


def require_function(name: str, function: Any) -> Function:
    if not callable(function):
        raise ValueError(f"{name} must be a function, not {function!r}")
    return function


def as_permutation(solution: Any, size: int) -> np.ndarray:
    order = as_vector(solution, size)
    if not np.array_equal(np.sort(order), np.arange(size)):
        raise ValueError(f"a solution must hold each of 0 to {size - 1} once")
    return order.astype(np.int64)


def as_vector(solution: Any, size: int) -> np.ndarray:
    x = inputs.as_numbers(solution, "the solution")
    if x.shape != (size,):
        raise ValueError(f"a solution needs {size} values, but its shape is {x.shape}")
    return x


class Objective(Problem):
    """Minimise `objective(x)`, or `objective(x, data)`, while each constraint is at most 0."""

    defined_by: tuple[str, ...] = ("data", "__class__.__name__")
    probed = True

    def __init__(
        self,
        objective: Function,
        n: int,
        *,
        data: Any = None,
        maximize: bool = False,
        constraints: Function | Iterable[Function] = (),
        vectorized: bool | str = False,
    ) -> None:
        self.objective, self.data = require_function("the objective", objective), data
        self.size, self.maximize = whole("n", n, most=MOST_VARIABLES), bool(maximize)
        listed = [constraints] if callable(constraints) else constraints
        self.constraints = tuple(require_function("a constraint", item) for item in listed)
        if vectorized not in (False, True, "cupy"):
            raise ValueError(f'vectorized must be False, True or "cupy", not {vectorized!r}')
        self.vectorized = vectorized

    def _apply(self, function: Function, x: np.ndarray) -> np.ndarray:
        """The function's value at one solution, which gets a copy in case it writes to it."""
        if self.vectorized:
            return np.asarray(call(function, self.data, x[None].copy()))[0]
        return np.asarray(call(function, self.data, x.copy()))

    def evaluate(self, solution: Any) -> int | float:
        """NaN counts as the worst value that there is."""
        value = self._apply(self.objective, self.check(solution))
        if value.size != 1 or value.dtype.kind not in "biuf":
            raise ValueError(f"the objective must return one real number, not {value!r}")
        return (-math.inf if self.maximize else math.inf) if np.isnan(value) else value.item() + 0

    def violations(self, solution: Any) -> np.ndarray:
        """How far each constraint is above 0. One that gives several values has their sum."""
        x = self.check(solution)
        amounts = [np.maximum(self._apply(item, x), 0).sum() for item in self.constraints]
        return np.nan_to_num(np.array(amounts, np.float64), nan=math.inf, posinf=math.inf)

    def margins(self, x: np.ndarray) -> np.ndarray:
        """Every value of every constraint."""
        return np.concatenate([self._apply(item, x).ravel() for item in self.constraints])

    def violation(self, solution: Any) -> float:
        undefined = self.evaluate(solution) == (-math.inf if self.maximize else math.inf)
        return math.inf if undefined else float(self.violations(solution).sum())

    def is_feasible(self, solution: Any) -> bool:
        return self.violation(solution) == 0

    def details(self, solution: np.ndarray) -> dict[str, Any]:
        return {"violations": self.violations(solution)} if self.constraints else {}

    def __repr__(self) -> str:
        name = getattr(self.objective, "__name__", type(self.objective).__name__)
        sense = "maximize" if self.maximize else "minimize"
        return f"<{type(self).__name__}: {self.size} variables, {sense} {name}>"


class Bitstring(Objective):
    """x is an int64 array of n zeros and ones."""

    def check(self, solution: Any) -> np.ndarray:
        x = as_vector(solution, self.size)
        if not ((x == 0) | (x == 1)).all():
            raise ValueError("each value of a solution must be 0 or 1")
        return x.astype(np.int64)

    def any_solution(self) -> np.ndarray:
        return np.zeros(self.size, np.int64)


class Permutation(Objective):
    """x is an int64 array that holds each of 0 to n - 1 once."""

    def check(self, solution: Any) -> np.ndarray:
        return as_permutation(solution, self.size)

    def any_solution(self) -> np.ndarray:
        return np.arange(self.size)


class Continuous(Objective):
    """x is a float64 array within `bounds`: a (low, high) pair for each variable, or SciPy's
    Bounds.

    `integrality` marks the variables that must be whole. `mutation` is "adaptive", "uniform" or
    "non-uniform", whose steps shrink over the budget, the sooner the larger its `exponent`.
    `polish` ends the run with a local descent.
    """

    defined_by = "data", "low", "high", "whole", "mutation", "exponent"

    def __init__(
        self,
        objective: Function,
        bounds: Any,
        *,
        integrality: Any = None,
        mutation: str = "adaptive",
        exponent: float = 5.0,
        polish: bool = True,
        **options: Any,
    ) -> None:
        if hasattr(bounds, "lb"):
            bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
        box = inputs.as_numbers(bounds, "bounds").astype(np.float64)
        if box.size and (box.ndim != 2 or box.shape[1] != 2):
            raise ValueError(
                f"bounds must be a (low, high) pair for each variable, not {box.shape}"
            )
        inputs.require_finite(box, "bounds")
        super().__init__(objective, len(box), **options)
        marks = np.asarray(False if integrality is None else integrality, bool)
        if marks.shape not in ((), (1,), (self.size,)):
            raise ValueError(f"integrality needs {self.size} values, not {marks.shape}")
        self.whole, (low, high) = np.broadcast_to(marks, self.size), box.reshape(-1, 2).T
        self.low = np.where(self.whole, np.ceil(low), low)
        self.high = np.where(self.whole, np.floor(high), high)
        if (empty := (self.low > self.high) | (np.maximum(-low, high) > 1e300)).any():
            i = empty.argmax()
            raise ValueError(f"bounds[{i}] is ({low[i]}, {high[i]}), which is empty or past 1e300")
        one_of("mutation", mutation, MUTATIONS)
        self.mutation, self.exponent, self.polish = mutation, real("exponent", exponent), polish
        if polish:
            import_module("scipy.optimize")  # Now, and not at the end of a short time limit.

    def check(self, solution: Any) -> np.ndarray:
        x = as_vector(solution, self.size).astype(np.float64)
        valid = (self.low <= x) & (x <= self.high) & ~(self.whole & (x != np.floor(x)))
        if not valid.all():
            i = valid.argmin()
            kind = "a whole number" if self.whole[i] else "a number"
            raise ValueError(
                f"solution[{i}] is {x[i]}, not {kind} from {self.low[i]} to {self.high[i]}"
            )
        return x

    def any_solution(self) -> np.ndarray:
        middle = self.low + (self.high - self.low) / 2
        return np.where(self.whole, np.floor(middle), middle)
