"""Ant Colony System against pheromone annealing, and against the local search alone."""

from collections.abc import Iterator
from contextlib import closing
from statistics import fmean

import gpuheur as gh
from benchmarks.instances import uniform_cities
from benchmarks.peers import Peers
from benchmarks.settings import Settings
from benchmarks.tables import Row
from gpuheur.algorithms import Algorithm, Run
from gpuheur.backends import open_backend
from gpuheur.driver import Driver

SIZES = (200, 1000)
SHARES = (0.1, 0.5, 1.0)


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    seconds = settings.seconds or (0.2 if settings.quick else 1.0)
    problems = [uniform_cities(n) for n in SIZES if settings.wants(f"uniform-{n}")]
    if not problems:
        return
    bests = [gh.solve(p, time_limit=4 * seconds, seed=0, device="cpu").value for p in problems]
    for name, algorithm in _contenders().items():
        row = {"algorithm": name}
        for problem, best in zip(problems, bests, strict=True):
            runs = [
                _run(problem, algorithm, seconds, seed, settings) for seed in settings.seed_list
            ]
            value, *diversities = (fmean(column) for column in zip(*runs, strict=True))
            row[f"gap, {problem.size:,} cities"] = f"{100 * (value / best - 1):.2f}%"
            row[f"diversity, {problem.size:,}"] = ", ".join(f"{100 * d:.1f}" for d in diversities)
        yield row


def _contenders() -> dict[str, Algorithm | None]:
    contenders: dict[str, Algorithm | None] = {}
    for search, suffix in ((False, ""), (True, ", local search")):
        contenders[f"ACS{suffix}"] = gh.AntColony(local_search=search)
        for cooling in (0.5, 0.9, 0.99, None):
            name = f"pheromone annealing, C = {cooling or 'default'}{suffix}"
            contenders[name] = gh.PheromoneAnnealing(cooling=cooling, local_search=search)
    contenders["local search with restarts"] = None
    contenders["spliced local search (the default)"] = gh.SplicedLocalSearch()
    return contenders


def _run(
    problem: gh.Tsp, algorithm: Algorithm | None, seconds: float, seed: int, settings: Settings
) -> list[float]:
    """The best value, and then a colony's diversity at each of SHARES."""
    if algorithm is None:
        return [_restarts(problem, seconds, seed, settings)]
    seen: dict[float, float] = {}

    def watch(progress: gh.Progress) -> None:
        for share in SHARES:
            if share not in seen and progress.share >= 0.97 * share and driver.search:
                details = driver.search.details()
                seen.update({share: details["diversity"]} if details else {})

    with closing(open_backend(settings.device, None, seconds)) as backend:
        run = Run(backend, seed, None, 1, None, None, seconds)
        driver = Driver(problem, algorithm, run, None, None, watch, None)
        return [driver.finish(driver.search_until_stopped()).value, *seen.values()]


def _restarts(problem: gh.Tsp, seconds: float, seed: int, settings: Settings) -> float:
    descent = gh.SplicedLocalSearch(kicks=0, splicing=0)
    values: list[float] = []
    while seconds > 0:
        restart = {"seed": 1_000_000 * seed + len(values), "device": settings.device}
        result = gh.solve(problem, descent, steps=1, population=64, **restart)  # type: ignore[arg-type]
        values.append(result.value)
        seconds -= result.seconds
    return min(values)
