"""The thresholds and energy bank of genetic annealing, in fixed point.

A member's *slack* is its threshold less its cost, so it is never negative and stays small.
"""

from typing import Any, NamedTuple

import numpy as np

from .primitives import int64, overridable

COOLING_BITS = 32


class Thresholds(NamedTuple):
    slacks: np.ndarray
    banks: np.ndarray
    """One for each population. Between passes it holds what the last division left over."""
    fraction_bits: int
    """A cost of 1 is 2**fraction_bits here. It is negative only for costs near 64 bits."""


@overridable
def allowance(thresholds: Thresholds, slack: Any) -> int:
    """The largest cost change that keeps a member at or under its threshold."""
    bits = thresholds.fraction_bits
    return int64(slack) >> bits if bits >= 0 else int64(slack) << -bits


@overridable
def deposit(thresholds: Thresholds, slack: Any, change: Any) -> int:
    """What an accepted change puts in the bank: the threshold less the new cost."""
    bits = thresholds.fraction_bits
    return int64(slack) + (-change << bits if bits >= 0 else -change >> -bits)


@overridable
def share_out(banked: int, left_over: int, cooling: Any, count: int) -> tuple[int, int]:
    """How far every threshold rises, and what is left over. `cooling` is C * 2**COOLING_BITS."""
    low = np.uint64(np.uint32(banked)) * np.uint64(cooling) >> np.uint64(COOLING_BITS)
    kept = np.uint64((banked >> COOLING_BITS) * int64(cooling) + int64(low) + left_over)
    rise = int64(kept // np.uint64(count))
    return rise, int64(kept) - rise * count


FLOAT_THRESHOLDS: dict[str, Any] = {
    "allowance": lambda thresholds, slack: slack,
    "deposit": lambda thresholds, slack, change: slack - change,
    "share_out": lambda banked, left_over, cooling, count: (
        banked * (cooling / 2.0**COOLING_BITS) / count,
        0.0,
    ),
}
"""The same three for float costs, which need no fixed point."""
