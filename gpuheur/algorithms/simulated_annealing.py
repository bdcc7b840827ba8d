"""Simulated annealing, as many independent chains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from gpuheur.layouts import Layout, Needs, lay_out
from gpuheur.layouts.noise import RULES
from gpuheur.problems import Custom, Objective, Problem, SpinProblem, Tsp
from gpuheur.validation import one_of, real, whole

from .base import Algorithm, Run, Search
from .population import Population
from .schedules import SHAPES, Schedule
from .sizing import choose_population
from .temperatures import temperature_range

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
        How the temperature falls over the budget: geometric, linear, reciprocal, logarithmic or
        constant. Or a list of temperatures; or, from Python, a function from each to the next.
    cooling
        Multiply the temperature by this at each change, whatever the budget.
    hold
        The number of sweeps at each temperature.
    quench
        The last share of the budget, spent at zero temperature. By default 0.01 if the final
        temperature is automatic, and otherwise 0.
    leader
        Return the best state that each chain saw, and not its last one.
    acceptance
        The rule for taking a move: metropolis, or gibbs, with probability 1/(1 + exp(d/T)).
    random_order
        On spins, pick each variable to update at random, and not in turn.
    exchanges
        On spins, also try flipping two coupled variables together, which can keep a one-hot or
        cardinality constraint. By default, with automatic temperatures on a model that needs it.
    """

    name: ClassVar[str] = "simulated-annealing"
    problems: ClassVar[tuple[type[Problem], ...]] = (SpinProblem, Tsp, Objective, Custom)

    temperature: float | None = None
    final_temperature: float | None = None
    schedule: str | Sequence[float] | Callable[[float], float] = "geometric"
    cooling: float | None = None
    hold: int = 1
    quench: float | None = None
    leader: bool = True
    acceptance: str = "metropolis"
    random_order: bool = False
    exchanges: bool | None = None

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
            listed = np.array(self.schedule, np.float64).ravel()
            if not listed.size:
                raise ValueError("a schedule needs at least one temperature")
            real("each temperature of a schedule", listed.min().item())
            checked["schedule"] = tuple(listed.tolist())
        self._settle(**checked)
        one_of("acceptance", self.acceptance, RULES)
        if self.exchanges and self.random_order:
            raise ValueError("exchanges follow a sweep in turn; they cannot have a random order")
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
        return (
            self.schedule in tuple(SHAPES) and self.schedule != "constant" and self.cooling is None
        )

    def start(self, problem: Problem, run: Run) -> Search:
        layout = lay_out(problem, run.backend, self._needs(run))
        population = choose_population(layout, run, layout.member_bytes)
        return Chains(self._resolved(layout), layout, population, run)

    def _needs(self, run: Run) -> Needs:
        if self.schedule == "function":
            raise ValueError("a stored result does not keep its schedule's function; give it again")
        automatic = (
            self._spans_budget() and self.final_temperature is None and not self.random_order
        )
        exchanges = self.exchanges if automatic else bool(self.exchanges)
        return Needs(run.population, self.random_order, exchanges, run.clocked, layout=run.layout)

    def _resolved(self, layout: Layout) -> Self:
        first, last = self.temperature, self.final_temperature
        automatic_end = last is None and self._spans_budget()
        if automatic_end or (first is None and not isinstance(self.schedule, tuple)):
            hot, cold = temperature_range(layout)
            first = max(hot, last or 0) if first is None else first
            last = min(cold, first) if automatic_end else last
        quench = QUENCH * automatic_end if self.quench is None else self.quench
        return replace(
            self,
            temperature=first,
            final_temperature=last,
            quench=quench,
            exchanges=layout.exchanges,
        )


class Chains(Population):
    algorithm: SimulatedAnnealing
    on_host: tuple[str, ...] = ("schedule.held",)

    def __init__(self, algorithm: SimulatedAnnealing, layout: Layout, population: int, run: Run):
        super().__init__(algorithm, layout, population, run)
        self.schedule = Schedule(replace(algorithm, hold=algorithm.hold * self.ticks_per_step))
        if isinstance(algorithm.schedule, tuple):
            self.default_steps = len(algorithm.schedule) * algorithm.hold

    def advance(self, first_tick: int, shares: np.ndarray) -> None:
        temperatures = self.schedule.temperatures(first_tick, shares)
        self.sweep(first_tick, temperatures, self.algorithm.acceptance)
