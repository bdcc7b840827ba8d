"""The cost of going from one city to another, as an integer that every target agrees on."""

import math
from typing import Any, NamedTuple

import numpy as np

from .primitives import int64, linked, product

EUCLIDEAN, MANHATTAN, CHEBYSHEV, SPHERE = range(4)
NOBODY = -1


class Cities(NamedTuple):
    table: np.ndarray
    """A matrix of costs, or a row of coordinates for each city (unit vectors on a sphere)."""
    near: np.ndarray
    """Each city's candidates for the next one, cheapest first."""
    near_costs: np.ndarray
    partners: np.ndarray
    """Up to two cities that each must be joined to; only its successor, for directed costs."""
    directed: bool
    geometry: int
    scale: float
    rounding: float
    """Between points the cost is floor(length * scale + rounding)."""
    fixed_cost: int
    """Between partners it is this, so low that no good tour leaves the edge out."""
    gap: int
    """The city that closes an open path into a tour, free to reach from anywhere; or NOBODY."""


@linked
def distance(cities: Cities, a: Any, b: Any) -> int:
    """One of the functions below."""


def matrix_distance(cities: Cities, a: Any, b: Any) -> int:
    """Fixed edges and the gap are already in the matrix."""
    return int64(cities.table[np.uint32(a), np.uint32(b)])


def offset(cities: Cities, a: Any, b: Any, axis: int) -> float:
    return cities.table[np.uint32(a), axis] - cities.table[np.uint32(b), axis]


def plane_distance(cities: Cities, a: Any, b: Any) -> int:
    """The common case: a closed tour of points in the plane, with no fixed edge."""
    x, y = offset(cities, a, b, 0), offset(cities, a, b, 1)
    length = math.sqrt(product(x, x) + product(y, y))
    return int64(product(length, cities.scale) + cities.rounding)


def arc(chord: float) -> float:
    """The angle that a chord of the unit circle spans, with no target's own arcsine."""
    square, parts = min(product(chord, chord), 4.0), 1.0
    while square > 0.01:  # Halve the arc until the series below is exact to 1e-13.
        square, parts = square / (2.0 + math.sqrt(4.0 - square)), parts * 2.0
    series = 35 / 294912
    for coefficient in (5 / 7168, 3 / 640, 1 / 24, 1.0):
        series = product(series, square) + coefficient
    return product(product(series, math.sqrt(square)), parts)


def space_distance(cities: Cities, a: Any, b: Any) -> int:
    """Any geometry in three dimensions, with fixed edges and a gap."""
    if cities.partners[np.uint32(a), 0] == b or cities.partners[np.uint32(a), 1] == b:
        return int64(cities.fixed_cost)
    if a == cities.gap or b == cities.gap:
        return int64(0)
    x, y, z = offset(cities, a, b, 0), offset(cities, a, b, 1), offset(cities, a, b, 2)
    if cities.geometry == MANHATTAN:
        length = abs(x) + abs(y) + abs(z)
    elif cities.geometry == CHEBYSHEV:
        length = max(abs(x), abs(y), abs(z))
    else:
        length = math.sqrt(product(x, x) + product(y, y) + product(z, z))
        if cities.geometry == SPHERE:
            length = arc(length)
    return int64(product(length, cities.scale) + cities.rounding)
