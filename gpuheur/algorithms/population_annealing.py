"""Population annealing: chains that are resampled as they cool, and the entropy that this
yields."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from gpuheur.layouts import Layout, Needs, lay_out
from gpuheur.problems import Custom, Objective, Problem, SpinProblem, Tsp
from gpuheur.validation import real, whole

from .base import Algorithm, Run, Search
from .population import Population, stretches
from .sizing import choose_population
from .temperatures import temperature_range
from .thermodynamics import Level, summarise

LEAST_MEMBERS = 64
"""Of each population, by default, where the budget allows."""
LEAST_SWEEPS = 500
MOST_LEVELS = 100_000


@dataclass(frozen=True)
class PopulationAnnealing(Algorithm):
    """Cool from infinite temperature, resampling members by exp(-(1/T' - 1/T) E) at each level.

    The mean weights are ratios of the partition function Z. The result has, at each of its
    `temperatures`, the `log_partition`, `mean_energy`, `free_energy` and `entropy`, each with an
    `_error`; and `optima`, an estimate of how many solutions have the best value.

    Parameters
    ----------
    final_temperature
        The last temperature. By default, from sampled cost changes.
    levels
        The number of temperatures, which share the budget. By default, from the problem's size.
    groups
        The number of independent populations that the members form. They give the error bars.
    """

    name: ClassVar[str] = "population-annealing"
    problems: ClassVar[tuple[type[Problem], ...]] = (SpinProblem, Tsp, Objective, Custom)

    final_temperature: float | None = None
    levels: int | None = None
    groups: int = 16

    def __post_init__(self) -> None:
        self._settle(
            final_temperature=real("final_temperature", self.final_temperature),
            levels=whole("levels", self.levels, least=1, most=MOST_LEVELS),
            groups=whole("groups", self.groups, least=1, most=1000),
        )
        if self.final_temperature in (0, math.inf):
            raise ValueError("final_temperature must be above 0, and finite")

    @property
    def samples(self) -> bool:
        return True

    def start(self, problem: Problem, run: Run) -> Search:
        layout = lay_out(
            problem,
            run.backend,
            Needs(equilibrium=True, clocked=run.clocked and not isinstance(problem, SpinProblem)),
        )
        hot, cold = temperature_range(layout)
        wanted = self.groups * LEAST_MEMBERS
        seconds = run.time_limit or (10.0 if run.steps is None else math.inf)
        cores = run.backend.host.team_slots(None) if run.time_limit else 1
        affordable = (
            seconds * 1e9 * cores / (LEAST_SWEEPS * layout.sweep_work) * layout.team_members
        )
        least = int(min(wanted, max(affordable, self.groups)))
        population = choose_population(layout, run, 2 * layout.member_bytes, least)
        resolved = replace(
            self,
            final_temperature=self.final_temperature or cold,
            levels=self.levels or 50 + 4 * math.isqrt(layout.size),
            groups=min(self.groups, population),
        )
        return Resampled(resolved, problem, layout, population, run, hot)


class Resampled(Population):
    algorithm: PopulationAnnealing
    on_host = "level", "log_z", "least", "finished"

    def __init__(
        self,
        algorithm: PopulationAnnealing,
        problem: Problem,
        layout: Layout,
        population: int,
        run: Run,
        melting: float,
    ) -> None:
        super().__init__(algorithm, layout, population, replace(run, initial=None))
        if run.initial is not None:  # Given starts are no sample, so they only stand as records.
            given = layout.populate(population, run.seed, run.initial)
            self.members = given._replace(states=self.members.states, costs=self.members.costs)
        self.spare = self.backend.zeros(self.members.states.shape, self.members.states.dtype)
        self.default_steps = max(
            algorithm.levels or 1, min(self.default_steps, 5 * (algorithm.levels or 1))
        )
        self.problem = problem

        # 1/T rises evenly while the system is molten, and then by a constant factor.
        ratio = melting / (algorithm.final_temperature or 1)
        rises = np.sinh(np.arcsinh(ratio) * np.linspace(0, 1, (algorithm.levels or 1) + 1))
        self.betas = rises * layout.unit / melting
        self.edges = np.arange(algorithm.groups + 1) * population // algorithm.groups
        self.level, self.log_z = 0, np.zeros(algorithm.groups)
        self.least: float = 0
        self.finished: list[Level] = []

    def advance(self, first_tick: int, shares: np.ndarray) -> None:
        count = len(self.betas) - 1
        levels = np.minimum(shares * count, count - 1).astype(np.int64) + 1
        for part in stretches(levels):
            if levels[part.start] > self.level:
                self._cool(int(levels[part.start]))
            temperature = self.layout.unit / self.betas[self.level]
            self.sweep(first_tick + part.start, np.full(part.stop - part.start, temperature))

    def _measure(self, costs: np.ndarray) -> Level:
        origin, beta, sizes = costs.min().item(), self.betas[self.level], np.diff(self.edges)
        means = (
            np.add.reduceat(x, self.edges[:-1], dtype=float) / sizes
            for x in (costs - origin, costs == origin)
        )
        return Level(
            beta, self.log_z + beta * (origin - self.least), next(means), origin, next(means)
        )

    def _cool(self, level: int) -> None:
        """Systematic resampling within each population, which keeps its size."""
        costs = self.fetch(self.members.costs)
        measured = self._measure(costs)
        self.finished += [measured] * (self.level > 0)
        self.log_z, self.least = measured.log_z.copy(), measured.origin
        rise, parents = self.betas[level] - measured.beta, np.empty(self.population, np.int64)
        offsets = self.run.random(level).random(len(self.log_z))
        for group, (start, stop) in enumerate(pairwise(self.edges)):
            own = costs[start:stop]
            totals = np.exp(-rise * (own - own.min())).cumsum()
            self.log_z[group] += math.log(totals[-1] / len(own)) - rise * (own.min() - self.least)
            picks = (np.arange(len(own)) + offsets[group]) * (totals[-1] / len(own))
            parents[start:stop] = start + np.searchsorted(totals[:-1], picks, side="right")
        self.layout.gather(self.members.states, parents, self.spare)
        padded = self.backend.upload(np.resize(costs[parents], len(self.members.costs)))
        self.spare, self.members = (
            self.members.states,
            self.members._replace(states=self.spare, costs=padded),
        )
        self.level = level

    def details(self) -> dict[str, Any]:
        if not self.level or self.layout.log_states is None:
            return {}
        costs, unit = self.fetch(self.members.costs), self.layout.unit
        value = self.problem.evaluate(
            self.layout.solutions(self.members.states, np.array([costs.argmin()]))[0]
        )
        offset = (-value if self.problem.maximize else value) - unit * float(costs.min())
        levels = [*map(Level._make, self.finished), self._measure(costs)]
        report = summarise(levels, self.layout.log_states, unit, offset)
        return {
            key: value
            for key, value in report.items()
            if self.layout.countable or "optima" not in key
        }
