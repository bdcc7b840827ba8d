"""The algorithms, and which one a problem gets by default."""

from gpuheur.problems import Continuous, Hypotheses, Network, Problem, SpinProblem, Tsp

from .base import Algorithm, Run, Search
from .colonies import AntColony, PheromoneAnnealing
from .genetic_annealing import GeneticAnnealing
from .population_annealing import PopulationAnnealing
from .river_formation import RiverFormation
from .simulated_annealing import SimulatedAnnealing
from .spliced_annealing import SplicedAnnealing
from .spliced_local_search import SplicedLocalSearch
from .stochastic_diffusion import StochasticDiffusion

__all__ = ["ALGORITHMS", "Algorithm", "Run", "Search", "choose"]

_KINDS: list[type[Algorithm]] = [
    SimulatedAnnealing,
    SplicedAnnealing,
    PopulationAnnealing,
    GeneticAnnealing,
    SplicedLocalSearch,
    AntColony,
    PheromoneAnnealing,
    RiverFormation,
    StochasticDiffusion,
]
ALGORITHMS = {kind.name: kind for kind in _KINDS}
_DEFAULTS: list[tuple[type, type[Algorithm]]] = [
    (SpinProblem, SplicedAnnealing),
    (Tsp, SplicedLocalSearch),
    (Continuous, GeneticAnnealing),
    (Network, RiverFormation),
    (Hypotheses, StochasticDiffusion),
    (Problem, SimulatedAnnealing),
]


def choose(problem: Problem, algorithm: Algorithm | None) -> Algorithm:
    """The given algorithm if it fits the problem, or with none given, the best that does."""
    if algorithm is None:
        return next(kind for family, kind in _DEFAULTS if isinstance(problem, family))()
    if not (isinstance(algorithm, Algorithm) and isinstance(problem, algorithm.problems)):
        fitting = [k.__name__ for k in ALGORITHMS.values() if isinstance(problem, k.problems)]
        given = type(algorithm).__name__ if isinstance(algorithm, Algorithm) else repr(algorithm)
        raise ValueError(
            f"{given} cannot solve a {type(problem).__name__}; use {'(), '.join(fitting)}()"
        )
    return algorithm
