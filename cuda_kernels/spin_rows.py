"""Annealing of binary variables, one replica to a team, with stored fields.

A state is a row: the spins (0 for off, -1 for on), padded to whole vectors, and then their fields.
Testing a flip reads one field, and only making it touches the matrix, whose row the team shares.
"""

from typing import Any, NamedTuple

import numpy as np

from .members import Members, Sweeps
from .primitives import (
    LANES,
    ballot,
    cast,
    int64,
    is_first,
    lanes,
    load,
    lowest_bit,
    span,
    store,
    team_sync,
    threads,
    warp_min,
    warps,
)
from .random import START, Bits, below, draw, field, noise_index, stream

PARTNERS = 16
"""How many of its neighbours a variable tries to flip together with, in one sweep."""


class Matrix(NamedTuple):
    """The cost sum(bias[i] x[i]) + sum(weight[i, j] x[i] x[j] for i < j), over x in {0, 1}."""

    starts: np.ndarray
    neighbours: np.ndarray
    weights: np.ndarray
    dense: np.ndarray
    """The same weights as padded rows, where that is quicker; otherwise it has no rows."""
    biases: np.ndarray
    """Padded, in the type of the states."""
    free: np.ndarray
    """The variables that are in no term."""
    exchanges: bool


def size(matrix: Matrix) -> int:
    return len(matrix.starts) - 1


def flip_cost(matrix: Matrix, state: np.ndarray, site: Any) -> int:
    spin = int64(state[np.uint32(site)])
    return (int64(state[np.uint32(len(matrix.biases) + site)]) ^ spin) - spin


def pair_cost(state: np.ndarray, a: Any, b: Any, weight: Any) -> int:
    """What their coupling adds to the sum of two variables' own costs, if both flip."""
    unlike = int64(state[np.uint32(a)] ^ state[np.uint32(b)])
    return (int64(weight) ^ unlike) - unlike


def flip(matrix: Matrix, state: np.ndarray, site: Any) -> int:
    """Return the cost change. The whole team calls this."""
    change, spin = flip_cost(matrix, state, site), int64(state[np.uint32(site)])
    fields = state[len(matrix.biases) :]
    team_sync()
    if len(matrix.dense):
        row = matrix.dense[np.uint32(site)]
        for chunk in warps(0, len(matrix.biases) // LANES):
            held = load(fields, chunk * LANES)
            weights = cast(load(row, chunk * LANES), state.dtype.type)
            store(fields, chunk * LANES, held - weights if spin else held + weights)
    else:
        for edge in threads(matrix.starts[np.uint32(site)], matrix.starts[np.uint32(site + 1)]):
            fields[matrix.neighbours[edge]] += (int64(matrix.weights[edge]) ^ spin) - spin
    if is_first():
        state[np.uint32(site)] = ~spin
    team_sync()
    return change


def sweep(matrix: Matrix, state: np.ndarray, key: Bits, temperature: Any, noise: np.ndarray) -> int:
    """Give each variable one Metropolis update, testing a vector of them at once until one
    flips."""
    total, width = 0, len(matrix.biases)
    for chunk in span(0, width // LANES):
        at = chunk * LANES
        limits = load(noise, noise_index(key, chunk)) * temperature
        waiting = (1 << min(size(matrix) - at, LANES)) - 1
        while waiting:
            spins = load(state, at)
            changes = (load(state, width + at) ^ spins) - spins
            accepted = ballot(cast(changes, np.float32) <= limits) & waiting
            if not accepted:
                break
            lane = lowest_bit(accepted)
            total += flip(matrix, state, at + lane)
            waiting &= -2 << lane
    return total


def exchange(
    matrix: Matrix, state: np.ndarray, site: int, key: Bits, temperature: Any, noise: np.ndarray
) -> int:
    """Try flipping a variable together with each of some neighbours, which can keep a
    constraint."""
    start, stop, bits = int64(matrix.starts[site]), int64(matrix.starts[site + 1]), draw(key, site)
    start += below(bits, (stop - start + PARTNERS - 1) // PARTNERS) * PARTNERS
    total, stop, offset = 0, min(start + PARTNERS, stop), noise_index(bits, 0) - start
    while start < stop:
        own, found = flip_cost(matrix, state, site), stop
        for edge in lanes(start, stop):
            other = matrix.neighbours[edge]
            change = own + flip_cost(matrix, state, other)
            change += pair_cost(state, site, other, matrix.weights[edge])
            if np.float32(change) <= noise[np.uint32(offset + edge)] * temperature:
                found = edge
                break
        found = int64(warp_min(np.int32(found)))
        if found < stop:
            total += flip(matrix, state, site)
            total += flip(matrix, state, matrix.neighbours[found])
        start = found + 1
    return total


def start_rows(team: int, matrix: Matrix, members: Members, seed: int, at_random: bool) -> None:
    """Reach the given or a random state by flips from all zeros, which also measures it."""
    state, best_state, width = members.states[team], members.best_states[team], len(matrix.biases)
    key = stream(seed, team, START)
    for site in threads(0, width):
        best_state[site] = -field(draw(key, site), 63, 1) if at_random else state[site]
        state[site], state[width + site] = 0, matrix.biases[site]
    team_sync()
    cost = 0
    for site in span(0, size(matrix)):
        if best_state[site]:
            cost += flip(matrix, state, site)
    if is_first():
        members.costs[team] = members.best_costs[team] = cost


def anneal_rows(team: int, matrix: Matrix, members: Members, sweeps: Sweeps) -> None:
    state, best_state = members.states[team], members.best_states[team]
    cost, best_cost = members.costs[team], members.best_costs[team]
    best_step = members.best_steps[team]
    for index in span(0, len(sweeps.temperatures)):
        step, temperature = sweeps.first_step + index, sweeps.temperatures[index]
        key = stream(sweeps.seed, team, step)
        cost += sweep(matrix, state, key, temperature, sweeps.noise)
        for site in span(0, size(matrix) if matrix.exchanges else 0):
            cost += exchange(matrix, state, site, key, temperature, sweeps.noise)
        team_sync()
        # Metropolis would flip a free variable every time, and so remember where it began.
        for slot in threads(0, len(matrix.free)):
            state[matrix.free[slot]] = -field(draw(key, matrix.free[slot]), 63, 1)
        team_sync()
        if cost < best_cost:
            best_cost, best_step = cost, step + 1
            for site in threads(0, len(matrix.biases) if sweeps.keep_best else 0):
                best_state[site] = state[site]
    if is_first():
        members.costs[team], members.best_costs[team] = cost, best_cost
        members.best_steps[team] = best_step
