"""An iteration of Ant Colony System or of pheromone annealing: building, local search and
reward."""

from typing import NamedTuple

import numpy as np

from .ants import BASE, Ants, Trails, build_tours, edge_between, pull
from .cities import NOBODY, Cities, distance
from .edge_assembly import beside
from .flips import LOGGED, settle
from .kicks import NO_LIMIT
from .lin_kernighan import descend, wake
from .members import Members
from .primitives import int64, is_first, span, team_sync, threads
from .random import Bits, below, draw, stream
from .thresholds import Thresholds, allowance, deposit, share_out
from .tours import city_at, put, size, wrap

MOST_REWARD = 4.0
"""Caps Lnn / length, which keeps pheromone in range whatever the costs."""


class Colonies(NamedTuple):
    seed: int
    first_step: int
    coolings: np.ndarray
    """One a step; see `share_out`. Ant Colony System uses only their number."""
    annealing: bool
    local_search: bool
    group: int
    """The ants of each colony; the last may have fewer."""
    total: int
    offset: float
    """What a tour's cost lacks of its length."""
    nearest_neighbour_length: float
    accepted: np.ndarray
    """The global list of pheromone annealing: each ant's last accepted tour, and its cost."""
    accepted_costs: np.ndarray


def best_ant(members: Members, first: int, stop: int) -> int:
    best = first
    for ant in span(first, stop):
        best = int64(ant) if members.best_costs[ant] < members.best_costs[best] else best
    return best


def set_out(cities: Cities, tour: np.ndarray, source: np.ndarray, bits: Bits) -> None:
    """Copy the source tour, starting from a random city that is not inside a fixed chain."""
    start = below(bits, size(cities))
    while cities.partners[source[start], 1] != NOBODY:
        start = wrap(cities, start + 1)
    for place in span(0, size(cities)):
        put(cities, tour, place, city_at(cities, source, start + place))


def finish_tour(
    cities: Cities, tour: np.ndarray, desk: np.ndarray, source: np.ndarray, local_search: bool
) -> int:
    """Search from the edges that the source lacks, if asked to; return the tour's cost."""
    desk[LOGGED] = 0
    settle(cities, tour, desk)
    if local_search:
        for place in span(0, size(cities)):
            a, b = city_at(cities, source, place), city_at(cities, source, place + 1)
            if beside(cities, tour, a, 1) != b and (
                cities.directed or beside(cities, tour, a, -1) != b
            ):
                wake(cities, desk, a)
                wake(cities, desk, b)
        descend(cities, tour, desk, NO_LIMIT, False)
        settle(cities, tour, desk)
    cost = 0
    for place in span(0, size(cities)):
        cost += distance(cities, tour[place], city_at(cities, tour, place + 1))
    return cost


def copy_order(cities: Cities, source: np.ndarray, target: np.ndarray) -> None:
    for place in span(0, size(cities)):
        target[place] = source[place]


def reward(
    cities: Cities, trails: Trails, work: Colonies, colony: int, order: np.ndarray, cost: int
) -> None:
    """The global rule: move the tour's edges toward 1 / length. The whole team calls this."""
    ratio = min(work.nearest_neighbour_length / max(cost + work.offset, 1.0), MOST_REWARD)
    target, pheromone = max(int64(ratio * (size(cities) * BASE)), BASE), trails.pheromone[colony]
    for place in threads(0, size(cities)):
        edge = edge_between(cities, trails, order[place], order[wrap(cities, place + 1)])
        if edge != NOBODY:
            pheromone[edge] = pull(pheromone[edge], target, trails.global_rate)
    team_sync()


def anneal_thresholds(
    cities: Cities,
    trails: Trails,
    members: Members,
    thresholds: Thresholds,
    work: Colonies,
    colony: int,
    index: int,
) -> None:
    """Ants within their thresholds join the global list and lay pheromone, in ant order."""
    first = colony * work.group
    stop, opening, banked = min(first + work.group, work.total), work.first_step + index == 0, 0
    for ant in span(first, stop):
        cost, slack = members.costs[ant], thresholds.slacks[ant]
        change = cost - work.accepted_costs[ant]
        if opening or change <= allowance(thresholds, slack):
            team_sync()
            for place in threads(0, size(cities)):
                work.accepted[ant, place] = members.states[ant, place]
            if is_first():
                work.accepted_costs[ant], thresholds.slacks[ant] = cost, 0
            if not opening:
                banked += deposit(thresholds, slack, change)
                reward(cities, trails, work, colony, members.states[ant], cost)
    rise, left_over = share_out(
        banked, thresholds.banks[colony], work.coolings[index], stop - first
    )
    team_sync()
    for ant in threads(first, stop):
        thresholds.slacks[ant] += rise
    if is_first():
        thresholds.banks[colony] = left_over
    team_sync()


def run_colonies(
    team: int,
    cities: Cities,
    members: Members,
    trails: Trails,
    ants: Ants,
    thresholds: Thresholds,
    work: Colonies,
) -> None:
    first = team * work.group
    stop = min(first + work.group, work.total)
    for index in span(0, len(work.coolings)):
        step = work.first_step + index
        key, leader = stream(work.seed, team, step), best_ant(members, first, stop)
        own = work.annealing and step > 0
        for ant in threads(first, stop):
            source = work.accepted[ant] if own else members.best_states[leader]
            set_out(cities, members.states[ant], source, draw(key, ~(ant - first)))
            ants.changes_left[ant] = trails.changes or 1
        if is_first():
            ants.walking[team] = stop - first
        team_sync()
        build_tours(cities, trails, ants, members.states, team, first, stop, key)
        for ant in threads(first, stop):
            source = work.accepted[ant] if own else members.best_states[leader]
            members.costs[ant] = finish_tour(
                cities, members.states[ant], ants.desks[ant], source, work.local_search
            )
        team_sync()
        for ant in threads(first, stop):
            if members.costs[ant] < members.best_costs[ant]:
                members.best_costs[ant], members.best_steps[ant] = members.costs[ant], step + 1
                copy_order(cities, members.states[ant], members.best_states[ant])
        team_sync()
        if work.annealing:
            anneal_thresholds(cities, trails, members, thresholds, work, team, index)
        else:
            leader = best_ant(members, first, stop)
            reward(
                cities, trails, work, team, members.best_states[leader], members.best_costs[leader]
            )
