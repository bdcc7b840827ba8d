"""The steps of a population of tours that only ever improve: by splices, or else by kicks."""

from typing import NamedTuple

import numpy as np

from .chains import NEVER
from .cities import Cities
from .edge_assembly import adopt_cycle, plan_cycle
from .kicks import kick, note_change
from .members import Members
from .primitives import int64, is_first, lanes, span, warp_min, warp_sync
from .random import draw, stream


class Round(NamedTuple):
    seed: int
    first_step: int
    steps: int
    kicks: int
    """For each member, in each step in which it takes no splice."""
    takers: np.ndarray
    """The members that work, a team each."""
    donors: np.ndarray
    """One for each taker, or none in a round of kicks alone."""


class Children(NamedTuple):
    """For each taker, its trial splices, and the chosen one with its cost change."""

    plans: np.ndarray
    chosen: np.ndarray
    changes: np.ndarray


def plan_children(
    team: int, cities: Cities, members: Members, work: Round, children: Children
) -> None:
    """Choose the child that gains most for each edge that it changes, which spares diversity."""
    member = work.takers[team]
    tour, donor = members.states[member], work.donors[team]
    key, count = stream(work.seed, member, work.first_step), children.plans.shape[1]
    best, best_merit, best_change = count, 0, 0
    for child in lanes(0, count):
        plan = children.plans[team, child]
        change = plan_cycle(cities, tour, members.states, donor, plan, draw(key, ~child), -1)
        if change != NEVER:
            merit = -int64(np.uint64(-change * 16) // np.uint64(plan[0])) - 1
            if merit < best_merit:
                best, best_merit, best_change = int64(child), merit, change
    least = warp_min(best_merit)
    chosen = warp_min(best if best_merit == least else count)
    change = warp_min(best_change if best == chosen else 0)
    if is_first():
        children.chosen[team], children.changes[team] = chosen, change


def improve_tours(
    team: int, cities: Cities, members: Members, work: Round, children: Children, desks: np.ndarray
) -> None:
    member = work.takers[team]
    tour = members.states[member]
    spliced = len(work.donors) > 0 and children.changes[team] < 0
    if spliced:
        adopt_cycle(cities, tour, children.plans[team, children.chosen[team]])
    warp_sync()
    if is_first():
        if spliced:
            note_change(members, member, children.changes[team], work.first_step + 1)
        for step in span(0, 0 if spliced else work.steps):
            key = stream(work.seed, member, work.first_step + step)
            for index in span(0, work.kicks):
                change = kick(cities, tour, desks[member], draw(key, index), 0)
                if change < 0:
                    note_change(members, member, change, work.first_step + step + 1)
