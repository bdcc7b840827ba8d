"""Checks on the numbers that users give to `solve` and to algorithms."""

import math
import numbers
from collections.abc import Collection
from typing import Any


def whole(name: str, value: Any, least: int = 0, most: int = 2**63 - 1) -> Any:
    """An int in range, also from 1e4 or a NumPy integer. None stays None."""
    if value is None:
        return None
    if not (_is_number(value) and least <= value <= most and value == int(value)):
        limit = f"of at least {least}" if most == 2**63 - 1 else f"from {least} to {most}"
        raise ValueError(f"{name} must be a whole number {limit}, not {value!r}")
    return int(value)


def real(name: str, value: Any, least: float = 0.0, most: float = math.inf) -> Any:
    """A float in range, never NaN. None stays None."""
    if value is None:
        return None
    if not (_is_number(value) and least <= value <= most):
        limit = f" of at least {least:g}" if most == math.inf else f" from {least:g} to {most:g}"
        raise ValueError(f"{name} must be a number{limit * (least > -math.inf)}, not {value!r}")
    return float(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        raise ValueError(f"{name} must be {' or '.join(choices)}, not {value!r}")


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)
