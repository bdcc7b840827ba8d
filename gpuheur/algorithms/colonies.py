"""Ant Colony System and pheromone annealing."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from cuda_kernels.ants import BASE, MOST_CHANGES, RATE_BITS, Ants, Trails
from cuda_kernels.colonies import Colonies, run_colonies
from cuda_kernels.lin_kernighan import desk_items
from cuda_kernels.primitives import LANES
from gpuheur.backends.base import MOST_WARPS
from gpuheur.layouts import Needs
from gpuheur.layouts.tour_search import KICK_WORK, FirstDescent, searches_slowly_on_gpus
from gpuheur.layouts.tours import Tours
from gpuheur.layouts.trails import appeals, edge_indices, strongest
from gpuheur.problems import Problem, Tsp
from gpuheur.validation import real, whole

from .base import Algorithm, Run, Search
from .cooling import COOLING_STATE, THRESHOLD_STATE, Cooling, start_thresholds
from .population import DEFAULT_WORK, Population
from .sizing import choose_groups

WHOLE_TOURS_UP_TO = 300
CHANGES = 8
HEAT = 10.0
ENOUGH_STEPS_A_CITY = 5


@dataclass(frozen=True)
class AntColony(Algorithm):
    """Ant Colony System: ants choose edges by pheromone / distance**beta, and the best lays more.

    Parameters
    ----------
    ants
        The size of each of the colonies that run side by side, each with its own pheromone.
    beta
        How strongly ants prefer short edges.
    q0
        The chance that an ant takes the best edge, and does not draw one in proportion.
    xi
        The rate at which crossing an edge pulls its pheromone back to the starting level.
    rho
        The rate at which a rewarded tour's pheromone moves toward 1 / length.
    candidates
        How many near cities each city has. Only their edges carry pheromone.
    changes
        An ant follows a good tour after leaving it this many times; with 0 it builds a whole tour.
        By default 0 up to 300 cities, and 8 beyond.
    local_search
        Take each tour to a local optimum.
    """

    name: ClassVar[str] = "ant-colony"
    problems: ClassVar[tuple[type[Problem], ...]] = (Tsp,)

    ants: int = 16
    beta: float = 2.0
    q0: float = 0.9
    xi: float = 0.1
    rho: float = 0.1
    candidates: int = 12
    changes: int | None = None
    local_search: bool = True

    def __post_init__(self) -> None:
        self._settle(
            ants=whole("ants", self.ants, least=1, most=2**20),
            beta=real("beta", self.beta, most=100),
            candidates=whole("candidates", self.candidates, least=1, most=1000),
            changes=whole("changes", self.changes, most=MOST_CHANGES),
            **{name: real(name, getattr(self, name), most=1) for name in ("q0", "xi", "rho")},
        )

    def slow_on_gpus(self, problem: Problem) -> bool:
        return self.local_search and searches_slowly_on_gpus(problem)

    def start(self, problem: Problem, run: Run) -> Search:
        assert isinstance(problem, Tsp)
        layout = Tours(problem, run.backend, Needs(candidates=self.candidates))
        size, changes = layout.size, self.changes
        if changes is None:
            changes = 0 if size <= WHOLE_TOURS_UP_TO else CHANGES
        ant_work = 20.0 * size + (4000 * changes or 60 * size)
        ant_work += self.local_search * KICK_WORK * (changes / 2 or size / 25)
        member_bytes = layout.member_bytes + 4 * (size + desk_items(size))
        member_bytes += 12 * size * self.candidates // self.ants
        enough = ant_work * size * ENOUGH_STEPS_A_CITY
        population = choose_groups(layout, run, self.ants, member_bytes, enough)
        return Colony(replace(self, changes=changes), layout, population, run, ant_work)


@dataclass(frozen=True)
class PheromoneAnnealing(AntColony):
    """Ant Colony System with genetic annealing's thresholds, after Boryczka.

    An ant lays pheromone when its tour is within its own threshold, whatever the others found.
    The other parameters are `AntColony`'s.

    Parameters
    ----------
    cooling
        The constant C, from 0 (greedy search) to 1 (no cooling). By default, from the budget.
    """

    name: ClassVar[str] = "pheromone-annealing"

    cooling: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle(cooling=real("cooling", self.cooling, most=1))


class Colony(Population):
    algorithm: AntColony
    layout: Tours
    on_device = (
        *Population.on_device,
        *THRESHOLD_STATE,
        "trails.pheromone",
        "ants.desks",
        "descend.left",
        "work.accepted",
        "work.accepted_costs",
    )
    on_host = *COOLING_STATE, "descend.begun"

    def __init__(
        self, algorithm: AntColony, layout: Tours, population: int, run: Run, ant_work: float
    ):
        super().__init__(algorithm, layout, population, run)
        zeros, upload, size = self.backend.zeros, self.backend.upload, layout.size
        group, annealing = (
            min(algorithm.ants, population),
            isinstance(algorithm, PheromoneAnnealing),
        )
        self.thresholds = start_thresholds(layout, population, group)
        self.edges = edge_indices(layout)
        shape = len(self.thresholds.banks), int(self.edges.max()) + 1
        self.trails = Trails(
            edges=upload(self.edges),
            appeal=upload(appeals(layout, algorithm.beta)),
            pheromone=upload(np.full(shape, BASE, np.int64)),
            crossings=zeros(shape, np.int32),
            greed=round(algorithm.q0 * 2**RATE_BITS),
            local_rate=round(algorithm.xi * 2**RATE_BITS),
            global_rate=round(algorithm.rho * 2**RATE_BITS),
            changes=algorithm.changes or 0,
        )
        desks = zeros((population, desk_items(size)), np.int32)
        self.ants = Ants(desks, *(zeros(n, np.int32) for n in (population, population, shape[0])))
        self.descend = FirstDescent(layout, self.members, desks)
        self.work = Colonies(
            seed=run.seed,
            first_step=0,
            coolings=np.empty(0),
            annealing=annealing,
            local_search=bool(algorithm.local_search),
            group=group,
            total=population,
            offset=layout.model.offset,
            nearest_neighbour_length=max(
                self.fetch(self.members.costs)[0].item() + layout.model.offset, 1.0
            ),
            accepted=zeros((population, size if annealing else 1), np.int32),
            accepted_costs=zeros(population, np.int64),
        )
        self.ticks_per_step, self.tick_work = 1, ant_work * population
        self.default_steps = 20 + int(
            min(3 * DEFAULT_WORK / (ant_work * group), size * ENOUGH_STEPS_A_CITY)
        )
        self.cooling = Cooling(getattr(algorithm, "cooling", 0.0), HEAT, self.steps_allowed())
        self._note_cooling()

    def prepare(self) -> bool:
        return bool(self.algorithm.local_search) and self.descend()

    def advance(self, first_tick: int, shares: np.ndarray) -> None:
        coolings = self.backend.upload(self.cooling.fixed_point(shares))
        work = self.work._replace(first_step=first_tick, coolings=coolings)
        arguments = self.layout.problem, self.members, self.trails, self.ants, self.thresholds, work
        warps = None if work.group <= LANES else min(-(-work.group // LANES), MOST_WARPS)
        self.backend.launch(
            self.layout.link(run_colonies), len(self.thresholds.banks), *arguments, warps=warps
        )
        self._note_cooling()

    def settle(self, member: int) -> None:
        work, own = self.work, slice(member, member + 1)
        if work.annealing:
            self.backend.copy(work.accepted[own], self.members.states[own, : self.layout.size])
            self.backend.copy(work.accepted_costs[own], self.members.costs[own])

    def _note_cooling(self) -> None:
        if isinstance(self.algorithm, PheromoneAnnealing):
            self.algorithm = replace(self.algorithm, cooling=self.cooling.latest)

    def details(self) -> dict[str, Any]:
        """The best colony's edges with most pheromone, and how the first one's ants vary."""
        layout, group = self.layout, self.work.group
        colony = int(self.fetch(self.members.best_costs).argmin()) // group
        levels = self.backend.download(self.trails.pheromone[colony]) / BASE
        edges, levels = strongest(layout, self.edges, levels)
        diversity = layout.diversity(self.members.states, min(group, 8))
        return {"diversity": diversity, "pheromone_edges": edges, "pheromone": levels}
