"""Iterated local search on a tour: a double bridge, a descent, and back again if that was worse."""

import numpy as np

from .chains import NEVER
from .cities import Cities, distance
from .flips import JOURNAL, LOGGED, QUEUED, city_in, commit_work, push, settle, undo
from .lin_kernighan import CHEAP_COMMIT, descend, wake
from .members import Members
from .primitives import int64, is_first, span
from .random import Bits, below, draw, field
from .tours import position, reverse, size

WALK = 25
"""The cuts of a double bridge lie at most this many random candidate edges apart."""
NO_LIMIT = 1 << 40


def wander(cities: Cities, city: int, key: Bits) -> int:
    for hop in span(0, 1 + field(key, 0, 16) * WALK // 65536):
        city = int64(cities.near[np.uint32(city), below(draw(key, hop), cities.near.shape[1])])
    return city


def double_bridge(cities: Cities, tour: np.ndarray, desk: np.ndarray, key: Bits) -> int:
    """Turn the tour A B C D into A D C B, with cuts near one another. Return the cost change."""
    first = below(key, size(cities))
    p, q = (
        position(cities, tour, first),
        position(cities, tour, wander(cities, first, draw(key, 0))),
    )
    r = position(cities, tour, wander(cities, first, draw(key, 1)))
    s = position(cities, tour, wander(cities, first, draw(key, 2)))
    p, q, r, s = min(p, q), max(p, q), min(r, s), max(r, s)
    p, r, q, s = min(p, r), max(p, r), min(q, s), max(q, s)
    q, r = min(q, r), max(q, r)
    if p == q or q == r or r == s:
        return NEVER
    change = 0
    for cut, other in ((p, r), (q, s), (r, p), (s, q)):
        tail, head = city_in(cities, tour, desk, cut), city_in(cities, tour, desk, cut + 1)
        change += distance(cities, tail, city_in(cities, tour, desk, other + 1))
        change -= distance(cities, tail, head)
        wake(cities, desk, tail)
        wake(cities, desk, head)
    for low, high in ((p, q), (q, r), (r, s), (p, s)):
        push(desk, low + 1, high)
    return change


def kick(cities: Cities, tour: np.ndarray, desk: np.ndarray, key: Bits, allowed: int) -> int:
    """Kick and descend. Keep the outcome if its cost change is allowed; otherwise return NEVER."""
    desk[LOGGED] = 0
    change = double_bridge(cities, tour, desk, key)
    if change == NEVER:
        return NEVER
    change -= descend(cities, tour, desk, NO_LIMIT, True)
    # No change most often means the same tour, which is not worth much copying.
    if change > allowed or (change == 0 and commit_work(cities, desk) > CHEAP_COMMIT):
        undo(cities, tour, desk)
        return NEVER
    settle(cities, tour, desk)
    return change


def plan_kick(
    cities: Cities, tour: np.ndarray, desk: np.ndarray, key: Bits, style: Bits, allowed: int
) -> int:
    """A kick as a mutation of genetic annealing. Its plan is the journal."""
    change = kick(cities, tour, desk, key, allowed)
    if change != NEVER:
        undo(cities, tour, desk)
    return change


def adopt_kick(cities: Cities, tour: np.ndarray, desk: np.ndarray) -> None:
    for entry in span(0, desk[LOGGED]):
        reverse(
            cities, tour, int64(desk[JOURNAL + 2 * entry]), int64(desk[JOURNAL + 2 * entry + 1])
        )


def note_change(members: Members, member: int, change: int, tick: int) -> None:
    """For members that never climb, so that each one's state is its best."""
    members.costs[member] += change
    if members.costs[member] < members.best_costs[member]:
        members.best_costs[member], members.best_steps[member] = members.costs[member], tick


def first_descent(
    team: int,
    cities: Cities,
    members: Members,
    desks: np.ndarray,
    begin: bool,
    most: int,
    left: np.ndarray,
) -> None:
    """A launch's share of the descent from a starting tour. `left` counts the cities still
    queued."""
    tour, desk = members.states[team], desks[team]
    if is_first():
        for place in span(0, size(cities) if begin else 0):
            wake(cities, desk, tour[place])
        note_change(members, team, -descend(cities, tour, desk, most, False), 0)
        settle(cities, tour, desk)
        left[team] = desk[QUEUED]
        for place in span(0, size(cities)):
            members.best_states[team, place] = tour[place]
