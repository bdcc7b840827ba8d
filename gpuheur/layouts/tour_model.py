"""Any `Tsp` as a closed tour with integer costs.

An open path gets one more city, the *gap*, with fixed edges to its given ends. A fixed edge gets a
cost too low to refuse, and a forbidden one a cost too high to accept.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cuda_kernels import cities as kernels
from cuda_kernels.assignment import price_cities
from cuda_kernels.cities import NOBODY, Cities
from cuda_kernels.neighbours import BATCH, sort_candidates
from gpuheur.backends import Backend, link
from gpuheur.problems import Tsp
from gpuheur.problems.metrics import EARTH_RADIUS, GEO_RADIUS, geo_radians

from . import candidates
from .integers import narrowest, to_integers

PRICING_WORK = 50_000_000
"""The matrix entries that pricing may read, which bounds its time to about 0.1 s."""
UP = 1 - 2.0**-30

# Each metric's geometry, what a unit of that is worth, and what is added before rounding down.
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
    shift: float = 0.0
    """What each edge's cost lacks of its length, unless some lengths are negative."""
    offset: float = 0.0
    """The same for a whole feasible tour."""


def model_of(problem: Tsp, near_count: int, reduced: bool, host: Backend) -> TourModel:
    near_count = min(near_count, problem.size - 1)
    if problem.matrix is None:
        model = _from_points(problem, near_count, host)
    else:
        model = _from_matrix(problem, near_count, reduced, host)
    kernel = link(sort_candidates, distance=model.distance)
    host.set_up(kernel, -(-len(model.cities.near) // BATCH), model.cities)
    return model


def _from_matrix(problem: Tsp, near_count: int, reduced: bool, host: Backend) -> TourModel:
    assert problem.matrix is not None
    size, order = problem.size + (not problem.closed), np.arange(problem.size)
    partners = _partners(problem, order)
    # Every tour has as many edges as any other, so a shift changes no cost difference.
    real, forbidden = problem.size, None
    lowest = (
        problem.matrix.ravel()[1:].reshape(real - 1, real + 1)[:, :-1].min()
    )  # Off the diagonal.
    shifted = problem.matrix - (lowest := lowest if lowest < np.inf else 0)
    np.fill_diagonal(shifted, 0)
    if shifted.dtype.kind == "f" and shifted.max() == np.inf:
        shifted[forbidden := shifted == np.inf] = 0
    penalised = forbidden is not None or (partners != NOBODY).any()
    host.clock.check()
    costs, unit = to_integers(shifted, size * size if penalised else size, 2**30)
    discount = 0
    if reduced and not (problem.symmetric or penalised):
        discount = _reduce(costs, host)
    highest = int(costs.max())
    penalty = size * highest + 1 if penalised else 0
    host.clock.check()
    matrix = np.zeros((size, size), narrowest(max(penalty, highest, 2**16)))
    matrix[:real, :real] = costs
    if forbidden is not None:
        matrix[:real, :real][forbidden] = penalty
    joined = np.flatnonzero(partners[:, 0] != NOBODY)
    matrix[joined, partners[joined, 0]] -= penalty
    if problem.symmetric:
        joined = np.flatnonzero(partners[:, 1] != NOBODY)
        matrix[joined, partners[joined, 1]] -= penalty
    cost_range = size * (highest + 2 * penalty)
    near = candidates.by_cost(matrix, near_count + (near_count == size - 2), host)
    if 2 <= near_count < size - 2:
        around = candidates.all_round(
            matrix[:real, :real].copy() if size > real else matrix, near_count // 2, host
        )
        near[:real] = candidates.merge(near[:real], around)
    gap, near_costs = NOBODY if problem.closed else problem.size, np.empty(near.shape, np.int64)
    cities = Cities(matrix, near, near_costs, partners, not problem.symmetric, 0, 1.0, 0.0, 0, gap)
    shift = max(float(lowest), 0) / unit
    offset = size * shift + discount + penalty * np.count_nonzero(partners != NOBODY) / 2
    return TourModel(
        cities, kernels.matrix_distance, order, unit, cost_range, bool(penalised), shift, offset
    )


def _reduce(costs: np.ndarray, host: Backend) -> int:
    """Subtract the assignment problem's prices for leaving and entering cities; return their sum.

    Every tour pays all of them, and what is left shows far better which directed edges are cheap.
    """
    prices = np.zeros((6, len(costs)), np.int64)
    host.set_up(link(price_cities), 1, costs, prices, PRICING_WORK // len(costs))
    costs -= prices[0, :, None]
    costs -= prices[1]
    np.fill_diagonal(costs, 0)
    return int(prices[:2].sum())


def _from_points(problem: Tsp, near_count: int, host: Backend) -> TourModel:
    assert problem.points is not None and problem.metric is not None
    geometry, worth, rounding = GEOMETRIES[problem.metric]
    points = problem.points
    if geometry == kernels.SPHERE:
        points = _on_sphere(geo_radians(points) if problem.metric == "geo" else np.radians(points))
    order = candidates.spatial_order(points)
    points = points[order]
    host.clock.check()
    across = 2 * worth * float(np.ptp(points, axis=0).sum())
    most = min(2**56 // (problem.size + 1), 2**48)
    unit = 1.0 if (problem.integral and across < most) or not across else across / most
    near = candidates.in_space(points, near_count, min(near_count // 4, 2), host)
    partners, gap = _partners(problem, order), NOBODY if problem.closed else problem.size
    distance = kernels.plane_distance
    if geometry != kernels.EUCLIDEAN or points.shape[1] > 2 or (partners != NOBODY).any():
        distance = kernels.space_distance
        points = np.pad(points, ((0, len(partners) - len(points)), (0, 3 - points.shape[1])))
        if not problem.closed:
            near = np.vstack([near, np.linspace(0, problem.size - 1, near_count, dtype=np.int32)])
        extra = np.column_stack([partners, np.full(len(partners), NOBODY)])
        if not problem.closed and None in (problem.start, problem.end):  # Any city may be the end.
            extra[:-1, 2] = np.where((partners[:-1] == gap).any(axis=1), NOBODY, gap)
        near = candidates.merge(near, extra[:, :near_count])
    fixed_cost = -2 * int(across / unit + 2)
    cities = Cities(
        points,
        near,
        np.empty(near.shape, np.int64),
        partners,
        False,
        geometry,
        worth / unit,
        rounding,
        fixed_cost,
        gap,
    )
    fixed, cost_range = (
        int(np.count_nonzero(partners != NOBODY)) // 2,
        -2 * fixed_cost * len(partners),
    )
    return TourModel(
        cities, distance, order, unit, cost_range, fixed > 0, 0.0, -1.0 * fixed_cost * fixed
    )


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
