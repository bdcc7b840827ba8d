"""Single flips and splices on a row of spins, as operations for the generic algorithms.

A *plan* lists variables to flip: their count, the list, and then a mark for each variable.
"""

import numpy as np

from .primitives import int64, span
from .random import Bits, below, draw
from .spin_rows import Matrix, flip, flip_cost, pair_cost, size


def propose(
    matrix: Matrix, state: np.ndarray, index: int, bits: Bits, style: Bits
) -> tuple[int, int]:
    site = below(bits, size(matrix))
    return site, flip_cost(matrix, state, site)


def plan_flip(
    matrix: Matrix, state: np.ndarray, plan: np.ndarray, key: Bits, style: Bits, allowed: int
) -> int:
    site, change = propose(matrix, state, 0, key, style)
    plan[0], plan[1] = 1, site
    return change


def adopt(matrix: Matrix, state: np.ndarray, plan: np.ndarray) -> None:
    for slot in span(0, plan[0]):
        flip(matrix, state, plan[1 + slot])


def enlist(matrix: Matrix, plan: np.ndarray, site: int) -> None:
    plan[0] += 1
    plan[plan[0]], plan[1 + size(matrix) + site] = site, 1


def price(
    matrix: Matrix, state: np.ndarray, donor: np.ndarray, plan: np.ndarray, grow: bool
) -> int:
    """The cost change of the plan, after growing it to the whole piece that differs, if asked."""
    marks, change, slot = plan[1 + size(matrix) :], 0, 0
    while slot < plan[0]:
        slot += 1
        site = int64(plan[slot])
        change += flip_cost(matrix, state, site)
        for edge in span(matrix.starts[site], matrix.starts[site + 1]):
            other = int64(matrix.neighbours[edge])
            if grow and state[other] != donor[other] and not marks[other]:
                enlist(matrix, plan, other)
            if marks[other] and other < site:
                change += pair_cost(state, site, other, matrix.weights[edge])
    for slot in span(0, plan[0]):
        marks[plan[1 + slot]] = 0
    return change


def plan_piece(
    matrix: Matrix,
    state: np.ndarray,
    kin: np.ndarray,
    other: int,
    plan: np.ndarray,
    key: Bits,
    allowed: int,
) -> int:
    """Take the connected piece of the difference that holds the first one after a random place."""
    donor = kin[other]
    count, start, plan[0] = size(matrix), below(key, size(matrix)), 0
    for offset in span(start, start + count):
        site = offset - count if offset >= count else offset
        if state[site] != donor[site]:
            enlist(matrix, plan, site)
            break
    return price(matrix, state, donor, plan, True)


def plan_segment(
    matrix: Matrix,
    state: np.ndarray,
    kin: np.ndarray,
    other: int,
    plan: np.ndarray,
    key: Bits,
    allowed: int,
) -> int:
    """Take the variables between two random places, both included."""
    donor = kin[other]
    a, b, plan[0] = below(key, size(matrix)), below(draw(key, 0), size(matrix)), 0
    for site in span(min(a, b), max(a, b) + 1):
        if state[site] != donor[site]:
            enlist(matrix, plan, site)
    return price(matrix, state, donor, plan, False)
