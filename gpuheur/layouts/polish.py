"""A final local descent on a `Continuous` problem, with SciPy."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from gpuheur.clock import Clock, OutOfTime
from gpuheur.problems import Continuous

STEP = 1e-7
"""Of the central differences, as a share of each variable's range."""
MOST_VARIABLES = 2000
MOST_CONSTRAINED = 200
"""A gradient's memory grows with the square of the variables, and SLSQP's time with the cube."""


def polish(
    problem: Continuous,
    start: np.ndarray,
    measure: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]],
    iterations: int,
    clock: Clock,
) -> np.ndarray:
    """The best solution that the descent tries. None is outside the bounds.

    `measure` gives rows of solutions their values, to be minimised, and the costs that rank them.
    """
    from scipy.optimize import minimize

    free = (problem.low < problem.high) & ~problem.whole
    if not free.any() or problem.size > (
        MOST_CONSTRAINED if problem.constraints else MOST_VARIABLES
    ):
        return start
    low, high = problem.low[free], problem.high[free]
    best, ((first_value,), (least,)) = start, measure(start[None])
    offsets = STEP * np.vstack([np.zeros(len(low)), np.eye(len(low)), -np.eye(len(low))])

    def solutions(units: np.ndarray) -> np.ndarray:
        if clock.left <= 0 or not np.isfinite(units).all():
            raise OutOfTime
        rows = np.tile(start, (len(units), 1))
        rows[:, free] = np.clip(low + units * (high - low), low, high)
        return rows

    def value_and_gradient(unit: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal best, least
        units = np.clip(unit + offsets, 0, 1)
        values, costs = measure(rows := solutions(units))
        if costs.min() < least:
            best, least = rows[costs.argmin()], costs.min()
        values = values / (abs(first_value) or 1)
        (above, below), (right, left) = np.split(values[1:], 2), np.split(units[1:], 2)
        return values[0], (above - below) / (right - left).diagonal()

    method: dict[str, Any] = {
        "method": "L-BFGS-B",
        "options": {"maxiter": iterations, "maxcor": 40},
    }
    if problem.constraints:
        slack = {"type": "ineq", "fun": lambda unit: -problem.margins(solutions(unit[None])[0])}
        method = {"method": "SLSQP", "constraints": slack}
    origin, bounds = (start[free] - low) / (high - low), [(0, 1)] * len(low)
    with suppress(OutOfTime), np.errstate(all="ignore"):
        minimize(value_and_gradient, origin, jac=True, bounds=bounds, tol=1e-14, **method)
    return best
