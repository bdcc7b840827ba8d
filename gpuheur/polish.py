"""A final local descent on a `Continuous` problem, with SciPy, on the host."""

from contextlib import suppress
from typing import Any

import numpy as np

from .clock import Clock, OutOfTime
from .problems import Continuous
from .ranking import Scored, ranked, score

MOST_ITERATIONS = 100


def polish(problem: Continuous, start: Scored, clock: Clock) -> Scored:
    """The best solution that the descent tries. None is outside the bounds."""
    from scipy.optimize import minimize

    free = (problem.low < problem.high) & ~problem.whole
    low, width, best = problem.low[free], (problem.high - problem.low)[free], start
    if not (free.any() and np.isfinite(start.value)):
        return start
    scale = (-1 if problem.maximize else 1) / (abs(start.value) or 1)

    def solution(unit: np.ndarray) -> np.ndarray:
        if clock.left <= 0 or not np.isfinite(unit).all():
            raise OutOfTime
        x = start.solution.copy()
        x[free] = np.clip(low + unit * width, low, problem.high[free])
        return x

    def cost(unit: np.ndarray) -> float:
        nonlocal best
        x = solution(unit)
        value = problem.evaluate(x)
        if not best.feasible or scale * value < scale * best.value:
            best = ranked(problem, [best, score(problem, x)])[0]
        return scale * value

    limits: dict[str, Any] = {"method": "L-BFGS-B", "tol": 1e-14}
    if problem.constraints:
        slack = {"type": "ineq", "fun": lambda unit: -problem.margins(solution(unit))}
        limits = {"method": "SLSQP", "tol": 1e-12, "constraints": slack}
    with suppress(OutOfTime), np.errstate(all="ignore"):
        origin, bounds = (start.solution[free] - low) / width, [(0, 1)] * len(low)
        minimize(cost, origin, bounds=bounds, options={"maxiter": MOST_ITERATIONS}, **limits)
    return best
