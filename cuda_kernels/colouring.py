"""Greedy graph colouring, a set-up step for one thread on the host."""

import numpy as np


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
