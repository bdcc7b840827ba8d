"""What moves cost near a local minimum: a set-up step for the host, on one thread."""

import numpy as np

from .primitives import span
from .random import draw, field
from .spin_rows import Matrix, flip, flip_cost, pair_cost, size

MOST_SWEEPS = 8


def probe_replica(
    replica: int, matrix: Matrix, states: np.ndarray, singles: np.ndarray, pairs: np.ndarray
) -> None:
    """For evenly spread variables, the cost of a flip, and the least with a neighbour's as well."""
    state, count = states[replica], size(matrix)
    for site in span(0, count):
        state[count + site] = matrix.biases[site]
    for site in span(0, count):
        if field(draw(replica, site), 63, 1):
            flip(matrix, state, site)
    for _ in span(0, MOST_SWEEPS):
        for site in span(0, count):
            if flip_cost(matrix, state, site) < 0:
                flip(matrix, state, site)
    for slot in span(0, singles.shape[1]):
        site = slot * count // singles.shape[1]
        own = least = flip_cost(matrix, state, site)
        for edge in span(matrix.starts[site], matrix.starts[site + 1]):
            other = matrix.neighbours[edge]
            both = flip_cost(matrix, state, other) + pair_cost(
                state, site, other, matrix.weights[edge]
            )
            least = min(least, abs(own + both))
        singles[replica, slot], pairs[replica, slot] = own, least


def probe(
    team: int, matrix: Matrix, states: np.ndarray, singles: np.ndarray, pairs: np.ndarray
) -> None:
    for replica in span(0, len(states)):
        probe_replica(replica, matrix, states, singles, pairs)
