"""Problems as the host sees them: validated input, exact scoring and labels."""

from gpuheur.problems.base import Problem
from gpuheur.problems.spins import Ising, MaxCut, Qubo, SpinProblem
from gpuheur.problems.tsp import Tsp

__all__ = ["Ising", "MaxCut", "Problem", "Qubo", "SpinProblem", "Tsp"]
