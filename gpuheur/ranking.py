"""Solutions scored on the host, from the user's own numbers, and put in order."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .problems import Problem


class Scored(NamedTuple):
    value: int | float
    violation: float
    solution: np.ndarray

    @property
    def feasible(self) -> bool:
        return self.violation == 0


def score(problem: Problem, solution: Any) -> Scored:
    solution = problem.check(solution)
    return Scored(problem.evaluate(solution), problem.violation(solution), solution)


def ranked(problem: Problem, scored: Iterable[Scored]) -> list[Scored]:
    """Feasible ones first, then by value; equals keep their order."""
    sign = -1 if problem.maximize else 1
    return sorted(scored, key=lambda entry: (entry.violation, sign * entry.value))


def reaches(problem: Problem, entry: Scored, target: float | None) -> bool:
    if target is None or not entry.feasible:
        return False
    # A float target was usually summed in another order than our value.
    slack = 1e-12 * abs(entry.value) if isinstance(entry.value, float) else 0
    return entry.value + slack >= target if problem.maximize else entry.value - slack <= target
