"""Stochastic diffusion search. Each team has a stretch of the agents, and each lane an agent."""

from typing import Any, NamedTuple

import numpy as np

from .hypotheses import Space, copy_hypothesis, draw_hypothesis, partial_test, same, scout
from .primitives import (
    atomic_add,
    atomic_min,
    int64,
    is_first_lane,
    overridable,
    span,
    team_sync,
    threads,
    warp_sum,
    warps,
)
from .random import Bits, below, draw, field, stream

NOBODY = 2**31 - 1
NO_CONTEXT, CONTEXT_FREE, CONTEXT_SENSITIVE = range(3)
ACTIVE, DRAWN = range(2)
"""The columns of a step's tally: the agents that passed their test, and those that drew afresh."""


class Swarm(NamedTuple):
    """Tables of two hold even and odd steps, so that a step reads a snapshot of the one before."""

    hypotheses: np.ndarray
    active: np.ndarray
    recruiters: np.ndarray
    """The lowest active agent that polled each agent, or NOBODY."""
    visited: np.ndarray
    """For each agent, a flag for each hypothesis; no columns if agents do not remember."""


class Rules(NamedTuple):
    passive: bool
    recruiting: bool
    recruiters_first: bool
    context: int
    tests: int
    passes: int
    scouts: int
    jitter: float
    has_prior: bool
    remembers: bool


def textbook_rules(rules: Rules) -> Rules:
    """Constants, which let the compiler drop every variant's code."""
    return Rules(True, False, False, NO_CONTEXT, 1, 1, 1, rules.jitter, False, False)


TEXTBOOK = textbook_rules(Rules(*[0] * 10))  # type: ignore[arg-type]


@overridable
def rules_in_force(rules: Rules) -> Rules:
    return rules


class Steps(NamedTuple):
    """The steps that a launch makes, a wave each."""

    seed: int
    first: int
    """In step 0 agents only draw, or keep what they were given, and test."""
    given: bool
    teams: int
    stretch: int
    """The agents of each team, in whole warps."""
    tallies: np.ndarray


class Turn(NamedTuple):
    """One step's view of the swarm."""

    before: np.ndarray
    after: np.ndarray
    was_active: np.ndarray
    active: np.ndarray
    recruiters: np.ndarray
    recruits: np.ndarray
    visited: np.ndarray


def diffuse(
    team: int, problem: Any, space: Space, swarm: Swarm, given: Rules, steps: Steps, wave: int
) -> None:
    """One step, for one stretch of agents."""
    count, rules, wave = swarm.active.shape[1], rules_in_force(given), wave + team // steps.teams
    first, step = team % steps.teams * steps.stretch, steps.first + wave
    last = min(first + steps.stretch, count)
    old, new, key = 1 - (step & 1), step & 1, stream(steps.seed, 0, step)
    turn = Turn(
        swarm.hypotheses[old],
        swarm.hypotheses[new],
        swarm.active[old],
        swarm.active[new],
        swarm.recruiters[old],
        swarm.recruiters[new],
        swarm.visited,
    )
    active = drawn = 0
    # Scouting is a warp's work, so it needs a round of its own between diffusing and testing.
    scouting = rules.scouts > 1
    for late in span(0, 1 + scouting):
        for agent in threads(first, last):
            bits = draw(key, agent)
            if not late:
                kept = _inherit(space, turn, rules, agent, bits) if step else steps.given
                if not kept:
                    drawn += 1
                    if not scouting:
                        _draw(space, turn, rules, agent, draw(bits, -2))
                turn.active[agent] = kept
            if late == scouting:
                other_half = bits >> np.uint64(32) | bits << np.uint64(32)
                active += _test(problem, space, turn, rules, agent, other_half)
        if late < scouting:
            team_sync()
            for agent in warps(first, last):
                if not turn.active[agent]:
                    hypothesis = turn.after[agent]
                    scout(problem, hypothesis, rules.scouts, draw(key, ~agent))
            team_sync()
    active, drawn = warp_sum(active), warp_sum(drawn)
    if is_first_lane():
        atomic_add(steps.tallies[wave], ACTIVE, active)
        atomic_add(steps.tallies[wave], DRAWN, drawn)


def _other(agent: int, count: int, bits: Bits) -> int:
    """A random agent but this one, unless it is alone."""
    other = below(bits, count - 1)
    return min(other + (other >= agent), count - 1)


def _inherit(space: Space, turn: Turn, rules: Rules, agent: int, bits: Bits) -> bool:
    """Keep the agent's hypothesis or copy another's. Return False if it needs a new one."""
    active, donor = turn.was_active[agent], NOBODY
    if rules.recruiting:
        donor, turn.recruiters[agent] = int64(turn.recruiters[agent]), NOBODY
    own = turn.before[agent]
    if active:
        donor, polled = agent, _other(agent, len(turn.active), bits)
        crowded = rules.context != NO_CONTEXT and turn.was_active[np.uint32(polled)]
        if (crowded and polled != agent) and (
            rules.context == CONTEXT_FREE or same(space, own, turn.before[np.uint32(polled)])
        ):
            return False
    else:
        if rules.passive and (donor == NOBODY or not rules.recruiters_first):
            polled = _other(agent, len(turn.active), bits)
            donor = polled if turn.was_active[np.uint32(polled)] else donor
        if donor == NOBODY:
            return False
    # Errors of many sizes let a cluster both spread and sharpen.
    spread = 0.0 if active else rules.jitter / (1 << field(bits, 40, 2))
    copy_hypothesis(space, turn.before[np.uint32(donor)], turn.after[agent], spread, bits)
    return True


def _draw(space: Space, turn: Turn, rules: Rules, agent: int, key: Bits) -> None:
    hypothesis = turn.after[agent]
    draw_hypothesis(space, rules.has_prior, hypothesis, key)
    if rules.remembers:
        visited, left = turn.visited[agent], 0
        for place in span(0, len(visited)):
            left += not visited[place]
        wanted = below(key, left)
        for place in span(0, len(visited)):
            if not left:  # It has been everywhere, so it starts again.
                visited[place] = False
            elif not visited[place]:
                hypothesis[0], wanted = float(place) if wanted == 0 else hypothesis[0], wanted - 1


def _test(problem: Any, space: Space, turn: Turn, rules: Rules, agent: int, key: Bits) -> int:
    """Test the agent's hypothesis. If it passes, the agent may offer it to another."""
    hypothesis, passed = turn.after[agent], 0
    for test in span(0, rules.tests):
        passed += partial_test(problem, hypothesis, draw(key, test) if test else key)
    turn.active[agent] = active = passed >= rules.passes
    if rules.remembers:
        turn.visited[agent, int64(hypothesis[0])] = True
    if rules.recruiting and active:
        atomic_min(turn.recruits, _other(agent, len(turn.active), draw(key, -1)), agent)
    return int64(active)
