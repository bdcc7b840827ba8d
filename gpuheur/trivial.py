"""Answers that take no search."""

from contextlib import suppress
from itertools import permutations, product

import numpy as np

from .layouts.candidates import spatial_order
from .problems import Network, Permutation, Problem, Qap, SpinProblem, Tsp

TINY = 3


def evident_solutions(problem: Problem, only_best: bool) -> list[np.ndarray]:
    """A few solutions among which is an optimum; none if the problem should be searched.

    Unless `only_best` is wanted, a search runs wherever it can, to give its own sample of states.
    """
    if problem.size == 0:
        return [problem.any_solution()]
    if isinstance(problem, Permutation | Qap) and problem.size == 1:
        return [problem.any_solution()]
    if isinstance(problem, Network) and not problem.sources.size:
        return [problem.any_solution()]
    if isinstance(problem, Tsp):
        return _tours(problem, only_best)
    if isinstance(problem, SpinProblem) and only_best:
        if not problem.couplings.nnz:
            low, high = problem.domain
            gains = problem.linear > 0 if problem.maximize else problem.linear < 0
            return [np.where(gains, high, low)]
        if problem.size <= TINY:
            return list(np.array(list(product(problem.domain, repeat=problem.size))))
    return []


def stopgap(problem: Problem) -> np.ndarray:
    """The answer when set-up is cut short."""
    if isinstance(problem, Tsp) and problem.points is not None:
        order = spatial_order(problem.points)
        if problem.closed and problem.is_feasible(order):
            return order
    return problem.any_solution()


def _tours(problem: Tsp, only_best: bool) -> list[np.ndarray]:
    if problem.size <= TINY:
        routes = set()
        for order in permutations(range(problem.size)):
            with suppress(ValueError):  # It has the wrong ends.
                routes.add(tuple(problem.check(np.array(order))))
        return [np.array(route) for route in sorted(routes)]
    return [problem.any_solution()] if only_best and _all_equal(problem) else []


def _all_equal(problem: Tsp) -> bool:
    if problem.matrix is None:
        return not np.ptp(np.asarray(problem.points), axis=0).any()
    cost = problem.matrix[0, 1]
    return all((np.delete(row, city) == cost).all() for city, row in enumerate(problem.matrix))
