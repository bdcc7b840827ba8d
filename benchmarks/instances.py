"""Public instances from a data folder, and generated ones that need no files."""

import csv
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array

import gpuheur as gh

from .settings import Settings

ALIASES = {"WK2000_1": "K2000"}
SUFFIX = re.compile(r"\.(txt|rud|sparse|dat|a?tsp|stp|gr)(\.gz)?$")
SIDE = 40_000
"""Of the square that generated cities lie in. Its diagonal fits fast-tsp's 16 bits."""


class Instance(NamedTuple):
    name: str
    problem: Any
    best_known: float | None = None


def listed(settings: Settings) -> dict[str, dict[str, str]]:
    """The rows of best_known.csv, by the name of their file without its format's suffixes."""
    if settings.data is None:
        return {}
    with (settings.data / "best_known.csv").open(encoding="utf-8") as file:
        names = ((SUFFIX.sub("", Path(row["file"]).name), row) for row in csv.DictReader(file))
        return {ALIASES.get(name, name): row for name, row in names}


def public(settings: Settings, names: Iterable[str]) -> Iterator[Instance]:
    if settings.data is None:
        return
    rows = listed(settings)
    for name in filter(settings.wants, names):
        if row := rows.get(name):
            problem = gh.read(settings.data / row["file"], row["format"])
            yield Instance(name, problem, float(row["best_known"]))
        else:
            print(f"Skipping {name}, which best_known.csv does not list.", file=sys.stderr)


def generated(settings: Settings, makers: Mapping[str, Callable[[], Any]]) -> Iterator[Instance]:
    return (Instance(name, make()) for name, make in makers.items() if settings.wants(name))


def random_graph(size: int, edges: int, weights: Iterable[float] = (1,)) -> gh.MaxCut:
    """Distinct edges between uniformly chosen vertices, each with one of the weights."""
    random = np.random.default_rng([size, edges])
    pairs = random.choice(size * (size - 1) // 2, edges, replace=False)
    # Pair k of the lower triangle, counted row by row.
    rows = ((1 + np.sqrt(1 + 8 * pairs)) // 2).astype(np.int64)
    columns = pairs - rows * (rows - 1) // 2
    values = random.choice(list(weights), edges)
    return gh.MaxCut(coo_array((values, (rows, columns)), shape=(size, size)))


def uniform_cities(size: int) -> gh.Tsp:
    return gh.Tsp.from_coordinates(np.random.default_rng(size).random((size, 2)) * SIDE, "euc_2d")


def clustered_cities(size: int) -> gh.Tsp:
    """Normal clusters of about a hundred cities."""
    random = np.random.default_rng(size)
    centres = random.random((max(1, size // 100), 2))
    points = random.choice(centres, size) + random.normal(0, size**-0.5, (size, 2))
    return gh.Tsp.from_coordinates((points - points.min()) * SIDE / np.ptp(points), "euc_2d")


def random_grid(side: int, seed: int = 0) -> Any:
    """A square grid whose edges cost from 1 to 100."""
    nodes = np.arange(side * side).reshape(side, side)
    ends = np.append(nodes[:-1], nodes[:, :-1]), np.append(nodes[1:], nodes[:, 1:])
    costs = np.random.default_rng([side, seed]).integers(1, 101, len(ends[0]))
    return coo_array((costs, ends), shape=(side * side, side * side))


def triangulation(size: int, seed: int = 0) -> Any:
    """The Delaunay graph of uniform points, with rounded distances."""
    from scipy.spatial import Delaunay

    points = np.random.default_rng([size, seed]).random((size, 2)) * SIDE
    corners = Delaunay(points).simplices
    ends = corners.ravel(), np.roll(corners, 1, axis=1).ravel()
    costs = np.hypot(*(points[ends[0]] - points[ends[1]]).T).round().astype(np.int64)
    return coo_array((costs, ends), shape=(size, size))


def random_network(size: int, edges: int, seed: int = 0) -> Any:
    """A random tree and further random edges, which cost from 1 to 100."""
    random, later = np.random.default_rng([size, edges, seed]), np.arange(1, size)
    more = random.integers(0, size, (2, edges - len(later)))
    ends = np.append(later, more[0]), np.append(random.integers(0, later), more[1])
    return coo_array((random.integers(1, 101, edges), ends), shape=(size, size))
