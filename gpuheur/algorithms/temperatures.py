"""Default temperatures, from the cost changes that a chain meets near a good solution."""

import numpy as np

from gpuheur.layouts import Layout


def temperature_range(layout: Layout) -> tuple[float, float]:
    """From where a good solution melts to where its cheap moves freeze, in the problem's units.

    Both ends are multiples of robust statistics of the uphill changes, so they follow the scale of
    the costs, and a few huge or tiny ones do not move them.
    """
    changes = layout.sample_changes()
    uphill = changes[changes > 0].astype(np.float64) if (changes > 0).any() else np.ones(1)
    small, large = np.quantile(uphill, [0.1, 0.9], method="inverted_cdf")
    typical = np.minimum(uphill, large).mean()
    return float(layout.melting * typical) * layout.unit, float(
        layout.freezing * small
    ) * layout.unit
