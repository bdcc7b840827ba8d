"""Genetic annealing, after Price, for any problem that can plan a mutant and adopt it.

A warp runs a population. In each pass its lanes plan a mutant for every member, which changes no
state, so donors are read as they stood. Then the warp adopts the mutants that pass.
"""

from typing import Any, NamedTuple

import numpy as np

from .chains import cost_after, save
from .members import Members
from .primitives import (
    LANES,
    ballot,
    is_first,
    lanes,
    linked,
    load,
    lowest_bit,
    span,
    warp_sync,
)
from .random import Bits, below, draw, field, stream
from .thresholds import Thresholds, allowance, deposit, share_out

SPLICE_BITS = 32


class Brood(NamedTuple):
    """For each member, the mutant of the current pass."""

    mutation_plans: np.ndarray
    splice_plans: np.ndarray
    changes: np.ndarray
    passed: np.ndarray
    """A row for each population, padded to whole vectors."""
    unsaved: np.ndarray
    """Marks members whose state is their best so far. It is copied only when they climb."""


class Passes(NamedTuple):
    """The passes that one launch makes."""

    seed: int
    first: int
    coolings: np.ndarray
    """One a pass; see `share_out`."""
    splices: int
    """The chance that a pass splices, times 2**SPLICE_BITS."""
    group: int
    """The members of each population; the last may have fewer."""
    total: int
    """The members of all populations."""


@linked
def plan_mutation(
    problem: Any, state: np.ndarray, plan: np.ndarray, key: Bits, style: Bits, allowed: int
) -> int:
    """Write a random change into `plan`, leave `state` as it was, and return the cost change.

    Work on a change that will exceed `allowed` may be cut short by returning NEVER.
    """


@linked
def plan_splice(
    problem: Any,
    state: np.ndarray,
    kin: np.ndarray,
    donor: int,
    plan: np.ndarray,
    key: Bits,
    allowed: int,
) -> int:
    """Likewise, for taking a part of kin[donor], where `kin` is the member's population."""


@linked
def adopt_mutation(problem: Any, state: np.ndarray, plan: np.ndarray) -> None:
    """Carry out a plan. A whole warp calls this, and may share the work."""


@linked
def adopt_splice(problem: Any, state: np.ndarray, plan: np.ndarray) -> None:
    """Likewise."""


def adopt(
    problem: Any, members: Members, brood: Brood, member: int, splicing: bool, step: int
) -> None:
    state, change = members.states[member], brood.changes[member]
    cost = cost_after(problem, state, members.costs[member], change)
    unsaved, climbs = brood.unsaved[member] != 0, cost > members.costs[member]
    if unsaved and climbs:
        save(state, members.best_states[member])
    warp_sync()
    if splicing:
        adopt_splice(problem, state, brood.splice_plans[member])
    else:
        adopt_mutation(problem, state, brood.mutation_plans[member])
    warp_sync()
    if is_first():
        record = cost < members.best_costs[member]
        members.costs[member], brood.unsaved[member] = cost, record or (unsaved and not climbs)
        if record:
            members.best_costs[member], members.best_steps[member] = cost, step


def evolve(
    team: int, problem: Any, members: Members, thresholds: Thresholds, brood: Brood, passes: Passes
) -> None:
    first, slacks = team * passes.group, thresholds.slacks
    count = min(passes.group, passes.total - first)
    left_over, rise, passed = thresholds.banks[team], 0, brood.passed[team]
    for index in span(0, len(passes.coolings)):
        key = stream(passes.seed, team, passes.first + index)
        splicing = count > 1 and field(key, 64 - SPLICE_BITS, SPLICE_BITS) < passes.splices
        for slot in lanes(0, count):
            member, bits = np.uint32(first + slot), draw(key, slot)
            slacks[member] += rise
            state = members.states[member]
            allowed = allowance(thresholds, slacks[member])
            if splicing:
                other = below(bits >> np.uint64(32), count - 1)
                kin, donor = members.states[first : first + count], other + (other >= slot)
                change = plan_splice(
                    problem, state, kin, donor, brood.splice_plans[member], bits, allowed
                )
            else:
                change = plan_mutation(
                    problem, state, brood.mutation_plans[member], bits, key, allowed
                )
            brood.changes[member], passed[slot] = change, change <= allowed
        warp_sync()
        banked = 0
        for chunk in span(0, (count + LANES - 1) // LANES):
            chosen = ballot(load(passed, chunk * LANES) > 0)
            while chosen:
                taker, chosen = first + chunk * LANES + lowest_bit(chosen), chosen & (chosen - 1)
                banked += deposit(thresholds, slacks[taker], brood.changes[taker])
                adopt(problem, members, brood, taker, splicing, passes.first + index + 1)
                if is_first():
                    slacks[taker] = 0
        warp_sync()
        rise, left_over = share_out(banked, left_over, passes.coolings[index], count)
    for slot in lanes(0, count):
        slacks[first + slot] += rise
    for slot in span(0, count):
        if brood.unsaved[first + slot]:
            save(members.states[first + slot], members.best_states[first + slot])
    if is_first():
        thresholds.banks[team] = left_over
