"""Tours laid out for annealing, a chain to a warp."""

import math

import numpy as np

from cuda_kernels import tour_moves, tours
from cuda_kernels.chains import anneal_chains
from cuda_kernels.cities import NOBODY
from cuda_kernels.members import Members, Sweeps
from gpuheur.backends import Backend, DeviceArray, link
from gpuheur.problems import Tsp

from .base import Layout, Needs
from .tour_model import model_of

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
        self.model = model_of(problem, near, backend.host)
        cities, self.unit = self.model.cities, self.model.unit
        self.size = len(cities.near)
        arrays = {
            name: backend.upload(getattr(cities, name)) for name in ("table", "near", "partners")
        }
        self.problem = cities._replace(**arrays)
        self.cost_range, self.uniform = self.model.cost_range, few and needs.equilibrium
        if self.uniform and not self.model.penalised:
            self.log_states = math.lgamma(self.size) - math.log(2) * problem.symmetric
        self.member_bytes = 12 * (self.size + ROW_ITEMS)
        self.sweep_work = 40.0 * self.size
        self.enough_sweeps = 100 * self.size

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
        kernel = link(tours.start_tours, distance=self.model.distance)
        self.backend.clock.check()
        self.backend.launch(kernel, count, self.problem, members, seed, looks, initial is None)
        return members

    def anneal(self, members: Members, sweeps: Sweeps) -> None:
        kernel = link(
            anneal_chains,
            size=tours.size,
            propose=tour_moves.propose,
            apply=tour_moves.apply,
            distance=self.model.distance,
        )
        self.backend.launch(kernel, len(members.states), self.problem, members, sweeps)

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
