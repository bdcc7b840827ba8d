"""Cutting a run into launches, so that limits hold and a schedule ends with the budget."""

import math

import numpy as np

from .clock import Clock

LAUNCH_SECONDS = 0.04
SHORTEST_LAUNCH = 0.004
"""Early launches are short, so that a target that is met quickly is seen quickly."""
LEAST_LAUNCHES = 25
"""Under a time limit, so that a misjudged launch is a small part of it."""
MOST_TICKS_A_LAUNCH = 1 << 18
LEAD = 0.02
"""Given both limits, the schedule follows the steps until the clock is this far ahead of them."""
CAUTION = 4
"""Until a launch has been timed, a tick may take this many times the estimate."""
TARGET_CHECK_WORK = 2e7
"""In core-nanoseconds."""


def shares_of_ticks(first: int, count: int, ticks: int) -> np.ndarray:
    return (first + np.arange(count)) / (ticks - 1) if ticks > 1 else np.ones(1)


class Budget:
    def __init__(
        self, clock: Clock, ticks: int | None, tick_work: float, reserve: float, scale: float = 1
    ) -> None:
        """`reserve` is the share of a time limit that is kept for what follows the search, and
        `scale` how many times longer than usual launches should be."""
        self._scale, self._tick_work = scale, tick_work
        self._limit = clock.limit * (1 - reserve)
        self.clock, self.ticks, self.tick = clock, ticks, 0
        self.share = 0.0
        self._begun = self._due = 0.0
        self._tick_seconds, self._last_count = CAUTION * 1e-9 * tick_work, math.inf
        self._launched_at = 0.0

    def position(self) -> tuple[int, float, float, float]:
        return self.tick, self.share, self._begun, self.clock.seconds

    def resume(self, tick: int, share: float, begun: float, seconds: float) -> None:
        """Set-up was paid for the first time, and is not charged again."""
        self.tick, self.share, self._begun = tick, share, begun
        self.clock.set(seconds)

    def target_stride(self) -> int:
        """Without a clock, a target is checked only every so many ticks, so that a run repeats."""
        if self.clock.limit < math.inf or self.ticks is None:
            return 0
        by_work = TARGET_CHECK_WORK * self._scale / self._tick_work
        return int(max(1, min(max(by_work, self.ticks / 1000), self.ticks / 20)))

    def spent(self) -> str | None:
        """The limit that has been met, if one has."""
        if self.ticks is not None and self.tick >= self.ticks:
            return "steps"
        if self.clock.seconds >= self._limit or self.share >= 1:
            return "time_limit"
        return None

    def plan(self, stop_at: float = math.inf) -> np.ndarray:
        """The share of the budget at each tick of the next launch, which ends by tick `stop_at`."""
        now = self.clock.seconds
        self._begun = self._begun if self.tick else now
        span = max(self._limit - self._begun, 1e-9)
        usual = min(LAUNCH_SECONDS, max(now / 10, SHORTEST_LAUNCH))
        seconds = min(usual * self._scale, span / LEAST_LAUNCHES)
        wanted = min(seconds / self._tick_seconds, 8 * self._last_count, MOST_TICKS_A_LAUNCH)
        allowed = min(stop_at, math.inf if self.ticks is None else self.ticks) - self.tick
        possible = (self._limit - now) / self._tick_seconds
        count = int(max(1, min(wanted, allowed, possible)))
        offsets = np.arange(count)
        shares = (now - self._begun + offsets * self._tick_seconds) / span
        if self.ticks is not None:
            by_ticks = shares_of_ticks(self.tick, count, self.ticks)
            shares = np.maximum(by_ticks, (shares - LEAD) / (1 - LEAD))
        self._due = max(float(shares[-1]), self.share)
        if possible * (CAUTION if self._last_count == math.inf else 1) < count + 1:
            shares[-1] = 1.0
        self._launched_at = now
        return np.clip(shares, self.share, 1.0)

    def record(self, shares: np.ndarray) -> None:
        """Call after the launch, and the host's work on it."""
        self.tick += len(shares)
        self.share, self._last_count = float(shares[-1]), len(shares)
        self._tick_seconds = max(self.clock.seconds - self._launched_at, 1e-6) / len(shares)
        left = self._limit - self.clock.seconds
        if self.share == 1 > self._due and left > max(self._limit / 10, 2 * self._tick_seconds):
            self.share = self._due  # It looked like the last launch, but was far quicker.
