"""The names that get their meaning when a kernel is linked for a target.

A kernel is a function whose first argument is the index of a *team*. On a GPU a team is a block of
warps of 32 lanes, and every thread runs the kernel. On the CPU it is one thread, which runs each
loop whole. Code outside the loops below runs on every thread alike, so it may read and compute,
but writes to memory only under `is_first()`.

The loops count up from a start that is not negative, and end below 2**31.

A *lane value* holds one number for each of the 32 lanes: a SIMD vector on the CPU, a local on a
GPU. It takes + - * & | ^ and comparisons, with a scalar or a lane value of its own type. Results
must fit that type, except in `add_where`, which wraps.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

LANES = 32

int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Widens any integer to the type of `int` in kernels. Mixing in uint64 would make a float."""

Lanes = Any
Function = TypeVar("Function", bound=Callable[..., Any])


def linked(stub: Function) -> Function:
    """Mark a stub that the link step replaces with whatever is bound to its name."""
    stub.is_stub = True  # type: ignore[attr-defined]
    return stub


def overridable(default: Function) -> Function:
    """Like `linked`, for a function that stands unless something is bound to its name."""
    default.is_default = True  # type: ignore[attr-defined]
    return linked(default)


def inlined(function: Function) -> Function:
    """Mark a helper that returns part of an array, which numba allows only once it is inlined."""
    function.inline = "always"  # type: ignore[attr-defined]
    return function


# Sharing work


@linked
def span(start: Any, stop: Any) -> range:
    """A range that each thread runs whole. It is much cheaper than `range`."""


@linked
def warps(start: Any, stop: Any) -> range:
    """A range whose items are dealt out to the team's warps."""


@linked
def lanes(start: Any, stop: Any) -> range:
    """A range whose items are dealt out to a warp's lanes."""


@linked
def threads(start: Any, stop: Any) -> range:
    """A range whose items are dealt out to all the team's threads."""


@linked
def is_first() -> bool:
    """True for one thread of the team."""


@linked
def is_first_warp() -> bool:
    """True for one warp of the team."""


@linked
def is_first_lane() -> bool:
    """True for one lane of each warp."""


@linked
def team_sync() -> None:
    """Wait for the whole team; its earlier reads and writes are then complete."""


@linked
def warp_sync() -> None:
    """Wait for the whole warp; its earlier reads and writes are then complete."""


@linked
def warp_min(value: Any) -> Any:
    """The least of what each lane found in a loop over `lanes`."""


@linked
def warp_sum(value: Any) -> Any:
    """The sum of the integers that each lane gathered in a loop over `lanes`."""


@linked
def atomic_add(array: np.ndarray, index: Any, value: Any) -> Any:
    """Add to an integer that any team may be adding to; return what it held."""


@linked
def atomic_min(array: np.ndarray, index: Any, value: Any) -> Any:
    """Lower an integer that any team may be lowering; return what it held."""


@linked
def shared_add(array: np.ndarray, index: Any, value: Any) -> Any:
    """Like `atomic_add`, for memory that only this team touches; on the CPU that costs nothing."""


@linked
def shared_min(array: np.ndarray, index: Any, value: Any) -> Any:
    """Lower an integer that the team's other threads may be lowering; return what it held."""


# Lane values


@linked
def splat(value: Any) -> Lanes:
    """The same number, of the same type, in every lane."""


@linked
def load(array: np.ndarray, start: Any) -> Lanes:
    """Lane i reads array[start + i]."""


@linked
def store(array: np.ndarray, start: Any, value: Lanes) -> None:
    """Lane i writes array[start + i]."""


@linked
def cast(value: Lanes, kind: Any) -> Lanes:
    """A lane value converted to a NumPy scalar type."""


@linked
def where(condition: Lanes, yes: Lanes, no: Lanes) -> Lanes:
    """Choose lane by lane; `no` may be a scalar."""


@linked
def add_where(total: Lanes, mask: Lanes, amount: Any) -> Lanes:
    """Add `amount` in the lanes where `mask` is -1, and not where it is 0, in total's type."""


@linked
def ballot(condition: Lanes) -> int:
    """Bit i says whether the condition holds in lane i."""


@linked
def own_lanes(condition: Lanes) -> int:
    """The bits of `ballot` whose lanes this thread runs: a way into scalar code for those lanes."""


@linked
def team_sum(value: Lanes) -> Lanes:
    """Lane by lane, the int64 sum over the team's warps. Includes a `team_sync`."""


# Arithmetic


@linked
def product(a: float, b: float) -> float:
    """a * b in float64, never fused with a later addition, so that all targets round alike."""


@linked
def lowest_bit(bits: int) -> int:
    """The index of the lowest bit that is set, among the low 32. There must be one."""
