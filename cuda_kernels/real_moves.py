"""Starts, mutations and splices for real and integer variables within bounds."""

import math

import numpy as np

from .primitives import inlined, int64, product, span
from .random import Bits, below, draw, field, uniform
from .trials import COST, GAINS, KIND, MADE, MOVED, Space, changes_only, notes_of

ADAPTIVE, UNIFORM, NON_UNIFORM = range(3)
LEAST_CHANCE = 0.1
GUIDES = 4
"""A splice heads for the best of this many random members."""


@inlined
def as_reals(items: np.ndarray) -> np.ndarray:
    return items


def settle(space: Space, index: int, value: float, old: float) -> float:
    """Within the bounds: a move past one goes half way to it. Whole where it must be."""
    low, high = space.low[index], space.high[index]
    if space.whole[index]:
        value = float(math.floor(max(min(value, high), low) + 0.5))
    elif not low <= value <= high:
        value = product(0.5, old) + product(0.5, low if value < low else high)
    return max(min(value, high), low)


def anywhere(space: Space, index: int, bits: Bits) -> float:
    low, margin = space.low[index], 0.5 * space.whole[index]
    value = low - margin + product(uniform(bits), space.high[index] - low + 2 * margin)
    return settle(space, index, value, low)


def draw_reals(space: Space, trial: np.ndarray, key: Bits) -> None:
    for index in span(0, len(trial)):
        trial[index] = anywhere(space, index, draw(key, index))


def mutate_reals(space: Space, state: np.ndarray, trial: np.ndarray, key: Bits) -> None:
    """Move one variable. The adaptive move is a step of its own size or, 1 time in 4, uniform."""
    index, bits = int64(space.free[below(key, len(space.free))]), draw(key, 0)
    old, notes, upward = trial[index], notes_of(space, state), field(bits, 63, 1)
    changes_only(space, state, index, index)
    if space.mutation == NON_UNIFORM:
        left = max(1 - space.share - product(space.pace, notes[MADE]), 0.0)
        room = (space.high[index] if upward else space.low[index]) - old
        step = -room * math.expm1(math.pow(left, space.exponent) * math.log(uniform(bits)))
        trial[index] = settle(space, index, old + step, old)
    elif space.mutation == UNIFORM or field(bits, 61, 2) == 0:
        trial[index] = anywhere(space, index, bits)
    else:
        at, width = 2 * len(trial) + index, space.high[index] - space.low[index]
        state[at] = max(min(state[at], width), 1.0 if space.whole[index] else 1e-16 * width)
        new = old + product(state[at], uniform(bits) * (2 if upward else -2))
        # Staying put beyond a bound keeps the proposal symmetric.
        margin = 0.5 * space.whole[index]
        inside = space.low[index] - margin <= new <= space.high[index] + margin
        trial[index], notes[MOVED] = settle(space, index, new, old) if inside else old, index


def splice_reals(
    space: Space,
    state: np.ndarray,
    trial: np.ndarray,
    kin: np.ndarray,
    donor: int,
    plan: np.ndarray,
    key: Bits,
) -> None:
    """Differential evolution's move: toward a good member, plus a difference between two members.

    Differences follow the shape of the population, so it copes with correlated variables. It moves
    all the variables, or a contiguous range of them, whichever has lately gained more. One range in
    four is just copied from the donor.
    """
    other, guide = below(draw(key, 0), len(kin) - 1), below(draw(key, 1), len(kin))
    other += other >= donor
    for index in span(2, 1 + GUIDES):
        rival = below(draw(key, index), len(kin))
        if notes_of(space, kin[rival])[COST] < notes_of(space, kin[guide])[COST]:
            guide = rival
    bits, count = draw(key, GUIDES + 1), len(trial)
    scale, first, length, notes = (
        0.35 + product(0.65, uniform(bits)),
        0,
        count,
        notes_of(space, state),
    )
    whole, part = notes[GAINS], notes[GAINS + 1]
    odds = (whole + 1e-300) / (whole + part + 2e-300)
    notes[KIND] = uniform(draw(key, GUIDES + 3)) > max(min(odds, 1 - LEAST_CHANCE), LEAST_CHANCE)
    copies = notes[KIND] > 0 and field(bits, 62, 2) == 0
    if notes[KIND]:
        first = below(key, count)
        length = 1 + (below(draw(key, GUIDES + 2), count) >> field(bits, 58, 3))
    for offset in span(first, first + length):
        index = offset - count if offset >= count else offset
        old = trial[index]
        step = kin[guide, index] - old + (kin[donor, index] - kin[other, index])
        trial[index] = (
            kin[donor, index] if copies else settle(space, index, old + product(scale, step), old)
        )
