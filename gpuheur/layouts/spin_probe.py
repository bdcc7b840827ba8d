"""The cost changes that a spin model's moves make near its local minima."""

from functools import cached_property

import numpy as np

from cuda_kernels.spin_probe import probe
from cuda_kernels.spin_rows import Matrix
from gpuheur.backends import Backend, link

from .spin_model import SpinModel

SAMPLES = 2000
MOST_REPLICAS = 8
CHEAP_PAIRS = 0.3
"""Pairs of flips that cost under this share of single ones are a sign of penalty terms."""


class Probe:
    def __init__(self, model: SpinModel, host: Backend) -> None:
        self.model, self.host = model, host

    @cached_property
    def _changes(self) -> tuple[np.ndarray, np.ndarray]:
        model, size = self.model, len(self.model.biases)
        empty = np.empty((0, 0), np.int64), model.biases, np.empty(0, np.uint32)
        matrix = Matrix(model.starts, model.neighbours, model.weights, *empty, False)
        replicas = min(max(SAMPLES // size, 1), MOST_REPLICAS)
        singles, pairs = np.empty((2, replicas, min(size, SAMPLES)), np.int64)
        states = np.zeros((replicas, 2 * size), np.int64)
        self.host.launch(link(probe), 1, matrix, states, singles, pairs)
        self.host.clock.check()
        return singles.ravel(), pairs.ravel()

    def changes(self, exchanges: bool) -> np.ndarray:
        return np.concatenate(self._changes) if exchanges else self._changes[0]

    def favours_exchanges(self) -> bool:
        """Whether single flips meet barriers that pairs avoid, as under a one-hot constraint."""
        singles, pairs = self._changes
        uphill = singles > 0
        return bool(uphill.any() and (pairs[uphill] / singles[uphill]).mean() < CHEAP_PAIRS)
