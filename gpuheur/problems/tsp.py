"""The travelling salesman problem, as a closed tour or an open path."""

import math
import numbers
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gpuheur.problems import inputs, tsplib
from gpuheur.problems.base import Problem
from gpuheur.problems.distances import as_matrix, as_points
from gpuheur.problems.fixed_edges import order_with
from gpuheur.problems.metrics import METRICS, metric_name


class Tsp(Problem):
    """Visit every city once, by the shortest route.

    `distances[a, b]` is the cost of going from a to b. The diagonal is ignored, and `inf` forbids
    an edge, as does leaving it out of a sparse matrix, a dict or a networkx graph. A tsplib95
    problem is accepted too.

    `start`, `end` or both make the route an open path; the same city for both keeps it closed.
    These and `fixed_edges`, the pairs that the route must use, are labels or indices.
    """

    matrix: np.ndarray | None = None
    """int64 or float64, with a zero diagonal; None where the cities are `points`."""
    points: np.ndarray | None = None
    metric: str | None = None
    symmetric: bool
    integral: bool
    """Whether every finite distance is an integer. `matrix` is float64 even so if it holds inf."""
    start: int | None
    end: int | None
    closed: bool
    fixed_edges: np.ndarray
    """Distinct pairs of indices, shape (k, 2). They are directed unless `symmetric`."""
    defined_by = "matrix", "points", "metric", "start", "end", "fixed_edges"

    def __init__(
        self,
        distances: Any,
        *,
        start: Hashable | None = None,
        end: Hashable | None = None,
        fixed_edges: Iterable[Any] = (),
        labels: Iterable[Hashable] | None = None,
    ) -> None:
        metric, own_edges = None, np.empty((0, 2), dtype=np.int64)
        if tsplib.is_tsplib95(distances):
            distances, metric, nodes, own_edges = tsplib.unpack(distances)
            labels = nodes if labels is None else labels
        if metric is None:
            self.matrix, self.integral, self.labels = as_matrix(distances, labels)
            self.size = len(self.matrix)
            self.symmetric = bool((self.matrix == self.matrix.T).all())
        else:
            self._set_points(distances, metric, labels)
        names = self.labels or range(self.size)
        self._set_route(start, end, [*fixed_edges, *((names[a], names[b]) for a, b in own_edges)])

    @classmethod
    def from_coordinates(
        cls,
        points: Any,
        metric: str = "euclidean",
        *,
        start: Hashable | None = None,
        end: Hashable | None = None,
        fixed_edges: Iterable[Any] = (),
        labels: Iterable[Hashable] | None = None,
    ) -> Self:
        """Cities at `points`, of shape (n, 2) or (n, 3), or a dict from name to point.

        `metric` is "euclidean", "manhattan", "chebyshev", "haversine" (km between points given
        as latitude and longitude in degrees) or one of TSPLIB's, such as "euc_2d".
        """
        if isinstance(points, Mapping):
            if labels is not None:
                raise ValueError("a dict of points has labels already; leave out labels=")
            points, labels = list(points.values()), list(points)
        problem = cls.__new__(cls)
        problem._set_points(points, metric, labels)
        problem._set_route(start, end, fixed_edges)
        return problem

    def _set_points(self, points: Any, metric: str, labels: Iterable[Hashable] | None) -> None:
        self.metric = metric_name(metric)
        self.points = as_points(points, self.metric)
        self.size, self.symmetric = len(self.points), True
        self.integral = METRICS[self.metric].integral
        self.labels = inputs.as_labels(labels, self.size)

    def _set_route(self, start: Any, end: Any, fixed_edges: Iterable[Any]) -> None:
        self.start = None if start is None else self._indices([start], "start")[0]
        self.end = None if end is None else self._indices([end], "end")[0]
        self.closed = self.start == self.end
        try:
            ends = [city for a, b in fixed_edges for city in (a, b)]
        except (TypeError, ValueError):
            raise ValueError("fixed_edges must be pairs of cities") from None
        edges = np.array(self._indices(ends, "fixed_edges"), dtype=np.int64).reshape(-1, 2)
        _, distinct = np.unique(self._keys(edges[:, 0], edges[:, 1]), return_index=True)
        self.fixed_edges = edges[np.sort(distinct)]
        first, last = (None, None) if self.closed else (self.start, self.end)
        self._order = order_with(
            self.fixed_edges, self.size, directed=not self.symmetric, start=first, end=last
        )

    def _indices(self, cities: list[Any], name: str) -> list[int]:
        """Cities as indices. An integer is an index unless the labels include integers."""
        if not cities:
            return []
        index = {label: i for i, label in enumerate(self.labels or ())}
        numbered = any(isinstance(label, numbers.Integral) for label in index)

        def find(city: Any) -> int:
            if isinstance(city, Hashable) and city in index:
                return index[city]
            if isinstance(city, numbers.Integral) and not numbered and 0 <= int(city) < self.size:
                return int(city)
            choices = ["a city's label"] * bool(index)
            choices += [f"an index from 0 to {self.size - 1}"] * (not numbered)
            raise ValueError(f"{name}: {city!r} is not {' or '.join(choices)}")

        return [find(city) for city in cities]

    def _keys(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """One integer for each edge, the same in both directions if the costs are."""
        if self.symmetric:
            a, b = np.minimum(a, b), np.maximum(a, b)
        return a * self.size + b

    def distance(self, a: ArrayLike, b: ArrayLike) -> np.ndarray:
        """The exact cost from a to b, for indices or arrays of them that broadcast together."""
        a, b = np.asarray(a), np.asarray(b)
        if self.matrix is not None:
            return self.matrix[a, b]
        assert self.points is not None and self.metric is not None
        lengths = METRICS[self.metric].measure(self.points.take(a, 0), self.points.take(b, 0))
        lengths = np.where(a == b, 0, lengths)  # GEO alone puts a point 1 km from itself
        return lengths.astype(np.int64 if self.integral else np.float64, copy=False)[()]

    def check(self, solution: Any) -> np.ndarray:
        tour = self._permutation(solution)
        if not self.closed:
            for city, position, verb in ((self.start, 0, "start"), (self.end, -1, "end")):
                if city is not None and tour[position] != city:
                    raise ValueError(f"the path must {verb} at city {city}, not {tour[position]}")
        elif self.size:
            tour = np.roll(tour, -int((tour == (self.start or 0)).argmax()))
            if self.symmetric and self.size > 2 and tour[1] > tour[-1]:
                tour[1:] = tour[:0:-1]
        return tour

    def _permutation(self, solution: Any) -> np.ndarray:
        listed = self.labels is not None and isinstance(solution, list | tuple)
        if listed and not all(isinstance(city, numbers.Real) for city in solution):
            solution = self._indices(list(solution), "the tour")
        tour = inputs.as_numbers(solution, "the tour")
        if self.closed and self.size and tour.shape == (self.size + 1,) and tour[0] == tour[-1]:
            tour = tour[:-1]
        if tour.shape != (self.size,):
            raise ValueError(f"a tour needs {self.size} cities, but its shape is {tour.shape}")
        valid = (tour >= 0) & (tour < self.size) & (tour == np.floor(tour))
        if not valid.all():
            i = valid.argmin()
            raise ValueError(f"tour[{i}] is {tour[i]}; cities are indices 0 to {self.size - 1}")
        tour = tour.astype(np.int64)
        visits = np.bincount(tour, minlength=self.size)
        if not visits.all():
            raise ValueError(f"the tour repeats city {visits.argmax()} and omits {visits.argmin()}")
        return tour

    def _legs(self, solution: Any) -> tuple[np.ndarray, np.ndarray]:
        tour = self.check(solution)
        return (tour, np.roll(tour, -1)) if self.closed else (tour[:-1], tour[1:])

    def evaluate(self, solution: Any) -> int | float:
        lengths = self.distance(*self._legs(solution))
        if self.integral and np.isfinite(lengths).all():
            return int(lengths.astype(np.int64, copy=False).sum())
        return math.fsum(lengths.data)

    def is_feasible(self, solution: Any) -> bool:
        if self.matrix is None and not len(self.fixed_edges):
            return True
        a, b = self._legs(solution)
        if self.matrix is not None and not np.isfinite(self.matrix[a, b]).all():
            return False
        return bool(np.isin(self._keys(*self.fixed_edges.T), self._keys(a, b)).all())

    def any_solution(self) -> np.ndarray:
        return self.check(self._order)

    def labelled(self, solution: np.ndarray) -> list[Hashable] | None:
        if self.labels is None:
            return None
        return [self.labels[city] for city in self.check(solution).tolist()]

    def __repr__(self) -> str:
        costs = self.metric or ("symmetric matrix" if self.symmetric else "asymmetric matrix")
        names = self.labels or range(self.size)
        start, end = (None if city is None else names[city] for city in (self.start, self.end))
        route = "closed" if self.closed else f"open, start={start!r}, end={end!r}"
        fixed = f", {len(self.fixed_edges)} fixed" if len(self.fixed_edges) else ""
        return f"<Tsp: {self.size} cities, {costs}, {route}{fixed}>"
