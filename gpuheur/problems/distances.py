"""Validation of a tour's costs, given as a matrix or as points."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from gpuheur.problems import inputs
from gpuheur.problems.inputs import Labels
from gpuheur.problems.metrics import METRICS

MAX_MATRIX_SIZE = 30_000
"""The most cities for which missing edges are filled in: the matrix then takes 7.2 GB."""


def as_matrix(
    distances: Any, labels: Iterable[Hashable] | None
) -> tuple[np.ndarray, bool, Labels | None]:
    """Our own copy with a zero diagonal, whether its distances are integers, and the labels."""
    distances = inputs.on_host(distances)
    if inputs.is_sparse(distances) or inputs.is_graph(distances) or isinstance(distances, Mapping):
        matrix, integral, names = _fill_missing(distances, labels)
    else:
        given = inputs.as_array(distances, "distances")
        size = inputs.square_size(given.shape, "distances")
        matrix = np.array(given.reshape(size, size), order="C")
        np.fill_diagonal(matrix, 0)  # first, since a sentinel there may fit no type of ours
        matrix = inputs.as_numbers(matrix, "distances")
        integral, names = matrix.dtype.kind == "i", inputs.as_labels(labels, size)
    allowed: Any = True
    if matrix.dtype.kind == "f" and not np.isfinite(matrix).all():
        allowed = matrix != np.inf
        inputs.require_finite(np.where(allowed, matrix, 0), "distances")
        # No integer type holds inf, so whole numbers beside it are taken for integers.
        whole = (matrix == np.floor(matrix)) & (np.abs(matrix) < 2**53)
        integral = bool(whole.all(where=allowed))
    highest = matrix.max(axis=1, initial=0, where=allowed).tolist()
    lowest = matrix.min(axis=1, initial=0).tolist()
    longest = sum(max(high, -low) for high, low in zip(highest, lowest, strict=True))
    if matrix.dtype.kind == "f":
        integral = integral and longest < inputs.EXACT_LIMIT
    inputs.require_room(longest, "the distances (of which only inf forbids an edge)")
    return matrix, integral, names


def _fill_missing(
    graph: Any, labels: Iterable[Hashable] | None
) -> tuple[np.ndarray, bool, Labels | None]:
    if inputs.is_sparse(graph):
        graph = graph.tocoo(copy=True)
        graph.data = inputs.as_numbers(graph.data, "distances")
        graph.sum_duplicates()  # as SciPy reads them; a graph's parallel edges are alternatives
    size, rows, columns, values, names = inputs.as_entries(graph, "distances", labels)
    if size > MAX_MATRIX_SIZE:
        raise ValueError(
            f"{size} cities are too many for a distance matrix (the limit is {MAX_MATRIX_SIZE}); "
            "give their coordinates instead"
        )
    values = np.where(rows == columns, 0, values)
    integral = values.dtype.kind == "i"
    if integral and ((values >= 2**53) | (values <= -(2**53))).any():
        raise ValueError("integer distances in a graph must be below 2**53; scale them down")
    matrix = np.full((size, size), np.inf)
    with np.errstate(invalid="ignore"):  # a NaN is reported later, with its place
        np.minimum.at(matrix, (rows, columns), values)
    if inputs.is_graph(graph) and not graph.is_directed():
        matrix = np.minimum(matrix, matrix.T)
    np.fill_diagonal(matrix, 0)
    if integral and np.isfinite(matrix).all():
        return matrix.astype(np.int64), True, names
    return matrix, integral, names


def as_points(data: Any, metric: str) -> np.ndarray:
    """Our own float64 copy of points that `metric` can measure."""
    points = np.array(inputs.as_numbers(data, "points"), dtype=np.float64, order="C")
    dimensions = METRICS[metric].dimensions
    if points.shape == (0,):
        points = points.reshape(0, dimensions[0])
    if points.ndim != 2 or points.shape[1] not in dimensions:
        shapes = " or ".join(f"(n, {d})" for d in dimensions)
        raise ValueError(f"{metric} needs points of shape {shapes}, not {points.shape}")
    inputs.require_finite(points, "points")
    if metric == "haversine" and (np.abs(points[:, 0]) > 90).any():
        i = (np.abs(points[:, 0]) > 90).argmax()
        raise ValueError(
            f"points[{i}] has latitude {points[i, 0]}, outside -90 to 90; "
            "the order is latitude, longitude"
        )
    if np.abs(points).max(initial=0) > 1e150:
        raise ValueError("the coordinates are too large to square as floats; scale them down")
    if METRICS[metric].integral and len(points):
        across = sum(float(np.ptp(axis)) for axis in points.T)
        inputs.require_room(len(points) * int(across + 1), "the distances")
    return points
