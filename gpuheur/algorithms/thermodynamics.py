"""Free energy, entropy and the number of optima, from independent annealed populations."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Level(NamedTuple):
    """What each population showed at one temperature, in the device's units."""

    beta: float
    log_z: np.ndarray
    """ln Z less its value at infinite temperature, with costs measured from `origin`."""
    mean_costs: np.ndarray
    """From `origin` too."""
    origin: float
    """The least cost of any member."""
    at_origin: np.ndarray
    """The share of the members that have it."""


def summarise(levels: list[Level], log_states: float, unit: float, offset: float) -> dict[str, Any]:
    """Estimates at each level, where a cost c on the device is an energy of offset + unit * c.

    Each population's Z is unbiased, so the populations are weighted by it. Errors are jackknife
    estimates over the populations.
    """
    betas = np.array([level.beta for level in levels]) / unit
    origins = offset + unit * np.array([float(level.origin) for level in levels])
    log_z = log_states + np.array([level.log_z for level in levels])
    excess = unit * np.array([level.mean_costs for level in levels])

    def estimates(kept: np.ndarray) -> np.ndarray:
        shifted, weights = _pool(log_z[:, kept])
        mean = (weights * excess[:, kept]).sum(axis=1)
        log_partition = shifted - betas * origins
        return np.array(
            [log_partition, origins + mean, -log_partition / betas, shifted + betas * mean]
        )

    values, errors = _jackknife(estimates, log_z.shape[1])
    report: dict[str, Any] = {"temperatures": 1 / betas}
    for row, name in enumerate(["log_partition", "mean_energy", "free_energy", "entropy"]):
        report[name], report[f"{name}_error"] = values[row], errors[row]

    # Z times the chance of the least energy, where that is the origin, counts the states there.
    last = min(range(len(levels)), key=lambda index: (levels[index].origin, -index))

    def count(kept: np.ndarray) -> np.ndarray:
        shifted, weights = _pool(log_z[last, kept][None])
        return shifted + np.log(weights @ levels[last].at_origin[kept])

    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        (log_optima,), (error,) = _jackknife(count, log_z.shape[1])
        optima = float(np.exp(log_optima))
    error = np.inf if np.isnan(error) else float(error)
    return report | {"optima": optima, "log_optima": float(log_optima), "log_optima_error": error}


def _pool(log_z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the logarithm of the mean Z, and each population's share of the total."""
    top = log_z.max(axis=1, keepdims=True)
    z = np.exp(log_z - top)
    return top[:, 0] + np.log(z.mean(axis=1)), z / z.sum(axis=1, keepdims=True)


def _jackknife(estimate: Callable[[np.ndarray], np.ndarray], count: int) -> tuple[Any, Any]:
    everyone = np.arange(count)
    value = estimate(everyone)
    if count == 1:
        return value, np.full_like(value, np.inf)
    others = np.array([estimate(everyone[everyone != left_out]) for left_out in everyone])
    return value, others.std(axis=0) * np.sqrt(count - 1)
