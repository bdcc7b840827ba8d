"""The loop that runs any search: stopping, progress, and saving its place."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, dataclass, field, replace
from typing import Any

import numpy as np

from .algorithms import Algorithm, Run, Search
from .algorithms.snapshots import MisfitError, Snapshot, begin
from .budget import Budget
from .checkpoints import Checkpoint
from .clock import OutOfTime
from .history import History
from .interrupts import deferred, reason_for
from .islands.workers import WorkersLostError
from .outcome import best_of, polished, result_of
from .problems import Problem
from .ranking import Scored, reaches, score
from .result import CUT_SHORT, Progress, Result
from .trivial import evident_solutions

POLISH_SHARE = 0.15
BUDGET_SPENT = ("steps", "time_limit", "patience")
RESUMABLE = (*CUT_SHORT, "callback")
QUICK_SCORE, SCORING_SHARE = 0.003, 0.05


@dataclass
class Driver:
    problem: Problem
    algorithm: Algorithm
    run: Run
    target: float | None
    patience: int | None
    show: Callable[[Progress], object]
    callback: Callable[[Progress], object] | None
    store: Checkpoint | None = None
    start: Callable[[Problem, Algorithm, Run, Snapshot | None], Search] = begin

    search: Search | None = None
    step: int = 0
    history: History = field(default_factory=History)
    _known: list[np.ndarray] = field(default_factory=list)
    """Solutions that need no search."""
    _score_again: float = 0.0
    _leader: tuple[float, Scored] | None = None
    _between_launches: bool = False
    _unsaved: bool = False
    """The search has advanced since the checkpoint was written."""

    def search_until_stopped(self) -> str:
        """Return the reason for stopping."""
        only_best = self.run.keep == 1 and not self.algorithm.samples
        try:
            self._known = evident_solutions(self.problem, only_best)
            if self._known:
                return "optimal"
            search = self._set_up()
            with deferred(self.run.stop, self._stops_at_once):
                reason, self._between_launches = self._loop(search), True
                if reason in RESUMABLE:
                    self._save()
                return reason
        except OutOfTime:
            return "time_limit"
        except WorkersLostError:
            return "cluster_lost"
        except KeyboardInterrupt as interrupt:
            return reason_for(interrupt)

    def _stops_at_once(self) -> bool:
        """A compiler takes seconds, which is worth waiting for only to save some work."""
        return self.run.backend.clock.paused and not (self.store and self._unsaved)

    def _set_up(self) -> Search:
        store, clock = self.store, self.run.backend.clock
        place = store.place if store else None
        if place:
            self._known, self.step = [place["leader"]], place["step"]
            records, *counts = place["history"]
            self.history = History([Progress(*record) for record in records], *counts)
        else:
            clock.check()
        try:
            search = self.start(self.problem, self.algorithm, self.run, place and place["search"])
        except MisfitError as error:
            raise (store.refusal(f"it does not fit: {error}") if store else error) from None
        steps, reserve = search.steps_allowed(), POLISH_SHARE * bool(search.polish)
        ticks = None if steps is None else steps * search.ticks_per_step
        self.budget = Budget(clock, ticks, search.tick_work, reserve, search.launch_scale)
        if place:
            self.budget.resume(*place["budget"])
        self.search = search
        return search

    def _loop(self, search: Search) -> str:
        run, budget, per_step = self.run, self.budget, search.ticks_per_step
        stride = budget.target_stride() if self.target is not None else 0
        first_tick = budget.tick
        while True:
            cost, record_tick = search.standing()
            leader = self._score_leader(search, cost)
            record = self._report(leader, budget.share, self._spread(search))
            stopped = budget.tick > first_tick and self.callback and self.callback(record)
            patient_until = record_tick + (self.patience or math.inf) * per_step
            on_grid = not stride or budget.tick % stride == 0 or budget.spent()
            if run.stop.reason:
                return run.stop.reason
            if on_grid and reaches(self.problem, leader, self.target):
                return "target"
            if halt := search.halted():
                self.step = halt[1] // per_step
                return halt[0]
            if reason := budget.spent() or (stopped and "callback"):
                return str(reason)
            if budget.tick >= patient_until:
                return "patience"
            if self.store and (self.store.place is None or self.store.due(search)):
                self._save()
            if not budget.tick and search.prepare():
                self._unsaved = True
                continue
            next_check = (budget.tick // stride + 1) * stride if stride else math.inf
            shares = budget.plan(min(patient_until, next_check))
            search.advance(budget.tick, shares)
            budget.record(shares)
            self.step, self._unsaved = budget.tick // per_step, True

    def _save(self) -> None:
        """Call only between launches. The first, which fixes the defaults, needs no arrays."""
        store, search = self.store, self.search
        if not (store and search and self._leader) or (
            store.place is not None and not self._unsaved
        ):
            return
        history, leader = self.history, self._leader[1]

        def place() -> dict[str, Any]:
            return {
                "step": self.step,
                "budget": self.budget.position(),
                "history": [list(map(astuple, history.records)), history.stride, history.seen],
                "leader": leader.solution,
                "search": search.snapshot(self._unsaved),
            }

        self._unsaved &= not store.save(self.run.seed, search, leader, place)

    def _score_leader(self, search: Search, cost: float) -> Scored:
        """Scoring a huge solution takes time, so progress may lag unless a target depends on it."""
        clock = self.run.backend.clock
        due = self.target is not None or clock.seconds >= self._score_again
        if self._leader is None or (self._leader[0] != cost and due):
            start = clock.seconds
            self._leader = cost, score(self.problem, search.leader())
            spent = clock.seconds - start
            rest = spent / SCORING_SHARE if spent > QUICK_SCORE else 0
            self._score_again = clock.seconds + rest
        return self._leader[1]

    def _spread(self, search: Search) -> tuple[float, ...]:
        assert self._leader
        (cost, leader), unit = self._leader, search.unit * (-1 if self.problem.maximize else 1)
        values = (leader.value + unit * (other - cost) for other in search.spread())
        return tuple(values) if leader.feasible else ()

    def _report(self, leader: Scored, share: float, spread: tuple[float, ...] = ()) -> Progress:
        record = Progress(self.step, self.run.backend.clock.seconds, leader.value, share, spread)
        self.history.add(record)
        self.show(record)
        return record

    def finish(self, stop_reason: str) -> Result:
        problem, run, search = self.problem, self.run, self.search
        with deferred(run.stop):
            best = best_of(problem, self.algorithm, run, search, self._known)
        if search and search.polish and self.step and stop_reason in BUDGET_SPENT:
            try:
                best[0] = best[0] if run.stop.reason else polished(problem, search, best[0])
            except KeyboardInterrupt as interrupt:
                run.stop.reason = reason_for(interrupt)
        with deferred(run.stop):
            if run.stop.reason and stop_reason not in RESUMABLE:
                stop_reason = run.stop.reason
                if search and self._between_launches:
                    with suppress(WorkersLostError):
                        self._save()
            records = self.history.records
            if not records:
                self._report(best[0], 1.0)
            records[-1] = replace(records[-1], step=self.step, value=best[0].value)
            result = result_of(problem, self.algorithm, run, search, best, stop_reason, records)
            if self.store and stop_reason not in RESUMABLE:
                self.store.save_result(result, best[0])
        return replace(result, stop_reason=run.stop.reason or stop_reason)  # Heed a late signal.
