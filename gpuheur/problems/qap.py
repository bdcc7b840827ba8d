"""The quadratic assignment problem, written as any user's `Custom` problem would be."""

from typing import Any, NamedTuple

import numpy as np

from gpuheur.problems import inputs
from gpuheur.problems.custom import Custom
from gpuheur.problems.objectives import as_permutation


class Matrices(NamedTuple):
    flow: np.ndarray
    distance: np.ndarray
    inflow: np.ndarray
    """The transposes, so that columns are read as rows; with no rows if both are symmetric."""
    return_distance: np.ndarray


def _shuffled(random: np.random.Generator, data: Matrices) -> np.ndarray:
    return random.permutation(len(data.flow)).astype(np.uint32)


def _cost(places: np.ndarray, data: Matrices) -> Any:
    total = 0
    for i in range(len(places)):
        for j in range(len(places)):
            total += data.flow[i, j] * data.distance[places[i], places[j]]
    return total


def _two_facilities(
    places: np.ndarray, random: tuple[float, ...], data: Matrices
) -> tuple[int, int]:
    a = int(random[0] * len(places))
    b = a + 1 + int(random[1] * (len(places) - 1))
    return a, b - len(places) if b >= len(places) else b


def _rows_change(flow: np.ndarray, distance: np.ndarray, places: np.ndarray, a: int, b: int) -> Any:
    """From the flows out of a and b to all the other facilities."""
    flow_a, flow_b, here, there = flow[a], flow[b], distance[places[a]], distance[places[b]]
    total = 0
    for k in range(len(places)):
        total += (flow_a[k] - flow_b[k]) * (there[places[k]] - here[places[k]])
    for k in (a, b):
        total -= (flow_a[k] - flow_b[k]) * (there[places[k]] - here[places[k]])
    return total


def _swap_change(places: np.ndarray, move: tuple[int, int], data: Matrices) -> Any:
    (a, b), flow, distance = move, data.flow, data.distance
    p, q = places[a], places[b]
    outward = inward = _rows_change(flow, distance, places, a, b)
    if len(data.inflow):
        inward = _rows_change(data.inflow, data.return_distance, places, a, b)
    loops = (flow[a, a] - flow[b, b]) * (distance[q, q] - distance[p, p])
    return outward + inward + loops + (flow[a, b] - flow[b, a]) * (distance[q, p] - distance[p, q])


def _swap(places: np.ndarray, move: tuple[int, int], data: Matrices) -> None:
    places[move[0]], places[move[1]] = places[move[1]], places[move[0]]


class Qap(Custom):
    """Minimise the sum of flow[i, j] * distance[p[i], p[j]], where p[i] is facility i's place."""

    defined_by, probed = ("flow", "distance"), False

    def __init__(self, flow: Any, distance: Any) -> None:
        flow, distance = _square(flow, "flow"), _square(distance, "distance")
        if flow.shape != distance.shape:
            raise ValueError(f"flow is {flow.shape}, but distance is {distance.shape}")
        farthest = max(distance.max(initial=0).item(), -distance.min(initial=0).item())
        inputs.require_room(8 * inputs.magnitude(flow) * farthest, "flow times distance")
        kind = np.result_type(flow, distance)
        if kind.kind == "i" and max(np.abs(flow).max(initial=0), farthest) < 2**30:
            kind = np.dtype(np.int32)
        rows = 0 if (flow == flow.T).all() and (distance == distance.T).all() else len(flow)
        matrices = flow, distance, flow.T[:rows], distance.T[:rows]
        super().__init__(
            initial=_shuffled,
            cost=_cost,
            propose=_two_facilities,
            delta=_swap_change,
            apply=_swap,
            data=Matrices(*(np.array(matrix, kind, order="C") for matrix in matrices)),
        )
        self.flow, self.distance = flow.copy(), distance.copy()

    def check(self, solution: Any) -> np.ndarray:
        return as_permutation(solution, self.size)

    def evaluate(self, solution: Any) -> int | float:
        places = self.check(solution)
        return (self.flow * self.distance[np.ix_(places, places)]).sum().item()

    def __repr__(self) -> str:
        return f"<Qap: {self.size} facilities>"


def _square(matrix: Any, name: str) -> np.ndarray:
    matrix = inputs.on_host(matrix)
    array = inputs.as_numbers(matrix.toarray() if inputs.is_sparse(matrix) else matrix, name)
    size = inputs.square_size(array.shape, name)
    inputs.require_finite(array, name)
    return array.reshape(size, size)
