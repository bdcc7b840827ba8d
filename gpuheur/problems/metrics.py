"""Distances between points: plain ones in floats, and TSPLIB's, which are rounded to integers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

EARTH_RADIUS = 6371.0088
"""The mean radius in km, for "haversine"."""
GEO_RADIUS = 6378.388
"""TSPLIB's radius in km, for "geo"."""


class Metric(NamedTuple):
    measure: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """Float64 distances between two arrays of points, whose last axis is the coordinate."""
    dimensions: tuple[int, ...]
    integral: bool


def geo_radians(points: np.ndarray) -> np.ndarray:
    """TSPLIB's DDD.MM (degrees and minutes) in radians, with its truncation and its short pi."""
    degrees = np.trunc(points)
    return 3.141592 * (degrees + 5.0 * (points - degrees) / 3.0) / 180.0


def _squared(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    return sum(np.square(offset) for offset in np.moveaxis(p - q, -1, 0))  # type: ignore[return-value]


def _euclidean(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    return np.sqrt(_squared(p, q))


def _manhattan(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    return np.abs(p - q).sum(axis=-1)


def _chebyshev(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    return np.abs(p - q).max(axis=-1)


def _haversine(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    p, q = np.radians(p), np.radians(q)
    half = np.square(np.sin((p - q) / 2))
    chord = half[..., 0] + np.cos(p[..., 0]) * np.cos(q[..., 0]) * half[..., 1]
    return 2 * EARTH_RADIUS * np.arcsin(np.sqrt(np.minimum(chord, 1.0)))


def _geo(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    p, q = geo_radians(p), geo_radians(q)
    q1 = np.cos(p[..., 1] - q[..., 1])
    q2 = np.cos(p[..., 0] - q[..., 0])
    q3 = np.cos(p[..., 0] + q[..., 0])
    cosine = np.clip(0.5 * ((1.0 + q1) * q2 - (1.0 - q1) * q3), -1.0, 1.0)
    return np.floor(GEO_RADIUS * np.arccos(cosine) + 1.0)


def _rounded(measure: Callable[[np.ndarray, np.ndarray], np.ndarray], dimension: int) -> Metric:
    # Halves go up, where np.rint would take them to the even neighbour.
    return Metric(lambda p, q: np.floor(measure(p, q) + 0.5), (dimension,), True)


METRICS = {
    "euclidean": Metric(_euclidean, (2, 3), False),
    "manhattan": Metric(_manhattan, (2, 3), False),
    "chebyshev": Metric(_chebyshev, (2, 3), False),
    "haversine": Metric(_haversine, (2,), False),
    "euc_2d": _rounded(_euclidean, 2),
    "euc_3d": _rounded(_euclidean, 3),
    "man_2d": _rounded(_manhattan, 2),
    "man_3d": _rounded(_manhattan, 3),
    "max_2d": _rounded(_chebyshev, 2),
    "max_3d": _rounded(_chebyshev, 3),
    "ceil_2d": Metric(lambda p, q: np.ceil(_euclidean(p, q)), (2,), True),
    "att": Metric(lambda p, q: np.ceil(np.sqrt(_squared(p, q) / 10.0)), (2,), True),
    "geo": Metric(_geo, (2,), True),
}


def metric_name(metric: str) -> str:
    """The key of `METRICS` that `metric` means."""
    name = str(metric).lower()
    name = "haversine" if name == "great-circle" else name
    if name not in METRICS:
        raise ValueError(f"unknown metric {metric!r}; choose from {', '.join(METRICS)}")
    return name
