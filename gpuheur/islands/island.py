"""A worker's side: the islands that live on its device, and the orders that they take."""

import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gpuheur.algorithms import Algorithm, Run
from gpuheur.algorithms.snapshots import Snapshot, begin, unhurried
from gpuheur.backends.select import driver_version, open_backend, preferring
from gpuheur.budget import shares_of_ticks
from gpuheur.clock import Clock
from gpuheur.problems import Problem


class Job(NamedTuple):
    """What every island of a run is given."""

    problem: Problem
    algorithm: Algorithm
    seed: int
    time_limit: float | None
    settings: tuple[Any, ...]
    """The rest of a `Run`. Its time limit is an island's share of its worker's time."""


class Order(NamedTuple):
    method: str
    """One of `Island`'s."""
    arguments: tuple[Any, ...] = ()
    seconds: float = 0.0
    """The run's clock when it was given."""

    @property
    def changes(self) -> bool:
        return self.method in ("prepare", "advance")


class Errand(NamedTuple):
    """An order for one island, and what is needed to carry it out."""

    island: int
    done: int
    """How many orders have changed it so far. A copy that has taken another number is stale."""
    order: Order
    revival: tuple[Snapshot | None, list[Order]] | None
    """For an island that the worker lacks: its last snapshot, and the orders since."""


class Report(NamedTuple):
    answer: Any
    cost: float
    record_tick: int
    spread: tuple[float, ...]
    halt: tuple[str, int] | None
    leader: np.ndarray | None
    """The best solution, if it beats the run's record."""


class Reply(NamedTuple):
    reports: dict[int, Report | None]
    """None for an island that the worker does not have."""
    seconds: float
    compile_seconds: float


class Island:
    def __init__(self, index: int, job: Job, device: str, threads: int | None, saved: Any) -> None:
        serial = job.algorithm.slow_on_gpus(job.problem)
        seed = int(np.random.SeedSequence([job.seed, index]).generate_state(1, np.uint64)[0])

        def start(name: str | None) -> Any:
            run = Run(open_backend(name, threads, job.time_limit, serial), seed, *job.settings)
            return begin(job.problem, job.algorithm, run, saved)

        self.search, self.done = preferring(device, start), 0
        self.problem, self.clock = job.problem, self.search.run.backend.clock
        self.passed_over = self.search.device == "cpu" != device and bool(driver_version())

    def obey(self, order: Order, since: float = 0.0) -> Any:
        self.clock.set(order.seconds + since)
        answer = getattr(self, order.method)(*order.arguments)
        self.done += order.changes
        return answer

    def report(self, answer: Any, record: float) -> Report:
        search = self.search
        cost, tick = search.standing()
        leader = search.leader() if cost < record or record == np.inf else None
        return Report(answer, cost, tick, search.spread(), search.halted(), leader)

    def describe(self) -> dict[str, Any]:
        search = self.search
        names = "origin", "device", "ticks_per_step", "tick_work", "unit", "state_bytes"
        return {name: getattr(search, name) for name in names} | {
            "steps": search.steps_allowed(),
            "polishes": bool(search.polish),
            "passed_over": self.passed_over,
        }

    def prepare(self) -> bool:
        return bool(self.search.prepare())

    def advance(
        self, first: int, count: int, ticks: int, span: Any, leaving: int, arrivals: Any
    ) -> list[np.ndarray]:
        """Take in any migrants, make the ticks, and give any that are to leave.

        `span` is the first and the last share of a budget that follows the clock.
        """
        search = self.search
        if arrivals and not search.halted():
            search.adopt(self.problem.check_each(arrivals), first)
        shares = (
            shares_of_ticks(first, count, ticks)
            if span is None
            else np.linspace(span[0], span[1], count)
        )
        search.advance(first, shares)
        return self.best(leaving) if leaving else []

    def best(self, count: int) -> list[np.ndarray]:
        return list(self.search.best(count))

    def polish(self, solution: np.ndarray) -> np.ndarray:
        return self.search.polish(solution)

    def details(self) -> tuple[Algorithm, dict[str, Any]]:
        return self.search.algorithm, self.search.details()

    def snapshot(self) -> Snapshot:
        """A copy, since a CPU's arrays are the search's own."""
        return copy.deepcopy(self.search.snapshot(True))


@dataclass
class Harbour:
    """One worker's islands in one run."""

    device: str
    threads: int | None
    job: Job | None = None
    islands: dict[int, Island] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        """Islands never leave their device: a harbour that Dask moves arrives empty."""
        return Harbour, (self.device, self.threads)

    def serve(self, job: Job | None, errands: list[Errand], record: float) -> Reply:
        """`job` is sent only once. A report brings a solution only if its cost beats `record`."""
        clock, self.job = Clock(), job or self.job
        reports: dict[int, Report | None] = {}
        for index, done, order, revival in errands:
            if revival and self.job:
                self.islands[index] = self._revive(index, done, *revival)
                clock.take_compile_time(self.islands[index].clock)
            island = self.islands.get(index)
            if island is None or island.done != done:
                reports[index] = None
            elif order.method == "leave":
                del self.islands[index]
            else:
                reports[index] = island.report(island.obey(order, clock.seconds), record)
                clock.take_compile_time(island.clock)
        return Reply(reports, clock.seconds, clock.compile_seconds)

    def _revive(self, index: int, done: int, saved: Snapshot | None, orders: list[Order]) -> Island:
        assert self.job
        self.islands.pop(index, None)
        island = Island(index, self.job, self.device, self.threads, saved)
        with unhurried(island.clock):
            for order in orders:
                island.obey(order)
        island.done = done
        return island
