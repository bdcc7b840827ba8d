"""What checkpoints and a cluster cost."""

import logging
import os
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any
from unittest import mock

import gpuheur as gh
from benchmarks.instances import random_graph, random_grid, uniform_cities
from benchmarks.peers import Peers
from benchmarks.settings import Settings
from benchmarks.tables import Row
from gpuheur.budget import LAUNCH_SECONDS
from gpuheur.checkpoints import Checkpoint
from gpuheur.islands.archipelago import Archipelago
from gpuheur.islands.fleet import Fleet

ROUND_SECONDS = LAUNCH_SECONDS * Archipelago.launch_scale
LINK_BYTES_A_SECOND = 1.25e8


def _timed(kind: type, method: str, times: list[float]) -> Any:
    real = getattr(kind, method)

    def timed(*arguments: Any) -> Any:
        start = time.perf_counter()
        outcome = real(*arguments)
        times.append(time.perf_counter() - start)
        return outcome

    return mock.patch.object(kind, method, timed)


def checkpoints(settings: Settings, peers: Peers) -> Iterator[Row]:
    for name, problem in {
        "2,000 spins": random_graph(2000, 20_000),
        "1,000,000 spins": random_graph(10**6, 3 * 10**6, (-1, 1)),
        "20,000 cities": uniform_cities(20_000),
        "a tree in 100,000 edges": gh.SteinerTree(random_grid(224), range(0, 224**2, 37)),
    }.items():
        limit, device = settings.seconds or 20.0, settings.device
        times: list[float] = []
        gh.solve(problem, time_limit=1, device=device)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "whole"
            with _timed(Checkpoint, "save", times), _timed(Checkpoint, "save_result", times):
                gh.solve(problem, time_limit=limit, checkpoint=path, device=device)
            path, due = path.with_name("stopped"), time.perf_counter() + 3
            threading.Timer(3, os.kill, (os.getpid(), signal.SIGTERM)).start()
            try:
                gh.solve(problem, time_limit=limit, checkpoint=path, device=device)
            except gh.Interrupted:
                answer = time.perf_counter() - due
            yield {
                "problem": name,
                "file, MB": f"{path.stat().st_size / 1e6:.2f}",
                f"saves in {limit:g} s": f"{len(times)}",
                "share of the run": f"{sum(times) / limit:.2%}",
                "SIGTERM to result, s": f"{answer:.2f}",
            }


def cluster(settings: Settings, peers: Peers) -> Iterator[Row]:
    from distributed import Client, LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    loopback["worker_dashboard_address"] = "127.0.0.1:0"
    cases = {"2,000 spins": random_graph(2000, 20_000), "5,000 cities": uniform_cities(5000)}
    with (
        _quietly(),  # One worker is idle on purpose.
        LocalCluster(
            n_workers=2, threads_per_worker=1, silence_logs=logging.ERROR, **loopback
        ) as local,
        Client(local, set_as_default=False) as client,
    ):
        for (name, problem), migrants in product(cases.items(), (0, 2)):
            common: dict[str, Any] = {"device": settings.device, "seed": 0, "population": 32}
            common["algorithm"] = gh.SimulatedAnnealing()
            gh.solve(problem, client=client, steps=10, **common)
            common["steps"] = gh.solve(
                problem, time_limit=settings.seconds or 6, threads=1, **common
            ).steps
            trials = [
                [
                    gh.solve(problem, client=client, islands=gh.Islands(k, migrants), **common)
                    for k in (1, 2)
                ]
                for _ in settings.seed_list
            ]
            launch, migration, snapshot = _rounds(problem, client, common)
            plain = median(_plain_gain(problem, client, common) for _ in settings.seed_list)
            gain = median(2 * one.seconds / two.seconds for one, two in trials)
            share = median(two.busy_seconds.mean() / two.seconds for _, two in trials)
            busy = launch[0] + launch[1] / LINK_BYTES_A_SECOND
            yield {
                "problem": name + ", with migrants" * bool(migrants),
                "work of two workers, over one's": f"{gain:.2f}",
                "the same for plain solves": f"{plain:.2f}",
                "workers busy": f"{share:.0%}",
                **{
                    f"{what}, for each island": f"{1000 * seconds:.1f} ms, {size / 1000:,.1f} kB"
                    for what, (seconds, size) in (
                        ("launch", launch),
                        ("epoch", migration),
                        ("snapshot", snapshot),
                    )
                },
                "workers that saturate the driver": f"{ROUND_SECONDS / busy:.0f}",
            }


@contextmanager
def _quietly() -> Iterator[None]:
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def _plain_gain(problem: Any, client: Any, common: dict[str, Any]) -> float:
    """What the machine itself allows: the same workers, with no islands and no driver."""
    solve = partial(gh.solve, problem, threads=1, **common | {"steps": common["steps"] // 2})
    seconds = []
    for count in (1, 2):
        names = list(client.nthreads())[:count]
        results = client.gather([client.submit(solve, workers=[n], pure=False) for n in names])
        seconds.append(max(result.seconds for result in results))
    return 2 * seconds[0] / seconds[1]


def _rounds(problem: Any, client: Any, common: dict[str, Any]) -> list[tuple[float, float]]:
    """Each kind of order's processor time in this process, which holds the scheduler, and bytes."""
    costs: dict[str, list[tuple[float, float]]] = {}
    give = Fleet.give

    def metered(fleet: Fleet, orders: Any, *rest: Any) -> Any:
        start, sent = time.process_time(), fleet.workers.traffic
        reports = give(fleet, orders, *rest)
        spent = time.process_time() - start, fleet.workers.traffic - sent
        method, arguments, _ = orders[min(orders)]
        if method == "advance" and (arguments[-1] or arguments[-2]):
            method = "arrive" if arguments[-1] else "leave"
        costs.setdefault(method, []).append((spent[0] / 2, spent[1] / 2))
        return reports

    with mock.patch.object(Fleet, "give", metered):
        gh.solve(problem, client=client, islands=gh.Islands(2, 2, epochs=4), **common)
    typical = {
        name: [median(part) for part in zip(*rows, strict=True)] for name, rows in costs.items()
    }
    epoch = [a + b for a, b in zip(typical["leave"], typical["arrive"], strict=True)]
    return [(cost[0], cost[1]) for cost in (typical["advance"], epoch, typical["snapshot"])]
