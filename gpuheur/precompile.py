"""Filling the kernel cache ahead of time, by solving a small problem of every kind."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

import numpy as np

from .algorithms import ALGORITHMS, Run
from .backends import Kernel
from .backends.arguments import flatten
from .backends.cpu import CpuBackend
from .backends.cuda import compiled
from .clock import Clock
from .problems import MaxCut, Problem, Qubo, Tsp


class _AlsoForGpus(CpuBackend):
    """Runs on the CPU, and builds a cubin of each kernel that a GPU would have run."""

    def __init__(self, clock: Clock, architectures: list[int]) -> None:
        super().__init__(clock, 1)
        self.host, self.architectures = CpuBackend(clock, 1), architectures

    def launch(self, kernel: Kernel, teams: int, *arguments: Any, warps: int | None = None) -> None:
        for architecture in self.architectures:
            compiled(kernel, flatten(arguments, id, []), architecture, warps is None, self.clock)
        super().launch(kernel, teams, *arguments)


def compile_kernels(architectures: list[int], report: Callable[[str], object]) -> None:
    """Build the built-in kernels for this CPU and for each architecture, such as 90 for sm_90."""
    with closing(_AlsoForGpus(Clock(), architectures)) as backend:
        run = Run(backend, 0, None, 1, None, 1, None)
        for name, problem in specimens():
            report(name)
            for algorithm in ALGORITHMS.values():
                if isinstance(problem, algorithm.problems):
                    algorithm().start(problem, run).advance(0, np.ones(1))


def specimens() -> Iterator[tuple[str, Problem]]:
    """A problem for each set of types that the kernels are built for."""
    random = np.random.default_rng(0)
    for bits in (1, 8, 16, 26, 40):
        weights = np.triu(random.integers(1, 1 << bits, (12, 12), endpoint=True))
        yield f"spins with {bits}-bit weights", (MaxCut if bits == 1 else Qubo)(weights)
    points = random.random((20, 3))
    yield "tours in the plane", Tsp.from_coordinates(points[:, :2])
    yield "tours in other geometries", Tsp.from_coordinates(points)
    for bits in (16, 40):
        yield f"tours with {bits}-bit distances", Tsp(random.integers(0, 1 << bits, (20, 20)))
