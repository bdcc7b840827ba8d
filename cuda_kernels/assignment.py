"""Dual prices of the assignment problem, a set-up step for one thread on the host."""

import numpy as np

from .primitives import int64, span

FAR = 1 << 62


def price_cities(team: int, matrix: np.ndarray, scratch: np.ndarray, most_scans: int) -> None:
    """Shortest augmenting paths, ignoring the diagonal. Rows 0 and 1 of `scratch` get the prices.

    No cost is ever below its row's price plus its column's, so stopping early is safe.
    """
    leaving, entering, owner = scratch[0], scratch[1], scratch[2]
    reach, via, done = scratch[3], scratch[4], scratch[5]
    count, scans = len(matrix), 0
    for column in span(0, count):
        owner[column] = -1
    for root in span(0, count):
        for column in span(0, count):
            reach[column], done[column] = FAR, 0
        row, last, length = int64(root), -1, 0
        while row >= 0:
            nearest, least, base = -1, FAR, length - leaving[row]
            for column in span(0, count):
                if not done[column]:
                    onward = base + matrix[row, column] - entering[column]
                    if onward < reach[column] and column != row:
                        reach[column], via[column] = onward, last
                    if reach[column] < least or (reach[column] == least and owner[column] < 0):
                        nearest, least = int64(column), reach[column]
            row, last, length, done[nearest], scans = owner[nearest], nearest, least, 1, scans + 1
        leaving[root] += length
        for column in span(0, count):
            if done[column] and owner[column] >= 0:
                leaving[owner[column]] += length - reach[column]
                entering[column] -= length - reach[column]
        while last >= 0:
            owner[last] = owner[via[last]] if via[last] >= 0 else root
            last = via[last]
        if scans > most_scans:
            break
