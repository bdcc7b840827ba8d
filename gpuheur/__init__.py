"""Populations of searchers, on NVIDIA GPUs and on the CPU."""

from .algorithms import SimulatedAnnealing
from .backends import DeviceError
from .formats import read
from .problems import Ising, MaxCut, Problem, Qubo, Tsp
from .result import Interrupted, Progress, Result
from .solve import solve

__all__ = [
    "DeviceError",
    "Interrupted",
    "Ising",
    "MaxCut",
    "Problem",
    "Progress",
    "Qubo",
    "Result",
    "SimulatedAnnealing",
    "Tsp",
    "read",
    "solve",
]
