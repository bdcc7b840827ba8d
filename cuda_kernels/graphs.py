"""Steps in setting up a sparse graph, each for one thread on the host."""

import numpy as np

from .primitives import int64


def colour_greedily(
    team: int,
    starts: np.ndarray,
    neighbours: np.ndarray,
    order: np.ndarray,
    colours: np.ndarray,
    taken_by: np.ndarray,
) -> None:
    """Give each vertex in `order` the least colour from 1 that no neighbour has; 0 is no colour."""
    for vertex in order:
        for edge in range(starts[vertex], starts[vertex + 1]):
            taken_by[colours[neighbours[edge]]] = vertex + 1
        colour = 1
        while taken_by[colour] == vertex + 1:
            colour += 1
        colours[vertex] = colour


def mirror_rows(
    team: int,
    upper: tuple[np.ndarray, np.ndarray, np.ndarray],
    ends: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Write each entry of an upper triangle into both its rows. `ends` starts as where rows
    start."""
    starts, columns, values = upper
    for row in range(len(ends)):
        for entry in range(starts[row], starts[row + 1]):
            for a, b in ((row, int64(columns[entry])), (int64(columns[entry]), row)):
                neighbours[ends[a]], weights[ends[a]] = b, values[entry]
                ends[a] += 1
