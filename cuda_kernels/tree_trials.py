"""Trial changes to a tree. Each is logged, so that one which costs too much can be undone."""

from typing import NamedTuple

import numpy as np

from .primitives import int64, span
from .random import Bits, below, draw, field
from .terrain import BASIN, BASIN_SEEN, COST, DOWN, INFLOWS, LENGTH, LOGGED, Terrain

REMEMBERED = 48


class Site(NamedTuple):
    """One landscape's rows of the tables that a trial works on."""

    tree: np.ndarray
    counters: np.ndarray
    log: np.ndarray
    """A row for each change: the node, and the DOWN and LENGTH that it had."""
    ends: np.ndarray
    """Nodes at the edge of what was washed out; among them, the head of each part."""
    queue: np.ndarray
    heap: np.ndarray


def undo(site: Site) -> None:
    for back in span(0, site.counters[LOGGED]):
        entry = np.uint32(site.counters[LOGGED] - 1 - back)
        _assign(site, site.log[entry, 0], site.log[entry, 1], site.log[entry, 2])


def _assign(site: Site, node: int, down: int, length: int) -> None:
    tree, row = site.tree, np.uint32(node)
    if tree[row, DOWN] >= 0:
        tree[np.uint32(tree[row, DOWN]), INFLOWS] -= 1
    if down >= 0:
        tree[np.uint32(down), INFLOWS] += 1
    site.counters[COST] += length - tree[row, LENGTH]
    tree[row, DOWN], tree[row, LENGTH] = down, length


def change(site: Site, node: int, down: int, length: int) -> None:
    log, entry, row = site.log, np.uint32(site.counters[LOGGED]), np.uint32(node)
    log[entry, 0], log[entry, 1], log[entry, 2] = node, site.tree[row, DOWN], site.tree[row, LENGTH]
    site.counters[LOGGED] += 1
    _assign(site, node, down, length)


def neighbour(terrain: Terrain, node: int, bits: Bits) -> int:
    """A random one, with a leaning to the near."""
    first = int64(terrain.starts[np.uint32(node)])
    degree = terrain.starts[np.uint32(node + 1)] - first
    place = min(below(bits, degree), below(bits >> np.uint64(32), degree))
    return int64(terrain.heads[np.uint32(first + place)])


def on_tree(terrain: Terrain, site: Site, bits: Bits) -> int:
    """A source, or as often any node of the tree."""
    node = int64(terrain.sources[below(bits, len(terrain.sources))])
    for attempt in span(0, 64 * field(bits, 40, 1)):
        other = below(draw(bits, attempt), len(site.tree))
        if site.tree[np.uint32(other), DOWN] >= 0:
            return other
    return node


def basin_of(tree: np.ndarray, node: int, stamp: int) -> tuple[int, int]:
    """The head of a node's part, and the work of finding it. The first steps are remembered."""
    end, steps = node, 0
    while tree[np.uint32(end), BASIN_SEEN] != stamp and tree[np.uint32(end), DOWN] >= 0:
        end, steps = tree[np.uint32(end), DOWN], steps + 1
    head = tree[np.uint32(end), BASIN] if tree[np.uint32(end), BASIN_SEEN] == stamp else end
    for _ in span(0, min(steps, REMEMBERED)):
        tree[np.uint32(node), BASIN_SEEN], tree[np.uint32(node), BASIN] = stamp, head
        node = tree[np.uint32(node), DOWN]
    return head, steps
