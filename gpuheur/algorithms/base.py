"""The contract between the driver and an algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any, ClassVar

import numpy as np

from gpuheur.backends import Backend
from gpuheur.interrupts import Stop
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
    layout: str = ""
    """The name of the layout that a resumed run had."""
    stop: Stop = field(default_factory=Stop)

    @property
    def clocked(self) -> bool:
        """Whether the budget is time alone."""
        return self.steps is None and self.time_limit is not None

    def random(self, *counters: int) -> np.random.Generator:
        """Random numbers for the host's part in a search, keyed like the kernels' own."""
        return np.random.default_rng([self.seed, *counters])


@dataclass(frozen=True)
class Algorithm(ABC):
    """An algorithm's parameters. It holds no state, so it can serve any number of runs."""

    name: ClassVar[str]
    problems: ClassVar[tuple[type[Problem], ...]]

    @property
    def keeps_best(self) -> bool:
        """False if the result is the members as they end, whatever better states they passed."""
        return True

    @property
    def samples(self) -> bool:
        """True if the run itself is of interest, so that even an evident optimum is searched
        for."""
        return not self.keeps_best

    def slow_on_gpus(self, problem: Problem) -> bool:
        """Whether the work is so serial that "auto" should take the CPU."""
        return False

    def _settle(self, **checked: Any) -> None:
        """Store parameters as their checks returned them, from `__post_init__`."""
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @abstractmethod
    def start(self, problem: Problem, run: Run) -> "Search":
        """Put the problem and a scored population on the device."""


class Search(ABC):
    """A run under way: a bundle of arrays on the device."""

    algorithm: Algorithm
    """With its parameters resolved."""
    run: Run
    population: int
    ticks_per_step: int = 1
    """Searches advance by ticks. One whose steps may be too long for a launch divides them."""
    tick_work: float
    """Roughly the nanoseconds that a CPU core takes over one tick of the whole population."""
    polish: Callable[[np.ndarray], np.ndarray] | None = None
    """Improves the best solution once the budget is spent."""
    unit: float = 1.0
    """What a cost of 1 on the device is worth in the problem's own terms."""
    launch_scale = 1.0
    """How many times longer than usual its launches should be."""

    on_device: tuple[str, ...] = ()
    on_host: tuple[str, ...] = ()
    """The attributes that change as it runs and outlast a launch. Checkpoints store these names."""
    layout_name = ""
    origin: dict[str, Any]
    """What set-up chose; see `snapshots.begin`."""

    @cached_property
    def device(self) -> str:
        return self.run.backend.name

    @cached_property
    def state_bytes(self) -> int:
        arrays = (attrgetter(name)(self) for name in self.on_device)
        return sum(array.size * array.itemsize for array in arrays)

    def snapshot(self, whole: bool) -> dict[str, Any]:
        """Valid until the next launch. Unless `whole`, it is of the start."""
        if not whole:
            return {"origin": self.origin, "state": None}
        download = self.run.backend.download
        state = {name: download(attrgetter(name)(self)) for name in self.on_device}
        state |= {name: attrgetter(name)(self) for name in self.on_host}
        return {"origin": self.origin, "state": state}

    def adopt(self, solutions: np.ndarray, tick: int) -> None:
        """Take in migrants from another island, in place of the worst members."""
        raise NotImplementedError

    def leader(self) -> np.ndarray:
        return self.best(1)[0]

    def spread(self) -> tuple[float, ...]:
        """The first, fifth and ninth deciles of the feasible members' present costs."""
        return ()

    def prepare(self) -> bool:
        """Do a launch's worth of any work that precedes the first step; False if none was left."""
        return False

    def halted(self) -> tuple[str, int] | None:
        """If the algorithm's own rule has stopped it: the reason, and the tick."""
        return None

    def details(self) -> dict[str, Any]:
        """What the algorithm has to report beyond solutions: numbers and arrays."""
        return {}

    @abstractmethod
    def steps_allowed(self) -> int | None:
        """The caller's steps; or, given neither steps nor time, a number that suits the problem."""

    @abstractmethod
    def advance(self, first_tick: int, shares: np.ndarray) -> None:
        """Make one tick for each share: the part of the budget spent by then, from 0 to 1."""

    @abstractmethod
    def standing(self) -> tuple[float, int]:
        """The cost of the member that `best` would give first, and the tick of the last record."""

    @abstractmethod
    def best(self, count: int) -> np.ndarray | list[np.ndarray]:
        """The best members' solutions, best first."""


def deciles(costs: np.ndarray) -> tuple[float, ...]:
    ordered = np.sort(costs[:: len(costs) // 1024 + 1])
    return tuple(ordered[len(ordered) * tenths // 10].item() for tenths in (1, 5, 9) if len(costs))


def parts(name: str, fields: Iterable[str]) -> tuple[str, ...]:
    """The paths of an attribute's fields, for `Search.on_device` and `on_host`."""
    return tuple(f"{name}.{field}" for field in fields)
