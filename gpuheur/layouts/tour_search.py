"""The local search that tour algorithms share, as they see it from the host."""

from typing import TYPE_CHECKING

import numpy as np

from cuda_kernels.kicks import first_descent
from cuda_kernels.members import Members
from gpuheur.backends import DeviceArray
from gpuheur.problems import Problem, Tsp

if TYPE_CHECKING:
    from .tours import Tours

SEARCH_CANDIDATES = 10
MOST_CITIES_ON_GPUS = 1000
KICK_WORK = 60_000.0
"""Roughly the nanoseconds of one kick and its descent."""
CITIES_A_LAUNCH = 12_000


def searches_slowly_on_gpus(problem: Problem) -> bool:
    return isinstance(problem, Tsp) and problem.size > MOST_CITIES_ON_GPUS


class FirstDescent:
    """Takes each starting tour to a local optimum, a launch at a time."""

    def __init__(self, layout: "Tours", members: Members, desks: DeviceArray) -> None:
        self.layout, self.members, self.desks = layout, members, desks
        self.left, self.begun = layout.backend.zeros(len(desks), np.int64), False

    def __call__(self) -> bool:
        """Return False if there was nothing left to do."""
        layout, count = self.layout, len(self.desks)
        if self.begun and not layout.backend.download(self.left).any():
            return False
        arguments = self.desks, not self.begun, max(CITIES_A_LAUNCH // count, 32), self.left
        layout.backend.launch(
            layout.link(first_descent), count, layout.problem, self.members, *arguments
        )
        self.begun = True
        return True
