"""Annealing chains that take the better pieces of one another as they cool."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from gpuheur.layouts import lay_out
from gpuheur.layouts.spin_tiles import SpinTiles
from gpuheur.problems import Problem, SpinProblem
from gpuheur.validation import whole

from .base import Run, Search
from .population import expected_sweeps, stretches
from .simulated_annealing import Chains, SimulatedAnnealing
from .sizing import choose_population

FIRST, LAST = 0.25, 0.995
"""The shares of the budget between which members meet. Molten ones have nothing to give."""
LATE = 0.2
"""The last share of the meetings, which all members join."""
FAMILY = 64


def _enough_sweeps(layout: SpinTiles, run: Run) -> int:
    """Spare time goes to more members, but on a large model half of it goes to longer chains."""
    available = (run.time_limit or math.inf) * 1e9 / layout.sweep_work
    by_size = max(8000, layout.size**2 / 500)
    return int(min(layout.enough_sweeps, by_size, math.sqrt(12_000 * available) + 1))


def _splices(sweeps: float) -> int:
    """One costs some tens of sweeps, and too many leave the members all alike."""
    return int(min(1 + sweeps / 100, 20 + sweeps / 400, 80))


@dataclass(frozen=True)
class SplicedAnnealing(SimulatedAnnealing):
    """Simulated annealing in which, now and then, each member splices with a random other.

    The variables where the two differ fall into connected pieces, and the member takes exactly
    those that lower its cost. The other parameters are `SimulatedAnnealing`'s.

    Parameters
    ----------
    splices
        How many times that happens, over the last three quarters of the budget. By default it
        follows from the budget, and is 0 on a dense model, whose differences form a single piece.
    """

    name: ClassVar[str] = "spliced-annealing"
    problems: ClassVar[tuple[type[Problem], ...]] = (SpinProblem,)

    splices: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle(splices=whole("splices", self.splices))
        if self.splices and (self.exchanges or self.random_order):
            raise ValueError("splices cannot be combined with exchanges or a random order")

    def start(self, problem: Problem, run: Run) -> Search:
        layout = lay_out(
            problem, run.backend, self._needs(run)._replace(splices=bool(self.splices))
        )
        resolved = self._resolved(layout)
        if self.splices == 0 or not isinstance(layout, SpinTiles):
            population = choose_population(layout, run, layout.member_bytes)
            return Chains(replace(resolved, splices=0), layout, population, run)
        layout.enough_sweeps = _enough_sweeps(layout, run)
        population = choose_population(layout, run, layout.member_bytes + layout.splice_bytes)
        sweeps = expected_sweeps(layout, population, run)
        splices = self.splices or _splices(sweeps)
        return SplicedChains(replace(resolved, splices=splices), layout, population, run)


class SplicedChains(Chains):
    algorithm: SplicedAnnealing
    on_host = *Chains.on_host, "made"

    def __init__(self, algorithm: SplicedAnnealing, layout: SpinTiles, population: int, run: Run):
        super().__init__(algorithm, layout, population, run)
        self.splice, self.made = layout.splicer(self.members), 0
        self.splice_seconds = 0.0 if self.backend.lanes > 1 else 1e-8 * self.tick_work
        """How long the last took. On a huge model there may be no time for another."""

    def advance(self, first_tick: int, shares: np.ndarray) -> None:
        clock = self.backend.clock
        progress = np.maximum(shares - FIRST, 0) / (LAST - FIRST)
        due = np.minimum(progress, 1) * (self.algorithm.splices or 0) // 1
        for part in stretches(due):
            step = first_tick + part.start
            if due[part.start] > self.made and clock.left > self.splice_seconds:
                start = clock.seconds
                self.made = due[part.start]
                donors = self._donors(step, (self.algorithm.splices or 0) - int(self.made))
                self.splice(self.members.states, donors, step + 1)
                self.splice_seconds = clock.seconds - start
            super().advance(step, shares[part])

    def _donors(self, step: int, left: int) -> np.ndarray:
        """Each member's donor is the next in a random ring of its circle.

        One family meets from the start, which is the quickest way down but keeps only what is best
        while warm. The other members stay apart until the last meetings, in circles that double.
        """
        count, index = self.population, np.arange(self.population)
        size = 1 << max(round(LATE * (self.algorithm.splices or 0)) - left, 0)
        circle = np.where(index < max(FAMILY, count // 2), 0, index // min(size, count))
        ring = np.lexsort((self.run.random(step).random(count), circle))
        firsts, following = np.flatnonzero(np.diff(circle, prepend=-1)), index + 1
        following[np.append(firsts[1:], count) - 1] = firsts
        return ring[following][np.argsort(ring)]
