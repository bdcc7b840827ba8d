"""Local search on a Steiner tree: wash out key paths and key vertices, and join the parts again.

A key vertex is a terminal or a fork, and a key path runs between two of them.
"""

import numpy as np

from .heaps import pop, push
from .primitives import int64, span
from .random import NOISE_BITS, Bits, below, draw, field, noise_index
from .terrain import (
    BACK,
    COST,
    CUT_OFF,
    DISTANCE,
    DOWN,
    DRY,
    ENDS,
    INFLOWS,
    LENGTH,
    LOGGED,
    SEEN,
    WORK,
    Terrain,
    is_terminal,
    new_stamp,
)
from .tree_trials import Site, basin_of, change, neighbour, on_tree

ANOTHER_WASH, STRAY, VIA = 75, 128, 170
"""Chances in 256: to wash out more; to do that off the gap's edge; to add a terminal for now."""
LEAST_STARTS = 8
MOST_WASHES = 12


def replace_key_paths(terrain: Terrain, site: Site, limit: int, key: Bits) -> bool:
    """Make a random change. Return whether it made a whole tree that costs at most `limit`."""
    tree, counters = site.tree, site.counters
    counters[ENDS] = 0
    centre = node = on_tree(terrain, site, draw(key, -2))
    for wash in span(0, MOST_WASHES):
        _wash(terrain, site, node)
        bits = draw(key, wash)
        if field(bits, 32, 8) >= ANOTHER_WASH:
            break
        node = int64(site.ends[below(bits, counters[ENDS])])
        if field(bits, 40, 8) < STRAY:
            for _ in span(0, 6):
                bits = draw(bits, 0)
                node = neighbour(terrain, node, bits)
                if tree[node, DOWN] != DRY:
                    break
    # A node nearby may be made a terminal for now, to draw the new paths through it.
    via, bits = centre, draw(key, -3)
    if field(bits, 16, 1):
        via = int64(site.ends[below(draw(key, -4), counters[ENDS])])
    for hop in span(0, 1 + field(bits, 0, 2) if field(bits, 8, 8) < VIA else 0):
        via = neighbour(terrain, via, draw(bits, hop))
    if field(bits, 8, 8) < VIA and tree[via, DOWN] == DRY:
        _cut_off(site, via)
    while counters[ENDS]:
        bits = draw(bits, 0)
        place = below(bits, counters[ENDS])
        head = int64(site.ends[place])
        counters[ENDS] -= 1
        site.ends[place] = site.ends[counters[ENDS]]
        if tree[head, DOWN] == CUT_OFF and not _join(terrain, site, head, limit, key, bits):
            return False
    _prune(terrain, site, via)
    return counters[COST] <= limit


def _note_end(site: Site, node: int) -> None:
    site.ends[np.uint32(site.counters[ENDS])] = node
    site.counters[ENDS] += 1


def _cut_off(site: Site, node: int) -> None:
    change(site, node, CUT_OFF, 0)
    _note_end(site, node)


def _prune(terrain: Terrain, site: Site, node: int) -> int:
    """Dry the path from a bare end down to the next key vertex, and return that."""
    tree = site.tree
    while tree[node, DOWN] >= 0 and not (tree[node, INFLOWS] or is_terminal(terrain, node)):
        down = tree[node, DOWN]
        change(site, node, DRY, 0)
        node = down
    return node


def _wash(terrain: Terrain, site: Site, node: int) -> None:
    """Remove the key path below a terminal, or all the key paths at any other node."""
    tree, counters, first = site.tree, site.counters, site.counters[ENDS]
    down = tree[node, DOWN]
    if down >= 0:
        _cut_off(site, node)
        _note_end(site, _prune(terrain, site, down))
    else:
        _note_end(site, node)
    while first < counters[ENDS]:  # Each head that is left bare hands on to those above it.
        head = int64(site.ends[first])
        first += 1
        bare = head == node or tree[head, INFLOWS] < 2
        if tree[head, DOWN] == CUT_OFF and bare and not is_terminal(terrain, head):
            first -= 1
            counters[ENDS] -= 1
            site.ends[first] = site.ends[counters[ENDS]]
            arc = int64(terrain.starts[head])
            while tree[head, INFLOWS]:
                above = int64(terrain.heads[np.uint32(arc)])
                if tree[np.uint32(above), DOWN] == head:
                    _cut_off(site, above)
                arc += 1
            counters[WORK] += arc - terrain.starts[head]
            change(site, head, DRY, 0)
    if not counters[ENDS]:
        _note_end(site, node)


def _gather(terrain: Terrain, site: Site, head: int, most: int, stamp: int) -> int:
    """Queue and mark a part's nodes, from its head up, until there are `most`. Return the count."""
    tree, queue = site.tree, site.queue
    queue[0], queued, done = head, 1, 0
    while done < queued:
        node, done = np.uint32(queue[np.uint32(done)]), done + 1
        tree[node, SEEN], tree[node, DISTANCE] = stamp, 0
        arc, inflows = int64(terrain.starts[node]), tree[node, INFLOWS] if queued < most else 0
        while inflows:
            above, arc = terrain.heads[np.uint32(arc)], arc + 1
            if tree[np.uint32(above), DOWN] == node:
                queue[np.uint32(queued)], queued, inflows = above, queued + 1, inflows - 1
    return queued


def _join(terrain: Terrain, site: Site, head: int, limit: int, key: Bits, bits: Bits) -> bool:
    """Link a part to the nearest other by Dijkstra's algorithm, on lengths with some noise."""
    tree, counters, heap = site.tree, site.counters, site.heap
    if counters[LOGGED] + 2 * len(tree) > len(site.log):
        return False
    stamp, noise = new_stamp(counters), 1 << field(key, 0, 3)
    bound = limit - counters[COST] + 1
    bound += ((bound >> 8) + 1) * noise
    # The search starts from the part's nodes nearest its head: mostly a few, but at times all.
    most = (LEAST_STARTS << 16) // (field(bits, 32, 16) + 1)
    queued = _gather(terrain, site, head, most, stamp)
    started = count = 0
    last_arc, last, work = -1, -1, 2 * queued
    while started < queued or (count and heap[0, 0] < bound):
        if started < queued:
            distance, node, started = 0, int64(site.queue[np.uint32(started)]), started + 1
        else:
            distance, node = heap[0, 0], heap[0, 1]
            count, work = pop(heap, count), work + 4
            if distance > tree[np.uint32(node), DISTANCE]:
                continue
        for arc in span(terrain.starts[np.uint32(node)], terrain.starts[np.uint32(node + 1)]):
            other, length, work = np.uint32(terrain.heads[arc]), terrain.costs[arc, 0], work + 1
            if distance + length >= bound:
                break
            rough = int64(noise_index(key, other) >> np.uint32(NOISE_BITS - 8))
            reach = distance + length + ((length >> 8) * rough * noise >> 8)
            if reach >= bound or (tree[other, SEEN] == stamp and reach >= tree[other, DISTANCE]):
                continue
            if tree[other, DOWN] == DRY:
                tree[other, SEEN], tree[other, DISTANCE] = stamp, reach
                tree[other, BACK] = arc << 31 | node
                count = push(heap, count, reach, int64(other))
            else:
                basin, steps = (-1, 0) if queued < most else basin_of(tree, int64(other), stamp)
                work += steps >> 1
                if basin != head:
                    bound, last_arc, last = reach, int64(arc), node
    counters[WORK] += work
    if last >= 0:
        _lay(terrain, site, last, last_arc)
    return last >= 0


def _lay(terrain: Terrain, site: Site, node: int, arc: int) -> None:
    """Lay the path that ends with the arc, backward, and turn the part's own links toward it."""
    tree, down, length = site.tree, int64(terrain.heads[arc]), terrain.costs[arc, 0]
    while node >= 0:
        following, further = tree[node, DOWN], tree[node, LENGTH]
        if following == DRY:
            back = tree[node, BACK]
            following, further = back & (2**31 - 1), terrain.costs[back >> 31, 0]
        change(site, node, down, length)
        node, down, length = following, node, further
