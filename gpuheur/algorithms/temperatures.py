"""Default temperatures, from the cost changes that a chain meets near a good solution."""

import numpy as np

HOT = 0.25
COLD = 0.125


def temperature_range(changes: np.ndarray) -> tuple[float, float]:
    """From where a good solution melts to where even its cheap moves freeze.

    Both ends are multiples of robust statistics of the uphill changes, so neither the scale of the
    costs nor a few huge or tiny ones move them.
    """
    uphill = changes[changes > 0].astype(np.float64)
    if not uphill.size:
        return HOT, COLD
    low, high = np.quantile(uphill, [0.1, 0.9], method="inverted_cdf")
    return HOT * float(np.minimum(uphill, high).mean()), COLD * float(low)
