"""A run's own time, which stands still while kernels compile."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

GRACE = 0.04
"""Seconds by which set-up may pass a limit, so that a tiny limit still gets a real search."""


class OutOfTime(Exception):
    """Set-up has used the whole time limit."""


class Clock:
    def __init__(self, limit: float | None = None) -> None:
        self.limit = math.inf if limit is None else limit
        self.compile_seconds = self._taken = 0.0
        self.paused = False
        self._start = perf_counter()

    @property
    def seconds(self) -> float:
        return perf_counter() - self._start - self.compile_seconds

    @property
    def left(self) -> float:
        return self.limit - self.seconds

    def set(self, seconds: float) -> None:
        """For a run that began elsewhere."""
        self._start += self.seconds - seconds

    def take_compile_time(self, other: "Clock") -> None:
        """Stand still for as long as the other has since this was last called."""
        self.compile_seconds += other.compile_seconds - other._taken
        other._taken = other.compile_seconds

    def check(self) -> None:
        """Call between the stages of a set-up that may be slow."""
        if self.left < -GRACE:
            raise OutOfTime

    @contextmanager
    def compiling(self) -> Iterator[None]:
        start, self.paused = perf_counter(), True
        try:
            yield
        finally:
            self.compile_seconds += perf_counter() - start
            self.paused = False
