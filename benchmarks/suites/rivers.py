"""Steiner trees against networkx, and what erosion adds to paths and trees."""

from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any

import numpy as np

import gpuheur as gh
from benchmarks import instances
from benchmarks.instances import Instance
from benchmarks.peers import Peers
from benchmarks.settings import Settings
from benchmarks.tables import Row

SETS = {"SteinLib B": ("b", 1.0), "SteinLib C": ("c", 2.0), "SteinLib D": ("d", 2.0)}
SETS["PACE 2018"] = "instance", 30.0
SMALL_GRAPHS = {
    "14 x 14 grids": lambda seed: instances.random_grid(14, seed),
    "triangulations of 200 points": lambda seed: instances.triangulation(200, seed),
    "200 nodes, 800 random edges": lambda seed: instances.random_network(200, 800, seed),
}
NO_EROSION = {"erosion": 0.0, "sediment": 0.0, "silting": 0.0}


def _public(settings: Settings, prefix: str) -> list[Instance]:
    rows = instances.listed(settings).items()
    names = [name for name, row in rows if row["format"] == "stp" and name.startswith(prefix)]
    return list(instances.public(settings, names[:: 10 if settings.quick else 1]))


def _generated(settings: Settings) -> list[Instance]:
    graphs = {
        "grid": instances.random_grid(100),
        "triangulation": instances.triangulation(10_000),
        "random": instances.random_network(10_000, 40_000),
    }
    terminals = np.random.default_rng(0).choice(10_000, 500, replace=False)
    wanted = filter(settings.wants, graphs)
    return [Instance(name, gh.SteinerTree(graphs[name], terminals)) for name in wanted]


def _value(instance: Instance, settings: Settings, seconds: float, seed: int, **given: Any) -> Any:
    return gh.solve(
        instance.problem,
        gh.RiverFormation(**given),
        time_limit=seconds,
        target=instance.best_known,
        seed=seed,
        device=settings.device,
    ).value


def _gaps(values: Iterable[float], references: Iterable[float]) -> list[float]:
    return [100 * (value / best - 1) for value, best in zip(values, references, strict=True)]


def steiner(settings: Settings, peers: Peers) -> Iterator[Row]:
    sets = {name: (_public(settings, prefix), limit) for name, (prefix, limit) in SETS.items()}
    for name, (members, limit) in (sets | {"generated*": (_generated(settings), 5.0)}).items():
        seconds, runs = settings.seconds or (1.0 if settings.quick else limit), []
        for instance in members:
            problem = instance.problem
            arrays = {"tails": problem.arcs.tails, "heads": problem.arcs.heads}
            arrays |= {"costs": problem.costs[:, 0], "terminals": problem.terminals}
            (peer,) = peers.run("join_terminals", arrays, [{}])
            for seed in settings.seed_list:
                quick, full = (
                    _value(instance, settings, time, seed)
                    for time in (max(peer["seconds"], 0.1), seconds)
                )
                theirs = problem.evaluate(peer["solutions"][0])
                runs.append((instance.best_known or full, theirs, quick, full, peer["seconds"]))
        if runs:
            best, theirs, quick, full, times = zip(*runs, strict=True)
            gaps = _gaps(full, best)
            yield {
                "set": f"{name} ({len(members)})",
                "networkx": f"{fmean(_gaps(theirs, best)):.2f}% ({fmean(times):.2f} s)",
                "gpuheur in that time": f"{fmean(_gaps(quick, best)):.2f}%",
                "as cheap in": f"{np.less_equal(quick, theirs).sum()} of {len(runs)}",
                "limit, s": f"{seconds:g}",
                "mean gap": f"{fmean(gaps):.3f}%",
                "worst gap": f"{max(gaps):.3f}%",
                "best known in": f"{gaps.count(0)} of {len(runs)}",
            }


def _pair(problem: gh.Problem) -> Instance:
    """The default start is Dijkstra's tree."""
    return Instance("", problem, gh.solve(problem, steps=0, device="cpu").value)


def erosion(settings: Settings, peers: Peers) -> Iterator[Row]:
    random, count = np.random.default_rng(1), 5 if settings.quick else 40
    cases: list[tuple[str, list[Instance], float, dict[str, Any]]] = []
    flat = {"altitudes": "flat"}
    for name, make in SMALL_GRAPHS.items():
        pairs = enumerate(random.choice(196, 2, replace=False).tolist() for _ in range(count))
        paths = [_pair(gh.ShortestPath(make(k), a, b, directed=False)) for k, (a, b) in pairs]
        cases.append((f"paths in {name}", paths, 0.1, flat))
    if settings.data and not settings.quick:
        file, ends = settings.data / "roads/rome99.gr", random.integers(1, 3354, (20, 2))
        paths = [_pair(gh.read(file, source=a, sink=b)) for a, b in ends]
        cases.append(("paths in Rome99", paths, 1.0, flat))
    trees = _public(settings, "c")
    for name, more in {
        "drops alone": {"clean_up": False, "local_search": False},
        "with the clean-up": {"local_search": False},
        "with the local search": {},
    }.items():
        cases.append((f"SteinLib C, {name}", trees, 0.5, flat | more))
    for name, members, seconds, given in cases:
        row = {"problems": name, "limit, s": f"{seconds:g}"}
        for title, change in (("rivers", {}), ("no erosion", NO_EROSION)):
            values = [_value(member, settings, seconds, 0, **given, **change) for member in members]
            gaps = _gaps(values, [member.best_known or 1 for member in members])
            row[title] = f"{fmean(gaps or [0]):.2f}%; optimal in {gaps.count(0)} of {len(gaps)}"
        if members:
            yield row
