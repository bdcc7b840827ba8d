"""Default temperatures, from the cost changes that a chain meets near a good solution."""

import numpy as np

from gpuheur.layouts import Layout

OUTLIER = 10
LEAST_RATIO = 3.4
"""Where all moves cost about the same, so many of them must freeze that the end is colder."""


def temperature_range(layout: Layout) -> tuple[float, float]:
    """From where a good solution melts to where its cheap moves freeze, in the problem's units.

    Both ends are multiples of robust statistics of the uphill changes, so they follow the scale of
    the costs, and a few huge or tiny ones do not move them.
    """
    changes = layout.sample_changes()
    uphill = changes[changes > 0].astype(np.float64) if (changes > 0).any() else np.ones(1)
    uphill.sort()
    small, large = uphill[(len(uphill) - 1) // 10], uphill[(9 * len(uphill) - 1) // 10]
    typical = np.minimum(uphill, large).mean()
    # The root mean square heeds a graph's hubs, which settle its large-scale structure early.
    hot = layout.melting * np.sqrt(np.square(np.minimum(uphill, OUTLIER * typical)).mean())
    cold = min(layout.freezing * small, layout.melting * typical / LEAST_RATIO)
    return float(hot) * layout.unit, float(cold) * layout.unit
