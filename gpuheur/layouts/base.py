"""What algorithms need from a problem on a device."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from cuda_kernels.members import Members, Sweeps
from gpuheur.backends import Backend, DeviceArray


class Layout(ABC):
    """A problem on a device. Costs there are integers, to be minimised."""

    backend: Backend
    unit: float
    """What a cost change of 1 on the device is worth in the problem's own terms."""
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

    def teams(self, count: int) -> int:
        return -(-count // self.team_members)

    def _members(self, count: int, states: DeviceArray, best_shape: Any) -> Members:
        padded = self.teams(count) * self.team_members
        costs, best_costs, best_steps = (self.backend.zeros(padded, np.int64) for _ in range(3))
        best_states = self.backend.zeros(best_shape, states.dtype)
        return Members(states, costs, best_states, best_costs, best_steps)

    def _rows(self, array: DeviceArray, rows: np.ndarray) -> np.ndarray:
        """Fetch a few rows one by one, and many in one piece."""
        if len(rows) > 4:
            return self.backend.download(array)[rows]
        return np.stack([self.backend.download(array[row]) for row in rows.tolist()])
