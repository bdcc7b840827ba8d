"""The one entry point for every problem and algorithm."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

from .algorithms import Algorithm, Run, Search, choose
from .algorithms.snapshots import begin
from .atomic import FilePath
from .backends.select import announce_idle_gpus, open_backend, preferring
from .checkpoints import Checkpoint
from .driver import Driver
from .formats import as_problem
from .interrupts import unwinding_on_sigterm
from .islands.archipelago import Archipelago
from .islands.settings import Islands
from .islands.workers import hire
from .problems import Problem
from .progress import Reporter, reporter
from .request import Request, random_seed
from .result import Progress, Result, raise_if_cut_short
from .validation import whole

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
    checkpoint: FilePath | None = None,
    islands: Islands | int | None = None,
    client: Any = None,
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
    checkpoint
        A file that the run is saved in as it goes, and resumed from if it exists.
    islands
        Run several populations, on all the machine's GPUs or on the `client`'s workers.
    client
        A Dask client, or a scheduler's address. By default each worker gets one island.

    Raises
    ------
    Interrupted
        On Ctrl-C. Its `result` is the best so far. With a checkpoint, on SIGTERM too; that one is
        also a SystemExit.
    ClusterLost
        If the cluster fails beyond recovery. It has a `result` too.
    """
    problem, threads = as_problem(problem), whole("threads", threads, least=1, most=MOST_THREADS)
    if not (callback is None or callable(callback)):
        raise ValueError(f"callback must be a function, not {callback!r}")
    islands = Islands() if islands is None and client is not None else islands
    limits = time_limit, steps, target, patience
    given: Any = islands
    request = Request(algorithm, *limits, seed, population, initial, keep, given).checked(problem)
    with ExitStack() as stack:
        store = None
        if checkpoint is not None:
            stack.enter_context(unwinding_on_sigterm())
            store = Checkpoint(checkpoint, problem, request)
            if store.result is not None:
                return store.result
            request = store.request
        show = stack.enter_context(reporter(progress))
        run_on = partial(_run, problem, request, store, client, threads, show, callback)
        result = preferring(device, run_on)
    raise_if_cut_short(result)
    return result


def _run(
    problem: Problem,
    request: Request,
    store: Checkpoint | None,
    client: Any,
    threads: int | None,
    show: Reporter,
    callback: Callable[[Progress], object] | None,
    device: str | None,
) -> Result:
    algorithm, limit = choose(problem, request.algorithm), request.time_limit
    serial = algorithm.slow_on_gpus(problem)
    start: Callable[..., Search] = begin
    with ExitStack() as stack:
        if request.islands:
            workers = stack.enter_context(closing(hire(client, device, threads, serial)))
            start, device = partial(Archipelago, request.islands, workers), "cpu"
        backend = stack.enter_context(closing(open_backend(device, threads, limit, serial)))
        announce_idle_gpus(device, backend, limit)
        size = request.population, request.keep or 1
        run = Run(backend, random_seed(request.seed), *size, request.initial, request.steps, limit)
        stops = request.target, request.patience
        driver = Driver(problem, algorithm, run, *stops, show, callback, store, start)
        return driver.finish(driver.search_until_stopped())
