"""Cooling schedules: the temperature of each step."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from gpuheur.validation import real

if TYPE_CHECKING:
    from .simulated_annealing import SimulatedAnnealing

LOG_SPAN = 1000.0


def _geometric(hot: float, cold: float, shares: np.ndarray) -> np.ndarray:
    return hot ** (1 - shares) * cold**shares


def _linear(hot: float, cold: float, shares: np.ndarray) -> np.ndarray:
    return hot * (1 - shares) + cold * shares


def _reciprocal(hot: float, cold: float, shares: np.ndarray) -> np.ndarray:
    """1/T grows evenly."""
    with np.errstate(divide="ignore"):
        return 1 / ((1 - shares) / hot + shares / cold)


def _logarithmic(hot: float, cold: float, shares: np.ndarray) -> np.ndarray:
    """1/T grows with the logarithm of time."""
    return _reciprocal(hot, cold, np.log1p(LOG_SPAN * shares) / np.log1p(LOG_SPAN))


def _constant(hot: float, cold: float, shares: np.ndarray) -> np.ndarray:
    return np.full(len(shares), hot)


SHAPES: dict[str, Callable[[float, float, np.ndarray], np.ndarray]] = {
    "geometric": _geometric,
    "linear": _linear,
    "reciprocal": _reciprocal,
    "logarithmic": _logarithmic,
    "constant": _constant,
}


class Schedule:
    """The temperatures of one run, whose steps must be asked for in order."""

    def __init__(self, settings: "SimulatedAnnealing") -> None:
        self.settings = settings
        self.held = settings.temperature or 0.0

    def temperatures(self, first_step: int, shares: np.ndarray) -> np.ndarray:
        settings = self.settings
        levels, places = np.divmod(first_step + np.arange(len(shares)), settings.hold)
        # Each step takes the temperature of its level's first step, which may be in an earlier
        # launch.
        begins = places == 0
        new = self._begin(levels[begins], shares[begins])
        held = np.concatenate([[self.held], new])[np.cumsum(begins)]
        self.held = held[-1]
        return np.where(shares > 1 - (settings.quench or 0), 0.0, held)

    def _begin(self, levels: np.ndarray, shares: np.ndarray) -> np.ndarray:
        settings, shape = self.settings, self.settings.schedule
        hot, cold = settings.temperature or 0.0, settings.final_temperature or 0.0
        if callable(shape):
            values, value = [], float(self.held)
            for level in levels:
                value = real("the schedule's temperature", shape(value)) if level else hot
                values.append(value)
            return np.array(values)
        if not isinstance(shape, str):
            slots = np.minimum((shares * len(shape)).astype(np.int64), len(shape) - 1)
            return np.array([shape[slot] for slot in slots.tolist()])
        if settings.cooling is not None:
            return np.maximum(hot * settings.cooling**levels, cold)
        return SHAPES[shape](hot, cold, shares) if hot else np.zeros(len(shares))
