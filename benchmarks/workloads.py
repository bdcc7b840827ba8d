"""Every kind of problem at a tiny, a usual and ten times the usual size."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array

import gpuheur as gh
from gpuheur.formats.pictures import read_picture

from . import files


class Workload(NamedTuple):
    sizes: tuple[int, int, int]
    """A matrix's sizes are chosen so that the last has ten times the entries."""
    load: Callable[[Path, int], Any]
    write: Callable[[Path, int], None] | None = None
    suffix: str = ""
    options: tuple[str, ...] = ()

    def command(self, path: Path) -> list[str]:
        if self.suffix in (".fa", ".png"):
            return ["search", str(path), str(path.with_stem("pattern"))]
        return ["solve", str(path), *self.options]


def _from_file(sizes: tuple[int, int, int], write: Any, suffix: str, **options: Any) -> Workload:
    words = tuple(f"--{name}={value}" for name, value in options.items())
    return Workload(sizes, lambda path, _: gh.read(path, **options), write, suffix, words)


def _bowls(x: np.ndarray) -> float:
    total = 0.0
    for i in range(len(x)):
        total += (x[i] - 0.3) ** 2 - np.cos(7 * x[i] - x[i - 1])
    return total


def _chain(x: np.ndarray, weights: np.ndarray) -> float:
    total = 0.0
    for i in range(len(x)):
        total += weights[i] * abs(x[i] - x[i - 1])
    return total


def _on_line(line: np.ndarray, k: int, points: np.ndarray) -> bool:
    return abs(line[0] * points[k, 0] + line[1] - points[k, 1]) < 0.05


def _discrete(kind: Any, path: Path, size: int) -> Any:
    return kind(_chain, size, data=np.random.default_rng(size).normal(size=size))


def _line(path: Path, size: int) -> gh.HypothesisSearch:
    points = np.random.default_rng(size).random((size, 2))
    points[size // 4 :, 1] = 0.5 * points[size // 4 :, 0] + 0.2
    return gh.HypothesisSearch(_on_line, [(-2, 2)] * 2, size, data=points)


def _variable_costs(path: Path, size: int) -> gh.VariableCostTree:
    random, graph = np.random.default_rng(size), files.random_grid(round(size**0.5))
    ends = np.append(graph.row, graph.col), np.append(graph.col, graph.row)
    costs = [coo_array((random.integers(1, 50, 2 * graph.nnz), ends)) for _ in range(3)]
    sources = {node: node % 3 for node in range(1, graph.shape[0], round(size**0.5) + 1)}
    return gh.VariableCostTree(costs, sources, 0, objective="spanning")


def _sequence(path: Path, size: int) -> gh.SequenceSearch:
    return gh.SequenceSearch.from_file(path, path.with_stem("pattern").read_text())


def _image(path: Path, size: int) -> gh.ImageSearch:
    return gh.ImageSearch(read_picture(path), read_picture(path.with_stem("pattern")))


WORKLOADS = {
    "MaxCut, sparse": _from_file((20, 10_000, 100_000), files.gset, ".gset"),
    "Qubo, dense": _from_file((10, 1000, 3200), files.csv_qubo, ".csv", problem="qubo"),
    "Tsp, points": _from_file((12, 5000, 50_000), files.tsplib_points, ".tsp"),
    "Tsp, asymmetric": _from_file((12, 500, 1600), files.tsplib_matrix, ".atsp"),
    "Qap": _from_file((6, 100, 320), files.qaplib, ".dat", format="qaplib"),
    "Continuous": Workload((2, 100, 1000), lambda _, n: gh.Continuous(_bowls, [(-3, 3)] * n)),
    "Bitstring": Workload((8, 500, 5000), partial(_discrete, gh.Bitstring)),
    "Permutation": Workload((6, 200, 2000), partial(_discrete, gh.Permutation)),
    "ShortestPath": _from_file((16, 10_000, 100_000), files.dimacs, ".gr", source=1, sink=16),
    "SteinerTree": _from_file((16, 10_000, 100_000), files.stp, ".stp"),
    "VariableCostTree": Workload((16, 2500, 25_000), _variable_costs),
    "SequenceSearch": Workload((200, 5_000_000, 50_000_000), _sequence, files.fasta, ".fa"),
    "ImageSearch": Workload((6400, 300_000, 3_000_000), _image, files.picture, ".png"),
    "HypothesisSearch": Workload((12, 2000, 20_000), _line),
}
