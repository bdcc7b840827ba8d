"""When to save a run's state: often, but for little of its time."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

SHARE = 1 / 100
SHORTEST, LONGEST = 0.25, 30.0
"""Seconds between saves, if they are cheap. In between, a tenth of the time since the start."""
BYTES_A_SECOND = 4e8
"""A guess, until a save has been timed."""


class Pacing:
    def __init__(self) -> None:
        self._begun = self._last = perf_counter()
        self._cost: float | None = None

    def due(self, size: int) -> bool:
        now, cost = perf_counter(), self._cost or 0.005 + size / BYTES_A_SECOND
        wanted = min(max((now - self._begun) / 10, SHORTEST), LONGEST)
        return now - self._last >= max(wanted, cost / SHARE)

    @contextmanager
    def saving(self) -> Iterator[None]:
        start = perf_counter()
        try:
            yield
        finally:
            self._last = perf_counter()
            self._cost = self._last - start
