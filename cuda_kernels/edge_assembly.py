"""Edge-assembly crossover, after Nagata and Kobayashi: one alternating cycle, and the repair.

A walk alternates between edges that only the tour has and edges that only the donor has, until it
closes. Trading the first for the second leaves subtours, and the smallest is joined to another by
the cheapest exchange of two edges until one is left. The tour is only read, and the work grows with
the cycle and not with the tour.

A *cut* removes the edge after a place. Cut c has two *ends*: 2c at that place and 2c + 1 at the
next. The *segment* of rank k runs from the kth cut in order of place to the following cut.
A plan is an int32 row: the number of cuts, and then a record of the fields below for each.
"""

from typing import Any

import numpy as np

from .chains import NEVER
from .cities import NOBODY, Cities, distance
from .primitives import int64, lanes, span, warp_sync
from .random import Bits, below, draw, field
from .tours import city_at, position, size, wrap

MOST_CUTS = 192
MATE, TRAIL, PLACE, RANK, BY_RANK, SUBTOUR = 0, 2, 4, 5, 6, 7
"""MATE (the end that each is now joined to) and TRAIL (the walk's cities) have two a record."""
RECORD = 8
PLAN_ITEMS = RECORD * (MOST_CUTS + 1)


def get(plan: np.ndarray, index: Any, name: int) -> int:
    return int64(plan[np.uint32(RECORD * (index + 1) + name)])


def assign(plan: np.ndarray, index: Any, name: int, value: Any) -> None:
    plan[np.uint32(RECORD * (index + 1) + name)] = value


def get_paired(plan: np.ndarray, index: int, name: int) -> int:
    return get(plan, index >> 1, name + (index & 1))


def assign_paired(plan: np.ndarray, index: int, name: int, value: int) -> None:
    assign(plan, index >> 1, name + (index & 1), value)


def beside(cities: Cities, tour: np.ndarray, city: int, side: int) -> int:
    return city_at(cities, tour, position(cities, tour, city) + side)


def own_edge(cities: Cities, tour: np.ndarray, other: np.ndarray, city: int, side: int) -> int:
    """The city's neighbour on this side, if the other tour lacks that edge; else NOBODY."""
    neighbour = beside(cities, tour, city, side)
    shared = neighbour == beside(cities, other, city, side) or (
        not cities.directed and neighbour == beside(cities, other, city, -side)
    )
    return NOBODY if shared else neighbour


def trace_cycle(
    cities: Cities, tour: np.ndarray, donor: np.ndarray, plan: np.ndarray, key: Bits
) -> tuple[int, int]:
    """Walk until the trail closes; return where the cycle starts and stops in it, or (0, 0)."""
    start, city, barred = below(key, size(cities)), NOBODY, NOBODY
    for offset in span(0, size(cities)):
        city = city_at(cities, tour, start + offset)
        if own_edge(cities, tour, donor, city, 1) != NOBODY:
            break
    for length in span(0, MOST_CUTS):
        for earlier in span(0, length):
            if get_paired(plan, earlier, TRAIL) == city:
                if (length - earlier) & 1 == 0:
                    return earlier, length
                barred = get_paired(plan, earlier - 1, TRAIL) if earlier else NOBODY
        assign_paired(plan, length, TRAIL, city)
        walked, other = (donor, tour) if length & 1 else (tour, donor)
        side = 1 - 2 * (length & 1 if cities.directed else field(draw(key, length), 63, 1))
        onward = own_edge(cities, walked, other, city, side)
        if not cities.directed and onward in (NOBODY, barred):
            onward = own_edge(cities, walked, other, city, -side)
        if onward == NOBODY:
            break
        city, barred = onward, NOBODY
    return 0, 0


def cuts_before(plan: np.ndarray, place: int) -> int:
    low, count = 0, int64(plan[0])
    while count:
        half = count >> 1
        after = get(plan, get(plan, low + half, BY_RANK), PLACE) < place
        low, count = (low + half + 1, count - half - 1) if after else (low, half)
    return low


def segment_at(plan: np.ndarray, place: int) -> int:
    rank = cuts_before(plan, place)
    return rank - 1 if rank else plan[0] - 1


def bounds(plan: np.ndarray, rank: int) -> tuple[int, int]:
    """The ends at a segment's first city and at its last."""
    following = rank + 1 if rank + 1 < plan[0] else 0
    return 2 * get(plan, rank, BY_RANK) + 1, 2 * get(plan, following, BY_RANK)


def place_of_end(cities: Cities, plan: np.ndarray, end: int) -> int:
    return wrap(cities, get(plan, end >> 1, PLACE) + (end & 1))


def extent(cities: Cities, plan: np.ndarray, rank: int) -> tuple[int, int]:
    """A segment's first place and its length."""
    head, tail = bounds(plan, rank)
    first = place_of_end(cities, plan, head)
    return first, wrap(cities, place_of_end(cities, plan, tail) - first) + 1


def follow(plan: np.ndarray, rank: int, forwards: bool) -> tuple[int, bool]:
    """The next segment along the subtour, and whether it is entered at its first city."""
    head, tail = bounds(plan, rank)
    end = get_paired(plan, tail if forwards else head, MATE)
    rank = get(plan, end >> 1, RANK) - 1 + (end & 1)
    return rank if rank >= 0 else plan[0] - 1, end & 1 == 1


def join(plan: np.ndarray, a: int, b: int) -> None:
    assign_paired(plan, a, MATE, b)
    assign_paired(plan, b, MATE, a)


def open_end(cities: Cities, plan: np.ndarray, place: int, side: int) -> int:
    """The end at this place that faces `side`, cutting there if need be."""
    place = wrap(cities, place - (side < 0))
    rank, cut = cuts_before(plan, place), int64(plan[0])
    if rank < cut and get(plan, get(plan, rank, BY_RANK), PLACE) == place:
        return 2 * get(plan, rank, BY_RANK) + (side < 0)
    for moved in span(0, cut - rank):
        later = get(plan, cut - 1 - moved, BY_RANK)
        assign(plan, cut - moved, BY_RANK, later)
        assign(plan, later, RANK, cut - moved)
    assign(plan, rank, BY_RANK, cut)
    assign(plan, cut, RANK, rank)
    assign(plan, cut, PLACE, place)
    join(plan, 2 * cut, 2 * cut + 1)
    plan[0] += 1
    return 2 * cut + (side < 0)


def trade_edges(cities: Cities, tour: np.ndarray, plan: np.ndarray, start: int, stop: int) -> int:
    """Cut the cycle's edges of the tour, join the donor's, and return the cost change."""
    change, first_end, last_end, plan[0] = 0, NOBODY, NOBODY, 0
    for pair in span(0, (stop - start) >> 1):
        index = start + (start & 1) + 2 * pair
        a = get_paired(plan, index, TRAIL)
        b = get_paired(plan, index + 1 if index + 1 < stop else start, TRAIL)
        c = get_paired(plan, index + 2 - (stop - start) * (index + 2 >= stop), TRAIL)
        change += distance(cities, c, b) - distance(cities, a, b)
        side = 1 if beside(cities, tour, a, 1) == b else -1
        end = open_end(cities, plan, position(cities, tour, a), side)
        if pair:
            join(plan, last_end, end)
        first_end, last_end = first_end if pair else end, end ^ 1
    join(plan, last_end, first_end)
    return change


def smallest_subtour(cities: Cities, plan: np.ndarray) -> tuple[int, int]:
    """Label each segment with its subtour; return the smallest one's label and size."""
    for rank in span(0, plan[0]):
        assign(plan, rank, SUBTOUR, NOBODY)
    smallest, least = NOBODY, size(cities) + 1
    for label in span(0, plan[0]):
        rank, forwards, total = int64(label), True, 0
        while get(plan, rank, SUBTOUR) == NOBODY:
            assign(plan, rank, SUBTOUR, label)
            total += extent(cities, plan, rank)[1]
            rank, forwards = follow(plan, rank, forwards)
        if 0 < total < least:
            smallest, least = int64(label), total
    return smallest, least


def joined_to(
    cities: Cities, tour: np.ndarray, plan: np.ndarray, rank: int, place: int, side: int
) -> int:
    """The city that the one at `place`, in this segment, now has on one side."""
    head, tail = bounds(plan, rank)
    end = tail if side > 0 else head
    if place_of_end(cities, plan, end) == place:
        return city_at(cities, tour, place_of_end(cities, plan, get_paired(plan, end, MATE)))
    return city_at(cities, tour, place + side)


def merge_subtour(cities: Cities, tour: np.ndarray, plan: np.ndarray, label: int) -> int:
    """Replace u-u2 in the subtour and v2-v outside it by u-v and v2-u2, as cheaply as possible."""
    least, best = NEVER, (0, 0, 0, 0)
    for rank in span(0, plan[0]):
        first, length = extent(cities, plan, rank)
        for offset in span(0, length if get(plan, rank, SUBTOUR) == label else 0):
            at_u = wrap(cities, first + offset)
            u = city_at(cities, tour, at_u)
            for slot in span(0, cities.near.shape[1]):
                v = int64(cities.near[np.uint32(u), slot])
                at_v = position(cities, tour, v)
                if wrap(cities, at_v - first) < length:
                    continue
                theirs = segment_at(plan, at_v)
                if get(plan, theirs, SUBTOUR) == label:
                    continue
                for sides in span(0, 1 if cities.directed else 4):
                    u_side, v_side = 1 - (sides & 2), 2 * (sides & 1) - 1
                    u2 = joined_to(cities, tour, plan, rank, at_u, u_side)
                    v2 = joined_to(cities, tour, plan, theirs, at_v, v_side)
                    change = cities.near_costs[np.uint32(u), slot] + distance(cities, v2, u2)
                    change -= distance(cities, u, u2) + distance(cities, v2, v)
                    if change < least:
                        least, best = change, (at_u, u_side, at_v, v_side)
    if least != NEVER:
        u_end, v_end = (
            open_end(cities, plan, best[0], best[1]),
            open_end(cities, plan, best[2], best[3]),
        )
        join(plan, get_paired(plan, u_end, MATE), get_paired(plan, v_end, MATE))
        join(plan, u_end, v_end)
    return least


def plan_cycle(
    cities: Cities,
    tour: np.ndarray,
    kin: np.ndarray,
    donor: int,
    plan: np.ndarray,
    key: Bits,
    allowed: int,
) -> int:
    """Plan a child and return its cost change. Repairs rarely gain, so none starts above
    `allowed`."""
    start, stop = trace_cycle(cities, tour, kin[donor], plan, key)
    if not stop:
        return NEVER
    change = trade_edges(cities, tour, plan, start, stop)
    while change <= allowed and plan[0] + 2 <= MOST_CUTS:
        label, count = smallest_subtour(cities, plan)
        if count == size(cities):
            return change
        repair = merge_subtour(cities, tour, plan, label)
        change = NEVER if repair == NEVER else change + repair
    return NEVER


def adopt_cycle(cities: Cities, tour: np.ndarray, plan: np.ndarray) -> None:
    """Write every city's new position, and then the order from those. A warp shares the work."""
    count, rank, forwards, written = size(cities), 0, True, 0
    for _ in span(0, plan[0]):
        first, length = extent(cities, plan, rank)
        for offset in lanes(0, length):
            place = written + (offset if forwards else length - 1 - offset)
            tour[np.uint32(count + city_at(cities, tour, first + offset))] = place
        written += length
        rank, forwards = follow(plan, rank, forwards)
    warp_sync()
    for city in lanes(0, count):
        tour[np.uint32(position(cities, tour, city))] = city
    warp_sync()
