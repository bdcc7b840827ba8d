"""A search whose state is a population of a layout's members."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from cuda_kernels.members import Members, Sweeps
from cuda_kernels.trials import LARGEST
from gpuheur.backends import DeviceArray
from gpuheur.layouts import Layout
from gpuheur.layouts.noise import noise_table

from .base import Algorithm, Run, Search, deciles, parts

HOTTEST = 2.0**57
"""In the device's units. Keeps every threshold below the cost of an impossible move."""
DEFAULT_WORK = 3e8
"""With no budget given, a team works for about this many core-nanoseconds."""
LEAST_DEFAULT_STEPS = 200


class Population(Search):
    on_device = parts("members", Members._fields)

    def __init__(self, algorithm: Algorithm, layout: Layout, population: int, run: Run) -> None:
        self.algorithm, self.layout, self.population, self.run = algorithm, layout, population, run
        self.backend, self.unit, self.layout_name = run.backend, layout.unit, type(layout).__name__
        self.members = layout.populate(population, run.seed, run.initial)
        self.ticks_per_step = layout.ticks_per_sweep
        self.tick_work = layout.sweep_work * layout.teams(population) / self.ticks_per_step
        self.default_steps = default_sweeps(layout)
        self.polish = layout.polished if layout.polishes and algorithm.keeps_best else None
        self._noise: DeviceArray = None

    def steps_allowed(self) -> int | None:
        run = self.run
        return self.default_steps if run.steps is None and run.time_limit is None else run.steps

    def sweep(self, first_tick: int, temperatures: np.ndarray, rule: str = "metropolis") -> None:
        """Anneal every member for one tick at each temperature, given in the problem's units."""
        if self._noise is None:
            self._noise = self.backend.upload(noise_table(rule))
        whole = self.layout.cost_type is np.int64
        with np.errstate(over="ignore"):
            scaled = np.minimum(temperatures / self.layout.unit, HOTTEST if whole else 1e200)
        scaled, keep_best = (
            scaled.astype(np.float32 if whole else np.float64),
            self.algorithm.keeps_best,
        )
        for tick, part in self.launches(first_tick, scaled):
            self.layout.anneal(
                self.members, Sweeps(self.run.seed, tick, part, self._noise, keep_best)
            )

    def launches(self, first_tick: int, values: np.ndarray) -> Iterator[tuple[int, DeviceArray]]:
        """Values for some ticks, on the device, in as many parts as the layout needs."""
        self.layout.pace(self.steps_allowed())
        on_device, length = self.backend.upload(values), 1 if self.layout.called else len(values)
        for start in range(0, len(values), length):
            yield first_tick + start, on_device[start : start + length]

    def fetch(self, array: DeviceArray) -> np.ndarray:
        """One number for each member, without those that pad the last team."""
        return self.backend.download(array)[: self.population]

    def _returned(self) -> tuple[DeviceArray, np.ndarray]:
        members = self.members
        if self.algorithm.keeps_best:
            return members.best_states, self.fetch(members.best_costs)
        return members.states, self.fetch(members.costs)

    def standing(self) -> tuple[float, int]:
        records, ticks = self.fetch(self.members.best_costs), self.fetch(self.members.best_steps)
        return self._returned()[1].min().item(), int(ticks[records == records.min()].min())

    def best(self, count: int) -> np.ndarray:
        states, costs = self._returned()
        return self.layout.solutions(states, np.argsort(costs, kind="stable")[:count])

    def spread(self) -> tuple[float, ...]:
        costs = self.fetch(self.members.costs)
        return deciles(costs[costs < LARGEST] if costs.dtype.kind == "f" else costs)

    def adopt(self, solutions: np.ndarray, tick: int) -> None:
        layout, members, costs = self.layout, self.members, self._returned()[1]
        migrants = layout.populate(len(solutions), self.run.seed, solutions)
        arrivals = self.backend.download(migrants.costs)[: len(solutions)]
        migrants = migrants._replace(best_steps=self.backend.upload(np.full(len(arrivals), tick)))
        worst = np.argsort(costs, kind="stable")[::-1].tolist()
        for migrant, (cost, member) in enumerate(zip(arrivals, worst, strict=False)):
            if cost < costs[member]:
                if members.best_states is members.states:
                    migrants = migrants._replace(best_states=migrants.states)
                layout.copy_member(migrants, migrant, members, member)
                self.settle(member)

    def settle(self, member: int) -> None:
        """Bring any other state of a member's into line with the migrant that it now is."""

    def in_order(self) -> np.ndarray:
        """Every member's solution, unsorted."""
        return self.layout.solutions(self._returned()[0], np.arange(self.population))


def default_sweeps(layout: Layout) -> int:
    return LEAST_DEFAULT_STEPS + int(min(DEFAULT_WORK / layout.sweep_work, layout.enough_sweeps))


def expected_sweeps(layout: Layout, population: int, run: Run) -> float:
    """A guess at a run's length, for choices that are made before it. Exact without a clock."""
    if run.steps is not None:
        return run.steps
    if run.time_limit is None:
        return default_sweeps(layout)
    rounds = -(-layout.teams(population) // run.backend.team_slots(layout.team_warps))
    return run.time_limit * 1e9 / (layout.sweep_work * rounds)


def stretches(marks: np.ndarray) -> list[slice]:
    """The runs of equal values."""
    edges = [0, *(np.flatnonzero(np.diff(marks)) + 1).tolist(), len(marks)]
    return [slice(*pair) for pair in pairwise(edges)]
