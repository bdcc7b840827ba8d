"""Reading a tree from a landscape's channels, cleaning it up, and pricing it. One thread's work."""

import numpy as np

from .heaps import pop, push
from .primitives import int64, span
from .random import Bits, draw, field
from .terrain import (
    BACK,
    DISTANCE,
    DOWN,
    DRY,
    INFLOWS,
    LENGTH,
    SEA,
    SEEN,
    Landscapes,
    Terrain,
    Water,
    gradient,
    is_terminal,
    new_stamp,
)

FAR = 1 << 62


def trace(
    team: int, terrain: Terrain, lands: Landscapes, water: Water, steepest: bool, key: Bits
) -> None:
    """From each source in turn, follow the water until it meets the tree, out of any dead end."""
    tree, count = lands.trees[team], len(terrain.sources)
    for node in span(0, len(tree)):
        tree[node, DOWN] = SEA if node == terrain.sea else DRY
    first = field(key, 0, 31) % count
    for index in span(0, count):
        source = node = int64(terrain.sources[(first + index) % count])
        stamp = new_stamp(lands.counters[team])
        while tree[node, DOWN] == DRY:
            tree[node, SEEN], key = stamp, draw(key, 0)
            following = _channel(team, terrain, lands, water, node, stamp, steepest, key)
            if following < 0:
                node = tree[node, BACK]
            else:
                tree[following, BACK], node = node, following
        while node != source:
            tree[tree[node, BACK], DOWN], node = node, tree[node, BACK]


def _channel(
    team: int,
    terrain: Terrain,
    lands: Landscapes,
    water: Water,
    node: int,
    stamp: int,
    by_slope: bool,
    key: Bits,
) -> int:
    """A new neighbour, drawn by the square of the flow to it, or else the steepest."""
    tree, surfaces = lands.trees[team], water.surfaces[team]
    chosen, total, steepest = -1, 0, -FAR
    for arc in span(terrain.starts[node], terrain.starts[node + 1]):
        head, flow = int64(terrain.heads[arc]), 0
        if tree[head, SEEN] != stamp:
            for value in span(0, 0 if by_slope else terrain.costs.shape[1]):
                flow += water.flows[team, arc, value]
            if flow:
                share = min(flow, 1 << 20) ** 2
                total += share
                chosen = head if field(draw(key, arc), 0, 62) % total < share else chosen
            elif not total:
                fall = surfaces[node] - surfaces[head] - terrain.shared * lands.sills[team, arc]
                slope = gradient(fall, terrain.ease[arc, 0]) + field(draw(key, arc), 0, 4)
                if slope > steepest:
                    chosen, steepest = head, slope
    return chosen


def span_again(terrain: Terrain, tree: np.ndarray, heap: np.ndarray, stamp: int) -> None:
    """Prim's algorithm on the nodes of the tree."""
    tree[terrain.sea, SEEN], count = stamp, push(heap, 0, 0, terrain.sea)
    tree[terrain.sea, DISTANCE] = 0
    while count:
        node = heap[0, 1]
        count = pop(heap, count)
        if tree[node, DISTANCE] >= 0:
            tree[node, DISTANCE] = -1
            for arc in span(terrain.starts[node], terrain.starts[node + 1]):
                head, length = int64(terrain.heads[arc]), terrain.costs[arc, 0]
                nearer = tree[head, SEEN] != stamp or length < tree[head, DISTANCE]
                if tree[head, DOWN] >= 0 and nearer:
                    tree[head, SEEN], tree[head, DISTANCE], tree[head, DOWN] = stamp, length, node
                    count = push(heap, count, length, head)


def survey(terrain: Terrain, tree: np.ndarray, loads: np.ndarray) -> int:
    """Given the DOWN column, prune what no source uses, fill in the rest, and return the cost.

    `loads` counts the sources that pass each node with each value, and is left as zeros.
    """
    values, cost = terrain.costs.shape[1], 0
    for node in span(0, len(tree)):
        tree[node, INFLOWS] = tree[node, LENGTH] = tree[node, BACK] = 0
    for node in span(0, len(tree)):
        if tree[node, DOWN] >= 0:
            tree[tree[node, DOWN], BACK] += 1  # How many it waits for.
    for start in span(0, len(tree)):
        node = int64(start)
        while tree[node, DOWN] >= 0 and tree[node, BACK] == 0:
            down, arc = tree[node, DOWN], arc_down(terrain, tree, node)
            if is_terminal(terrain, node):
                loads[node * values + terrain.source_values[node]] += 1
            users = paid = 0
            for value in span(0, values):
                load, loads[node * values + value] = int64(loads[node * values + value]), 0
                users, paid = users + load, paid + load * terrain.costs[arc, value]
                if down != terrain.sea:
                    loads[down * values + terrain.turns[arc, value]] += load
            if users:
                tree[node, LENGTH] = paid // users if terrain.shared else paid
                tree[down, INFLOWS] += 1
                cost += tree[node, LENGTH]
            else:
                tree[node, DOWN] = DRY
            tree[node, BACK], node = -1, down
            tree[node, BACK] -= 1
    return cost


def arc_down(terrain: Terrain, tree: np.ndarray, node: int) -> int:
    arc = int64(terrain.starts[node])
    while terrain.heads[np.uint32(arc)] != tree[node, DOWN]:
        arc += 1
    return arc
