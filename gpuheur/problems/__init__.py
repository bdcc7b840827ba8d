"""Problems as the host sees them: validated input, exact scoring and labels."""

from gpuheur.problems.base import Problem
from gpuheur.problems.custom import Custom
from gpuheur.problems.hypotheses import Hypotheses, HypothesisSearch
from gpuheur.problems.images import ImageSearch
from gpuheur.problems.networks import Network, ShortestPath, SteinerTree, Tree
from gpuheur.problems.objectives import Bitstring, Continuous, Objective, Permutation
from gpuheur.problems.qap import Qap
from gpuheur.problems.sequences import SequenceSearch
from gpuheur.problems.spins import Ising, MaxCut, Qubo, SpinProblem
from gpuheur.problems.tsp import Tsp
from gpuheur.problems.variable_costs import VariableCostTree

__all__ = [
    "Bitstring",
    "Continuous",
    "Custom",
    "Hypotheses",
    "HypothesisSearch",
    "ImageSearch",
    "Ising",
    "MaxCut",
    "Network",
    "Objective",
    "Permutation",
    "Problem",
    "Qap",
    "Qubo",
    "SequenceSearch",
    "ShortestPath",
    "SpinProblem",
    "SteinerTree",
    "Tree",
    "Tsp",
    "VariableCostTree",
]
