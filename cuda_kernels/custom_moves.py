"""The user's own move and cost change, as operations for the generic algorithms."""

import math
from typing import Any, NamedTuple

import numpy as np

from .members import Members
from .primitives import is_first, linked, span, threads
from .random import Bits, draw, stream, uniform

QUENCH_SWEEPS = 50


class Rules(NamedTuple):
    data: Any
    sign: float
    """-1 to maximise."""
    length: int
    """Of a state, which is padded."""


@linked
def user_cost(state: np.ndarray, data: Any) -> Any: ...


@linked
def user_propose(state: np.ndarray, random: tuple[float, ...], data: Any) -> Any: ...


@linked
def user_delta(state: np.ndarray, move: Any, data: Any) -> Any: ...


@linked
def user_apply(state: np.ndarray, move: Any, data: Any) -> None: ...


def randoms(key: Bits) -> tuple[float, ...]:
    """The compiler drops those that go unused."""
    a, b, c = uniform(key), uniform(draw(key, 1)), uniform(draw(key, 2))
    return a, b, c, uniform(draw(key, 3)), uniform(draw(key, 4)), uniform(draw(key, 5))


def size(rules: Rules) -> int:
    return rules.length


def propose(rules: Rules, state: np.ndarray, index: int, bits: Bits, style: Bits) -> Any:
    own = state[: rules.length]
    move = user_propose(own, randoms(bits), rules.data)
    change = rules.sign * user_delta(own, move, rules.data)
    return move, change if abs(change) < math.inf else math.inf


def apply(rules: Rules, state: np.ndarray, move: Any) -> None:
    user_apply(state[: rules.length], move, rules.data)


def plan_mutation(
    rules: Rules, state: np.ndarray, plan: np.ndarray, key: Bits, style: Bits, allowed: float
) -> float:
    plan.view(np.uint64)[0] = key
    return propose(rules, state, 0, key, style)[1]


def adopt_mutation(rules: Rules, state: np.ndarray, plan: np.ndarray) -> None:
    if is_first():
        own = state[: rules.length]
        user_apply(own, user_propose(own, randoms(plan.view(np.uint64)[0]), rules.data), rules.data)


def measure(rules: Rules, state: np.ndarray) -> float:
    return rules.sign * user_cost(state[: rules.length], rules.data)


def start_states(team: int, rules: Rules, members: Members, width: int) -> None:
    for member in threads(team * width, min((team + 1) * width, len(members.costs))):
        state = members.states[member]
        members.costs[member] = members.best_costs[member] = measure(rules, state)
        for index in span(0, rules.length):
            members.best_states[member, index] = state[index]


class Audit(NamedTuple):
    before: np.ndarray
    """The state before the latest move that was checked."""
    key: np.ndarray
    """That move's key."""
    costs: np.ndarray
    """For that move: the full cost before, the change that was claimed, and the full cost after."""
    changes: np.ndarray
    """If all agree, cost changes sampled near a local minimum."""


def agrees(before: float, change: float, after: float) -> bool:
    """Floats may have been summed in single precision, but whole numbers must be nearly exact."""
    whole = before % 1 == 0 and change % 1 == 0 and after % 1 == 0
    return abs(before + change - after) <= (1e-14 if whole else 1e-5) * max(abs(before), abs(after))


def audit_moves(team: int, rules: Rules, state: np.ndarray, audit: Audit, checks: int) -> None:
    """For one thread on the host. It stops at the first move whose cost change is wrong."""
    cost, quench = measure(rules, state), checks + QUENCH_SWEEPS * rules.length
    for index in span(0, quench + len(audit.changes)):
        key = audit.key[0] = stream(0, 0, index)
        for item in span(0, rules.length if index < checks else 0):
            audit.before[item] = state[item]
        move, change = propose(rules, state, 0, key, key)
        if index >= quench:
            audit.changes[index - quench] = change
        elif change < (math.inf if index < checks else 0):
            apply(rules, state, move)
            if index < checks:
                audit.costs[0], audit.costs[1], audit.costs[2] = cost, change, measure(rules, state)
                if not agrees(cost, change, audit.costs[2]):
                    return
                cost = audit.costs[2]
