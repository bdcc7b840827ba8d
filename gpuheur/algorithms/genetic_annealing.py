"""Genetic annealing, after Price: thresholds, an energy bank, mutation and splicing."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from cuda_kernels.genetic import SPLICE_BITS, Brood, Passes, evolve
from cuda_kernels.primitives import LANES
from gpuheur.backends import link
from gpuheur.layouts import Layout, Needs, lay_out
from gpuheur.layouts.base import Breeding
from gpuheur.layouts.tour_search import SEARCH_CANDIDATES, searches_slowly_on_gpus
from gpuheur.problems import Continuous, Custom, Objective, Problem, SpinProblem, Tsp
from gpuheur.validation import real, whole

from .base import Algorithm, Run, Search
from .cooling import COOLING_STATE, THRESHOLD_STATE, Cooling, start_thresholds
from .population import DEFAULT_WORK, Population
from .sizing import choose_groups

CONVERGED = 1e-11


@dataclass(frozen=True)
class GeneticAnnealing(Algorithm):
    """Each member takes a mutant that is within its threshold, and banks the difference.

    After each pass, C times the bank is shared out among the thresholds. A step is n passes.

    Parameters
    ----------
    cooling
        The constant C, from 0 (greedy search) to 1 (no cooling). By default, from the budget.
    members
        The size of each of the populations that run side by side, each with its own bank.
        By default 32, or more for many real variables.
    splice_rate
        The share of passes whose mutants are splices. By default, from the problem.
    splice
        What a splice takes from the donor. On spins, a connected piece of the difference (piece,
        the default) or a contiguous range of variables (segment). On tours, a cycle.
    local_search
        On tours, start from local optima, and mutate by a double bridge and a descent.
    restart
        Start a population afresh once its members all have the same value. That is checked between
        launches, so runs differ. By default, for real variables when the budget is time alone.
    """

    name: ClassVar[str] = "genetic-annealing"
    problems: ClassVar[tuple[type[Problem], ...]] = (SpinProblem, Tsp, Objective, Custom)

    cooling: float | None = None
    members: int | None = None
    splice_rate: float | None = None
    splice: str | None = None
    local_search: bool = True
    restart: bool | None = None

    def __post_init__(self) -> None:
        self._settle(
            cooling=real("cooling", self.cooling, most=1),
            members=whole("members", self.members, least=1, most=2**24),
            splice_rate=real("splice_rate", self.splice_rate, most=1),
        )

    def slow_on_gpus(self, problem: Problem) -> bool:
        return self.local_search and searches_slowly_on_gpus(problem)

    def start(self, problem: Problem, run: Run) -> Search:
        layout = lay_out(
            problem,
            run.backend,
            Needs(
                single_moves=True, clocked=run.clocked, candidates=SEARCH_CANDIDATES, reduced=True
            ),
        )
        breeding = layout.breeding(self.splice, self.local_search)
        member_bytes = layout.member_bytes + 4 * sum(breeding.plan_items) + 32
        step_work = breeding.pass_work * layout.size
        group = self.members or breeding.members
        population = choose_groups(
            layout, run, group, member_bytes, step_work * breeding.enough_steps
        )
        rate = breeding.splices if self.splice_rate is None else self.splice_rate
        restart = (
            isinstance(problem, Continuous) and run.clocked
            if self.restart is None
            else self.restart
        )
        return Generations(
            replace(self, splice_rate=rate, members=group, restart=restart),
            layout,
            population,
            run,
            breeding,
        )


class Generations(Population):
    algorithm: GeneticAnnealing
    on_device = *Population.on_device, *THRESHOLD_STATE, "brood.unsaved"
    on_host: tuple[str, ...] = COOLING_STATE

    def __init__(
        self,
        algorithm: GeneticAnnealing,
        layout: Layout,
        population: int,
        run: Run,
        breeding: Breeding,
    ) -> None:
        super().__init__(algorithm, layout, population, run)
        self.group, zeros = min(algorithm.members or 1, population), self.backend.zeros
        self.kernel = link(evolve, **breeding.operations)
        self.thresholds = start_thresholds(layout, population, self.group)
        self.brood = Brood(
            mutation_plans=zeros((population, breeding.plan_items[0]), np.int32),
            splice_plans=zeros((population, breeding.plan_items[1]), np.int32),
            changes=zeros(population, layout.cost_type),
            passed=zeros((len(self.thresholds.banks), self.group + 4 * LANES), np.int8),
            unsaved=zeros(population, np.int8),
        )
        self.opening = breeding.opening and breeding.opening(
            self.members, self.brood.mutation_plans
        )
        if self.opening:  # The plans are the local search's desks.
            self.on_device += "brood.mutation_plans", "opening.left"
            self.on_host += ("opening.begun",)
        self.ticks_per_step, self.tick_work = layout.size, breeding.pass_work * population
        step_work = breeding.pass_work * layout.size * self.group
        self.default_steps = 1 + int(min(3 * DEFAULT_WORK / step_work, breeding.enough_steps))
        steps = self.steps_allowed()
        ticks = None if steps is None else steps * layout.size
        constant = (
            0.0 if algorithm.cooling is None and breeding.heat == math.inf else algorithm.cooling
        )
        self.cooling = Cooling(constant, breeding.heat * layout.size, ticks)
        self.algorithm = replace(algorithm, cooling=self.cooling.constant)

    def prepare(self) -> bool:
        return bool(self.opening and self.opening())

    def advance(self, first_tick: int, shares: np.ndarray) -> None:
        splices = round((self.algorithm.splice_rate or 0) * 2**SPLICE_BITS)
        for tick, coolings in self.launches(first_tick, self.cooling.fixed_point(shares)):
            passes = Passes(self.run.seed, tick, coolings, splices, self.group, self.population)
            arguments = self.members, self.thresholds, self.brood, passes
            self.layout.launch(self.kernel, len(self.thresholds.banks), *arguments)
        self.algorithm = replace(self.algorithm, cooling=self.cooling.latest)
        if self.algorithm.restart:
            self._restart_converged(first_tick)

    def _restart_converged(self, tick: int) -> None:
        """Each member's best so far stays as it is."""
        costs, firsts = (
            self.fetch(self.members.costs).copy(),
            np.arange(0, self.population, self.group),
        )
        low, high = np.minimum.reduceat(costs, firsts), np.maximum.reduceat(costs, firsts)
        chosen = np.repeat(high - low <= CONVERGED * np.abs(low), self.group)[: self.population]
        if not chosen.any() or self.group == 1:
            return
        backend, seed = self.backend, int(self.run.random(tick).integers(2**63))
        fresh, states = (
            self.layout.populate(int(chosen.sum()), seed, None),
            backend.download(self.members.states),
        )
        states[chosen], costs[chosen] = (
            backend.download(fresh.states),
            backend.download(fresh.costs),
        )
        self.members = self.members._replace(
            states=backend.upload(states), costs=backend.upload(costs)
        )
        self.brood = self.brood._replace(unsaved=backend.zeros(self.population, np.int8))
