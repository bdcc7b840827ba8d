"""Rain on one landscape: groups of drops hop in lockstep, and then erode it and leave sediment."""

from typing import NamedTuple

import numpy as np

from .primitives import int64, is_first, shared_add, span, threads, warp_sync
from .random import Bits, draw, field
from .terrain import (
    DOWN,
    EASE_BITS,
    FORKS,
    HIGHEST,
    ONE,
    POOLED,
    REACHED,
    WET,
    Landscapes,
    Terrain,
    Water,
    gradient,
)

STEEPEST = 1 << 28
MOST_MOVES = 1 << 17
"""Of groups, in one iteration. Then the drops evaporate, so that a launch stays short."""
LEVEL = ONE >> 6
"""A rise within this is flat, so that a little wear makes no pit."""
FLAT_WEAR = 4
RETURNS = 4
CLIFF = 2 * ONE
"""A climb is no less likely for being steeper than this."""
FLOOD_DEPTH = 16 * ONE
"""The depth of a lake that holds all of one source's drops."""


class Climate(NamedTuple):
    """Rates and weights are in units of ONE."""

    drops: int
    hops: int
    flat: int
    erosion: int
    sediment: int
    silting: int
    """The gradient that a river's lesser exits lose in an iteration."""


def weight(fall: int, ease: int, flat: int, may_climb: bool) -> int:
    """The gradient, but at least `flat`. To drops that may climb, a flat edge is like a slope."""
    slope, least = gradient(abs(fall), ease), max(flat, ONE) if may_climb else flat
    if fall >= -LEVEL:
        return min(max(slope if fall > 0 else 0, least), STEEPEST)
    return int64(np.uint32(ONE * ONE - 1) // np.uint32(ONE + min(slope, CLIFF))) if may_climb else 0


def wear(terrain: Terrain, climate: Climate, fall: int, ease: int, flow: int) -> int:
    """How far a flow lowers an arc's tail: a share of its fall beyond a gradient of 1.

    So a channel's altitudes tend to its length to the sea. Where an edge is paid for once, a river
    of k sources cuts to a gradient of 1/k, and draws others to it.
    """
    grade = (ONE << EASE_BITS) // ease
    if terrain.shared and flow > climate.drops:
        grade = grade * climate.drops // flow
    return max(fall - grade, 0) * climate.erosion >> 16


def rain(
    team: int,
    terrain: Terrain,
    lands: Landscapes,
    water: Water,
    climate: Climate,
    climbing: int,
    key: Bits,
) -> None:
    """Move every source's drops until they are in the sea or a lake, or evaporate."""
    counters, surfaces = lands.counters[team], water.surfaces[team]
    if is_first():
        counters[REACHED] = counters[POOLED] = 0
    warp_sync()
    for index in threads(0, len(terrain.sources)):
        source = terrain.sources[index]
        _arrive(
            team, terrain, lands, water, 0, source, terrain.source_values[source], climate.drops
        )
    warp_sync()
    hop = moves = 0
    while counters[WET + (hop & 1)]:
        side = hop & 1
        count = counters[WET + side]
        moving = hop < climate.hops and moves < MOST_MOVES
        for index in threads(0, count):
            node = int64(water.wet[team, side, index])
            water.listed[team, side, node] = rise = 0
            bits = draw(draw(key, hop), node)
            for value in span(0, terrain.costs.shape[1]):
                slot = node * terrain.costs.shape[1] + value
                drops, water.drops[team, side, slot] = int64(water.drops[team, side, slot]), 0
                if drops and moving:
                    group = Group(node, value, drops, 1 - side, field(bits, 48, 16) < climbing)
                    change = _send(team, terrain, lands, water, climate, group, draw(bits, value))
                    rise = min(rise, change) if rise else change
            water.logs[team, index, 0] = rise
        warp_sync()
        for index in threads(0, count):
            surfaces[water.wet[team, side, index]] += water.logs[team, index, 0]
        if is_first():
            counters[WET + side] = 0
        warp_sync()
        hop, moves = hop + 1, moves + count


class Group(NamedTuple):
    node: int
    value: int
    drops: int
    next_side: int
    may_climb: bool


def _send(
    team: int,
    terrain: Terrain,
    lands: Landscapes,
    water: Water,
    climate: Climate,
    group: Group,
    key: Bits,
) -> int:
    """Send floor(m p) drops along each arc, and the rest one by one.

    Return the change in the node's level.
    """
    surfaces, sums = water.surfaces[team], water.heaps[team]
    first, last = int64(terrain.starts[group.node]), int64(terrain.starts[group.node + 1])
    total, rim, sent, drains = 0, HIGHEST, 0, group.may_climb
    for arc in span(first, last):
        fall = surfaces[group.node] - surfaces[np.uint32(terrain.heads[arc])]
        fall -= lands.sills[team, arc]
        total += weight(fall, terrain.ease[arc, group.value], climate.flat, group.may_climb)
        sums[arc, 0], sent = total, sent + water.flows[team, arc, group.value]
        rim, drains = min(rim, -fall) if fall < -LEVEL else rim, drains or fall > LEVEL
    # A hollow, or a level floor that drops keep coming back to. They fill it to the rim, and any
    # that are left then cross the lake.
    if not total or (not drains and rim < HIGHEST and sent >= RETURNS * group.drops):
        held = min(group.drops, rim * climate.drops // FLOOD_DEPTH + 1)
        shared_add(lands.counters[team], POOLED, held)
        if held < group.drops:
            left = group.drops - held
            _arrive(team, terrain, lands, water, group.next_side, group.node, group.value, left)
        return min(rim, held * FLOOD_DEPTH // climate.drops + 1)
    left, arc, worn = group.drops, first if group.drops > 1 else last, 0
    while left:
        if arc < last:
            share = sums[arc, 0] - (sums[arc - 1, 0] if arc > first else 0)
            chosen, drops = arc, group.drops * share // total
            arc += 1
        else:
            point = field(draw(key, left), 0, 62) % total
            chosen, drops = _first_above(sums, first, last - 1, point), 1
        if drops:
            left -= drops
            water.flows[team, chosen, group.value] += drops
            head, value = terrain.heads[chosen], terrain.turns[chosen, group.value]
            _arrive(team, terrain, lands, water, group.next_side, head, value, drops)
            fall, flow = (
                surfaces[group.node] - surfaces[head],
                water.flows[team, chosen, group.value],
            )
            worn = max(worn, wear(terrain, climate, fall, terrain.ease[chosen, group.value], flow))
    return -worn


def _first_above(sums: np.ndarray, low: int, high: int, point: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if sums[np.uint32(middle), 0] > point else (middle + 1, high)
    return low


def _arrive(
    team: int,
    terrain: Terrain,
    lands: Landscapes,
    water: Water,
    side: int,
    node: int,
    value: int,
    drops: int,
) -> None:
    if node == terrain.sea:
        shared_add(lands.counters[team], REACHED, drops)
        return
    shared_add(water.drops[team, side], node * terrain.costs.shape[1] + value, drops)
    if not shared_add(water.listed[team, side], node, 1):
        water.wet[team, side, shared_add(lands.counters[team], WET + side, 1)] = node


def deposit(
    team: int, terrain: Terrain, lands: Landscapes, water: Water, climate: Climate, flood: bool
) -> None:
    """End an iteration: lakes leave their depth as sediment, and all but the sea rise a little.

    With `flood`, the landscape's tree erodes it too, as if every source's drops had run there.
    """
    altitudes, surfaces, size = lands.altitudes[team], water.surfaces[team], len(terrain.starts) - 1
    for node in threads(0, size):
        first, last, level = terrain.starts[node], terrain.starts[node + 1], surfaces[node]
        main = most = 0
        for arc in span(first, last):
            flow, head = 0, np.uint32(terrain.heads[arc])
            for value in span(0, terrain.costs.shape[1]):
                flow, water.flows[team, arc, value] = flow + water.flows[team, arc, value], 0
            if flood and lands.trees[team, node, DOWN] == head:
                flow = climate.drops * (len(terrain.sources) + 1)
                level -= wear(terrain, climate, level - surfaces[head], terrain.ease[arc, 0], flow)
            if flow > most:
                main, most = arc, flow
        silt = climate.silting * min(most, climate.drops) // climate.drops
        for arc in span(first, last if most and climate.silting else first):
            sill = int64(lands.sills[team, arc])
            if arc == main:
                sill -= sill * climate.erosion >> 16
            else:
                sill += (silt << EASE_BITS) // terrain.ease[arc, 0]
            lands.sills[team, arc] = min(sill, 1 << 30)
        level -= FLAT_WEAR if most and climate.erosion else 0
        altitudes[node] = (
            0 if node == terrain.sea else min(max(level, 0) + climate.sediment, HIGHEST)
        )
    warp_sync()
    for node in threads(0, size):
        surfaces[node] = altitudes[node]
    warp_sync()


def drops_agree(
    team: int, terrain: Terrain, lands: Landscapes, water: Water, climate: Climate
) -> bool:
    """Whether all the drops reached the sea, and those with the same value never parted."""
    counters = lands.counters[team]
    if counters[REACHED] < climate.drops * len(terrain.sources):
        return False
    if is_first():
        counters[FORKS] = 0
    warp_sync()
    for node in threads(0, len(terrain.starts) - 1):
        for value in span(0, terrain.costs.shape[1]):
            exits = 0
            for arc in span(terrain.starts[node], terrain.starts[node + 1]):
                exits += water.flows[team, arc, value] > 0
            if exits > 1:
                shared_add(counters, FORKS, 1)
    warp_sync()
    return counters[FORKS] == 0
