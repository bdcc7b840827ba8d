"""Filling the kernel cache ahead of time, by solving a small problem of every kind."""

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import product
from typing import Any

import numpy as np

from .algorithms import ALGORITHMS, Run
from .algorithms.spliced_annealing import SplicedAnnealing
from .backends import Backend, Kernel
from .backends.arguments import flatten
from .backends.cpu import CpuBackend
from .backends.cuda import compiled
from .clock import Clock
from .problems import ImageSearch, MaxCut, Problem, Qap, Qubo, SequenceSearch, SteinerTree, Tsp


class _AlsoForGpus(CpuBackend):
    """Runs on the CPU, and builds a cubin of each kernel that a GPU would have run."""

    def __init__(self, clock: Clock, architectures: list[int]) -> None:
        super().__init__(clock, 1)
        self.host, self.architectures = CpuBackend(clock, 1), architectures

    set_up, launch_waves = Backend.set_up, Backend.launch_waves  # Through `launch`.

    def launch(self, kernel: Kernel, teams: int, *arguments: Any, warps: int | None = None) -> None:
        for architecture in self.architectures:
            compiled(kernel, flatten(arguments, id, []), architecture, warps is None, self.clock)
        super().launch(kernel, teams, *arguments)


def compile_kernels(architectures: list[int], report: Callable[[str], object]) -> None:
    """Build the built-in kernels for this CPU and for each architecture, such as 90 for sm_90."""
    with closing(_AlsoForGpus(Clock(), architectures)) as backend:
        # One member gets spins a row each, and asking for a splice gets them tiles.
        algorithms = [kind() for kind in ALGORITHMS.values()] + [SplicedAnnealing(splices=1)]
        for name, problem in specimens():
            report(name)
            for algorithm, population in product(algorithms, (1, 8)):
                if isinstance(problem, algorithm.problems):
                    search = algorithm.start(problem, Run(backend, 0, population, 1, None, 2, None))
                    search.prepare()
                    search.advance(0, np.array([0.0, 1.0]))


def specimens() -> Iterator[tuple[str, Problem]]:
    """A problem for each usual set of types that the kernels are built for."""
    random = np.random.default_rng(0)
    for bits in (1, 8, 13, 20, 40):
        weights = np.triu(random.integers(1, 1 << bits, (12, 12), endpoint=True))
        yield f"spins with {bits}-bit weights", (MaxCut if bits == 1 else Qubo)(weights)
    points = random.random((20, 3))
    yield "tours in the plane", Tsp.from_coordinates(points[:, :2])
    yield "tours in other geometries", Tsp.from_coordinates(points)
    for bits in (16, 40):
        yield f"tours with {bits}-bit distances", Tsp(random.integers(0, 1 << bits, (20, 20)))
    yield "quadratic assignment", Qap(*random.integers(0, 9, (2, 8, 8)))
    yield "paths and trees", SteinerTree(weights >> 30, [0, 5, 9])
    yield "sequences", SequenceSearch("a specimen text", "specimen")
    yield "images", ImageSearch(weights, weights)
