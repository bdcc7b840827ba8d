"""Getting orders to islands wherever they live, and reviving those that are lost."""

import logging
import math
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from gpuheur.algorithms import Run
from gpuheur.algorithms.snapshots import Snapshot
from gpuheur.clock import OutOfTime
from gpuheur.interrupts import Termination

from .island import Errand, Job, Order, Reply, Report
from .workers import POLL_SECONDS, ROLL_CALL_SECONDS, Parcel, Workers, WorkersLostError

log = logging.getLogger("gpuheur")

STOP_SECONDS, SAVING_SECONDS = 0.7, 10.0
"""How long a run that is asked to stop waits for a launch; and if there is work to save."""
MOST_TRIES = 8
"""Of one order. An island that uses up its worker's memory would kill every worker in turn."""
LATE_SECONDS = 2.0
"""How long past the time limit it waits for a worker that has gone."""


class Fleet:
    def __init__(self, workers: Workers, job: Job, run: Run, saved: list[Snapshot | None]) -> None:
        self.workers, self.job, self.run, self.count = workers, job, run, len(saved)
        self.snapshots, self.done = saved, [0] * self.count
        self.logs: list[list[Order]] = [[] for _ in saved]
        """The orders that have changed each island since its snapshot."""
        self.homes: dict[int, str] = {}
        self.afloat: set[int] = set()
        """The islands that their homes are thought to hold."""
        self.briefed: set[str] = set()
        self.busy: dict[str, float] = defaultdict(float)
        self.names: list[str] = []
        self.revivals, self.broken, self._roll_call_at = 0, False, 0.0

    def give(self, orders: Mapping[int, Order], record: float = -math.inf) -> dict[int, Report]:
        """If this raises, the islands are out of step, and take no more orders."""
        reports: dict[int, Report] = {}
        self.broken, tries, clock = True, 0, self.run.backend.clock
        orders = {index: order._replace(seconds=clock.seconds) for index, order in orders.items()}
        launching = any(order.changes or order.method == "describe" for order in orders.values())
        while left := {index: order for index, order in orders.items() if index not in reports}:
            if (tries := tries + 1) > MOST_TRIES:
                log.error("An island has lost its worker %d times in a row.", MOST_TRIES)
                raise WorkersLostError
            self._asked_at = math.inf
            if tries > 1 or time.perf_counter() > self._roll_call_at:
                self._settle()
            parcels = self._parcels(left, record)
            replies = self.workers.visit(parcels, lambda: self._waiting(launching))
            for name, reply in replies.items():
                reports |= self._receive(name, reply, left)
            clock.compile_seconds += max((r.compile_seconds for r in replies.values()), default=0)
        self.broken = False
        return dict(sorted(reports.items()))

    def tell_all(self, method: str, *arguments: Any, record: float = -math.inf) -> list[Report]:
        orders = dict.fromkeys(range(self.count), Order(method, arguments))
        return list(self.give(orders, record).values())

    def take_snapshots(self) -> list[Snapshot | None]:
        self.snapshots = [report.answer for report in self.tell_all("snapshot")]
        self.logs = [[] for _ in self.logs]
        return self.snapshots

    def uneven(self) -> bool:
        """Whether a worker that has joined should take an island from another."""
        loads = self._loads()
        return max(loads.values()) - min(loads.values()) > 1

    def even_out(self) -> None:
        """Call just after taking snapshots, which are how the islands travel."""
        leaving: dict[str, list[Errand]] = {}
        while self.uneven():
            ranking = self._loads().most_common()
            index = max(k for k, home in self.homes.items() if home == ranking[0][0])
            errand = Errand(index, self.done[index], Order("leave"), None)
            leaving.setdefault(self.homes[index], []).append(errand)
            self.homes[index] = ranking[-1][0]
            self.afloat.discard(index)
        parcels = {name: (None, errands, -math.inf) for name, errands in leaving.items()}
        self.workers.visit(parcels, lambda: self._waiting(False))

    def _loads(self) -> Counter[str]:
        homes = Counter(self.homes.values())
        return Counter({name: homes[name] for name in self.names})

    def _settle(self) -> None:
        """Give each island whose worker has gone to the one with the fewest."""
        self.names = self.workers.names()
        self._roll_call_at = time.perf_counter() + ROLL_CALL_SECONDS
        if not self.names:
            log.warning("Every worker has gone. Waiting for another.")
        while not self.names:
            time.sleep(POLL_SECONDS)
            self._waiting(True)
            self.names = self.workers.names()
        for name in sorted(set(self.homes.values()) - set(self.names)):
            log.warning("The worker %s has gone. Its islands go on from their snapshots.", name)
        homeless = [k for k in range(self.count) if self.homes.get(k) not in self.names]
        loads = self._loads()
        for index in homeless:
            self.revivals += index in self.homes
            self.homes[index] = name = min(loads, key=loads.__getitem__)
            self.afloat.discard(index)
            loads[name] += 1

    def _parcels(self, orders: dict[int, Order], record: float) -> dict[str, Parcel]:
        errands: dict[str, list[Errand]] = {}
        for index, order in orders.items():
            # Under a clock, time that was lost is not spent again.
            replay = [o for o in self.logs[index] if o.method != "advance" or not self.run.clocked]
            revival = None if index in self.afloat else (self.snapshots[index], replay)
            errand = Errand(index, self.done[index], order, revival)
            errands.setdefault(self.homes[index], []).append(errand)
        return {
            name: (None if name in self.briefed else self.job, own, record)
            for name, own in errands.items()
        }

    def _receive(self, name: str, reply: Reply, orders: dict[int, Order]) -> dict[int, Report]:
        self.briefed.add(name)
        self.busy[name] += reply.seconds
        for index, report in reply.reports.items():
            if report is None:
                self.afloat.discard(index)
                self.briefed.discard(name)
                continue
            self.afloat.add(index)
            if orders[index].changes:
                self.done[index] += 1
                self.logs[index] += [orders[index]] * self.workers.can_fail
        return {index: report for index, report in reply.reports.items() if report}

    def _waiting(self, launching: bool) -> None:
        """Signals and the time limit still count while workers are slow, or have all gone."""
        reason, now = self.run.stop.reason, time.perf_counter()
        self._asked_at = min(self._asked_at, now if reason else math.inf)
        late = self.run.backend.clock.left < -LATE_SECONDS
        overdue = now - self._asked_at > (SAVING_SECONDS if any(self.done) else STOP_SECONDS)
        if (launching and overdue) or (reason and not self.workers.names()):
            raise Termination if reason == "terminated" else KeyboardInterrupt
        if late and not self.workers.names():
            raise OutOfTime
