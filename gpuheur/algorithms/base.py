"""The contract between the driver and an algorithm."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gpuheur.backends import Backend
from gpuheur.problems import Problem


@dataclass(frozen=True)
class Run:
    """What the caller asked for. None leaves a choice to the algorithm."""

    backend: Backend
    seed: int
    population: int | None
    keep: int
    initial: np.ndarray | None
    steps: int | None
    time_limit: float | None


@dataclass(frozen=True)
class Algorithm(ABC):
    """An algorithm's parameters. It holds no state, so it can serve any number of runs."""

    name: ClassVar[str]
    problems: ClassVar[tuple[type[Problem], ...]]

    @property
    def keeps_best(self) -> bool:
        """False if the result is the members as they end, whatever better states they passed."""
        return True

    @abstractmethod
    def start(self, problem: Problem, run: Run) -> "Search":
        """Put the problem and a scored population on the device."""


class Search(ABC):
    """A run under way: a bundle of arrays on the device."""

    algorithm: Algorithm
    """With its parameters resolved."""
    population: int
    default_steps: int
    """The budget when the caller gives neither steps nor time."""
    step_work: float
    """Roughly the nanoseconds that a CPU core takes over one step of the whole population."""

    @abstractmethod
    def advance(self, first_step: int, shares: np.ndarray) -> None:
        """Make one step for each share: the part of the budget spent by then, from 0 to 1."""

    @abstractmethod
    def standing(self) -> tuple[float, int]:
        """The cost of the member that `best` would give first, and the step of the last record."""

    @abstractmethod
    def best(self, count: int) -> np.ndarray:
        """The best members' solutions, a row each, best first."""
