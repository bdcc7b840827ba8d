"""The moves of an annealing chain on a tour: each joins a city to one of its candidates."""

from typing import Any, NamedTuple

import numpy as np

from .chains import NEVER
from .cities import Cities, distance
from .primitives import int64, span
from .random import Bits, below, draw, field
from .tours import city_at, position, reverse, size, wrap

MOST_MOVED = 30_000
"""No move shifts more cities than this, which bounds the time of a tick."""
MOST_A_TICK = 1024
"""Proposals. A longer tour's sweep is several ticks, each on a random run of cities."""
MOST_REDIRECTED = 24
"""With directed costs a reversal is priced edge by edge, so it must be short."""


class Move(NamedTuple):
    """Exchange two adjacent segments, perhaps turning them round. 2-opt has an empty second one."""

    start: int
    first: int
    second: int
    turn_first: bool
    turn_second: bool


def candidate(cities: Cities, city: Any, bits: int) -> int:
    """A uniform choice, from 16 random bits."""
    slot = (bits * cities.near.shape[1]) >> 16
    return int64(cities.near[np.uint32(city), np.uint32(slot)])


def two_opt(cities: Cities, tour: np.ndarray, a: int, c: int, way: int) -> tuple[Move, int]:
    """Replace a-b and c-d, where b and d come next going this way round, by a-c and b-d.

    Directed costs need way = 1.
    """
    count, at_a, at_c = size(cities), position(cities, tour, a), position(cities, tour, c)
    b, d = city_at(cities, tour, at_a + way), city_at(cities, tour, at_c + way)
    start, length = at_a + (way > 0), wrap(cities, at_c - at_a)
    if not cities.directed and 2 * length > count:
        start, length = at_c + (way > 0), count - length
    move = Move(start, length, 0, True, False)
    if b == c or d == a or length > (MOST_REDIRECTED if cities.directed else MOST_MOVED):
        return move, NEVER
    change = distance(cities, a, c) + distance(cities, b, d)
    change -= distance(cities, a, b) + distance(cities, c, d)
    if cities.directed:
        for place in span(start, start + length - 1):
            here, ahead = city_at(cities, tour, place), city_at(cities, tour, place + 1)
            change += distance(cities, ahead, here) - distance(cities, here, ahead)
    return move, change


def move_segment(
    cities: Cities, tour: np.ndarray, a: int, c: int, side: int, way: int, length: int
) -> tuple[Move, int]:
    """Cut out the `length` cities a..z that run `way` from a; put them back as d, z..a, c.

    Here d is c's neighbour on `side`. Directed costs need side = way = -1, which turns nothing.
    """
    count, at_a, at_c = size(cities), position(cities, tour, a), position(cities, tour, c)
    start = at_a if way > 0 else wrap(cities, at_a - length + 1)
    # The rest of the tour splits at the new place into the cities ahead and those behind.
    ahead = wrap(cities, at_c - start) + (side > 0) - length
    behind = count - length - ahead
    turned = side != way
    move = Move(start, length, ahead, turned, False)
    if behind < ahead:
        move = Move(start - behind, behind, length, False, turned)
    if min(ahead, behind) <= 0 or move.first + move.second > MOST_MOVED:
        return move, NEVER
    at_z = wrap(cities, at_a + way * (length - 1))
    z, d = city_at(cities, tour, at_z), city_at(cities, tour, at_c + side)
    by_a, by_z = city_at(cities, tour, at_a - way), city_at(cities, tour, at_z + way)
    added = distance(cities, a, c) + distance(cities, d, z) + distance(cities, by_z, by_a)
    return move, added - distance(cities, a, by_a) - distance(cities, by_z, z) - distance(
        cities, d, c
    )


def propose(cities: Cities, tour: np.ndarray, a: int, bits: Bits, style: Bits) -> tuple[Move, int]:
    """A 2-opt move, or a move of one to three cities, or of a segment that ends at a candidate."""
    c, kind = candidate(cities, a, field(bits, 0, 16)), field(style, 0, 3)
    # These are drawn for each proposal, since a move's reverse may need the opposite ones.
    side, way = 1 - 2 * field(bits, 32, 1), 1 - 2 * field(bits, 33, 1)
    if kind < (1 if cities.directed else 3):
        return two_opt(cities, tour, a, c, 1 if cities.directed else way)
    if cities.directed:
        side = way = -1
    length = 1 + (3 * field(bits, 16, 16) >> 16)
    if kind >= (3 if cities.directed else 6):
        at_a, at_c = position(cities, tour, a), position(cities, tour, c)
        z = candidate(cities, city_at(cities, tour, at_c + side), field(bits, 16, 16))
        reach = position(cities, tour, z) - at_a
        if not cities.directed:
            way = 1 if wrap(cities, reach) < wrap(cities, at_c - at_a) else -1
        length = wrap(cities, way * reach) + 1
    return move_segment(cities, tour, a, c, side, way, length)


def proposals(cities: Cities) -> int:
    return min(size(cities), MOST_A_TICK)


def propose_in_tick(
    cities: Cities, tour: np.ndarray, index: int, bits: Bits, style: Bits
) -> tuple[Move, int]:
    first = below(style >> np.uint64(32), size(cities)) if size(cities) > MOST_A_TICK else 0
    return propose(cities, tour, wrap(cities, first + index), bits, style)


def apply(cities: Cities, tour: np.ndarray, move: Move) -> None:
    start = wrap(cities, move.start)
    if not move.turn_first:
        reverse(cities, tour, start, move.first)
    if move.second and not move.turn_second:
        reverse(cities, tour, start + move.first, move.second)
    reverse(cities, tour, start, move.first + move.second)


def plan_move(
    cities: Cities, tour: np.ndarray, plan: np.ndarray, key: Bits, style: Bits, allowed: int
) -> int:
    """The same moves as mutations of genetic annealing."""
    move, change = propose(cities, tour, below(draw(key, 0), size(cities)), key, style)
    plan[0], plan[1], plan[2], plan[3], plan[4] = move
    return change


def adopt_move(cities: Cities, tour: np.ndarray, plan: np.ndarray) -> None:
    move = Move(int64(plan[0]), int64(plan[1]), int64(plan[2]), plan[3] != 0, plan[4] != 0)
    apply(cities, tour, move)
