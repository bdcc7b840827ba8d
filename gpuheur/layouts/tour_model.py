"""Any `Tsp` as a closed tour with integer costs.

An open path gets one more city, the *gap*, with fixed edges to its given ends. A fixed edge gets a
cost too low to refuse, and a forbidden one a cost too high to accept.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cuda_kernels import cities as kernels
from cuda_kernels.cities import NOBODY, Cities
from gpuheur.backends import Backend
from gpuheur.problems import Tsp
from gpuheur.problems.metrics import EARTH_RADIUS, GEO_RADIUS, geo_radians

from . import candidates
from .integers import narrowest, to_integers

UP = 1 - 2.0**-30

# For each metric: its geometry, what a unit of that is worth, and what is added before rounding
# down.
GEOMETRIES = {
    "euclidean": (kernels.EUCLIDEAN, 1.0, 0.5),
    "manhattan": (kernels.MANHATTAN, 1.0, 0.5),
    "chebyshev": (kernels.CHEBYSHEV, 1.0, 0.5),
    "haversine": (kernels.SPHERE, EARTH_RADIUS, 0.5),
    "euc_2d": (kernels.EUCLIDEAN, 1.0, 0.5),
    "euc_3d": (kernels.EUCLIDEAN, 1.0, 0.5),
    "man_2d": (kernels.MANHATTAN, 1.0, 0.5),
    "man_3d": (kernels.MANHATTAN, 1.0, 0.5),
    "max_2d": (kernels.CHEBYSHEV, 1.0, 0.5),
    "max_3d": (kernels.CHEBYSHEV, 1.0, 0.5),
    "ceil_2d": (kernels.EUCLIDEAN, 1.0, UP),
    "att": (kernels.EUCLIDEAN, math.sqrt(0.1), UP),
    "geo": (kernels.SPHERE, GEO_RADIUS, 1.0),
}


class TourModel(NamedTuple):
    cities: Cities
    """On the host."""
    distance: Callable[..., Any]
    order: np.ndarray
    """The problem's index for each city here, the gap apart."""
    unit: float
    cost_range: int
    penalised: bool
    """Whether some orders of the cities are no solution."""


def model_of(problem: Tsp, near_count: int, host: Backend) -> TourModel:
    near_count = min(near_count, problem.size - 1)
    build = _from_points if problem.matrix is None else _from_matrix
    return build(problem, near_count, host)


def _from_matrix(problem: Tsp, near_count: int, host: Backend) -> TourModel:
    assert problem.matrix is not None
    size, order = problem.size + (not problem.closed), np.arange(problem.size)
    partners = _partners(problem, order)
    # Every tour has as many edges as any other, so a shift changes no cost difference.
    allowed = problem.matrix != np.inf
    np.fill_diagonal(allowed, False)
    lowest = problem.matrix.min(where=allowed, initial=problem.matrix.max(where=allowed, initial=0))
    shifted = np.where(allowed, problem.matrix - lowest, 0)
    forbids = np.count_nonzero(allowed) < problem.size * (problem.size - 1)
    penalised = forbids or (partners != NOBODY).any()
    host.clock.check()
    costs, unit = to_integers(shifted, size * size if penalised else size, 2**30)
    penalty = size * int(costs.max()) + 1 if penalised else 0
    matrix = np.zeros((size, size), narrowest(max(penalty, costs.max(), 2**16)))
    matrix[: problem.size, : problem.size] = np.where(allowed, costs, penalty) if forbids else costs
    joined = np.flatnonzero(partners[:, 0] != NOBODY)
    matrix[joined, partners[joined, 0]] -= penalty
    if problem.symmetric:
        joined = np.flatnonzero(partners[:, 1] != NOBODY)
        matrix[joined, partners[joined, 1]] -= penalty
    cost_range = size * (int(costs.max()) + 2 * penalty)
    near = candidates.by_cost(matrix, near_count + (near_count == size - 2), host)
    gap = NOBODY if problem.closed else problem.size
    cities = Cities(matrix, near, partners, not problem.symmetric, 0, 1.0, 0.0, 0, gap)
    return TourModel(cities, kernels.matrix_distance, order, unit, cost_range, bool(penalised))


def _from_points(problem: Tsp, near_count: int, host: Backend) -> TourModel:
    assert problem.points is not None and problem.metric is not None
    geometry, worth, rounding = GEOMETRIES[problem.metric]
    points = problem.points
    if geometry == kernels.SPHERE:
        points = _on_sphere(geo_radians(points) if problem.metric == "geo" else np.radians(points))
    order = candidates.spatial_order(points)
    points = points[order]
    across = 2 * worth * float(np.ptp(points, axis=0).sum())
    most = min(2**56 // (problem.size + 1), 2**48)
    unit = 1.0 if (problem.integral and across < most) or not across else across / most
    near = candidates.in_space(points, near_count, 1, host)
    partners, gap = _partners(problem, order), NOBODY if problem.closed else problem.size
    distance = kernels.plane_distance
    if geometry != kernels.EUCLIDEAN or points.shape[1] > 2 or (partners != NOBODY).any():
        distance = kernels.space_distance
        points = np.pad(points, ((0, len(partners) - len(points)), (0, 3 - points.shape[1])))
        if not problem.closed:
            near = np.vstack([near, np.linspace(0, problem.size - 1, near_count, dtype=np.int32)])
        near = candidates.merge(near, partners[:, :near_count])
    fixed_cost = -2 * int(across / unit + 2)
    cities = Cities(
        points, near, partners, False, geometry, worth / unit, rounding, fixed_cost, gap
    )
    penalised = bool((partners != NOBODY).any())
    return TourModel(cities, distance, order, unit, -2 * fixed_cost * len(partners), penalised)


def _on_sphere(radians: np.ndarray) -> np.ndarray:
    """Unit vectors, turned so that the first two axes are a map of the middle of the points."""
    latitude, longitude = radians.T
    longitude = longitude - np.arctan2(np.sin(longitude).sum(), np.cos(longitude).sum())
    x, y, z = (
        np.cos(latitude) * np.cos(longitude),
        np.cos(latitude) * np.sin(longitude),
        np.sin(latitude),
    )
    tilt = np.arctan2(z.sum(), x.sum())
    return np.column_stack(
        [y, z * np.cos(tilt) - x * np.sin(tilt), x * np.cos(tilt) + z * np.sin(tilt)]
    )


def _partners(problem: Tsp, order: np.ndarray) -> np.ndarray:
    """For directed costs, each city's fixed successor and predecessor; else its partners first."""
    rank = np.argsort(order)
    edges, gap = rank[problem.fixed_edges].tolist(), problem.size
    if not problem.closed:
        edges += [] if problem.start is None else [[gap, rank[problem.start]]]
        edges += [] if problem.end is None else [[rank[problem.end], gap]]
    partners = np.full((problem.size + (not problem.closed), 2), NOBODY, np.int32)
    for a, b in edges[: len(partners) - 1]:  # The last edge of a whole tour is implied by the rest.
        if problem.symmetric:
            partners[a, int(partners[a, 0] != NOBODY)] = b
            partners[b, int(partners[b, 0] != NOBODY)] = a
        else:
            partners[a, 0], partners[b, 1] = b, a
    return partners
