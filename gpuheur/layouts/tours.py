"""Tours on a device: a row for each member, with the cities in order and then their positions."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from cuda_kernels import edge_assembly, kicks, tour_moves, tours
from cuda_kernels.chains import anneal_chains
from cuda_kernels.cities import NOBODY
from cuda_kernels.edge_assembly import PLAN_ITEMS
from cuda_kernels.lin_kernighan import desk_items
from cuda_kernels.members import Members, Sweeps
from gpuheur.backends import Backend, DeviceArray, Kernel, link
from gpuheur.problems import Tsp

from .base import Breeding, Layout, Needs
from .tour_model import model_of
from .tour_search import KICK_WORK, FirstDescent

NEAR = 6
NEAR_DIRECTED = 10
ALL_NEAR_UP_TO = 12
"""With every city a candidate, proposals are symmetric and the chain samples Boltzmann exactly."""
EQUILIBRIUM_UP_TO = 100
LOOKS = 48
ROW_ITEMS = 32
"""Rows are padded to whole multiples of this, so that threads share no cache line."""


class Tours(Layout):
    melting, freezing = 0.85, 0.25

    def __init__(self, problem: Tsp, backend: Backend, needs: Needs) -> None:
        self.tsp, self.backend = problem, backend
        few = problem.size <= (EQUILIBRIUM_UP_TO if needs.equilibrium else ALL_NEAR_UP_TO)
        near = problem.size if few else NEAR if problem.symmetric else NEAR_DIRECTED
        self.model = model_of(problem, needs.candidates or near, needs.reduced, backend.host)
        cities, self.unit = self.model.cities, self.model.unit
        self.size = len(cities.near)
        arrays = {
            name: backend.upload(getattr(cities, name))
            for name in ("table", "near", "near_costs", "partners")
        }
        self.problem = cities._replace(**arrays)
        self.cost_range, self.uniform = self.model.cost_range, few and needs.equilibrium
        if self.uniform and not self.model.penalised:
            self.log_states = math.lgamma(self.size) - math.log(2) * problem.symmetric
        self.member_bytes = 12 * (self.size + ROW_ITEMS)
        self.ticks_per_sweep = max(round(self.size / tour_moves.MOST_A_TICK), 1)
        self.sweep_work = 40.0 * self.size
        self.enough_sweeps = 100 * self.size

    def link(self, kernel: Callable[..., None], **operations: Callable[..., Any]) -> Kernel:
        return link(kernel, distance=self.model.distance, **operations)

    def populate(self, count: int, seed: int, initial: np.ndarray | None) -> Members:
        width = -(-self.size // ROW_ITEMS) * ROW_ITEMS
        if initial is None and self.uniform:
            cities = np.tile(np.arange(self.tsp.size), (count, 1))
            initial = np.random.default_rng(seed).permuted(cities, axis=1)
        if initial is None:
            states = self.backend.zeros((count, 2 * width), np.int32)
        else:
            rows = np.full((len(initial), 2 * width), self.problem.gap, np.int32)
            rows[:, : self.tsp.size] = np.argsort(self.model.order)[initial]
            states = self.backend.upload(np.resize(rows, (count, 2 * width)))
        members = self._members(count, states, (count, width))
        # Cities that are close in number are close in space only where they are points.
        looks = LOOKS if self.tsp.matrix is None else self.size
        kernel = self.link(tours.start_tours)
        self.backend.set_up(kernel, count, self.problem, members, seed, looks, initial is None)
        return members

    def anneal(self, members: Members, sweeps: Sweeps) -> None:
        moves: dict[str, Any] = {"propose": tour_moves.propose_in_tick, "apply": tour_moves.apply}
        kernel = self.link(anneal_chains, size=tour_moves.proposals, **moves)
        self.backend.launch(kernel, len(members.states), self.problem, members, sweeps)

    def breeding(self, splice: str | None, local_search: bool) -> Breeding:
        if splice not in (None, "cycle"):
            raise ValueError(f"on tours, splice must be cycle, not {splice!r}")
        operations: dict[str, Any] = {
            "size": tours.size,
            "distance": self.model.distance,
            "plan_mutation": kicks.plan_kick if local_search else tour_moves.plan_move,
            "adopt_mutation": kicks.adopt_kick if local_search else tour_moves.adopt_move,
            "plan_splice": edge_assembly.plan_cycle,
            "adopt_splice": edge_assembly.adopt_cycle,
        }
        items = desk_items(self.size) if local_search else len(tour_moves.Move._fields), PLAN_ITEMS
        if local_search:
            return Breeding(
                operations, items, KICK_WORK / 4, 0.9, 100, 20, opening=partial(FirstDescent, self)
            )
        return Breeding(operations, items, 150, 0.02, 100, self.enough_sweeps)

    def diversity(self, states: DeviceArray, count: int) -> float:
        """Over pairs of the first `count` members, the mean share of edges that only one has."""
        orders = self._rows(states, np.arange(count))[:, : self.size].astype(np.int64)
        ends = np.stack([orders, np.roll(orders, -1, axis=1)])
        a, b = ends if self.problem.directed else np.sort(ends, axis=0)
        users = np.unique(a * self.size + b, return_counts=True)[1]
        return float((users * (count - users)).sum() / max(count * (count - 1) * self.size, 1))

    def solutions(self, states: DeviceArray, chosen: np.ndarray) -> np.ndarray:
        return np.stack([self._route(row[: self.size]) for row in self._rows(states, chosen)])

    def _route(self, tour: np.ndarray) -> np.ndarray:
        if self.problem.gap == NOBODY:
            return self.model.order[tour]
        path = self.model.order[np.roll(tour, -1 - int(tour.argmax()))[:-1]]
        start, end = self.tsp.start, self.tsp.end
        if self.tsp.symmetric and (path[-1] == start or path[0] == end):
            path = path[::-1]
        # Only a chain that is too hot to respect fixed edges leaves the ends elsewhere.
        first, last = ([] if city is None else [city] for city in (start, end))
        return np.concatenate([first, path[~np.isin(path, first + last)], last]).astype(np.int64)

    def sample_changes(self) -> np.ndarray:
        """What it costs a city to trade its cheapest candidate for each of the next few."""
        real, order = self.tsp.size, self.model.order
        sample = np.arange(0, real, real // 4000 + 1)
        near = self.model.cities.near[sample]
        costs = self.tsp.distance(order[sample, None], order[np.minimum(near, real - 1)])
        costs = np.sort(np.where((near < real), costs, np.inf), axis=1)[:, :5]
        costs = costs[np.isfinite(costs[:, 0])]
        changes = (costs - costs[:, :1]).ravel()
        return changes[np.isfinite(changes)] / self.unit
