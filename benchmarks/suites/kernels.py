"""Each search kernel's GPU code, counted as its PTX runs on the CPU. These are no timings."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import gpuheur as gh
from benchmarks.instances import random_graph, random_grid, uniform_cities
from benchmarks.peers import Peers
from benchmarks.settings import Settings
from benchmarks.tables import Row
from benchmarks.workloads import WORKLOADS
from gpuheur.backends.cuda import CudaBackend

ARCHITECTURE = 90
REGISTERS, MOST_WARPS, MOST_BLOCKS = 65536, 64, 32
"""On each multiprocessor."""


def _cases() -> Iterator[tuple[str, Any, Any, int, int, int, str]]:
    """A name, the problem, the algorithm, the population, the steps, moves a step, and a move."""
    random, plain = np.random.default_rng(0), gh.SimulatedAnnealing()
    sparse, dense = random_graph(2000, 20_000), gh.Qubo(random.integers(-9, 10, (512, 512)))
    cities, own = uniform_cities(500), WORKLOADS["Continuous"].load(Path(), 30)
    yield "sparse spins", sparse, gh.SplicedAnnealing(splices=2), 64, 100, 2000, "a proposal"
    yield "dense spins", dense, plain, 4, 100, 512, "a proposal"
    yield "spins, genetic", dense, gh.GeneticAnnealing(), 32, 10, 512, "a mutant"
    yield "tours, annealing", cities, plain, 4, 50, 500, "a proposal"
    yield "tours, local search", cities, None, 8, 20, 1, "a splice or a kick"
    yield (
        "ants",
        cities,
        gh.AntColony(changes=0, local_search=False, ants=32),
        32,
        3,
        500,
        "an edge",
    )
    yield "objective", own, plain, 64, 10, 30, "an evaluation"
    yield "objective, genetic", own, gh.GeneticAnnealing(members=64), 64, 10, 30, "an evaluation"
    yield "Qap", gh.Qap(*random.integers(0, 99, (2, 50, 50))), plain, 64, 10, 50, "a proposal"
    yield "rivers", gh.SteinerTree(random_grid(20), range(0, 400, 13)), None, 2, 3, 1, "a step"
    text = random.choice(np.frombuffer(b"ACGT", np.uint8), 100_000).tobytes()
    search, sds = gh.SequenceSearch(text, text[500:700]), gh.StochasticDiffusion
    yield "swarm", search, sds(context="none", scouts=1, window=1), 8192, 16, 1, "an agent's step"
    yield "swarm with scouts", search, sds(), 512, 16, 1, "an agent's step"


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    sys.path.append(str(Path(__file__).parents[2] / "tests"))
    devices, launch = import_module("devices"), CudaBackend.launch
    for name, problem, algorithm, population, steps, moves, move in _cases():
        if not settings.wants(name):
            continue
        gpu, launches = devices.PtxGpu(ARCHITECTURE, count=True), defaultdict(list)

        def noted(backend: Any, kernel: Any, *arguments: Any, warps: int | None = None) -> None:
            launch(backend, kernel, *arguments, warps=warps)
            launches[kernel.name].append((*backend.gpu.launches[-1], warps or 1))  # noqa: B023

        with devices.pretending(gpu), mock.patch.object(CudaBackend, "launch", noted):
            gh.solve(problem, algorithm, population=population, steps=steps, seed=0, device="cuda")
        totals = {
            kernel: np.sum([run[1] for run in runs], axis=0) for kernel, runs in launches.items()
        }
        for kernel, (threads, warps, sectors, _) in totals.items():
            if not kernel.startswith(("start_", "first_")):
                count = population * steps * moves
                yield {
                    "search": name,
                    "kernel": f"`{kernel}`",
                    "for each": move,
                    "warp instructions": f"{warps / count:,.2f}"
                    if warps < 100 * count
                    else f"{warps / count:,.0f}",
                    "sectors": f"{sectors / count:,.2f}"
                    if sectors < 100 * count
                    else f"{sectors / count:,.0f}",
                    "lanes in use": f"{threads / warps:.0f}",
                } | _resources(*launches[kernel][-1][::2])


def _resources(code: Any, team_warps: int) -> Row:
    from gpuheur.backends.cuda_compiler import assemble

    registers = int(re.findall(r"(\d+) registers", assemble(code.ptx, ARCHITECTURE)[1])[0])
    fitting = min(REGISTERS // (-(-registers // 8) * 8 * 32), MOST_WARPS)
    warps = min(fitting // team_warps, MOST_BLOCKS) * team_warps
    return {"registers": f"{registers}", "occupancy": f"{warps / MOST_WARPS:.0%}"}
