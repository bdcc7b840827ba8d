"""How a colony's ants build tours, in lockstep: a team to a colony and a thread to an ant.

An ant's tour is always a permutation, whose first places are the cities that it has visited.
Pheromone lives on candidate edges only, as integers in which tau0 is BASE.
"""

from typing import Any, NamedTuple

import numpy as np

from .cities import NOBODY, Cities, distance
from .flips import MOST_PENDING, city_in, place_of, push
from .primitives import int64, shared_add, span, team_sync, threads
from .random import Bits, below, draw, field
from .tours import put, size

BASE = 1 << 14
RATE_BITS = 16
MOST_CHANGES = MOST_PENDING // 6


class Trails(NamedTuple):
    edges: np.ndarray
    """For each candidate of each city, its edge's index. Both directions share one if costs do."""
    appeal: np.ndarray
    """1 / distance**beta for each candidate, as an integer scaled city by city."""
    pheromone: np.ndarray
    """A row for each colony."""
    crossings: np.ndarray
    """Likewise: how many ants crossed each edge in the current step."""
    greed: int
    """q0, and the two rates below, times 2**RATE_BITS."""
    local_rate: int
    global_rate: int
    changes: int
    """An ant stops after leaving its source tour this many times. With 0 it builds a whole tour."""


class Ants(NamedTuple):
    desks: np.ndarray
    crossed: np.ndarray
    """The edge that each ant took in the current step, or NOBODY."""
    changes_left: np.ndarray
    walking: np.ndarray
    """For each colony, the ants that have not stopped."""


def pull(level: Any, target: int, rate: int) -> int:
    return int64(level) + ((target - level) * rate >> RATE_BITS)


def is_free(cities: Cities, tour: np.ndarray, desk: np.ndarray, city: int, step: int) -> bool:
    """Whether the city is unvisited, and not the middle of a chain of fixed edges."""
    return (
        place_of(cities, tour, desk, city) > step and cities.partners[np.uint32(city), 1] == NOBODY
    )


def choose_slot(
    cities: Cities,
    trails: Trails,
    pheromone: np.ndarray,
    tour: np.ndarray,
    desk: np.ndarray,
    step: int,
    bits: Bits,
) -> int:
    """The free candidate with most weight, or one drawn in proportion to weight; or NOBODY."""
    city = np.uint32(city_in(cities, tour, desk, step))
    best, most, total, drawn = NOBODY, 0, 0, -1
    for _ in span(0, 1 if field(bits, 32, RATE_BITS) < trails.greed else 2):
        total = 0
        for slot in span(0, cities.near.shape[1]):
            free = is_free(cities, tour, desk, cities.near[city, slot], step)
            weight = free * int64(pheromone[trails.edges[city, slot]]) * trails.appeal[city, slot]
            total += weight
            if 0 <= drawn < total:
                return int64(slot)
            best, most = (int64(slot), weight) if weight > most else (best, most)
        drawn = (total >> 32) * int64(np.uint32(bits)) + below(bits, total)
    return best


def nearest_unvisited(cities: Cities, tour: np.ndarray, desk: np.ndarray, step: int) -> int:
    """Off the candidate lists pheromone is tau0 everywhere, so the nearest has most weight."""
    best, least = NOBODY, 0
    for place in span(step + 1, size(cities)):
        if cities.partners[np.uint32(tour[place]), 1] == NOBODY:
            cost = distance(cities, tour[step], tour[place])
            if best == NOBODY or cost < least:
                best, least = int64(tour[place]), cost
    return best


def waiting_partner(cities: Cities, tour: np.ndarray, desk: np.ndarray, step: int) -> int:
    city = np.uint32(city_in(cities, tour, desk, step))
    for side in span(0, 2 - cities.directed):
        partner = int64(cities.partners[city, side])
        if partner != NOBODY and place_of(cities, tour, desk, partner) > step:
            return partner
    return NOBODY


def divert(cities: Cities, tour: np.ndarray, desk: np.ndarray, step: int, place: int) -> None:
    """Bring the city at `place` next, keeping as much of the rest of the tour as can be."""
    if cities.directed:
        push(desk, step + 1, place - 1)
        push(desk, place, size(cities) - 1)
    push(desk, step + 1, size(cities) - 1 if cities.directed else place)


def take_step(
    cities: Cities,
    trails: Trails,
    ants: Ants,
    colony: int,
    ant: int,
    tour: np.ndarray,
    step: int,
    bits: Bits,
) -> int:
    """Move one ant on from place `step`. Return the candidate edge that it crossed, or NOBODY."""
    desk, edge = ants.desks[ant], NOBODY
    onward = waiting_partner(cities, tour, desk, step)
    if onward == NOBODY:
        slot = choose_slot(cities, trails, trails.pheromone[colony], tour, desk, step, bits)
        if slot != NOBODY:
            city = np.uint32(city_in(cities, tour, desk, step))
            onward, edge = int64(cities.near[city, slot]), int64(trails.edges[city, slot])
        elif trails.changes:
            return NOBODY
        else:
            onward = nearest_unvisited(cities, tour, desk, step)
    place = place_of(cities, tour, desk, onward)
    if not trails.changes:
        put(cities, tour, place, tour[step + 1])
        put(cities, tour, step + 1, onward)
    elif place != step + 1:
        divert(cities, tour, desk, step, place)
        ants.changes_left[ant] -= 1
        if not ants.changes_left[ant]:
            shared_add(ants.walking, colony, -1)
    return edge


def edge_between(cities: Cities, trails: Trails, a: Any, b: Any) -> int:
    for way in span(0, 2 - cities.directed):
        city, other = (np.uint32(b), a) if way else (np.uint32(a), b)
        for slot in span(0, cities.near.shape[1]):
            if cities.near[city, slot] == other:
                return int64(trails.edges[city, slot])
    return NOBODY


def build_tours(
    cities: Cities,
    trails: Trails,
    ants: Ants,
    tours: np.ndarray,
    colony: int,
    first: int,
    stop: int,
    key: Bits,
) -> None:
    """Walk the ants from `first` to `stop`. An edge crossed k times in a step is pulled k times."""
    pheromone, crossings, count = trails.pheromone[colony], trails.crossings[colony], size(cities)
    for step in span(0, count):
        for ant in threads(first, stop):
            tour, edge = tours[ant], NOBODY
            if step < count - 1 and ants.changes_left[ant]:
                bits = draw(draw(key, ant - first), step)
                edge = take_step(cities, trails, ants, colony, ant, tour, step, bits)
            elif not trails.changes:
                edge = edge_between(cities, trails, tour[step], tour[0])
            # The first ant to count a crossing makes all the edge's pulls.
            ants.crossed[ant] = (
                edge if edge != NOBODY and not shared_add(crossings, edge, 1) else NOBODY
            )
        team_sync()
        finished = not ants.walking[colony]
        for ant in threads(first, stop):
            edge = int64(ants.crossed[ant])
            if edge != NOBODY:
                for _ in span(0, crossings[edge]):
                    pheromone[edge] = pull(pheromone[edge], BASE, trails.local_rate)
                crossings[edge] = 0
        team_sync()
        if finished:
            break
