"""From a search that has stopped to its result."""

import logging
import math
from contextlib import suppress

import numpy as np

from .algorithms import Algorithm, Run, Search
from .clock import OutOfTime
from .problems import Hypotheses, Problem
from .ranking import Scored, ranked, score
from .result import Progress, Result, stacked
from .trivial import stopgap

log = logging.getLogger("gpuheur")


def best_of(
    problem: Problem, algorithm: Algorithm, run: Run, search: Search | None, known: list[np.ndarray]
) -> list[Scored]:
    """The members to keep, best first. With no search, they come from the known solutions."""
    given = [] if run.initial is None else list(run.initial)
    rows = list(search.best(run.keep)) if search else [*given, *(known or [stopgap(problem)])]
    best = ranked(problem, (score(problem, row) for row in rows))[: run.keep]
    if search and given and algorithm.keeps_best:
        # The population may be too small for all of them, or its costs rounded.
        best[0] = ranked(problem, [best[0], *(score(problem, row) for row in given)])[0]
    return best


def polished(problem: Problem, search: Search, best: Scored) -> Scored:
    assert search.polish
    with suppress(OutOfTime):
        return ranked(problem, [best, score(problem, search.polish(best.solution))])[0]
    return best


def result_of(
    problem: Problem,
    algorithm: Algorithm,
    run: Run,
    search: Search | None,
    best: list[Scored],
    stop_reason: str,
    history: list[Progress],
) -> Result:
    first, clock = best[0], run.backend.clock
    if first.violation == math.inf:
        log.warning("The objective or a constraint was not finite at any solution that was tried.")
    details = {"found": False, "clusters": []} if isinstance(problem, Hypotheses) else {}
    details |= (search.details() if search else {}) | problem.details(first.solution)
    return Result(
        value=first.value,
        solution=first.solution,
        feasible=first.feasible and bool(details.get("found", True)),
        values=np.array([entry.value for entry in best]),
        solutions=stacked([entry.solution for entry in best]),
        labelled=problem.labelled(first.solution),
        stop_reason=stop_reason,
        seed=run.seed,
        device=search.device if search else run.backend.name,
        algorithm=search.algorithm if search else algorithm,
        population=search.population if search else len(best),
        steps=history[-1].step,
        seconds=clock.seconds,
        compile_seconds=clock.compile_seconds,
        history=history,
        details=details,
    )
