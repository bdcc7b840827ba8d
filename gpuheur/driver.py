"""The loop that runs any search: stopping, the best so far, and the result."""

import logging
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from .algorithms import Algorithm, Run, Search
from .budget import Budget
from .clock import OutOfTime
from .interrupts import deferred_interrupt
from .problems import Hypotheses, Problem
from .ranking import Scored, ranked, reaches, score
from .result import Progress, Result, stacked
from .trivial import evident_solutions, stopgap

log = logging.getLogger("gpuheur")

MOST_RECORDS = 512
POLISH_SHARE = 0.15
BUDGET_SPENT = ("steps", "time_limit", "patience")
QUICK_SCORE, SCORING_SHARE = 0.003, 0.05
TARGET_CHECK_WORK = 2e7
"""A target is checked at fixed ticks, this many core-nanoseconds apart, so that a run repeats."""


@dataclass
class Driver:
    problem: Problem
    algorithm: Algorithm
    run: Run
    target: float | None
    patience: int | None
    show: Callable[[Progress], object]
    callback: Callable[[Progress], object] | None

    search: Search | None = None
    step: int = 0
    history: list[Progress] = field(default_factory=list)
    _evident: list[np.ndarray] = field(default_factory=list)
    _stride: int = 1
    _records: int = 0
    _score_again: float = 0.0
    _leader: tuple[float, Scored] | None = None

    def search_until_stopped(self) -> str:
        """Return the reason for stopping."""
        only_best = self.run.keep == 1 and not self.algorithm.samples
        try:
            self._evident = evident_solutions(self.problem, only_best)
            if self._evident:
                return "optimal"
            self.run.backend.clock.check()
            self.search = self.algorithm.start(self.problem, self.run)
            with deferred_interrupt() as pressed:
                return self._loop(self.search, pressed.is_set)
        except OutOfTime:
            return "time_limit"
        except KeyboardInterrupt:
            return "interrupted"

    def _loop(self, search: Search, interrupted: Callable[[], bool]) -> str:
        run, per_step = self.run, search.ticks_per_step
        steps = search.steps_allowed()
        ticks = None if steps is None else steps * per_step
        budget = Budget(
            run.backend.clock, ticks, search.tick_work, POLISH_SHARE * bool(search.polish)
        )
        stride = 0
        if self.target is not None and run.time_limit is None:
            stride = int(
                max(1, min(TARGET_CHECK_WORK / search.tick_work, (budget.ticks or 0) / 20))
            )
        while True:
            cost, record_tick = search.standing()
            leader = self._score_leader(search, cost)
            record = self._report(leader, budget.share)
            stopped = budget.tick and self.callback and self.callback(record)
            patient_until = record_tick + (self.patience or math.inf) * per_step
            on_grid = not stride or budget.tick % stride == 0 or budget.spent()
            if interrupted():
                return "interrupted"
            if on_grid and reaches(self.problem, leader, self.target):
                return "target"
            if halt := search.halted():
                self.step = halt[1] // per_step
                return halt[0]
            if reason := budget.spent() or (stopped and "callback"):
                return str(reason)
            if budget.tick >= patient_until:
                return "patience"
            if not budget.tick and search.prepare():
                continue
            next_check = (budget.tick // stride + 1) * stride if stride else math.inf
            shares = budget.plan(min(patient_until, next_check))
            search.advance(budget.tick, shares)
            budget.record(shares)
            self.step = budget.tick // per_step

    def _score_leader(self, search: Search, cost: float) -> Scored:
        """Scoring a huge solution takes time, so progress may lag unless a target depends on it."""
        clock = self.run.backend.clock
        due = self.target is not None or clock.seconds >= self._score_again
        if self._leader is None or (self._leader[0] != cost and due):
            start = clock.seconds
            self._leader = cost, score(self.problem, search.best(1)[0])
            spent = clock.seconds - start
            self._score_again = clock.seconds + (
                spent / SCORING_SHARE if spent > QUICK_SCORE else 0
            )
        return self._leader[1]

    def _report(self, leader: Scored, share: float) -> Progress:
        """Show a record, and keep an evenly thinned history that always ends with the latest."""
        record = Progress(self.step, self.run.backend.clock.seconds, leader.value, share)
        if (self._records - 1) % self._stride:
            self.history.pop()
        if len(self.history) == MOST_RECORDS and self._records % self._stride == 0:
            self.history, self._stride = self.history[::2], 2 * self._stride
        self.history.append(record)
        self._records += 1
        self.show(record)
        return record

    def finish(self, stop_reason: str) -> Result:
        problem, run, search = self.problem, self.run, self.search
        given = [] if run.initial is None else list(run.initial)
        if search is None:
            rows = [*given, *(self._evident or [stopgap(problem)])]
        else:
            rows = list(search.best(run.keep))
        best = ranked(problem, (score(problem, row) for row in rows))[: run.keep]
        if search is not None and given and self.algorithm.keeps_best:
            # The population may be too small for all of them, or its costs rounded.
            starts = (score(problem, row) for row in given)
            best[0] = ranked(problem, [best[0], *starts])[0]
        clock = run.backend.clock
        if search and search.polish and self.step and stop_reason in BUDGET_SPENT:
            with suppress(KeyboardInterrupt, OutOfTime):
                polished = score(problem, search.polish(best[0].solution))
                best[0] = ranked(problem, [best[0], polished])[0]
        if best[0].violation == math.inf:
            log.warning(
                "The objective or a constraint was not finite at any solution that was tried."
            )
        if not self.history:
            self._report(best[0], 1.0)
        self.history[-1] = replace(self.history[-1], step=self.step, value=best[0].value)
        details = (search.details() if search else {}) | problem.details(best[0].solution)
        if isinstance(problem, Hypotheses) and not search:
            details = {"found": False, "clusters": []}
        return Result(
            value=best[0].value,
            solution=best[0].solution,
            feasible=best[0].feasible and details.get("found", True),
            values=np.array([entry.value for entry in best]),
            solutions=stacked([entry.solution for entry in best]),
            labelled=problem.labelled(best[0].solution),
            stop_reason=stop_reason,
            seed=run.seed,
            device=run.backend.name,
            algorithm=search.algorithm if search else self.algorithm,
            population=search.population if search else len(best),
            steps=self.step,
            seconds=clock.seconds,
            compile_seconds=clock.compile_seconds,
            history=self.history,
            details=details,
        )
