"""Simulated annealing, as many independent chains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from cuda_kernels.members import Sweeps
from gpuheur.layouts import Layout, lay_out
from gpuheur.layouts.noise import noise_table
from gpuheur.problems import Problem, SpinProblem, Tsp
from gpuheur.validation import real, whole

from .base import Algorithm, Run, Search
from .schedules import SHAPES, Schedule
from .sizing import choose_population
from .temperatures import temperature_range

HOTTEST = 2.0**57
"""In the device's units. Keeps every threshold below the cost of an impossible move."""
QUENCH = 0.01


@dataclass(frozen=True)
class SimulatedAnnealing(Algorithm):
    """Take a move that changes the cost by d with probability min(1, exp(-d/T)), as T falls.

    Parameters
    ----------
    temperature
        The first temperature, in the problem's own units. By default, from sampled cost changes.
    final_temperature
        The last temperature. By default, from sampled cost changes.
    schedule
        How the temperature falls over the budget: geometric, linear, logarithmic or constant.
        Or a list of temperatures; or, from Python, a function from each one to the next.
    cooling
        Multiply the temperature by this at each change, whatever the budget.
    hold
        The number of sweeps at each temperature.
    quench
        The last share of the budget, spent at zero temperature. By default 0.01 if the final
        temperature is automatic, and otherwise 0.
    leader
        Return the best state that each chain saw, and not its last one.
    """

    name: ClassVar[str] = "simulated-annealing"
    problems: ClassVar[tuple[type[Problem], ...]] = (SpinProblem, Tsp)

    temperature: float | None = None
    final_temperature: float | None = None
    schedule: str | Sequence[float] | Callable[[float], float] = "geometric"
    cooling: float | None = None
    hold: int = 1
    quench: float | None = None
    leader: bool = True

    def __post_init__(self) -> None:
        checked = {
            "temperature": real("temperature", self.temperature),
            "final_temperature": real("final_temperature", self.final_temperature),
            "cooling": real("cooling", self.cooling, most=1),
            "hold": whole("hold", self.hold, least=1),
            "quench": real("quench", self.quench, most=1),
        }
        if isinstance(self.schedule, str):
            if self.schedule not in {*SHAPES, "function"}:  # A stored result says "function".
                raise ValueError(
                    f"schedule must be one of {', '.join(SHAPES)}, not {self.schedule!r}"
                )
        elif not callable(self.schedule):
            listed = np.ravel(self.schedule).tolist()
            checked["schedule"] = tuple(real("each temperature of a schedule", t) for t in listed)
            if not listed or None in listed:
                raise ValueError("a schedule needs at least one temperature")
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        if self.cooling is not None and self.schedule != "geometric":
            raise ValueError("cooling is the factor of a geometric schedule; leave one of them out")
        curved = self._spans_budget() and self.schedule != "linear"
        if curved and self.final_temperature == 0 != self.temperature:
            raise ValueError(f"a {self.schedule} schedule never reaches 0; use a linear one")

    @property
    def keeps_best(self) -> bool:
        return self.leader

    def _spans_budget(self) -> bool:
        """Whether the schedule runs from one temperature to another."""
        return self.schedule in ("geometric", "linear", "logarithmic") and self.cooling is None

    def start(self, problem: Problem, run: Run) -> Search:
        if self.schedule == "function":
            raise ValueError("a stored result does not keep its schedule's function; give it again")
        layout = lay_out(problem, run.backend)
        population = choose_population(layout, run, layout.member_bytes)
        return Chains(self._resolved(layout, run), layout, population, run)

    def _resolved(self, layout: Layout, run: Run) -> Self:
        first, last = self.temperature, self.final_temperature
        automatic_end = last is None and self._spans_budget()
        if automatic_end or (first is None and not isinstance(self.schedule, tuple)):
            hot, cold = temperature_range(layout)
            first = max(hot, last or 0) if first is None else first
            last = min(cold, first) if automatic_end else last
        quench = QUENCH * automatic_end if self.quench is None else self.quench
        return replace(self, temperature=first, final_temperature=last, quench=quench)


class Chains(Search):
    algorithm: SimulatedAnnealing

    def __init__(self, algorithm: SimulatedAnnealing, layout: Layout, population: int, run: Run):
        self.algorithm, self.layout, self.population = algorithm, layout, population
        self.backend, self.seed = run.backend, run.seed
        self.schedule = Schedule(algorithm)
        self.noise = self.backend.upload(noise_table())
        self.members = layout.populate(population, run.seed, run.initial)
        self.step_work = layout.sweep_work * layout.teams(population)
        if isinstance(algorithm.schedule, tuple):
            self.default_steps = len(algorithm.schedule) * algorithm.hold
        else:
            self.default_steps = int(
                np.clip(3e8 / layout.sweep_work, 200, layout.enough_sweeps + 200)
            )

    def advance(self, first_step: int, shares: np.ndarray) -> None:
        temperatures = self.schedule.temperatures(first_step, shares)
        with np.errstate(over="ignore"):
            scaled = np.minimum(temperatures / self.layout.unit, HOTTEST).astype(np.float32)
        on_device = self.backend.upload(scaled)
        sweeps = Sweeps(self.seed, first_step, on_device, self.noise, self.algorithm.leader)
        self.layout.anneal(self.members, sweeps)

    def _fetch(self, array: np.ndarray) -> np.ndarray:
        return self.backend.download(array)[: self.population]

    def _costs(self) -> np.ndarray:
        return self._fetch(self.members.best_costs if self.algorithm.leader else self.members.costs)

    def standing(self) -> tuple[float, int]:
        records, steps = self._fetch(self.members.best_costs), self._fetch(self.members.best_steps)
        return self._costs().min().item(), int(steps[records == records.min()].min())

    def best(self, count: int) -> np.ndarray:
        states = self.members.best_states if self.algorithm.leader else self.members.states
        return self.layout.solutions(states, np.argsort(self._costs(), kind="stable")[:count])
