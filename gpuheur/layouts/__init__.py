"""Problems as arrays on a device, with the kernels that work on them."""

from gpuheur.backends import Backend
from gpuheur.problems import Custom, Objective, Problem, SpinProblem, Tsp

from .base import Layout, Needs
from .custom import CustomStates
from .objectives import Trials
from .spin_model import SpinModel
from .spin_probe import Probe
from .spin_rows import SpinRows, row_work
from .spin_tiles import SpinTiles, tile_work
from .tours import Tours

__all__ = ["Layout", "Needs", "lay_out"]

WORTH_OF_LONG_CHAINS = 3
"""Against a clock, one quick chain beats many slow ones that do this much more in all."""
FEW_SWEEPS = 2500
"""With time for fewer than this on tiles, and no help from splices, a CPU needs quicker chains."""


def lay_out(problem: Problem, backend: Backend, needs: Needs) -> Layout:
    """Each layout draws its own random numbers, so only a clock lets the device sway the choice."""
    if isinstance(problem, Tsp):
        return Tours(problem, backend, needs)
    if isinstance(problem, Objective):
        return Trials(problem, backend, needs)
    if isinstance(problem, Custom):
        return CustomStates(problem, backend, needs)
    assert isinstance(problem, SpinProblem)
    model = SpinModel.of(problem, backend.host)
    backend.clock.check()
    probe = Probe(model, backend.host)
    if needs.splices:
        return SpinTiles(model, probe, backend)
    exchanges = probe.favours_exchanges() if needs.exchanges is None else needs.exchanges
    if exchanges or needs.single_moves or _rows_are_quicker(model, needs, backend):
        return SpinRows(model, probe, backend, exchanges, needs.single_moves)
    return SpinTiles(model, probe, backend)


def _rows_are_quicker(model: SpinModel, needs: Needs, backend: Backend) -> bool:
    if needs.layout:
        return needs.layout == SpinRows.__name__
    hurried = needs.clocked and backend.clock.left * 1e9 < FEW_SWEEPS * tile_work(model)
    if hurried and backend is backend.host and needs.population is None and model.spreads():
        return True
    members = min(needs.population or SpinTiles.team_members, SpinTiles.team_members)
    worth = WORTH_OF_LONG_CHAINS if needs.clocked else 1
    return members * row_work(model) < worth * tile_work(model)
