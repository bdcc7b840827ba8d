"""Copying members from one population into another, whatever the problem."""

import numpy as np

from .primitives import threads


def gather(team: int, source: np.ndarray, origins: np.ndarray, target: np.ndarray) -> None:
    """Each team's members are interleaved, and each one's state starts at source[its origin].

    `origins` has a row for each team, whose length is a power of two.
    """
    mask = origins.shape[1] - 1
    for index in threads(0, target.shape[1]):
        origin = origins[team, np.uint32(index & mask)]
        target[team, index] = source[np.uint64(origin + (index & ~mask))]
