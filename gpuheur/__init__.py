"""Populations of searchers, on NVIDIA GPUs and on the CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .algorithms import AntColony as AntColony
    from .algorithms import GeneticAnnealing as GeneticAnnealing
    from .algorithms import PheromoneAnnealing as PheromoneAnnealing
    from .algorithms import PopulationAnnealing as PopulationAnnealing
    from .algorithms import RiverFormation as RiverFormation
    from .algorithms import SimulatedAnnealing as SimulatedAnnealing
    from .algorithms import SplicedAnnealing as SplicedAnnealing
    from .algorithms import SplicedLocalSearch as SplicedLocalSearch
    from .algorithms import StochasticDiffusion as StochasticDiffusion
    from .api import solve as solve
    from .backends import DeviceError as DeviceError
    from .checkpoints import CheckpointError as CheckpointError
    from .formats import read as read
    from .islands.settings import Islands as Islands
    from .plots import plot as plot
    from .problems import Bitstring as Bitstring
    from .problems import Continuous as Continuous
    from .problems import Custom as Custom
    from .problems import HypothesisSearch as HypothesisSearch
    from .problems import ImageSearch as ImageSearch
    from .problems import Ising as Ising
    from .problems import MaxCut as MaxCut
    from .problems import Permutation as Permutation
    from .problems import Problem as Problem
    from .problems import Qap as Qap
    from .problems import Qubo as Qubo
    from .problems import SequenceSearch as SequenceSearch
    from .problems import ShortestPath as ShortestPath
    from .problems import SteinerTree as SteinerTree
    from .problems import Tsp as Tsp
    from .problems import VariableCostTree as VariableCostTree
    from .result import Cluster as Cluster
    from .result import ClusterLost as ClusterLost
    from .result import Interrupted as Interrupted
    from .result import Progress as Progress
    from .result import Result as Result

# Names load on first use, so that `gpuheur --help` does not wait for NumPy.
_EXPORTS = {
    "algorithms": [
        "AntColony",
        "PheromoneAnnealing",
        "SplicedLocalSearch",
        "GeneticAnnealing",
        "PopulationAnnealing",
        "SimulatedAnnealing",
        "SplicedAnnealing",
        "RiverFormation",
        "StochasticDiffusion",
    ],
    "api": ["solve"],
    "backends": ["DeviceError"],
    "checkpoints": ["CheckpointError"],
    "islands.settings": ["Islands"],
    "formats": ["read"],
    "plots": ["plot"],
    "problems": [
        "Bitstring",
        "Continuous",
        "Custom",
        "Permutation",
        "Qap",
        "Ising",
        "MaxCut",
        "Problem",
        "Qubo",
        "Tsp",
        "HypothesisSearch",
        "ImageSearch",
        "SequenceSearch",
        "ShortestPath",
        "SteinerTree",
        "VariableCostTree",
    ],
    "result": ["Cluster", "ClusterLost", "Interrupted", "Progress", "Result"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gpuheur' has no attribute {name!r}")
    return getattr(import_module(f"gpuheur.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
