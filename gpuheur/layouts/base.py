"""What algorithms need from a problem on a device."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cuda_kernels.members import Members, Sweeps
from cuda_kernels.resampling import gather
from gpuheur.backends import Backend, DeviceArray, Kernel, link


class Needs(NamedTuple):
    """What an algorithm asks of a layout. Each kind of problem heeds what applies to it."""

    population: int | None = None
    single_moves: bool = False
    """Moves come one at a time and at random, not in sweeps."""
    exchanges: bool | None = False
    """Spins flip in pairs as well. None leaves it to the model."""
    clocked: bool = False
    """The budget is time alone, so quicker chains are longer ones."""
    splices: bool = False
    candidates: int | None = None
    """How many near cities each city has, where annealing's number will not do."""
    reduced: bool = False
    """Only whole tours' costs matter, so single edges' may be changed to guide a search."""
    equilibrium: bool = False
    """Starts are uniformly random and proposals symmetric, where the size allows."""
    layout: str = ""
    """The name of the one to use, where there is a choice."""


class Breeding(NamedTuple):
    """A problem's side of genetic annealing."""

    operations: dict[str, Callable[..., Any]]
    plan_items: tuple[int, int]
    """The int32s that a member needs to plan a mutation, and a splice."""
    pass_work: float
    """Roughly the nanoseconds for one member's mutant."""
    splices: float
    """The share of passes that should splice."""
    heat: float
    """1 - C times the number of steps that it takes to freeze."""
    enough_steps: int
    members: int = 32
    opening: Callable[[Members, DeviceArray], Callable[[], bool]] | None = None
    """Given the members and their mutation plans, makes the search's `prepare`."""


class Layout(ABC):
    """A problem on a device. Costs there are to be minimised."""

    backend: Backend
    problem: Any
    """The named tuple that the kernels get."""
    size: int
    unit: float
    """What a cost change of 1 on the device is worth in the problem's own terms."""
    cost_type: type = np.int64
    cost_range: int
    """No two integer costs differ by more."""
    log_states: float | None = None
    """The logarithm of the number of solutions, if chains sample them by Boltzmann's law."""
    countable = True
    """False where `log_states` is only a reference, as for real numbers."""
    exchanges = False
    called = False
    """The host judges every move, so a launch makes a single proposal for each member."""
    polishes = False
    ticks_per_sweep = 1
    members_a_slot = 1
    """How many teams' members a slot of the device takes, where a member needs only a thread."""
    team_members: int = 1
    """Members come in teams of this many; a population is padded to whole teams."""
    team_warps: int | None = None
    member_bytes: int
    sweep_work: float
    """Roughly the nanoseconds that a CPU core takes over one sweep of one team."""
    enough_sweeps: int
    """Beyond about this many sweeps, more chains gain more than longer ones."""
    melting: float
    """The temperature at which a good solution melts, as a multiple of a typical sampled change."""
    freezing: float
    """The one at which it is frozen, as a multiple of a small sampled change."""

    @abstractmethod
    def populate(self, count: int, seed: int, initial: np.ndarray | None) -> Members:
        """Measured members: drawn at random, or the rows of `initial` repeated."""

    @abstractmethod
    def anneal(self, members: Members, sweeps: Sweeps) -> None: ...

    @abstractmethod
    def solutions(self, states: DeviceArray, chosen: np.ndarray) -> np.ndarray:
        """The chosen members' states on the host, a row each, in the problem's own form."""

    @abstractmethod
    def sample_changes(self) -> np.ndarray:
        """Cost changes of moves away from good solutions; the same on every device."""

    def breeding(self, splice: str | None, local_search: bool) -> Breeding:
        """Offered where `Needs.single_moves` was set."""
        raise NotImplementedError

    def polished(self, solution: np.ndarray) -> np.ndarray:
        """Where `polishes` is set, the end of a local descent from the solution."""
        raise NotImplementedError

    def pace(self, steps: int | None) -> None:  # noqa: B027
        """Told the run's length before each launch, for moves that depend on how much is spent."""

    def launch(self, kernel: Kernel, teams: int, members: Members, *arguments: Any) -> None:
        self.backend.launch(kernel, teams, self.problem, members, *arguments)

    def teams(self, count: int) -> int:
        return -(-count // self.team_members)

    def gather(self, source: DeviceArray, parents: np.ndarray, target: DeviceArray) -> None:
        """Make each member's state in `target` that of its parent in `source`."""
        teams, slots = np.divmod(
            np.resize(parents, len(target) * self.team_members), self.team_members
        )
        origins = self.backend.upload((teams * source.shape[1] + slots).reshape(len(target), -1))
        self.backend.launch(link(gather), len(target), source.reshape(-1), origins, target, warps=8)

    def copy_member(self, source: Members, origin: int, target: Members, member: int) -> None:
        (team, slot), (new_team, new_slot) = (
            divmod(k, self.team_members) for k in (origin, member)
        )
        for old, new in zip(source, target, strict=True):
            if old.ndim == 1:
                self.backend.copy(new[member : member + 1], old[origin : origin + 1])
            else:
                shape = -1, self.team_members
                place = new[new_team].reshape(shape)[:, new_slot]
                self.backend.copy(place, old[team].reshape(shape)[:, slot])

    def _members(self, count: int, states: DeviceArray, best_shape: Any) -> Members:
        padded = self.teams(count) * self.team_members
        kinds = self.cost_type, self.cost_type, np.int64
        costs, best_costs, best_steps = (self.backend.zeros(padded, kind) for kind in kinds)
        best_states = self.backend.zeros(best_shape, states.dtype)
        return Members(states, costs, best_states, best_costs, best_steps)

    def _rows(self, array: DeviceArray, rows: np.ndarray) -> np.ndarray:
        """Fetch a few rows one by one, and many in one piece."""
        if len(rows) > 4:
            return self.backend.download(array)[rows]
        return np.stack([self.backend.download(array[row]) for row in rows.tolist()])
