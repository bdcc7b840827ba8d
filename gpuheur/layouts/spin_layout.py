"""What both layouts of spins share."""

import math

import numpy as np

from gpuheur.backends import Backend

from .base import Layout
from .spin_model import SpinModel
from .spin_probe import Probe


class SpinLayout(Layout):
    melting, freezing = 0.3, 0.16

    def __init__(self, model: SpinModel, probe: Probe, backend: Backend) -> None:
        self.model, self.probe, self.backend, self.unit = model, probe, backend, model.unit
        self.size = len(model.biases)
        self.cost_range = int(model.field_bounds.sum())
        self.log_states = self.size * math.log(2)
        self.enough_sweeps = 50 * self.size

    def sample_changes(self) -> np.ndarray:
        return self.probe.changes(self.exchanges)
