"""Where to draw cities and nodes."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from gpuheur.problems import Network, Tsp
from gpuheur.problems.arcs import matrix
from gpuheur.problems.inputs import as_numbers

from .style import Subject

PIVOTS = 24


def places(subject: Subject) -> np.ndarray:
    """An x and a y for each."""
    problem, given = subject.problem, subject.positions
    if isinstance(given, Mapping):
        try:
            given = [given[label] for label in problem.labels or range(problem.size)]
        except KeyError as error:
            raise ValueError(f"positions has no entry for {error}") from None
    if given is not None:
        if (points := as_numbers(given, "positions")).shape != (problem.size, 2):
            raise ValueError(f"positions must have shape ({problem.size}, 2), not {points.shape}")
        return points.astype(float)
    if isinstance(problem, Network):
        from scipy.sparse.csgraph import dijkstra

        graph = matrix(
            problem.size, problem.arcs.tails, problem.arcs.heads, problem.costs.mean(axis=1)
        )
        return _mapped(
            partial(dijkstra, graph, False), problem.sink, PIVOTS if problem.size < 10**5 else 6
        )
    assert isinstance(problem, Tsp)
    if (costs := problem.matrix) is not None:
        return _mapped(lambda city: np.minimum(costs[city], costs[:, city]), 0, PIVOTS)
    points = np.asarray(problem.points, float)[:, :2]
    if problem.metric in ("haversine", "geo"):
        latitude, longitude = np.radians(points).T
        middle = np.angle(np.exp(1j * longitude).sum())
        east = np.angle(np.exp(1j * (longitude - middle))) * np.cos(latitude.mean())
        return np.column_stack([east, latitude])
    return points


def _mapped(distances_from: Callable[[int], np.ndarray], pivot: int, count: int) -> np.ndarray:
    """Classical scaling, from the distances to a few pivots that are far apart."""
    rows: list[np.ndarray] = []
    for _ in range(count):
        row = distances_from(pivot).astype(float)
        known = np.isfinite(row)
        row[~known] = row[known].max(initial=0)
        row[pivot] = 0
        rows.append(row)
        pivot = int(np.where(known, np.min(rows, axis=0), -1).argmax())
    squares = np.square(np.array(rows) / (np.abs(rows).max() or 1))
    squares -= squares.mean(axis=1, keepdims=True)
    squares -= squares.mean(axis=0)
    weights, directions = np.linalg.eigh(squares @ squares.T)
    return squares.T @ directions[:, :-3:-1] / np.maximum(weights[:-3:-1], 1e-12) ** 0.25
