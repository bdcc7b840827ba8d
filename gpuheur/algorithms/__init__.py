"""The algorithms, and which one a problem gets by default."""

from gpuheur.problems import Problem

from .base import Algorithm, Run, Search
from .simulated_annealing import SimulatedAnnealing

__all__ = ["ALGORITHMS", "Algorithm", "Run", "Search", "SimulatedAnnealing", "choose"]

ALGORITHMS: dict[str, type[Algorithm]] = {kind.name: kind for kind in (SimulatedAnnealing,)}


def choose(problem: Problem, algorithm: Algorithm | None) -> Algorithm:
    """The given algorithm if it fits the problem, or with none given, the best that does."""
    if algorithm is None:
        return SimulatedAnnealing()
    if not (isinstance(algorithm, Algorithm) and isinstance(problem, algorithm.problems)):
        fitting = [k.__name__ for k in ALGORITHMS.values() if isinstance(problem, k.problems)]
        given = type(algorithm).__name__ if isinstance(algorithm, Algorithm) else repr(algorithm)
        raise ValueError(
            f"{given} cannot solve a {type(problem).__name__}; use {'(), '.join(fitting)}()"
        )
    return algorithm
