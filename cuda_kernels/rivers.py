"""River formation dynamics: a team forms one landscape."""

from typing import NamedTuple

import numpy as np

from .avulsions import reroute
from .drops import Climate, deposit, drops_agree, rain
from .key_paths import replace_key_paths
from .primitives import int64, is_first, product, span, threads, warp_sync
from .random import Bits, draw, noise_index, stream
from .river_trees import span_again, survey, trace
from .terrain import (
    BEST_COST,
    BEST_TICK,
    COST,
    DOWN,
    HEAT,
    LOGGED,
    ONE,
    SETTLED,
    UNSAVED,
    WORK,
    Landscapes,
    Terrain,
    Water,
    new_stamp,
)
from .tree_trials import Site, undo

RAIN, TRACE, SURVEY, SEARCH, DEPOSIT = 1, 2, 4, 8, 16
"""What a tick does, in this order."""
TICK_WORK = 1 << 14
"""The arcs that the local search looks at in a tick."""
TRACES = 2
"""Trees are read from an iteration's channels: the first by steepness, and others by flow."""
HOTTEST = 1 << 56


class Weather(NamedTuple):
    """The ticks that one launch makes."""

    seed: int
    first_tick: int
    plans: np.ndarray
    climbing: np.ndarray
    """The chance to climb, in units of ONE: for a drop, or for a trial of the local search."""
    noise: np.ndarray
    clean_up: bool
    restart: bool
    """A landscape whose drops agree starts afresh, and does not stop."""


def form_rivers(
    team: int, terrain: Terrain, lands: Landscapes, water: Water, climate: Climate, weather: Weather
) -> None:
    counters, tree = lands.counters[team], lands.trees[team]
    for node in threads(0, len(tree)):
        water.surfaces[team, node] = lands.altitudes[team, node]
    warp_sync()
    for index in span(0, len(weather.plans)):
        plan, tick, agreed = weather.plans[index], weather.first_tick + index, False
        key = stream(weather.seed, team, tick)
        if counters[SETTLED]:
            break
        if plan & RAIN:
            rain(team, terrain, lands, water, climate, weather.climbing[index], key)
            agreed = not plan & SEARCH and drops_agree(team, terrain, lands, water, climate)
        warp_sync()
        if is_first():
            for attempt in span(0, TRACES if plan & RAIN else 1 if plan & SURVEY else 0):
                _read_tree(team, terrain, lands, water, weather, plan, attempt, key)
                _note_record(counters, tick)
            if plan & SEARCH:
                _search(team, terrain, lands, water, weather, index, key)
        warp_sync()
        if plan & DEPOSIT:
            deposit(team, terrain, lands, water, climate, weather.clean_up or plan & SEARCH != 0)
        if agreed:
            _settle(team, terrain, lands, water, weather.restart, tick)
    if is_first():
        _save(team, lands)


def _read_tree(
    team: int,
    terrain: Terrain,
    lands: Landscapes,
    water: Water,
    weather: Weather,
    plan: int,
    attempt: int,
    key: Bits,
) -> None:
    counters, tree = lands.counters[team], lands.trees[team]
    if plan & TRACE:
        _save(team, lands)
        counters[UNSAVED] = False
        trace(team, terrain, lands, water, attempt == 0, draw(key, ~attempt))
    if weather.clean_up:
        span_again(terrain, tree, water.heaps[team], new_stamp(counters))
    counters[COST] = survey(terrain, tree, water.drops[team, 0])


def _note_record(counters: np.ndarray, tick: int) -> None:
    if counters[COST] < counters[BEST_COST]:
        counters[BEST_COST], counters[BEST_TICK], counters[UNSAVED] = counters[COST], tick + 1, True


def _save(team: int, lands: Landscapes) -> None:
    """A record is copied only when it is about to be left, or the launch ends."""
    for node in span(0, lands.trees.shape[1] if lands.counters[team, UNSAVED] else 0):
        lands.best_trees[team, node] = lands.trees[team, node, DOWN]


def _search(
    team: int,
    terrain: Terrain,
    lands: Landscapes,
    water: Water,
    weather: Weather,
    index: int,
    key: Bits,
) -> None:
    """Annealing, at a temperature that adapts until the wanted share of trials climb."""
    counters, queues, climbing = lands.counters[team], water.queues[team], weather.climbing[index]
    site = Site(
        lands.trees[team],
        counters,
        water.logs[team],
        queues[0],
        queues[1],
        water.heaps[team],
    )
    while counters[WORK] < TICK_WORK:
        key, before, heat = draw(key, 1), counters[COST], counters[HEAT] if climbing else 0
        slack = product(float(heat), max(float(weather.noise[noise_index(key, 0)]), 0.0))
        counters[LOGGED], limit, bits = 0, before + int64(slack), draw(key, 2)
        if terrain.plain:
            kept = replace_key_paths(terrain, site, limit, bits)
        else:
            kept = reroute(terrain, site, lands.altitudes[team], water.drops[team, 0], limit, bits)
        counters[WORK] += 30 + 2 * counters[LOGGED]
        if not kept:
            undo(site)
            counters[HEAT] = min(heat + ((heat >> 6) * climbing >> 16) + 1, HOTTEST)
        elif counters[COST] > before:
            counters[HEAT] = heat - ((heat >> 6) * (ONE - climbing) >> 16)
            if counters[UNSAVED]:
                _save(team, lands)
                for back in span(0, counters[LOGGED]):
                    entry = counters[LOGGED] - 1 - back
                    lands.best_trees[team, site.log[entry, 0]] = site.log[entry, 1]
                counters[UNSAVED], counters[WORK] = False, counters[WORK] + (len(site.tree) >> 2)
        else:
            _note_record(counters, weather.first_tick + index)
    counters[WORK] -= TICK_WORK


def _settle(
    team: int, terrain: Terrain, lands: Landscapes, water: Water, restart: bool, tick: int
) -> None:
    for node in threads(0, len(terrain.altitudes) if restart else 0):
        lands.altitudes[team, node] = water.surfaces[team, node] = terrain.altitudes[node]
    for arc in threads(0, len(terrain.heads) if restart else 0):
        lands.sills[team, arc] = 0
    if is_first() and not restart:
        lands.counters[team, SETTLED] = tick + 1
    warp_sync()
