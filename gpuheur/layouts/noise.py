"""The tables that stand in for -log u, since targets differ in the last bit of `log`."""

from functools import cache

import numpy as np

from cuda_kernels.primitives import LANES
from cuda_kernels.random import NOISE_BITS, mix

SIZE = 1 << NOISE_BITS
SKIPPED = SIZE // 64
"""Entries that refuse any move. Without them a Metropolis sweep in fixed order could cycle for ever
among states of equal cost; skipping a proposal at random keeps detailed balance."""
RULES = ("metropolis", "gibbs")


@cache
def noise_table(rule: str = "metropolis") -> np.ndarray:
    """Evenly spaced quantiles in a fixed random order, wrapped for lanes, and then their median.

    A change d is below T times an entry with probability exp(-d/T), or for Gibbs 1/(1 + exp(d/T)).
    """
    skipped = SKIPPED if rule == "metropolis" else 0
    u = (np.arange(SIZE - skipped) + 0.5) / (SIZE - skipped)
    quantiles = -np.log(u if rule == "metropolis" else u / (1 - u))
    values = np.concatenate([quantiles, np.full(skipped, -np.inf)]).astype(np.float32)
    counters = np.arange(1, SIZE + 1, dtype=np.uint64)
    shuffled = values[np.argsort(mix(counters))]  # type: ignore[arg-type]
    return np.concatenate([shuffled, shuffled[:LANES], values[SIZE // 2 - 1 : SIZE // 2]])
