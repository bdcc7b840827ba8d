"""What every annealing kernel is given, whatever the problem."""

from typing import NamedTuple

import numpy as np


class Members(NamedTuple):
    """A population. Each problem has its own form of `states`; costs are int64 or float64."""

    states: np.ndarray
    costs: np.ndarray
    best_states: np.ndarray
    best_costs: np.ndarray
    best_steps: np.ndarray
    """How many steps had been made when each best cost was first seen."""


class Sweeps(NamedTuple):
    """The steps that one launch makes."""

    seed: int
    first_step: int
    temperatures: np.ndarray
    """One a step, in the units of the costs: float32 for integer costs, and otherwise float64."""
    noise: np.ndarray
    """-log u for uniform u: a cost change is accepted if it is at most temperature * noise."""
    keep_best: bool
