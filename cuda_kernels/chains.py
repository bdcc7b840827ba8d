"""Annealing by one move at a time, for any problem that can propose, price and apply a move.

A warp runs a chain. Its lanes try the next 32 proposals against the same state, and the first one
accepted is applied. Proposals are numbered, so this is exactly the chain that tries them in turn.
"""

from typing import Any

import numpy as np

from .members import Members, Sweeps
from .primitives import (
    LANES,
    int64,
    is_first,
    lanes,
    linked,
    overridable,
    span,
    threads,
    warp_min,
    warp_sync,
)
from .random import NOISE_BITS, Bits, draw, field, stream

NEVER = 1 << 62
"""The cost change of a move that cannot be made: above any threshold."""


@linked
def size(problem: Any) -> int:
    """How many proposals are made at each temperature: a sweep, or part of a long one."""


@linked
def propose(problem: Any, state: np.ndarray, index: int, bits: Bits, style: Bits) -> Any:
    """The sweep's `index`th move and its cost change, from the low 48 of the random bits.

    `style` is random too, but holds for the sweep. Choosing the kind of move from it keeps a warp's
    lanes together and a CPU's branches predictable.
    """


@linked
def apply(problem: Any, state: np.ndarray, move: Any) -> None:
    """Make a move. A whole warp calls this, and may share the work."""


@overridable
def recall(problem: Any, state: np.ndarray, index: int, bits: Bits, style: Bits) -> Any:
    """What `propose` has just returned to one lane, for the whole warp."""
    return propose(problem, state, index, bits, style)


@overridable
def cost_after(problem: Any, state: np.ndarray, cost: Any, change: Any) -> Any:
    """What the cost will be once the move that was just proposed is made."""
    return cost + change


def save(state: np.ndarray, best_state: np.ndarray) -> None:
    """A state begins with its solution, which is all that `best_state` has room for."""
    for index in lanes(0, len(best_state)):
        best_state[index] = state[index]
    warp_sync()


def first_accepted(
    problem: Any, state: np.ndarray, start: int, key: Bits, temperature: Any, noise: np.ndarray
) -> int:
    """The first proposal from `start` on to pass Metropolis's test; the sweep's size if none."""
    count = size(problem)
    found = count
    while found == count and start < count:
        for index in lanes(start, min(start + LANES, count)):
            bits = draw(key, index)
            _, change = propose(problem, state, index, bits, key)
            limit = noise[field(bits, 64 - NOISE_BITS, NOISE_BITS)] * temperature
            if type(limit)(change) <= limit:
                found = index
                break
        found = int64(warp_min(np.int32(found)))
        start += LANES
    return found


def anneal_chains(team: int, problem: Any, members: Members, sweeps: Sweeps) -> None:
    state, best_state = members.states[team], members.best_states[team]
    cost, best_cost = members.costs[team], members.best_costs[team]
    best_step = members.best_steps[team]
    unsaved = False  # The best state is copied only when the chain is about to leave it.
    for sweep in span(0, len(sweeps.temperatures)):
        step = sweeps.first_step + sweep
        key, temperature, index = stream(sweeps.seed, team, step), sweeps.temperatures[sweep], -1
        while True:
            index = first_accepted(problem, state, index + 1, key, temperature, sweeps.noise)
            if index == size(problem):
                break
            move, change = recall(problem, state, index, draw(key, index), key)
            before, cost = cost, cost_after(problem, state, cost, change)
            warp_sync()
            if unsaved and cost >= before:
                save(state, best_state)
                unsaved = False
            apply(problem, state, move)
            warp_sync()
            if cost < best_cost:
                best_cost, best_step, unsaved = cost, step + 1, sweeps.keep_best != 0
    if unsaved:
        save(state, best_state)
    warp_sync()
    if is_first():
        members.costs[team], members.best_costs[team] = cost, best_cost
        members.best_steps[team] = best_step


def anneal_each(team: int, problem: Any, members: Members, sweeps: Sweeps, width: int) -> None:
    """A chain to a thread, for moves that only one thread can price. Link it with ALONE."""
    for member in threads(team * width, min((team + 1) * width, len(members.costs))):
        anneal_chains(member, problem, members, sweeps)


ALONE: dict[str, Any] = {
    "lanes": span,
    "is_first": lambda: True,
    "warp_sync": lambda: None,
    "warp_min": lambda value: value,
}
"""Makes code that was written for a warp run on one thread."""
