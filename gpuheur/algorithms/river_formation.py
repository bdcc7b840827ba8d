"""River formation dynamics, after Rabanal, Rodríguez and Rubio."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from cuda_kernels import terrain as t
from cuda_kernels.drops import Climate
from cuda_kernels.random import START
from cuda_kernels.river_trees import FAR
from cuda_kernels.rivers import (
    DEPOSIT,
    RAIN,
    SEARCH,
    SURVEY,
    TICK_WORK,
    TRACE,
    Weather,
    form_rivers,
)
from gpuheur.backends import link
from gpuheur.layouts.noise import noise_table
from gpuheur.layouts.terrain import Ground
from gpuheur.problems import Network, Problem, Tree
from gpuheur.validation import one_of, real, whole

from .base import Algorithm, Run, Search, deciles, parts
from .sizing import LEAST_WITHOUT_CLOCK, fit

ARC_WORK = 8.0
"""Roughly the core-nanoseconds of looking at one arc."""
SWEEP_PASSES = 16
"""A step of the local search looks at as many arcs as this many passes over the graph would."""
ENOUGH_STEPS = 3000
"""For one descent of the local search from hot to cold."""
DEFAULT_WORK = 3e8
HOT, COLD = 0.2, 0.0006
"""The share of the local search's trials that climb, as a season starts and as it ends."""
QUENCH = 0.02
MOST_NODES_ON_GPUS = 2000


@dataclass(frozen=True)
class RiverFormation(Algorithm):
    """Drops run downhill from the sources to the sea, and erode the channels that they take.

    The result has the final `altitudes` of the landscape that found the best solution.

    Parameters
    ----------
    drops
        How many leave each source in an iteration.
    altitudes
        What a landscape starts as: flat, or distance. That is the distance to the sea, with a
        valley along a quick good tree, from which the search also starts.
    erosion
        The rate, from 0 to 1, at which drops lower a node.
    sediment
        What each node but the sea gains in an iteration. 1 is a typical edge's fall at a gradient
        of 1.
    flat
        The weight of a flat edge, beside the gradients of the others.
    climbing
        The chance that a group of drops may climb, at first. It shrinks to 0 over the budget.
    silting
        Each edge has an altitude too. This is the gradient that a wet node's edges lose in an
        iteration, all but the one that took the most drops. With 0, only nodes have altitudes.
    restart
        A landscape whose drops agree starts afresh. If not it stops, and when all have, so does the
        run. By default, for trees and for a flat start.
    clean_up
        On Steiner trees, span the nodes that the drops used afresh, and prune.
    local_search
        Anneal a tree by replacing key paths and key vertices, or with variable costs by rerouting.
        Its trees erode the landscape, and it rains only at the start of a season.
    seasons
        How many times the local search cools, each from a new tree. By default, from the budget.
    """

    name: ClassVar[str] = "river-formation"
    problems: ClassVar[tuple[type[Problem], ...]] = (Network,)

    drops: int = 32
    altitudes: str = "distance"
    erosion: float = 0.9
    sediment: float = 0.001
    flat: float = 0.1
    climbing: float = 1.0
    silting: float = 0.01
    restart: bool | None = None
    clean_up: bool = True
    local_search: bool = True
    seasons: int | None = None

    def __post_init__(self) -> None:
        one_of("altitudes", self.altitudes, ("distance", "flat"))
        self._settle(
            drops=whole("drops", self.drops, least=1, most=2**20),
            erosion=real("erosion", self.erosion, most=1),
            sediment=real("sediment", self.sediment, most=1000),
            silting=real("silting", self.silting, most=1),
            flat=real("flat", self.flat, least=1e-4, most=1000),
            climbing=real("climbing", self.climbing, most=1),
            seasons=whole("seasons", self.seasons, least=1),
        )

    def slow_on_gpus(self, problem: Problem) -> bool:
        return problem.size > MOST_NODES_ON_GPUS

    def start(self, problem: Problem, run: Run) -> Search:
        assert isinstance(problem, Network)
        if self.drops * len(problem.sources) >= 2**31:
            raise ValueError("there must be fewer than 2**31 drops from all the sources together")
        tree = isinstance(problem, Tree)
        restart = tree or self.altitudes == "flat"
        resolved = replace(
            self,
            restart=restart if self.restart is None else self.restart,
            clean_up=problem.plain and self.clean_up,
            local_search=tree and self.local_search,
        )
        return Rivers(resolved, Ground(problem, run.backend), run)


class Rivers(Search):
    algorithm: RiverFormation
    on_device = parts("lands", t.Landscapes._fields) + parts("water", ("flows", "drops", "listed"))
    on_host = ("season",)

    def __init__(self, algorithm: RiverFormation, ground: Ground, run: Run) -> None:
        self.ground, self.run, self.backend = ground, run, run.backend
        self.unit, size, (arcs, values) = ground.unit, ground.size, ground.costs.shape
        step_work = ARC_WORK * SWEEP_PASSES * (arcs * values + size)
        if algorithm.local_search:
            self.ticks_per_step = int(step_work / (ARC_WORK * TICK_WORK)) + 1
            step_work = self.ticks_per_step * ARC_WORK * TICK_WORK
        landscape_bytes = size * (230 + 8 * values) + arcs * (20 + 8 * values)
        self.population = fit(run, self._wanted(algorithm, step_work), landscape_bytes)
        self.tick_work = step_work * self.population / self.ticks_per_step
        self.default_steps = 5 + int(min(DEFAULT_WORK / step_work, 1000))
        steps = self.steps_allowed()
        if steps is None:
            rounds = -(-self.population // self.backend.team_slots(None))
            steps = int((run.time_limit or 0) * 1e9 / (step_work * rounds))
        seasons = algorithm.seasons or int(steps // ENOUGH_STEPS) + 1
        self.algorithm = replace(algorithm, seasons=seasons)
        self.season = 0 if algorithm.altitudes == "distance" or run.initial is not None else -1
        self.climate = Climate(
            drops=algorithm.drops,
            hops=4 * size + 100,
            flat=round(algorithm.flat * t.ONE),
            erosion=round(algorithm.erosion * t.ONE),
            sediment=round(algorithm.sediment * t.ONE),
            silting=round(algorithm.silting * t.ONE),
        )
        self.noise = self.backend.upload(noise_table())
        self._begin()

    def _wanted(self, algorithm: RiverFormation, step_work: float) -> int:
        run = self.run
        if run.clocked or self.backend is not self.backend.host:
            return self.backend.team_slots(None)
        return 2 if algorithm.local_search or step_work > 1e7 else LEAST_WITHOUT_CLOCK

    def _begin(self) -> None:
        ground, count, zeros = self.ground, self.population, self.backend.zeros
        size, (arcs, values) = ground.size, ground.costs.shape
        given = () if self.run.initial is None else self.run.initial[:count]
        starts = [ground.from_solution(solution) for solution in given]
        altitudes = ground.flat()
        if self.algorithm.altitudes == "distance":
            altitudes, tree = ground.sloping(starts[0] if starts else None)
            starts = starts or [tree]
        self.backend.clock.check()
        self.terrain = ground.terrain(altitudes)
        trees = np.zeros((count, size, t.TREE_COLUMNS), np.int64)
        for place, tree in enumerate(starts):
            trees[place :: len(starts), :, t.DOWN] = tree
        trees[:, ground.sea, t.DOWN] = t.SEA
        counters = np.zeros((count, t.COUNTERS), np.int64)
        counters[:, t.BEST_COST], counters[:, t.HEAT] = FAR, ground.typical / 16
        self.lands = t.Landscapes(
            altitudes=self.backend.upload(np.tile(altitudes, (count, 1))),
            sills=zeros((count, arcs), np.int32),
            trees=self.backend.upload(trees),
            best_trees=zeros((count, size), np.int32),
            counters=self.backend.upload(counters),
        )
        self.water = t.Water(
            surfaces=zeros((count, size), np.int64),
            flows=zeros((count, arcs, values), np.int64),
            drops=zeros((count, 2, size * values), np.int32),
            wet=zeros((count, 2, size), np.int32),
            listed=zeros((count, 2, size), np.int32),
            heaps=zeros((count, arcs + 1, 2), np.int64),
            logs=zeros((count, 5 * size + 32, 3), np.int64),
            queues=zeros((count, 2, size + 32), np.int32),
        )
        self._launch(START, np.array([SURVEY if starts else SURVEY | TRACE]), np.zeros(1))

    def steps_allowed(self) -> int | None:
        run = self.run
        return self.default_steps if run.steps is None and run.time_limit is None else run.steps

    def advance(self, first_tick: int, shares: np.ndarray) -> None:
        settings, ticks = self.algorithm, first_tick + np.arange(len(shares))
        plans = np.full(len(shares), RAIN | TRACE | DEPOSIT)
        climbing = settings.climbing * (1 - shares)
        if settings.local_search:
            seasons, spent = np.divmod(shares * (1 - 1e-9) * (settings.seasons or 1), 1)
            plans = SEARCH + DEPOSIT * ((ticks + 1) % self.ticks_per_step == 0)
            plans |= (RAIN | TRACE) * (np.diff(seasons, prepend=self.season) > 0)
            climbing = HOT * (COLD / HOT) ** spent * (spent < 1 - QUENCH)
            self.season = int(seasons[-1])
        self._launch(first_tick, plans, climbing)

    def _launch(self, first_tick: int, plans: np.ndarray, climbing: np.ndarray) -> None:
        settings, upload = self.algorithm, self.backend.upload
        weather = Weather(
            seed=self.run.seed,
            first_tick=first_tick,
            plans=upload(plans.astype(np.int8)),
            climbing=upload((climbing * t.ONE).astype(np.int64)),
            noise=self.noise,
            clean_up=bool(settings.clean_up),
            restart=bool(settings.restart),
        )
        arguments = self.terrain, self.lands, self.water, self.climate, weather
        self.backend.launch(link(form_rivers), self.population, *arguments)

    def _counters(self, column: int) -> np.ndarray:
        return self.backend.download(self.lands.counters)[:, column]

    def halted(self) -> tuple[str, int] | None:
        settled = self._counters(t.SETTLED)
        return ("converged", int(settled.max())) if settled.all() else None

    def standing(self) -> tuple[float, int]:
        costs = self._counters(t.BEST_COST)
        return costs.min().item(), int(self._counters(t.BEST_TICK)[costs == costs.min()].min())

    def best(self, count: int) -> list[np.ndarray]:
        chosen = np.argsort(self._counters(t.BEST_COST), kind="stable")[:count].tolist()
        trees = (self.backend.download(self.lands.best_trees[row]) for row in chosen)
        return [self.ground.to_solution(tree) for tree in trees]

    def spread(self) -> tuple[float, ...]:
        return deciles(self._counters(t.COST))

    def adopt(self, solutions: np.ndarray, tick: int) -> None:
        backend, worst = self.backend, np.argsort(-self._counters(t.BEST_COST), kind="stable")
        for solution, row in zip(solutions, worst.tolist(), strict=False):
            tree = self.ground.from_solution(solution).astype(np.int64)
            tree[self.ground.sea] = t.SEA
            backend.copy(self.lands.trees[row, :, t.DOWN], backend.upload(tree))
        backend.copy(self.lands.counters[:, t.UNSAVED], backend.zeros(self.population, np.int64))
        self._launch(tick - 1, np.array([SURVEY]), np.zeros(1))

    def details(self) -> dict[str, Any]:
        """A node that cannot reach the sea has no altitude."""
        best = int(self._counters(t.BEST_COST).argmin())
        altitudes = np.full(self.ground.problem.size, np.nan)
        altitudes[self.ground.nodes] = self.backend.download(self.lands.altitudes[best]) / t.ONE
        return {"altitudes": altitudes}
