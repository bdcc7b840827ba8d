"""Counting a swarm's clusters, and scoring them exactly."""

from typing import Any

import numpy as np

from .hypotheses import Space, copy_hypothesis, merit, parts, same, width
from .primitives import int64, is_first, lanes, shared_add, span, threads, warp_sum, warp_sync
from .random import draw

TRIES = 40
"""Of the hill climb, at each size of step."""


def count_clusters(
    team: int,
    space: Space,
    hypotheses: np.ndarray,
    active: np.ndarray,
    centres: np.ndarray,
    stretch: int,
    sizes: np.ndarray,
) -> None:
    """Each active agent counts for the first centre that it shares. A team has a row of sizes."""
    for agent in threads(team * stretch, min((team + 1) * stretch, len(active))):
        for centre in span(0, len(centres) if active[agent] else 0):
            if same(space, hypotheses[agent], centres[centre]):
                shared_add(sizes[team], centre, 1)
                break


def score_centres(
    team: int, problem: Any, space: Space, levels: np.ndarray, pairs: np.ndarray, scores: np.ndarray
) -> None:
    """Score pairs[team, 0]. In a continuous space it first climbs, with pairs[team, 1] as scratch.

    The climb has a stage for each of `levels`, with steps half as long as the last's.
    """
    best, trial = pairs[team, 0], pairs[team, 1]
    record, tries = 0, TRIES * width(space) // 2
    for stage in span(0, len(levels)):
        level = int64(levels[stage])
        for attempt in span(0, 1 + tries):
            if is_first():
                spread = 1.0 / (1 << stage) if attempt else 0.0
                copy_hypothesis(space, best, trial, spread, draw(stage, attempt))
            warp_sync()
            score = 0
            for part in lanes(0, parts(problem, level)):
                score += merit(problem, trial, level, part)
            score = warp_sum(score)
            if score >= record or not attempt:
                record = score
                for axis in lanes(0, len(best)):
                    best[axis] = trial[axis]
            warp_sync()
    if is_first():
        scores[team] = record
