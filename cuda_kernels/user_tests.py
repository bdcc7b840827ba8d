"""A user's partial test, as stochastic diffusion's operations."""

from typing import Any, NamedTuple

import numpy as np

from .primitives import int64, linked
from .random import Bits, below


class Tests(NamedTuple):
    data: Any
    number: int


@linked
def user_test(hypothesis: Any, index: int, data: Any) -> Any:
    """True if the hypothesis passes the test of that index."""


@linked
def argument(hypothesis: np.ndarray) -> Any:
    """A hypothesis in the form that the user's function takes."""


def as_index(hypothesis: np.ndarray) -> int:
    return int64(hypothesis[0])


def partial_test(tests: Tests, hypothesis: np.ndarray, key: Bits) -> bool:
    return merit(tests, hypothesis, 0, below(key, tests.number)) > 0


def parts(tests: Tests, level: int) -> int:
    return tests.number


def merit(tests: Tests, hypothesis: np.ndarray, level: int, part: int) -> int:
    return 1 if user_test(argument(hypothesis), part, tests.data) else 0
