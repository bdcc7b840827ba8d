"""Annealing of binary variables, 32 replicas to a team: a lane each.

A *tile* stores variable i of its replicas in 32 adjacent bytes, 0 for off and -1 for on. Variables
of one colour share no coupling, so the team's warps can update them in any order.
"""

from typing import Any, NamedTuple

import numpy as np

from .members import Members, Sweeps
from .primitives import (
    LANES,
    Lanes,
    add_where,
    ballot,
    cast,
    int64,
    is_first_warp,
    load,
    span,
    splat,
    store,
    team_sum,
    team_sync,
    warps,
    where,
)
from .random import START, Bits, noise_index, stream


class Graph(NamedTuple):
    """The cost sum(bias[i] x[i]) + sum(weight[i, j] x[i] x[j] for i < j), over x in {0, 1}."""

    starts: np.ndarray
    """Row i of the symmetric matrix is starts[i]:starts[i + 1] of `neighbours` and `weights`."""
    neighbours: np.ndarray
    """Where each neighbour starts in a tile: its index times LANES."""
    weights: np.ndarray
    """In the narrowest type that suits most rows: that sets how many lanes an instruction adds."""
    biases: np.ndarray
    """In a type wide enough for any field."""
    tally: np.ndarray
    """Only its type matters: one wide enough for the cost change of a whole sweep."""
    hubs: np.ndarray
    """Marks the rows whose field could overflow the weights' type."""
    safe_run: int
    """Any this many weights can be summed in their own type."""
    colours: np.ndarray
    """Colour c is the variables colours[c]:colours[c + 1]. Those past the last are in no term."""


def add_couplings(graph: Graph, tile: np.ndarray, start: Any, stop: Any, bias: Any) -> Lanes:
    total = splat(graph.weights.dtype.type(bias))
    for edge in span(start, stop):
        total = add_where(total, load(tile, graph.neighbours[edge]), graph.weights[edge])
    return total


def flip_cost(graph: Graph, tile: np.ndarray, site: Any, spin: Lanes) -> Lanes:
    """The cost change of flipping a variable: its field if it is off, minus that if it is on."""
    narrow, wide = graph.weights.dtype.type, graph.biases.dtype.type
    start, stop = int64(graph.starts[site]), int64(graph.starts[site + 1])
    if not graph.hubs[site]:
        small = add_couplings(graph, tile, start, stop, graph.biases[site])
        return cast((small ^ cast(spin, narrow)) - cast(spin, narrow), wide)
    large = splat(graph.biases[site])
    while start < stop:
        part = add_couplings(graph, tile, start, min(start + graph.safe_run, stop), 0)
        large = cast(large + cast(part, wide), wide)
        start += graph.safe_run
    return cast((large ^ cast(spin, wide)) - cast(spin, wide), wide)


def toss(tile: np.ndarray, start: Any, stop: Any, key: Bits, noise: np.ndarray) -> None:
    """Set variables by a fair coin: half of the noise lies below the median that ends its table."""
    for site in warps(start, stop):
        heads = load(noise, noise_index(key, site)) < noise[len(noise) - 1]
        store(tile, site * LANES, where(heads, splat(np.int8(-1)), 0))


def sweep(graph: Graph, tile: np.ndarray, key: Bits, temperature: Any, noise: np.ndarray) -> Lanes:
    """Give each variable one Metropolis update; return each replica's cost change."""
    tally = graph.tally.dtype.type
    total = splat(tally(0))
    for colour in span(0, len(graph.colours) - 1):
        for site in warps(graph.colours[colour], graph.colours[colour + 1]):
            spin = load(tile, site * LANES)
            change = flip_cost(graph, tile, site, spin)
            flip = cast(change, np.float32) <= load(noise, noise_index(key, site)) * temperature
            store(tile, site * LANES, where(flip, spin ^ -1, spin))
            total = cast(total + cast(where(flip, change, 0), tally), tally)
        team_sync()
    # Metropolis would flip a free variable every time, and so remember where it began.
    toss(tile, graph.colours[len(graph.colours) - 1], len(graph.biases), key, noise)
    return team_sum(cast(total, np.int64))


def copy_where(chosen: Lanes, source: np.ndarray, target: np.ndarray) -> None:
    for site in warps(0, len(source) // LANES):
        at = site * LANES
        store(target, at, where(chosen, load(source, at), load(target, at)))


def start_tiles(
    team: int, graph: Graph, members: Members, seed: int, noise: np.ndarray, at_random: bool
) -> None:
    """Draw the replicas, unless they are given, and measure them."""
    tile, size = members.states[team], len(graph.biases)
    if at_random:
        toss(tile, 0, size, stream(seed, team, START), noise)
    team_sync()
    twice = splat(int64(0))
    for site in warps(0, size):
        spin = load(tile, site * LANES)
        share = splat(int64(graph.biases[site])) - cast(
            flip_cost(graph, tile, site, spin), np.int64
        )
        twice = twice + where(spin < 0, share, 0)
        store(members.best_states[team], site * LANES, spin)
    costs = team_sum(twice) >> 1
    if is_first_warp():
        store(members.costs, team * LANES, costs)
        store(members.best_costs, team * LANES, costs)


def note_records(team: int, members: Members, costs: Lanes, step: int, keep_best: bool) -> None:
    """Remember the replicas that are better than they have ever been. The whole team calls this."""
    first = team * LANES
    better = costs < load(members.best_costs, first)
    if ballot(better):
        team_sync()
        if is_first_warp():
            store(members.best_costs, first, where(better, costs, load(members.best_costs, first)))
            steps = where(better, splat(step), load(members.best_steps, first))
            store(members.best_steps, first, steps)
        if keep_best:
            copy_where(better, members.states[team], members.best_states[team])
        team_sync()


def anneal_tiles(team: int, graph: Graph, members: Members, sweeps: Sweeps) -> None:
    tile, costs = members.states[team], load(members.costs, team * LANES)
    for index in span(0, len(sweeps.temperatures)):
        step = sweeps.first_step + index
        key = stream(sweeps.seed, team, step)
        costs += sweep(graph, tile, key, sweeps.temperatures[index], sweeps.noise)
        note_records(team, members, costs, step + 1, sweeps.keep_best)
    if is_first_warp():
        store(members.costs, team * LANES, costs)
