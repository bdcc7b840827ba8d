"""A graph as drops see it, and the state of the landscapes that lie on it."""

from typing import NamedTuple

import numpy as np

ONE = 1 << 16
"""In fixed point: a rate of 1, and the fall of an edge of typical length at a gradient of 1."""
EASE_BITS = 10
HIGHEST = 1 << 40

# A tree is a table with a row for each node.
DOWN, LENGTH, INFLOWS, SEEN, DISTANCE, BACK, BASIN, BASIN_SEEN = range(8)
"""The next node toward the sea, the edge's length, and how many nodes drain here. Then scratch."""
TREE_COLUMNS = 8
DRY, SEA, CUT_OFF = -1, -2, -3
"""In place of a next node: it is off the tree; it is the root; it heads a part that was cut off."""

# Each landscape's counters, in a row long enough to keep two cores off one cache line.
WET, REACHED, POOLED, FORKS, SETTLED = 0, 2, 3, 4, 5
"""Wet nodes at even and at odd hops; drops in the sea, and in lakes; nodes where drops parted."""
COST, BEST_COST, BEST_TICK, UNSAVED, STAMP, LOGGED, ENDS, WORK, HEAT = range(6, 15)
COUNTERS = 32


class Terrain(NamedTuple):
    """Each node's arcs are consecutive, shortest first. Tables by arc have a column a value."""

    starts: np.ndarray
    heads: np.ndarray
    costs: np.ndarray
    ease: np.ndarray
    """A typical cost over the arc's, in fixed point, and finite for a cost of 0."""
    turns: np.ndarray
    """The value that a drop has after the arc."""
    sources: np.ndarray
    source_values: np.ndarray
    """For each node, the value that its drops start with, or -1 if it is no source."""
    sea: int
    shared: bool
    """An edge is paid for once, at the mean of its users' costs, and not by each."""
    plain: bool
    """It is a Steiner tree: edges are shared, and have one cost and no direction."""
    altitudes: np.ndarray
    """What a landscape starts from."""


class Landscapes(NamedTuple):
    """A row for each landscape."""

    altitudes: np.ndarray
    sills: np.ndarray
    """Each arc's own altitude, as a height above its head's. Water must pass over it."""
    trees: np.ndarray
    best_trees: np.ndarray
    """The DOWN column of the best tree so far."""
    counters: np.ndarray


class Water(NamedTuple):
    """Each landscape's scratch space. Tables of two are for even and odd hops."""

    surfaces: np.ndarray
    """Altitudes, with the lakes on them."""
    flows: np.ndarray
    """The drops that crossed each arc in this iteration, by value."""
    drops: np.ndarray
    wet: np.ndarray
    listed: np.ndarray
    heaps: np.ndarray
    """A row for each arc. While it rains, column 0 holds running sums of the arcs' weights."""
    logs: np.ndarray
    queues: np.ndarray


def gradient(fall: int, ease: int) -> int:
    return (fall * ease) >> EASE_BITS


def is_terminal(terrain: Terrain, node: int) -> bool:
    return terrain.source_values[np.uint32(node)] >= 0


def new_stamp(counters: np.ndarray) -> int:
    """A mark that no node has yet."""
    counters[STAMP] += 1
    return counters[STAMP]
