"""Problems as the host sees them: validated input, exact scoring and labels."""

from gpuheur.problems.base import Problem
from gpuheur.problems.custom import Custom
from gpuheur.problems.objectives import Bitstring, Continuous, Objective, Permutation
from gpuheur.problems.qap import Qap
from gpuheur.problems.spins import Ising, MaxCut, Qubo, SpinProblem
from gpuheur.problems.tsp import Tsp

__all__ = [
    "Bitstring",
    "Continuous",
    "Custom",
    "Ising",
    "MaxCut",
    "Objective",
    "Permutation",
    "Problem",
    "Qap",
    "Qubo",
    "SpinProblem",
    "Tsp",
]
