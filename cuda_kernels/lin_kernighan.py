"""Variable-depth local search after Lin and Kernighan, with a sequential 3-opt move as its step.

A step removes t1-t2, adds t2-t3, removes t3-t4, adds t4-t5, removes t5-t6 and closes with t6-t1.
If no such move shortens the tour, the most promising is made anyway, and the next step removes its
closing edge. With directed costs t2 precedes t1, and only the exchange of two segments is allowed,
which turns nothing round. Cities wait in a queue, and rejoin it only when one of their edges
changes.
"""

from typing import Any, NamedTuple

import numpy as np

from .cities import NOBODY, Cities, distance
from .flips import (
    HEAD,
    LOGGED,
    MIRRORED,
    MOST_LOGGED,
    MOST_PENDING,
    NOTES,
    PENDING,
    QUEUED,
    city_in,
    commit,
    commit_work,
    place_of,
    turn,
)
from .primitives import int64, span
from .tours import size, wrap

DEPTH = 6
BREADTH = 5
"""How many candidates a step tries for t5; for t3 it tries them all."""
CHEAP_COMMIT = 2000
"""An improvement that moves fewer cities than this is carried out at once, to keep the stack
low."""
CHAIN = NOTES
QUEUE = CHAIN + 5 * DEPTH

TWO_OPT, TWO_TWO_OPTS, TURN_BOTH, EXCHANGE = range(4)


class Step(NamedTuple):
    kind: int
    t3: int
    t4: int
    t5: int
    t6: int
    gain: int
    """Of the whole chain so far, before the closing edge."""


def desk_items(count: int) -> int:
    return QUEUE + 2 * count


def wake(cities: Cities, desk: np.ndarray, city: Any) -> None:
    waiting = np.uint32(QUEUE + size(cities) + city)
    if not desk[waiting]:
        desk[waiting] = 1
        desk[np.uint32(QUEUE + wrap(cities, int64(desk[HEAD]) + desk[QUEUED]))] = city
        desk[QUEUED] += 1


def next_awake(cities: Cities, desk: np.ndarray) -> int:
    city = int64(desk[np.uint32(QUEUE + desk[HEAD])])
    desk[HEAD], desk[np.uint32(QUEUE + size(cities) + city)] = wrap(cities, desk[HEAD] + 1), 0
    desk[QUEUED] -= 1
    return city


def was_added(desk: np.ndarray, depth: int, a: int, b: int) -> bool:
    """The chain holds t2 to t6 for each step that has been made."""
    for step in span(0, depth):
        for pair in (0, 2):
            at = np.uint32(CHAIN + 5 * step + pair)
            c, d = desk[at], desk[at + np.uint32(1)]
            if (a == c and b == d) or (a == d and b == c):
                return True
    return False


def best_step(
    cities: Cities, tour: np.ndarray, desk: np.ndarray, t1: int, t2: int, gain: int, depth: int
) -> tuple[Step, bool]:
    """The first step that shortens the tour, or else the one with most gain; and which it is."""
    count, origin = size(cities), place_of(cities, tour, desk, t2)
    way = 1 if wrap(cities, origin - 1) == place_of(cities, tour, desk, t1) else -1
    best = Step(TWO_OPT, NOBODY, NOBODY, NOBODY, NOBODY, 0)
    for slot in span(0, cities.near.shape[1]):
        t3, gain3 = (
            int64(cities.near[np.uint32(t2), slot]),
            gain - cities.near_costs[np.uint32(t2), slot],
        )
        if gain3 <= 0:
            break
        # A rank counts places from t2, away from t1.
        rank3 = wrap(cities, way * (place_of(cities, tour, desk, t3) - origin))
        if rank3 == 1 or rank3 == count - 1:
            continue
        for onward in span(cities.directed, 2):
            rank4 = rank3 + 2 * onward - 1
            t4 = city_in(cities, tour, desk, origin + way * rank4)
            gain4 = gain3 + distance(cities, t4, t3)
            if was_added(desk, depth, t3, t4):
                continue
            if not onward and gain4 > distance(cities, t4, t1):
                return Step(TWO_OPT, t3, t4, t4, t4, gain4), True
            for inner in span(
                0, cities.near.shape[1] if cities.directed else min(BREADTH, cities.near.shape[1])
            ):
                t5 = int64(cities.near[np.uint32(t4), inner])
                gain5 = gain4 - cities.near_costs[np.uint32(t4), inner]
                if gain5 <= 0:
                    break
                rank5 = wrap(cities, way * (place_of(cities, tour, desk, t5) - origin))
                if rank5 >= rank3 if onward else abs(rank5 - rank4) == 1 or t5 == t1:
                    continue
                for option in span(0, 2 if onward and rank5 and not cities.directed else 1):
                    kind = (TURN_BOTH if option else EXCHANGE) if onward else TWO_TWO_OPTS
                    rank6 = rank5 - 1 if option or rank5 > rank4 else rank5 + 1
                    t6 = city_in(cities, tour, desk, origin + way * rank6)
                    gain6 = gain5 + distance(cities, t6, t5)
                    if gain6 > distance(cities, t6, t1):
                        return Step(kind, t3, t4, t5, t6, gain6), True
                    if gain6 > best.gain and not was_added(desk, depth, t5, t6):
                        best = Step(kind, t3, t4, t5, t6, gain6)
    return best, False


def make_step(
    cities: Cities, tour: np.ndarray, desk: np.ndarray, t1: int, t2: int, step: Step
) -> None:
    kind, t3, t4, t5, t6, _ = step
    for index in span(0, 1 if kind == TWO_OPT else 3 if kind == EXCHANGE else 2):
        if kind == EXCHANGE:
            path = (t1, t2, t3) if index == 0 else (t1, t3, t6) if index == 1 else (t3, t5, t2)
        elif kind == TURN_BOTH:
            path = (t2, t5, t3) if index else (t1, t2, t6)
        else:
            path = (t1, t4, t6) if index else (t1, t2, t4)
        turn(cities, tour, desk, path[0], path[1], path[2])


def improve_from(cities: Cities, tour: np.ndarray, desk: np.ndarray, t1: int, side: int) -> int:
    """Try a chain of steps that removes one of t1's edges. Return the gain, which may be 0."""
    pending, mirrored = desk[PENDING], desk[MIRRORED]
    t2 = city_in(
        cities, tour, desk, place_of(cities, tour, desk, t1) + (-side if mirrored else side)
    )
    gain = distance(cities, t2, t1)
    for depth in span(0, DEPTH):
        step, shortens = best_step(cities, tour, desk, t1, t2, gain, depth)
        if step.t3 == NOBODY or (depth == DEPTH - 1 and not shortens):
            break
        make_step(cities, tour, desk, t1, t2, step)
        at = CHAIN + 5 * depth
        desk[at], desk[at + 1], desk[at + 2] = t2, step.t3, step.t4
        desk[at + 3], desk[at + 4] = step.t5, step.t6
        t2, gain = step.t6, step.gain
        if shortens:
            wake(cities, desk, t1)
            for touched in span(CHAIN, at + 5):
                wake(cities, desk, desk[touched])
            return gain - distance(cities, t2, t1)
    desk[PENDING], desk[MIRRORED] = pending, mirrored
    return 0


def descend(cities: Cities, tour: np.ndarray, desk: np.ndarray, most: int, undoable: bool) -> int:
    """Work through up to `most` of the queue and return the gain. Reversals may be left pending."""
    total = 0
    while desk[QUEUED] and most:
        t1, most = next_awake(cities, desk), most - 1
        if not undoable:
            desk[LOGGED] = 0
        for option in span(
            0, (desk[LOGGED] < MOST_LOGGED - 3 * MOST_PENDING) * (2 - cities.directed)
        ):
            if desk[PENDING] and (
                desk[PENDING] > MOST_PENDING // 2
                or not undoable
                or commit_work(cities, desk) < CHEAP_COMMIT
            ):
                commit(cities, tour, desk)
            gain = improve_from(cities, tour, desk, t1, 2 * option - 1)
            total += gain
            if gain:
                break
    return total
