"""Cutting a run into launches, so that limits hold and a schedule ends with the budget."""

import math

import numpy as np

from .clock import Clock

LAUNCH_SECONDS = 0.04
LEAST_LAUNCHES = 25
"""Under a time limit, so that a misjudged launch is a small part of it."""
MOST_STEPS_A_LAUNCH = 1 << 18
LEAD = 0.02
"""Given both limits, the schedule follows the steps until the clock is this far ahead of them."""


class Budget:
    def __init__(self, clock: Clock, steps: int | None, step_work: float) -> None:
        self.clock, self.steps, self.step = clock, steps, 0
        self.share = 0.0
        self._begun = clock.seconds
        # A cautious guess, until a launch has been timed.
        self._step_seconds, self._last_count = 4e-9 * step_work, math.inf
        self._launched_at = 0.0

    def spent(self) -> str | None:
        """The limit that has been met, if one has."""
        if self.steps is not None and self.step >= self.steps:
            return "steps"
        if self.clock.left <= 0 or self.share >= 1:
            return "time_limit"
        return None

    def plan(self, stop_at: float = math.inf) -> np.ndarray:
        """The share of the budget at each step of the next launch, which ends by step `stop_at`."""
        now, span = self.clock.seconds, self.clock.limit - self._begun
        seconds = min(LAUNCH_SECONDS, span / LEAST_LAUNCHES)
        wanted = min(seconds / self._step_seconds, 8 * self._last_count, MOST_STEPS_A_LAUNCH)
        allowed = min(stop_at, math.inf if self.steps is None else self.steps) - self.step
        possible = (self.clock.limit - now) / self._step_seconds
        count = int(max(1, min(wanted, allowed, possible)))
        offsets = np.arange(count)
        shares = (now - self._begun + offsets * self._step_seconds) / span
        if self.steps is not None:
            by_steps = (self.step + offsets) / (self.steps - 1) if self.steps > 1 else np.ones(1)
            shares = np.maximum(by_steps, (shares - LEAD) / (1 - LEAD))
        if possible < count + 1:
            shares[-1] = 1.0
        self._launched_at = now
        return np.clip(shares, self.share, 1.0)

    def record(self, shares: np.ndarray) -> None:
        """Call after the launch, and the host's work on it."""
        self.step += len(shares)
        self.share, self._last_count = float(shares[-1]), len(shares)
        self._step_seconds = max(self.clock.seconds - self._launched_at, 1e-6) / len(shares)
