"""Problems as arrays on a device, with the kernels that work on them."""

from gpuheur.backends import Backend
from gpuheur.problems import Problem, SpinProblem, Tsp

from .base import Layout
from .spin_model import SpinModel
from .spin_tiles import SpinTiles
from .tours import Tours

__all__ = ["Layout", "lay_out"]


def lay_out(problem: Problem, backend: Backend) -> Layout:
    if isinstance(problem, SpinProblem):
        return SpinTiles(SpinModel.of(problem), backend)
    if isinstance(problem, Tsp):
        return Tours(problem, backend)
    raise ValueError(f"gpuheur cannot search a {type(problem).__name__}")
