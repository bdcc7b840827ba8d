"""Problems whose score is a sum of cheap partial tests, over a space of hypotheses."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from gpuheur.problems.base import Problem
from gpuheur.problems.inputs import as_numbers, require_finite
from gpuheur.problems.objectives import call, require_function
from gpuheur.validation import whole

MOST_HYPOTHESES = 2**48
RESOLUTION = 0.02


class Hypotheses(Problem):
    """A solution is a whole number below `size`, or else `size` coordinates within `bounds`."""

    maximize = True
    bounds: np.ndarray | None = None
    """Each coordinate's least and greatest value. None in a discrete space."""
    radius: np.ndarray
    """Two continuous hypotheses this near in each coordinate are in the same cluster."""

    @property
    def solution_dimensions(self) -> int:  # type: ignore[override]
        return int(self.bounds is not None)

    def check(self, solution: Any) -> Any:
        checked = self.check_each([solution])[0]
        return checked if checked.ndim else int(checked)

    def check_each(self, solutions: Iterable[Any]) -> np.ndarray:
        rows = as_numbers(solutions, "a hypothesis")
        if self.bounds is None:
            if rows.ndim != 1 or not ((rows >= 0) & (rows < self.size) & (rows % 1 == 0)).all():
                raise ValueError(f"a hypothesis must be a whole number from 0 to {self.size - 1}")
            return rows.astype(np.int64)
        if rows.shape[1:] != (self.size,):
            raise ValueError(f"a hypothesis must have {self.size} coordinates")
        for row, axis in np.argwhere(~((rows >= self.bounds[:, 0]) & (rows <= self.bounds[:, 1]))):
            raise ValueError(f"coordinate {axis} is {rows[row, axis]}, outside {self.bounds[axis]}")
        return rows.astype(np.float64)

    def any_solution(self) -> Any:
        return 0 if self.bounds is None else self.bounds.mean(axis=1)

    def verdict(self, value: float) -> bool | None:
        """Whether a solution of this value is a match; None to leave that to the clusters."""
        return None


class HypothesisSearch(Hypotheses):
    """Find the hypothesis that passes the most of your partial tests.

    Parameters
    ----------
    test
        `test(hypothesis, index)`, or `test(hypothesis, index, data)` given `data`: true if the
        hypothesis passes the test of that index. It is compiled, as objectives are.
    space
        The number of hypotheses, which are then whole numbers from 0. Or a (low, high) pair for
        each coordinate, and a hypothesis is an array, which `test` must not change.
    tests
        The number of partial tests.
    resolution
        In a continuous space, how near two hypotheses of a cluster are: one number, or one for each
        coordinate. By default a fiftieth of each range.
    """

    defined_by, probed = ("bounds", "tests", "data"), True

    def __init__(
        self,
        test: Callable[..., Any],
        space: Any,
        tests: int,
        *,
        data: Any = None,
        resolution: Any = None,
    ) -> None:
        self.test, self.data = require_function("the test", test), data
        self.tests = whole("tests", tests or 0, least=1, most=2**31 - 1)
        if not np.iterable(space):
            self.size = whole("space", space or 0, least=1, most=MOST_HYPOTHESES)
            return
        self.bounds = bounds = as_numbers(space, "space").astype(np.float64)
        if bounds.ndim != 2 or bounds.shape[1] != 2 or not (bounds[:, 0] <= bounds[:, 1]).all():
            raise ValueError("space must be a count, or a (low, high) pair for each coordinate")
        require_finite(bounds, "space")
        given = RESOLUTION * np.ptp(bounds, axis=1) if resolution is None else resolution
        self.size, radius = len(bounds), as_numbers(given, "resolution").astype(np.float64)
        if radius.shape not in ((), (self.size,)) or not ((radius >= 0) & (radius < np.inf)).all():
            raise ValueError("resolution must be a distance, or one for each coordinate")
        self.radius = np.resize(radius, self.size)

    def __repr__(self) -> str:
        space = "hypotheses" if self.bounds is None else "coordinates"
        return f"<HypothesisSearch: {self.size:,} {space}, {self.tests:,} tests>"

    def evaluate(self, solution: Any) -> int:
        """The number of tests that it passes."""
        hypothesis = self.check(solution)
        outcomes = (call(self.test, self.data, hypothesis, index) for index in range(self.tests))
        return sum(bool(outcome) and outcome == outcome for outcome in outcomes)  # NaN fails.
