"""Moves for a problem that can only be priced whole, by the user's objective and constraints.

A state is a float64 row: the solution, a *trial* solution, a step size for each variable, and then
the notes below. A move writes the trial and has it judged, and making the move copies it in.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from .members import Members
from .primitives import inlined, int64, is_first, lanes, linked, product, span, threads
from .random import START, Bits, stream

VALUE, VIOLATION, COST, TRIAL_VALUE, TRIAL_VIOLATION, TRIAL_COST, CHANGE, WEIGHT = range(8)
"""CHANGE is the trial's, and WEIGHT is the price of a violation."""
MADE, MOVED, KIND, GAINS = range(8, 12)
"""The count of trials; the variable whose step size this one used, or -1; and which of two kinds of
splice it was, or -1. GAINS has what a trial of each kind has lately gained."""
SAME_FIRST, SAME_LAST = GAINS + 2, GAINS + 3
"""How many of the trial's first and last variables are known to be the solution's."""
NOTES = GAINS + 4
MEMORY = 0.98

LARGEST = 1e150
"""Values are clipped here, so that every infeasible cost is above every feasible one."""
WORST = 1e50
"""The violation that stands for a value that is not finite."""
SHRINK, GROW = 0.9, 1.5
"""A step size shrinks at each trial and grows when one is taken, which settles near 1 in 4."""


class Space(NamedTuple):
    data: Any
    sign: float
    """-1 to maximise."""
    asking: bool
    """Only write trials, which the host will then judge; the next launch repeats the same ones."""
    proposals: int
    """In a tick."""
    softness: float
    """How fast a violation's weight adapts. With 0, a feasible state never takes an infeasible
    one."""
    low: np.ndarray
    high: np.ndarray
    whole: np.ndarray
    free: np.ndarray
    """The variables whose bounds differ."""
    mutation: int
    exponent: float
    share: float
    pace: float
    """The share of the budget spent is share + pace * MADE."""


@linked
def as_solution(items: np.ndarray) -> np.ndarray:
    """A part of a row, as the type that the user's functions take."""


@linked
def draw_start(space: Space, trial: np.ndarray, key: Bits) -> None:
    """A uniformly random solution."""


@linked
def mutate(space: Space, state: np.ndarray, trial: np.ndarray, key: Bits) -> None:
    """Change the trial, which is a copy of the solution."""


@linked
def splice(
    space: Space,
    state: np.ndarray,
    trial: np.ndarray,
    kin: np.ndarray,
    donor: int,
    plan: np.ndarray,
    key: Bits,
) -> None:
    """Likewise, with a part of kin[donor]."""


@linked
def measure(space: Space, x: np.ndarray, notes: np.ndarray) -> None:
    """Note the trial's value and violation, unless the host does."""


@linked
def objective(x: np.ndarray, data: Any) -> Any: ...


@linked
def violation(x: np.ndarray, data: Any) -> float: ...


def call_user(space: Space, x: np.ndarray, notes: np.ndarray) -> None:
    notes[TRIAL_VALUE], notes[TRIAL_VIOLATION] = objective(x, space.data), violation(x, space.data)


def size(space: Space) -> int:
    return space.proposals


@inlined
def solution_of(space: Space, state: np.ndarray) -> np.ndarray:
    return as_solution(state[: len(space.low)])


@inlined
def trial_of(space: Space, state: np.ndarray) -> np.ndarray:
    return as_solution(state[len(space.low) : 2 * len(space.low)])


@inlined
def notes_of(space: Space, state: np.ndarray) -> np.ndarray:
    return state[3 * len(space.low) :]


@inlined
def fresh_trial(space: Space, state: np.ndarray) -> np.ndarray:
    solution, trial = solution_of(space, state), trial_of(space, state)
    notes = notes_of(space, state)
    for index in span(int64(notes[SAME_FIRST]), len(trial) - int64(notes[SAME_LAST])):
        trial[index] = solution[index]
    notes[MOVED] = notes[KIND] = -1
    notes[SAME_FIRST] = notes[SAME_LAST] = 0
    return trial


def changes_only(space: Space, state: np.ndarray, first: int, last: int) -> None:
    """A move may say where it writes, which spares copying the rest."""
    notes = notes_of(space, state)
    notes[SAME_FIRST], notes[SAME_LAST] = first, len(space.low) - 1 - last


def rank_trial(space: Space, state: np.ndarray) -> None:
    notes = notes_of(space, state)
    measure(space, trial_of(space, state), notes)
    value, broken = space.sign * notes[TRIAL_VALUE], notes[TRIAL_VIOLATION]
    if not (value < math.inf and broken < WORST):
        value, broken = 0.0, WORST
    value = max(min(value, LARGEST), -LARGEST)
    notes[TRIAL_VALUE], notes[TRIAL_VIOLATION] = value, broken
    notes[TRIAL_COST] = 2 * LARGEST * (1 + WORST * broken) if broken else value


def judge(space: Space, state: np.ndarray) -> float:
    """The trial's cost change. Leaving an infeasible state is free, so that it banks nothing."""
    if space.asking:
        return math.inf
    rank_trial(space, state)
    notes = notes_of(space, state)
    before, after = notes[VIOLATION], notes[TRIAL_VIOLATION]
    change = notes[TRIAL_VALUE] - notes[VALUE]
    if space.softness and max(before, after) < WORST:
        # The weight rises while the chain is infeasible, so that it keeps crossing the boundary.
        weight = notes[WEIGHT] * (1 + space.softness if before else 1 - space.softness)
        notes[WEIGHT] = max(min(weight, WORST), 1 / WORST)
        change += product(weight, after - before)
    elif before or after:
        change = 0.0 if after <= before else math.inf
    if notes[MOVED] >= 0:
        state[2 * len(space.low) + int(notes[MOVED])] *= SHRINK
    if notes[KIND] >= 0:
        gain = GAINS + int(notes[KIND])
        notes[gain] = product(MEMORY, notes[gain]) + max(-change, 0.0)
    notes[CHANGE], notes[MADE] = change, notes[MADE] + 1
    return change


def propose(
    space: Space, state: np.ndarray, index: int, bits: Bits, style: Bits
) -> tuple[int, float]:
    mutate(space, state, fresh_trial(space, state), bits)
    return 0, judge(space, state)


def recall(
    space: Space, state: np.ndarray, index: int, bits: Bits, style: Bits
) -> tuple[int, float]:
    return 0, notes_of(space, state)[CHANGE]


def plan_mutation(
    space: Space, state: np.ndarray, plan: np.ndarray, key: Bits, style: Bits, allowed: float
) -> float:
    return propose(space, state, 0, key, style)[1]


def plan_splice(
    space: Space,
    state: np.ndarray,
    kin: np.ndarray,
    donor: int,
    plan: np.ndarray,
    key: Bits,
    allowed: float,
) -> float:
    splice(space, state, fresh_trial(space, state), kin, donor, plan, key)
    return judge(space, state)


def cost_after(space: Space, state: np.ndarray, cost: float, change: float) -> float:
    return notes_of(space, state)[TRIAL_COST]


def take_notes(space: Space, state: np.ndarray) -> None:
    notes = notes_of(space, state)
    notes[VALUE], notes[VIOLATION] = notes[TRIAL_VALUE], notes[TRIAL_VIOLATION]
    notes[COST] = notes[TRIAL_COST]
    if notes[MOVED] >= 0:
        state[2 * len(space.low) + int(notes[MOVED])] *= GROW


def apply(space: Space, state: np.ndarray, move: Any) -> None:
    solution, trial = solution_of(space, state), trial_of(space, state)
    notes = notes_of(space, state)
    for index in lanes(int64(notes[SAME_FIRST]), len(trial) - int64(notes[SAME_LAST])):
        solution[index] = trial[index]
    if is_first():
        take_notes(space, state)


def start_trials(
    team: int, space: Space, members: Members, seed: int, at_random: bool, width: int
) -> None:
    """Draw each member, unless it is given, and measure it."""
    count = len(space.low)
    for member in threads(team * width, min((team + 1) * width, len(members.costs))):
        state = members.states[member]
        trial, notes = fresh_trial(space, state), notes_of(space, state)
        if at_random:
            draw_start(space, trial, stream(seed, member, START))
        if not space.asking:
            rank_trial(space, state)
            take_notes(space, state)
            solution, best = solution_of(space, state), as_solution(members.best_states[member])
            for index in span(0, count):
                solution[index] = best[index] = trial[index]
                state[2 * count + index] = 0.1 * (space.high[index] - space.low[index])
            members.costs[member] = members.best_costs[member] = notes[COST]
            notes[WEIGHT] = 1.0
