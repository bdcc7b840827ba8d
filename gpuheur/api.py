"""The one entry point for every problem and algorithm."""

import logging
import math
import secrets
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

import numpy as np

from .algorithms import Algorithm, Run, choose
from .backends import open_backend
from .backends.select import CpuOnlyError, device_name
from .driver import Driver
from .formats import as_problem
from .problems import Problem
from .progress import reporter
from .result import Interrupted, Progress, Result
from .validation import real, whole

MOST_THREADS = 4096


def solve(
    problem: Any,
    algorithm: Algorithm | None = None,
    *,
    time_limit: float | None = None,
    steps: int | None = None,
    target: float | None = None,
    patience: int | None = None,
    seed: int | None = None,
    population: int | None = None,
    initial: Any = None,
    keep: int = 1,
    device: str | None = None,
    threads: int | None = None,
    callback: Callable[[Progress], object] | None = None,
    progress: bool = False,
) -> Result:
    """Search for the best solution until the first limit is met.

    Parameters
    ----------
    problem
        Any `Problem`, or a tsplib95 problem.
    algorithm
        By default, the one that measures best on this kind of problem.
    time_limit
        Seconds for set-up and search. Compiling a kernel for the first time is not counted.
    steps
        Rounds for each member. With no time limit either, a number that suits the problem's size.
    target
        Stop at a value this good.
    patience
        Stop after this many steps with no better value.
    seed
        Makes a run with a step budget repeatable. By default a random one, kept in the result.
    population
        The number of members. By default it follows from the problem, the budget and the device.
    initial
        One solution or several to start from, repeated to fill the population.
    keep
        How many of the best members to return in `values` and `solutions`.
    device
        "auto", "cpu", "cuda" or "cuda:N". By default GPUHEUR_DEVICE, or else "auto".
    threads
        How many CPU threads to use. By default, all the cores.
    callback
        Gets a `Progress` between launches. A true return stops the run.
    progress
        Show progress on standard error.

    Raises
    ------
    Interrupted
        On Ctrl-C. Its `result` is the best so far.
    """
    problem = as_problem(problem)
    algorithm = choose(problem, algorithm)
    time_limit = None if time_limit == math.inf else real("time_limit", time_limit)
    steps, patience = whole("steps", steps), whole("patience", patience, least=1)
    real("target", target, least=-math.inf)  # Not converted: an integer past 2**53 stays exact.
    seed = random_seed(seed)
    population, keep = whole("population", population, least=1), whole("keep", keep, least=1) or 1
    threads = whole("threads", threads, least=1, most=MOST_THREADS)
    if not (callback is None or callable(callback)):
        raise ValueError(f"callback must be a function, not {callback!r}")
    starts = None if initial is None else _as_rows(problem, initial)

    def run_on(device: str | None) -> Result:
        opened = open_backend(device, threads, time_limit, algorithm.slow_on_gpus(problem))
        with closing(opened) as backend, reporter(progress) as show:
            run = Run(backend, seed, population, keep, starts, steps, time_limit)
            driver = Driver(problem, algorithm, run, target, patience, show, callback)
            return driver.finish(driver.search_until_stopped())

    try:
        result = run_on(device)
    except CpuOnlyError as error:
        if device_name(device) != "auto":
            raise
        logging.getLogger("gpuheur").warning("Using the CPU, not the GPU: %s", error)
        result = run_on("cpu")
    if result.stop_reason == "interrupted":
        raise Interrupted(result)
    return result


def random_seed(given: int | None) -> int:
    return secrets.randbits(32) if given is None else whole("seed", given, most=2**64 - 1)


def _as_rows(problem: Problem, initial: Any) -> np.ndarray:
    initial = initial.get() if hasattr(initial, "__cuda_array_interface__") else initial
    several = _depth(problem, initial) > problem.solution_dimensions
    try:
        return problem.check_each(initial if several else [initial])
    except ValueError as error:
        raise ValueError(f"initial: {error}") from None


def _depth(problem: Problem, item: Any) -> int:
    """How deeply the first number or label is nested."""
    if isinstance(item, Mapping):
        return 1
    is_label = isinstance(item, tuple) and item in (problem.labels or ())
    if is_label or not (isinstance(item, list | tuple | range) or np.ndim(item)):
        return 0
    return 1 + _depth(problem, next(iter(item), None))
