"""Spaces of hypotheses, and what stochastic diffusion needs from a problem.

A hypothesis is a row of float64 coordinates. In a discrete space it is one whole number.
"""

from typing import Any, NamedTuple

import numpy as np

from .primitives import int64, linked, overridable, product, span
from .random import Bits, draw, field, uniform


class Space(NamedTuple):
    """Each array but the last has an entry for each coordinate."""

    low: np.ndarray
    extent: np.ndarray
    radius: np.ndarray
    """Two hypotheses this near are the same."""
    period: np.ndarray
    """0, or the extent of a coordinate that goes round."""
    cells: np.ndarray
    """Into how many equal cells the prior divides it."""
    prior: np.ndarray
    """Running sums of the cells' integer weights. Empty for a uniform prior."""


@linked
def width(space: Space) -> int:
    """The number of coordinates, or 0 in a discrete space."""


@linked
def partial_test(problem: Any, hypothesis: np.ndarray, key: Bits) -> bool:
    """One test, chosen by the key."""


@linked
def parts(problem: Any, level: int) -> int:
    """How many terms a hypothesis's score has. Level 0 is exact, and higher ones are smoother."""


@linked
def merit(problem: Any, hypothesis: np.ndarray, level: int, part: int) -> int:
    """One term of the score."""


@overridable
def scout(problem: Any, hypothesis: np.ndarray, count: int, key: Bits) -> None:
    """A warp's work: write the most promising of a random `count` neighbouring hypotheses."""


def discrete(space: Space) -> int:
    return 0


def continuous(space: Space) -> int:
    return len(space.low)


def draw_hypothesis(space: Space, has_prior: bool, hypothesis: np.ndarray, key: Bits) -> None:
    cell = _cell(space.prior, draw(key, -1)) if has_prior else 0
    for axis in span(0, max(width(space), 1)):
        share = uniform(draw(key, axis))
        if has_prior:
            share = (cell % space.cells[axis] + share) / space.cells[axis]
            cell //= space.cells[axis]
        offset = product(share, space.extent[axis])
        whole = min(float(int64(offset)), space.extent[axis] - 1)
        hypothesis[axis] = space.low[axis] + offset if width(space) else whole


def _cell(sums: np.ndarray, bits: Bits) -> int:
    point, low, high = field(bits, 0, 62) % sums[len(sums) - 1], 0, len(sums) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if sums[middle] > point else (middle + 1, high)
    return low


def copy_hypothesis(
    space: Space, source: np.ndarray, target: np.ndarray, spread: float, key: Bits
) -> None:
    """In a continuous space, each coordinate moves by up to `spread` times its radius."""
    target[0] = source[0]
    for axis in span(0, width(space)):
        step = product(uniform(draw(key, axis)) - 0.5, 2 * spread * space.radius[axis])
        value, low, high = (
            source[axis] + step,
            space.low[axis],
            space.low[axis] + space.extent[axis],
        )
        value += space.period[axis] if value < low else -space.period[axis] if value > high else 0.0
        target[axis] = min(max(value, low), high)


def same(space: Space, one: np.ndarray, other: np.ndarray) -> bool:
    for axis in span(0, width(space)):
        gap = abs(one[axis] - other[axis])
        if min(gap, abs(space.period[axis] - gap)) > space.radius[axis]:
            return False
    return width(space) > 0 or one[0] == other[0]
