"""Iterated local search on a population of tours, which then take the better parts of one
another."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from cuda_kernels.edge_assembly import PLAN_ITEMS
from cuda_kernels.lin_kernighan import desk_items
from cuda_kernels.tour_evolution import Children, Round, improve_tours, plan_children
from gpuheur.layouts import Needs
from gpuheur.layouts.tour_search import (
    KICK_WORK,
    SEARCH_CANDIDATES,
    FirstDescent,
    searches_slowly_on_gpus,
)
from gpuheur.layouts.tours import Tours
from gpuheur.problems import Problem, Tsp
from gpuheur.validation import real, whole

from .base import Algorithm, Run, Search
from .population import Population, stretches
from .sizing import fit

CHILDREN = 16
CITY_WORK = 22_000
"""Roughly the core-nanoseconds for each city of each member, from its start to convergence."""
MOST_MEMBERS = 400
ENOUGH_DONORS = 8
"""A smaller population has little to splice, so it spends more of its budget on kicks."""
NARROWING = 0.7
"""From this share of the budget on, fewer and fewer of the best members do the work."""


@dataclass(frozen=True)
class SplicedLocalSearch(Algorithm):
    """Tours descend by Lin-Kernighan moves, are kicked and descend again, and then splice.

    In a step of splicing, each member tries several alternating cycles of a random donor's edges
    and takes one that shortens it, or else is kicked. Toward the end only the best members go on.

    Parameters
    ----------
    kicks
        How many double bridges a member tries in a step.
    splicing
        The last share of the budget, spent splicing. By default it grows with the population.
    """

    name: ClassVar[str] = "spliced-local-search"
    problems: ClassVar[tuple[type[Problem], ...]] = (Tsp,)

    kicks: int = 1
    splicing: float | None = None

    def __post_init__(self) -> None:
        self._settle(
            kicks=whole("kicks", self.kicks, most=1000),
            splicing=real("splicing", self.splicing, most=1),
        )

    def slow_on_gpus(self, problem: Problem) -> bool:
        return searches_slowly_on_gpus(problem)

    def start(self, problem: Problem, run: Run) -> Search:
        assert isinstance(problem, Tsp)
        layout = Tours(problem, run.backend, Needs(candidates=SEARCH_CANDIDATES, reduced=True))
        member_bytes = layout.member_bytes + 4 * (desk_items(layout.size) + CHILDREN * PLAN_ITEMS)
        population = fit(run, self._wanted(layout, run), member_bytes)
        splicing = min(population / ENOUGH_DONORS, 1.0) if self.splicing is None else self.splicing
        return Evolution(replace(self, splicing=splicing), layout, population, run)

    def _wanted(self, layout: Tours, run: Run) -> int:
        slots = run.backend.team_slots(None)
        if run.backend is not run.backend.host:
            return slots
        if run.clocked and run.time_limit:
            rounds = run.time_limit * 1e9 / (CITY_WORK * layout.size)
            return slots * int(min(max(rounds, 1), max(MOST_MEMBERS // slots, 1)))
        return int(min(max(2e9 / (CITY_WORK * layout.size), 2), 32))


class Evolution(Population):
    algorithm: SplicedLocalSearch
    layout: Tours
    on_device = (
        *(name for name in Population.on_device if name != "members.best_states"),
        "desks",
        "descend.left",
    )
    on_host = ("descend.begun",)

    def __init__(
        self, algorithm: SplicedLocalSearch, layout: Tours, population: int, run: Run
    ) -> None:
        super().__init__(algorithm, layout, population, run)
        zeros = self.backend.zeros
        self.desks = zeros((population, desk_items(layout.size)), np.int32)
        self.descend = FirstDescent(layout, self.members, self.desks)
        self.members = self.members._replace(best_states=self.members.states)  # They never climb.
        plans = zeros((population, CHILDREN, PLAN_ITEMS), np.int32)
        self.children = Children(plans, zeros(population, np.int64), zeros(population, np.int64))
        self.ticks_per_step = 1
        self.tick_work = KICK_WORK * (algorithm.kicks + 1) * population
        self.default_steps = 50 + layout.size // 4

    def prepare(self) -> bool:
        return self.descend()

    def advance(self, first_tick: int, shares: np.ndarray) -> None:
        splicing = (shares > 1 - (self.algorithm.splicing or 0)) & (self.population > 1)
        for part in stretches(splicing):
            if splicing[part.start]:
                for index in range(part.start, part.stop):
                    self._work(
                        first_tick + index, 1, *self._pairs(first_tick + index, shares[index])
                    )
            else:
                everyone = np.arange(self.population)
                self._work(first_tick + part.start, part.stop - part.start, everyone, everyone[:0])

    def _pairs(self, step: int, share: float) -> tuple[np.ndarray, np.ndarray]:
        count = self.population
        active = max(round(count * min((1 - share) / (1 - NARROWING), 1) ** 2), 2)
        takers = np.argsort(self.fetch(self.members.costs), kind="stable")[:active]
        return takers, (takers + self.run.random(step).integers(1, count, active)) % count

    def _work(self, first_step: int, steps: int, takers: np.ndarray, donors: np.ndarray) -> None:
        backend, layout = self.backend, self.layout
        pairs = backend.upload(takers), backend.upload(donors)
        work = Round(self.run.seed, first_step, steps, self.algorithm.kicks, *pairs)
        arguments = layout.problem, self.members, work, self.children
        if len(donors):
            backend.launch(layout.link(plan_children), len(takers), *arguments)
        backend.launch(layout.link(improve_tours), len(takers), *arguments, self.desks)
