"""Tours: gpuheur and fast-tsp at equal time."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np

import gpuheur as gh
from benchmarks.instances import clustered_cities, generated, public, uniform_cities
from benchmarks.peers import Peers, Record
from benchmarks.race import race
from benchmarks.settings import Settings
from benchmarks.tables import Row
from gpuheur.backends.machine import cores

PUBLIC = ("pcb442", "rat783", "pr1002", "fl1577", "pr2392", "fnl4461")
QUICK = ("pr1002", "pr2392")
GENERATED = {
    "uniform-1000": partial(uniform_cities, 1000),
    "uniform-5000": partial(uniform_cities, 5000),
    "clustered-1000": partial(clustered_cities, 1000),
    "clustered-5000": partial(clustered_cities, 5000),
}


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    names = QUICK if settings.quick else PUBLIC
    seconds = settings.seconds or (1.0 if settings.quick else 2.0)
    for instance in chain(public(settings, names), generated(settings, GENERATED)):
        rivals = {
            f"fast-tsp, {limit:g} s": fast_tsp(instance.problem, limit, settings, peers)
            for limit in settings.peer_seconds or (seconds,)
        }
        yield race(instance, settings, seconds, rivals)


def fast_tsp(problem: gh.Tsp, seconds: float, settings: Settings, peers: Peers) -> list[Record]:
    """No records unless the distances are what it takes: symmetric, and 16-bit integers."""
    cities = np.arange(problem.size)
    matrix = np.stack([problem.distance(city, cities) for city in cities])
    if not (problem.symmetric and problem.integral and 0 <= matrix.min() <= matrix.max() < 2**16):
        return []
    jobs = [{"run": run, "seconds": seconds, "cores": cores()} for run in settings.seed_list]
    return peers.run("find_tour", {"distances": matrix.astype(np.uint16)}, jobs)
