"""What the driver, the readers and the writers need from any problem."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpuheur.result import stacked


class Problem(ABC):
    """A validated instance, scored exactly on the host. It never changes once built."""

    size: int
    """The number of variables, vertices, cities or nodes."""
    solution_dimensions: int = 1
    maximize: bool = False
    labels: Sequence[Hashable] | None = None
    """The input's own name for each index, if it had names."""
    defined_by: tuple[str, ...] = ()
    """The attributes whose numbers say which problem this is. Checkpoints store their digest."""
    probed = False
    """Those do not say it all, so a checkpoint also stores the values of a few solutions."""

    @abstractmethod
    def check(self, solution: ArrayLike) -> np.ndarray:
        """Return a solution in the form of `Result.solution`, or raise ValueError with why not."""

    def check_each(self, solutions: Iterable[Any]) -> np.ndarray:
        return stacked([self.check(solution) for solution in solutions])

    @abstractmethod
    def evaluate(self, solution: ArrayLike) -> int | float:
        """The solution's value in the problem's own sense; an exact int for integer costs."""

    @abstractmethod
    def any_solution(self) -> np.ndarray:
        """A valid solution that takes no search."""

    def labelled(self, solution: np.ndarray) -> Any:
        """The solution in the input's own labels, or None if it had none."""
        return None

    def is_feasible(self, solution: ArrayLike) -> bool:
        return True

    def violation(self, solution: ArrayLike) -> float:
        """0 if the solution is feasible. Of two that are not, the one with less is the better."""
        return 0.0 if self.is_feasible(solution) else 1.0

    def details(self, solution: np.ndarray) -> dict[str, Any]:
        """What else a result should say about its solution."""
        return {}
