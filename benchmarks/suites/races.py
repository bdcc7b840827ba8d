"""Quality against time beside the peers, as a picture. Each point is a whole run of that length."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

import numpy as np

import gpuheur as gh
from benchmarks.instances import random_graph, uniform_cities
from benchmarks.peers import Peers, Record, couplings
from benchmarks.settings import Settings
from benchmarks.tables import Row, picture_path
from gpuheur.backends.machine import cores
from gpuheur.plots.style import BLUE, ORANGE

from .tours import fast_tsp

LIMITS = (0.1, 0.3, 1.0, 3.0, 10.0)


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    from matplotlib.figure import Figure

    def anneal(problem: Any, seconds: float, *_: object) -> list[Record]:
        jobs = [{"seed": seed, "seconds": seconds, "cores": cores()} for seed in settings.seed_list]
        return peers.run("anneal", couplings(problem), jobs)

    figure = Figure((10.4, 3.8), 110, layout="constrained")
    races: tuple[tuple[str, Any, str, Any], ...] = (
        (
            "Maximum cut, 4,000 vertices",
            random_graph(4000, 10_000, (-1, 1)),
            "dwave-samplers",
            anneal,
        ),
        ("Tour, 3,000 cities", uniform_cities(3000), "fast-tsp", fast_tsp),
    )
    for axes, (title, problem, peer, run_peer) in zip(figure.subplots(1, 2), races, strict=True):
        best = max if problem.maximize else min
        runs: dict[str, list[list[Record]]] = {"gpuheur": [], peer: []}
        for limit in LIMITS:
            runs[peer].append(run_peer(problem, limit, settings, peers))
            runs["gpuheur"].append([_ours(problem, limit, s, settings) for s in settings.seed_list])
        values = {
            name: np.array(
                [[best(map(problem.evaluate, r["solutions"])) for r in c] for c in cells]
            )
            for name, cells in runs.items()
        }
        record = best(np.concatenate([*values.values()], axis=None))
        for (name, cells), colour in zip(runs.items(), (ORANGE, BLUE), strict=True):
            seconds = [fmean(run["seconds"] for run in cell) for cell in cells]
            gaps = 100 * np.abs(values[name] / record - 1).mean(axis=1)
            axes.plot(seconds, gaps, "o-", color=colour, label=name)
            yield {"problem": title, "solver": name} | {
                f"{limit:g} s": f"{gap:.3f}%" for limit, gap in zip(LIMITS, gaps, strict=True)
            }
        axes.set(title=title, xscale="log", xlabel="seconds", ylabel="gap to the best found, %")
        axes.set_xticks(LIMITS, [f"{limit:g}" for limit in LIMITS])
        axes.set_ylim(bottom=0)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
    if path := picture_path("races", settings):
        figure.savefig(path)


def _ours(problem: Any, limit: float, seed: int, settings: Settings) -> Record:
    result = gh.solve(problem, time_limit=limit, seed=seed, device=settings.device)
    return {"solutions": [result.solution], "seconds": result.seconds}
