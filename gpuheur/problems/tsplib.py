"""TSPLIB's matrix layouts, and the problem objects of the tsplib95 package."""

from typing import Any

import numpy as np

from gpuheur.problems import inputs
from gpuheur.problems.metrics import METRICS

# Each triangle as (is it the lower one when read by rows, does it hold the diagonal). A triangle
# listed by columns is the opposite one listed by rows, since the matrix is symmetric.
_TRIANGLES = {
    "UPPER_ROW": (False, False),
    "LOWER_ROW": (True, False),
    "UPPER_DIAG_ROW": (False, True),
    "LOWER_DIAG_ROW": (True, True),
    "UPPER_COL": (True, False),
    "LOWER_COL": (False, False),
    "UPPER_DIAG_COL": (True, True),
    "LOWER_DIAG_COL": (False, True),
}
LAYOUTS = ("FULL_MATRIX", *_TRIANGLES)
WEIGHT_TYPES = ("EXPLICIT", *(name.upper() for name, m in METRICS.items() if m.integral))


def weight_count(layout: str, size: int) -> int:
    if layout not in LAYOUTS:
        raise ValueError(f"EDGE_WEIGHT_FORMAT is {layout!r}; choose from {', '.join(LAYOUTS)}")
    if layout == "FULL_MATRIX":
        return size * size
    return size * (size + 1 if _TRIANGLES[layout][1] else size - 1) // 2


def full_matrix(weights: np.ndarray, layout: str, size: int) -> np.ndarray:
    expected = weight_count(layout, size)
    if len(weights) != expected:
        raise ValueError(f"{layout} of {size} nodes needs {expected} weights, not {len(weights)}")
    if layout == "FULL_MATRIX":
        return weights.reshape(size, size)
    lower, diagonal = _TRIANGLES[layout]
    triangle = np.tri(size, k=0 if diagonal else -1, dtype=bool)
    listed = triangle if lower else triangle.T
    matrix = np.zeros((size, size), weights.dtype)
    matrix[listed] = matrix.T[listed] = weights
    return matrix


def is_tsplib95(obj: Any) -> bool:
    return all(hasattr(obj, name) for name in ("edge_weight_type", "node_coords", "get_nodes"))


def unpack(problem: Any) -> tuple[np.ndarray, str | None, list[int], np.ndarray]:
    """A tsplib95 problem's matrix or points, metric, node numbers and fixed edges (as indices)."""
    if (problem.type or "TSP").split()[0].upper() not in ("TSP", "ATSP"):
        raise ValueError(f"the tsplib95 problem is of TYPE {problem.type}, not TSP or ATSP")
    nodes = list(problem.get_nodes())
    # A file counts from 1 even where tsplib95 numbers its nodes from 0.
    fixed = np.array(problem.fixed_edges, dtype=np.int64).reshape(-1, 2) - 1
    kind = str(problem.edge_weight_type).upper()
    if kind == "EXPLICIT":
        weights = inputs.as_numbers([w for row in problem.edge_weights for w in row], "weights")
        return full_matrix(weights, problem.edge_weight_format, len(nodes)), None, nodes, fixed
    if kind in WEIGHT_TYPES:
        return np.array([problem.node_coords[node] for node in nodes]), kind, nodes, fixed
    # SPECIAL and the crystallography types are defined by the object's own function.
    return np.array([[problem.get_weight(a, b) for b in nodes] for a in nodes]), None, nodes, fixed
