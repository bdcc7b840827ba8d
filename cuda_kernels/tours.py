"""A tour as one array: the n cities in order, and then each city's position."""

from typing import Any

import numpy as np

from .cities import NOBODY, Cities, distance
from .members import Members
from .primitives import int64, is_first, lanes, warp_sum, warp_sync
from .random import START, below, stream

UNVISITED = -1


def size(cities: Cities) -> int:
    return len(cities.near)


def wrap(cities: Cities, place: int) -> int:
    """A position that is less than one lap outside the tour, brought inside."""
    count = size(cities)
    return place + count if place < 0 else place - count if place >= count else place


def city_at(cities: Cities, tour: np.ndarray, place: int) -> int:
    return int64(tour[np.uint32(wrap(cities, place))])


def position(cities: Cities, tour: np.ndarray, city: Any) -> int:
    return int64(tour[np.uint32(size(cities) + city)])


def put(cities: Cities, tour: np.ndarray, place: Any, city: Any) -> None:
    tour[np.uint32(place)], tour[np.uint32(size(cities) + city)] = city, place


def reverse(cities: Cities, tour: np.ndarray, start: int, length: int) -> None:
    """Turn round `length` cities from position `start`, a warp's lanes sharing the swaps."""
    first, last = wrap(cities, start), wrap(cities, wrap(cities, start) + length - 1)
    for swap in lanes(0, length >> 1):
        left, right = wrap(cities, first + swap), wrap(cities, last - swap)
        a, b = tour[np.uint32(left)], tour[np.uint32(right)]
        put(cities, tour, left, b)
        put(cities, tour, right, a)
    warp_sync()


def is_open(cities: Cities, tour: np.ndarray, city: int) -> bool:
    """Whether a path may go on to this city: it never enters a fixed chain in the middle."""
    return position(cities, tour, city) == UNVISITED and cities.partners[city, 1] == NOBODY


def next_city(cities: Cities, tour: np.ndarray, city: int, looks: int) -> int:
    """The partner, the nearest open candidate, or the best of `looks` cities close in number."""
    for side in range(1 if cities.directed else 2):
        partner = int64(cities.partners[city, side])
        if partner != NOBODY and position(cities, tour, partner) == UNVISITED:
            return partner
    best, least = NOBODY, 0
    for slot in range(cities.near.shape[1]):
        other = int64(cities.near[city, slot])
        if is_open(cities, tour, other):
            cost = distance(cities, city, other)
            if best == NOBODY or cost < least:
                best, least = other, cost
    if best != NOBODY:
        return best
    for turn in range(2, size(cities) + 1):
        other = wrap(cities, city + (turn >> 1) * (1 - 2 * (turn & 1)))
        if is_open(cities, tour, other):
            cost = distance(cities, city, other)
            if best == NOBODY or cost < least:
                best, least = other, cost
            looks -= 1
            if not looks:
                break
    return best


def build_nearest_neighbour(cities: Cities, tour: np.ndarray, first: int, looks: int) -> None:
    for city in range(size(cities)):
        tour[size(cities) + city] = UNVISITED
    city = first
    while not is_open(cities, tour, city):
        city = wrap(cities, city + 1)
    for place in range(size(cities)):
        put(cities, tour, place, city)
        if place + 1 < size(cities):
            city = next_city(cities, tour, city, looks)


def start_tours(
    team: int, cities: Cities, members: Members, seed: int, looks: int, at_random: bool
) -> None:
    """Build a nearest-neighbour tour from a random city, unless one is given; measure it."""
    tour = members.states[team]
    if at_random and is_first():
        build_nearest_neighbour(cities, tour, below(stream(seed, team, START), size(cities)), looks)
    warp_sync()
    length = 0
    for place in lanes(0, size(cities)):
        city = city_at(cities, tour, place)
        tour[size(cities) + city], members.best_states[team, place] = place, city
        length += distance(cities, city, city_at(cities, tour, place + 1))
    length = warp_sum(length)
    if is_first():
        members.costs[team] = members.best_costs[team] = length
