"""Local search on a tree with variable costs: a river leaves its bed at one node."""

import numpy as np

from .primitives import span
from .random import Bits, draw, field
from .river_trees import survey
from .terrain import COST, CUT_OFF, DOWN, DRY, LENGTH, SEEN, WORK, Terrain, new_stamp
from .tree_trials import Site, basin_of, change, neighbour, on_tree

MOST_HOPS = 200


def reroute(
    terrain: Terrain, site: Site, altitudes: np.ndarray, loads: np.ndarray, limit: int, key: Bits
) -> bool:
    """One drop wanders, mostly downhill, until it meets the tree. Return whether that is kept.

    What is carried may change all the way to the sea, so the whole tree is priced afresh.
    """
    tree, counters, stamp = site.tree, site.counters, new_stamp(site.counters)
    start = node = on_tree(terrain, site, draw(key, -1))
    old = first = tree[start, DOWN]
    change(site, start, CUT_OFF, 0)
    for hop in span(0, min(len(tree), MOST_HOPS)):
        following, tree[node, SEEN] = neighbour(terrain, node, draw(key, 2 * hop)), stamp
        other = neighbour(terrain, node, draw(key, 2 * hop + 1))
        if field(key, 0, 2) and altitudes[other] < altitudes[following]:
            following = other
        met = tree[following, SEEN] != stamp and tree[following, DOWN] != DRY
        if met and (
            (hop == 0 and following == old) or basin_of(tree, following, stamp)[0] == start
        ):
            continue
        if node == start:
            first = following  # The start stays cut off, so that its own basin can be told.
        else:
            change(site, node, following, 0)
        if met:
            change(site, start, first, 0)
            break
        node = following
    if tree[start, DOWN] == CUT_OFF:
        return False
    for node in span(0, len(tree)):
        if tree[node, DOWN] >= 0:
            change(site, node, tree[node, DOWN], tree[node, LENGTH])
    counters[COST] = survey(terrain, tree, loads)
    counters[WORK] += len(tree)
    return counters[COST] <= limit
