"""The host's side of thresholds and the energy bank."""

import numpy as np

from cuda_kernels.thresholds import COOLING_BITS, Thresholds
from gpuheur.layouts import Layout

MOST_FRACTION_BITS = 40
THRESHOLD_STATE = "thresholds.slacks", "thresholds.banks"
COOLING_STATE = "cooling.share", "cooling.latest"


def start_thresholds(layout: Layout, population: int, group: int) -> Thresholds:
    """With as many bits of fraction as leave room for all the heat that a population can hold."""
    bits, groups = 0, -(-population // group)
    if layout.cost_type is np.int64:
        bits = min(61 - (layout.cost_range * group + 1).bit_length(), MOST_FRACTION_BITS)
    slacks, banks = (layout.backend.zeros(n, layout.cost_type) for n in (population, groups))
    return Thresholds(slacks, banks, bits)


class Cooling:
    """The constant C for each tick: the given one, or one that spends `heat` over the budget."""

    def __init__(self, constant: float | None, heat: float, ticks: int | None) -> None:
        self.heat, self.share = heat, 0.0
        self.constant = constant
        if constant is None and ticks is not None:
            self.constant = float(np.exp(-heat / max(ticks, 1)))
        self.latest = self.constant

    def fixed_point(self, shares: np.ndarray) -> np.ndarray:
        if self.constant is None:  # Under a clock, C follows the pace of the ticks.
            self.latest = float(np.exp(-self.heat * max(shares[-1] - self.share, 0) / len(shares)))
            self.share = shares[-1]
        return np.full(len(shares), round((self.latest or 0) * 2**COOLING_BITS), np.int64)
