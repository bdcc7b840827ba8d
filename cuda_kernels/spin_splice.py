"""The exact splice of two tiles, lane by lane.

The variables where a replica differs from its donor fall into connected pieces. No coupling joins
two pieces, so each changes the cost on its own, and the replica takes just those that lower it.
"""

from typing import NamedTuple

import numpy as np

from .members import Members
from .primitives import (
    LANES,
    Lanes,
    add_where,
    cast,
    int64,
    is_first_warp,
    load,
    lowest_bit,
    own_lanes,
    shared_add,
    shared_min,
    span,
    splat,
    store,
    team_sum,
    team_sync,
    warps,
    where,
)
from .spin_tiles import Graph, note_records


class Pieces(NamedTuple):
    """Arrays shaped like the tiles. An index into one is a *cell*: a variable of one replica."""

    donors: np.ndarray
    """Given as tiles, and turned into masks of where they differ."""
    parents: np.ndarray
    """A union-find forest: each cell's parent is in its lane, and is stored without the lane."""
    changes: np.ndarray
    """At a piece's root, the cost change of flipping the piece."""


def find(parents: np.ndarray, at: int, lane: int) -> int:
    """The root, halving the path to it. Parents only ever fall, so warps may do this at once."""
    parent = int64(shared_min(parents, at + lane, at))
    while parent != at:
        above = int64(shared_min(parents, parent + lane, parent))
        shared_min(parents, at + lane, above)
        at, parent = parent, above
    return at


def unite(parents: np.ndarray, a: int, b: int, lane: int) -> None:
    """After Komura: if another warp hung the root elsewhere first, unite with that place too."""
    while a != b:
        a, b = find(parents, a, lane), find(parents, b, lane)
        high, b = max(a, b), min(a, b)
        a = int64(shared_min(parents, high + lane, b))
        if a == high:
            break


def mark_differences(tile: np.ndarray, donors: np.ndarray, bound: int, mirror: bool) -> None:
    """With `mirror`, a state's opposite costs the same, so compare with whichever is nearer."""
    count = splat(np.int32(0))
    for site in warps(0, bound if mirror else 0):
        count = add_where(count, load(tile, site * LANES) ^ load(donors, site * LANES), 1)
    opposite = where(team_sum(cast(count, np.int64)) > bound >> 1, splat(np.int8(-1)), 0)
    for site in warps(0, bound):
        at = site * LANES
        store(donors, at, load(tile, at) ^ load(donors, at) ^ opposite)
    team_sync()


def share_of_change(graph: Graph, tile: np.ndarray, differs: np.ndarray, site: int) -> Lanes:
    """The cost change of flipping a variable, once the lower ones of its piece have flipped."""
    at, wide = site * LANES, graph.biases.dtype.type
    field = splat(graph.biases[site])
    for edge in span(graph.starts[site], graph.starts[site + 1]):
        other = int64(graph.neighbours[edge])
        spin = load(tile, other) ^ (load(differs, other) & (-1 if other < at else 0))
        field = add_where(field, spin, graph.weights[edge])
    own = cast(load(tile, at), wide)
    return (field ^ own) - own


def join_pieces(graph: Graph, differs: np.ndarray, parents: np.ndarray, site: int) -> None:
    at = site * LANES
    for edge in span(graph.starts[site], graph.starts[site + 1]):
        other = int64(graph.neighbours[edge])
        if other < at:
            joined = own_lanes((load(differs, at) & load(differs, other)) < 0)
            while joined:
                unite(parents, at, other, lowest_bit(joined))
                joined &= joined - 1


def splice_tiles(
    team: int, graph: Graph, members: Members, pieces: Pieces, mirror: bool, step: int
) -> None:
    tile, differs = members.states[team], pieces.donors[team]
    parents, changes = pieces.parents[team], pieces.changes[team]
    bound = int64(graph.colours[len(graph.colours) - 1])
    costs = load(members.costs, team * LANES)
    mark_differences(tile, differs, bound, mirror)
    for site in warps(0, bound):
        store(parents, site * LANES, splat(site * LANES))
        store(changes, site * LANES, share_of_change(graph, tile, differs, site))
    team_sync()
    for site in warps(0, bound):
        join_pieces(graph, differs, parents, site)
    team_sync()
    for site in warps(0, bound):
        at = site * LANES
        left = own_lanes(load(differs, at) < 0)
        while left:
            lane, left = lowest_bit(left), left & (left - 1)
            root = find(parents, at, lane)
            shared_min(parents, at + lane, root)
            if root != at:
                shared_add(changes, root + lane, changes[np.uint32(at + lane)])
    team_sync()
    gained = splat(int64(0))
    for site in warps(0, bound):
        at = site * LANES
        change = cast(load(changes, at), np.int64)
        is_root = (load(differs, at) < 0) & (load(parents, at) == at)
        gained += where(is_root & (change < 0), change, 0)
        left = own_lanes(load(differs, at) < 0)
        while left:
            lane, left = lowest_bit(left), left & (left - 1)
            root = parents[np.uint32(at + lane)]
            tile[np.uint32(at + lane)] ^= -int64(changes[np.uint32(root + lane)] < 0)
    costs += team_sum(gained)
    note_records(team, members, costs, step, True)
    if is_first_warp():
        store(members.costs, team * LANES, costs)
