"""A tour whose reversals cost the same at any size, until they are worth keeping.

A reversal is first only noted on a short stack, and each look-up is mapped through the stack. Most
are taken back by dropping the note. `commit` carries them out on the array, and keeps a journal so
that even those can be undone. One thread owns a tour and its *desk*: an int32 row that holds the
counters below, the stack, the journal, and then the local search's own notes.
"""

from typing import Any

import numpy as np

from .cities import Cities
from .primitives import int64, span
from .tours import position, put, size, wrap

PENDING, LOGGED, MIRRORED, HEAD, QUEUED = range(5)
"""MIRRORED is 1 while the tour reads backwards: reversing a stretch or the rest differ by that."""
MOST_PENDING = 160
MOST_LOGGED = 1024
STACK = 8
JOURNAL = STACK + 2 * MOST_PENDING
NOTES = JOURNAL + 2 * MOST_LOGGED


def through(desk: np.ndarray, level: Any, place: int) -> int:
    low, high = (
        int64(desk[np.uint32(STACK + 2 * level)]),
        int64(desk[np.uint32(STACK + 2 * level + 1)]),
    )
    return low + high - place if np.uint32(place - low) <= np.uint32(high - low) else place


def place_of(cities: Cities, tour: np.ndarray, desk: np.ndarray, city: Any) -> int:
    place = position(cities, tour, city)
    for level in span(0, desk[PENDING]):
        place = through(desk, level, place)
    return place


def city_in(cities: Cities, tour: np.ndarray, desk: np.ndarray, place: int) -> int:
    """`place` may be up to a lap outside the tour."""
    place, top = wrap(cities, place), desk[PENDING] - 1
    for level in span(0, top + 1):
        place = through(desk, top - level, place)
    return int64(tour[np.uint32(place)])


def push(desk: np.ndarray, low: int, high: int) -> None:
    """Reverse the places from low to high, both included."""
    if low < high:
        at = np.uint32(STACK + 2 * desk[PENDING])
        desk[at], desk[at + np.uint32(1)] = low, high
        desk[PENDING] += 1


def turn(
    cities: Cities, tour: np.ndarray, desk: np.ndarray, outside: int, first: int, last: int
) -> None:
    """Reverse the path from `first` to `last` that leads away from first's neighbour `outside`."""
    low, high = place_of(cities, tour, desk, first), place_of(cities, tour, desk, last)
    if wrap(cities, low - 1) != place_of(cities, tour, desk, outside):
        low, high = high, low
    if low <= high:
        push(desk, low, high)
    else:
        push(desk, high + 1, low - 1)
        desk[MIRRORED] ^= 1


def commit_work(cities: Cities, desk: np.ndarray) -> int:
    """How many cities a commit would move."""
    total = 0
    for level in span(0, desk[PENDING]):
        length = int64(desk[STACK + 2 * level + 1]) - desk[STACK + 2 * level] + 1
        total += min(length, size(cities) - length)
    return total


def reverse_alone(cities: Cities, tour: np.ndarray, start: int, length: int) -> None:
    """Swap in stretches that do not cross the array's end, so that the inner loop has no test."""
    left, right, swaps = start, wrap(cities, start + length - 1), length >> 1
    while swaps:
        stretch = min(swaps, size(cities) - left, right + 1)
        for step in span(0, stretch):
            a, b = tour[np.uint32(left + step)], tour[np.uint32(right - step)]
            put(cities, tour, left + step, b)
            put(cities, tour, right - step, a)
        left, right, swaps = (
            wrap(cities, left + stretch),
            wrap(cities, right - stretch),
            swaps - stretch,
        )


def reverse_logged(
    cities: Cities, tour: np.ndarray, desk: np.ndarray, start: int, length: int
) -> None:
    reverse_alone(cities, tour, start, length)
    at = JOURNAL + 2 * desk[LOGGED]
    desk[at], desk[at + 1] = start, length
    desk[LOGGED] += 1


def commit(cities: Cities, tour: np.ndarray, desk: np.ndarray) -> None:
    """Reverse the shorter side each time. The array is then the noted tour, shifted or mirrored."""
    count, shift, way = size(cities), 0, 1  # Noted place p is at shift + way * p.
    for level in span(0, desk[PENDING]):
        low, high = int64(desk[STACK + 2 * level]), int64(desk[STACK + 2 * level + 1])
        start, length = wrap(cities, shift + way * (low if way > 0 else high)), high - low + 1
        if 2 * length > count:
            start, length = wrap(cities, start + length), count - length
            shift, way = wrap(cities, shift + way * wrap(cities, low + high)), -way
            desk[MIRRORED] ^= 1
        reverse_logged(cities, tour, desk, start, length)
    desk[PENDING] = 0


def settle(cities: Cities, tour: np.ndarray, desk: np.ndarray) -> None:
    """Commit, and leave a directed tour reading forwards."""
    commit(cities, tour, desk)
    if cities.directed and desk[MIRRORED]:
        reverse_logged(cities, tour, desk, 0, size(cities))
    desk[MIRRORED] = 0


def undo(cities: Cities, tour: np.ndarray, desk: np.ndarray) -> None:
    """Go back to the settled tour at which the journal starts. The journal stays."""
    for entry in span(0, desk[LOGGED]):
        at = JOURNAL + 2 * (desk[LOGGED] - 1 - entry)
        reverse_alone(cities, tour, int64(desk[at]), int64(desk[at + 1]))
    desk[PENDING] = desk[MIRRORED] = 0
