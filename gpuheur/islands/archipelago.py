"""Islands as one search. They all make the same ticks, so the driver's limits hold for them all."""

import logging
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from gpuheur.algorithms import Algorithm, Run, Search
from gpuheur.algorithms.population import stretches
from gpuheur.algorithms.snapshots import Snapshot
from gpuheur.clock import OutOfTime
from gpuheur.pacing import Pacing
from gpuheur.problems import Problem
from gpuheur.ranking import ranked, score
from gpuheur.result import algorithm_from

from .fleet import Fleet
from .island import Job, Order, Report
from .settings import Islands
from .workers import Workers, WorkersLostError

log = logging.getLogger("gpuheur")

LEAST_BUSY = 0.5
WATCH_SECONDS = 10.0
"""A worker that is less busy than that over this long is reported."""


class Archipelago(Search):
    launch_scale = 20.0

    def __init__(
        self,
        settings: Islands,
        workers: Workers,
        problem: Problem,
        algorithm: Algorithm,
        run: Run,
        saved: Snapshot | None,
    ) -> None:
        if settings.migrants and algorithm.samples and algorithm.keeps_best:
            raise ValueError(f"migrants would bias the estimates of {algorithm.name}")
        self.settings, self.problem, self.run = settings, problem, run
        count = settings.count or max(len(workers.names()), 1)
        state: Any = saved["state"] if saved else {"islands": [None] * count, "epoch": 0}
        crowding = -(-len(state["islands"]) // max(len(workers.names()), 1))
        share = run.time_limit and run.time_limit / crowding
        settings_of_run = run.population, run.keep, run.initial, run.steps, share
        job = Job(problem, algorithm, run.seed, run.time_limit, settings_of_run)
        self.fleet, self.epoch = Fleet(workers, job, run, state["islands"]), state["epoch"]
        self._pacing, self._monotone = Pacing(), algorithm.keeps_best
        self._record: tuple[float, Any] = math.inf, None
        self._note(self.fleet.tell_all("describe", record=math.inf))
        self._take_on([report.answer for report in self.reports], algorithm)
        self._watched = run.backend.clock.seconds, Counter(self.fleet.busy)
        self._idlers: set[str] = set()

    def _take_on(self, facts: list[dict[str, Any]], algorithm: Algorithm) -> None:
        fleet, first = self.fleet, facts[0]
        self._origins = [{"origin": entry["origin"], "state": None} for entry in facts]
        fleet.snapshots = [a or b for a, b in zip(fleet.snapshots, self._origins, strict=True)]
        self.origin, self._steps = first["origin"] | {"count": fleet.count}, first["steps"]
        self.algorithm = algorithm_from(self.origin["algorithm"], algorithm)
        self.population, self.unit = self.origin["population"], first["unit"]
        self.ticks_per_step, self.tick_work = first["ticks_per_step"], first["tick_work"]
        self.state_bytes = sum(entry["state_bytes"] for entry in facts)
        self.device = ", ".join(dict.fromkeys(entry["device"] for entry in facts))
        self.polish = self._polish if first["polishes"] else None
        for name in {fleet.homes[k] for k, entry in enumerate(facts) if entry["passed_over"]}:
            log.warning("%s has a GPU but is using its CPU. Its own log says why.", name)
        if (spare := len(fleet.names) - fleet.count) > 0:
            log.warning("%d of %d workers have no island, and are idle.", spare, len(fleet.names))

    def _note(self, reports: list[Report]) -> None:
        self.reports, best = reports, min(reports, key=lambda report: report.cost)
        if best.leader is not None:
            self._record = best.cost, best.leader

    @property
    def _to_beat(self) -> float:
        return self._record[0] if self._monotone else math.inf

    def steps_allowed(self) -> int | None:
        return self._steps

    def prepare(self) -> bool:
        self._note(self.fleet.tell_all("prepare", record=self._to_beat))
        return any(report.answer for report in self.reports)

    def advance(self, first_tick: int, shares: np.ndarray) -> None:
        epochs = self.settings.epochs if self.settings.migrants and self.fleet.count > 1 else 1
        due = np.minimum(shares * epochs, epochs - 1).astype(np.int64)
        ticks, exact = (self._steps or 0) * self.ticks_per_step, self.run.time_limit is None
        fleet, sent = self.fleet, None
        for part in stretches(due):
            arrivals: list[Any] = [None] * fleet.count
            if due[part.start] > self.epoch:
                sent = sent or fleet.tell_all("best", self.settings.migrants)
                arrivals = [sent[index - 1].answer for index in range(fleet.count)]
            # Migrants travel with the orders and the reports, which saves two round trips.
            own, wanted = shares[part].tolist(), self.settings.migrants * (part.stop < len(due))
            span = None if exact else (own[0], own[-1])
            stretch = first_tick + part.start, len(own), ticks, span, wanted
            orders = {k: Order("advance", (*stretch, rows)) for k, rows in enumerate(arrivals)}
            sent = list(fleet.give(orders, self._to_beat).values())
            self.epoch = int(due[part.start])
            self._note(sent)
        self._look_after_workers()

    def _look_after_workers(self) -> None:
        fleet, now = self.fleet, self.run.backend.clock.seconds
        if fleet.workers.can_fail and (fleet.uneven() or self._pacing.due(self.state_bytes)):
            self.snapshot(True)
            if fleet.uneven():
                fleet.even_out()
        since, before = self._watched
        if now - since > WATCH_SECONDS:
            for name in set(fleet.names) - self._idlers:
                share = (fleet.busy[name] - before[name]) / (now - since)
                if share < LEAST_BUSY:
                    self._idlers.add(name)
                    log.warning("%s has been busy for only %.0f%% of the time.", name, 100 * share)
            self._watched = now, Counter(fleet.busy)

    def snapshot(self, whole: bool) -> Snapshot:
        islands: Any = self._origins
        if whole:
            with self._pacing.saving():
                islands = self.fleet.take_snapshots()
        return {"origin": self.origin, "state": {"islands": islands, "epoch": self.epoch}}

    def halted(self) -> tuple[str, int] | None:
        halts = [report.halt for report in self.reports if report.halt]
        if len(halts) < len(self.reports):
            return None
        return halts[self._best_island()][0], max(tick for _, tick in halts)

    def _best_island(self) -> int:
        return min(range(len(self.reports)), key=lambda index: self.reports[index].cost)

    def standing(self) -> tuple[float, int]:
        return self._record[0], min((r.cost, r.record_tick) for r in self.reports)[1]

    def spread(self) -> tuple[float, ...]:
        return self.reports[self._best_island()].spread

    def leader(self) -> np.ndarray:
        return self._record[1]

    @contextmanager
    def _if_reachable(self) -> Iterator[bool]:
        """Without the workers, the result is the best solution that they had reported."""
        with suppress(WorkersLostError, OutOfTime, KeyboardInterrupt):
            yield not self.fleet.broken

    def best(self, count: int) -> list[np.ndarray]:
        rows = []
        with self._if_reachable() as reachable:
            reports = self.fleet.tell_all("best", count) if reachable else []
            rows = [row for report in reports for row in report.answer]
        if not rows or self._record[0] < self.reports[self._best_island()].cost:
            rows.append(self.leader())
        best = ranked(self.problem, (score(self.problem, row) for row in rows))
        return [entry.solution for entry in best[:count]]

    def _ask_best(self, method: str, *arguments: Any) -> Any:
        index = self._best_island()
        return self.fleet.give({index: Order(method, arguments)})[index].answer

    def _polish(self, solution: np.ndarray) -> np.ndarray:
        with suppress(WorkersLostError):
            return solution if self.fleet.broken else self._ask_best("polish", solution)
        return solution

    def details(self) -> dict[str, Any]:
        """The best island's, and how the workers fared."""
        fleet, own = self.fleet, {}
        with self._if_reachable() as reachable:
            if reachable:
                self.algorithm, own = self._ask_best("details")
        seconds = [fleet.busy[name] for name in fleet.names]
        return own | {
            "islands": fleet.count,
            "busy_seconds": np.array(seconds, float),
            "revivals": fleet.revivals,
            "traffic": fleet.workers.traffic,
        }
