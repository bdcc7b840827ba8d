"""Starts, mutations and splices for bitstrings and permutations. Every mutation is symmetric."""

import numpy as np

from .primitives import inlined, span
from .random import Bits, below, draw, field
from .trials import Space, solution_of


@inlined
def as_integers(items: np.ndarray) -> np.ndarray:
    return items.view(np.int64)


def two_places(count: int, key: Bits) -> tuple[int, int]:
    """In order, and distinct if there are two."""
    a = below(key, count)
    b = a + 1 + below(draw(key, 0), count - 1)
    b = b - count if b >= count else b
    return min(a, b), max(a, b)


def draw_bits(space: Space, trial: np.ndarray, key: Bits) -> None:
    for index in span(0, len(trial)):
        trial[index] = field(draw(key, index), 63, 1)


def mutate_bits(space: Space, state: np.ndarray, trial: np.ndarray, key: Bits) -> None:
    """Flip one bit, or two: an exchange can keep a limit that either flip alone would break."""
    a, b = two_places(len(trial), key)
    kind = field(key, 32, 2)
    trial[a] ^= kind != 0
    trial[b] ^= kind != 1 and (a != b or kind == 0)


def splice_bits(
    space: Space,
    state: np.ndarray,
    trial: np.ndarray,
    kin: np.ndarray,
    donor: int,
    plan: np.ndarray,
    key: Bits,
) -> None:
    a, b = two_places(len(trial), key)
    given = solution_of(space, kin[donor])
    for index in span(a, b + 1):
        trial[index] = given[index]


def draw_order(space: Space, trial: np.ndarray, key: Bits) -> None:
    for index in span(0, len(trial)):
        other = below(draw(key, index), index + 1)
        trial[index] = trial[other]
        trial[other] = index


def turn_round(trial: np.ndarray, first: int, last: int) -> None:
    for step in span(0, (last - first + 1) >> 1):
        trial[first + step], trial[last - step] = trial[last - step], trial[first + step]


def mutate_order(space: Space, state: np.ndarray, trial: np.ndarray, key: Bits) -> None:
    """Swap two items, reverse the range between them, or move one to the other's place."""
    a, b = two_places(len(trial), key)
    kind = (field(key, 32, 16) * 6) >> 16
    if kind < 2:
        trial[a], trial[b] = trial[b], trial[a]
    else:
        turn_round(trial, a, b)
        if kind >= 4:
            turn_round(trial, a + (kind == 4), b - (kind == 5))


def splice_order(
    space: Space,
    state: np.ndarray,
    trial: np.ndarray,
    kin: np.ndarray,
    donor: int,
    plan: np.ndarray,
    key: Bits,
) -> None:
    """Swap the donor's items into a range of places. `plan` holds each item's place."""
    a, b = two_places(len(trial), key)
    given = solution_of(space, kin[donor])
    for index in span(0, len(trial)):
        plan[trial[index]] = index
    for index in span(a, b + 1):
        wanted, held = given[index], trial[index]
        trial[plan[wanted]], trial[index] = held, wanted
        plan[held], plan[wanted] = plan[wanted], index
