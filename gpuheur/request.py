"""What a caller asks of a run, checked: all that decides its result."""

import math
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .algorithms import Algorithm, choose
from .islands.settings import Islands
from .problems import Problem
from .problems.inputs import on_host
from .validation import real, whole


@dataclass(frozen=True)
class Request:
    """None is a choice that was left to the defaults."""

    algorithm: Algorithm | None
    time_limit: float | None
    steps: int | None
    target: float | None
    patience: int | None
    seed: int | None
    population: int | None
    initial: Any
    keep: int | None
    islands: Islands | None

    def checked(self, problem: Problem) -> Self:
        real("target", self.target, least=-math.inf)  # Not converted: a huge integer stays exact.
        keep, islands = whole("keep", self.keep, least=1), self.islands
        return replace(
            self,
            algorithm=None if self.algorithm is None else choose(problem, self.algorithm),
            time_limit=None if self.time_limit == math.inf else real("time_limit", self.time_limit),
            steps=whole("steps", self.steps),
            patience=whole("patience", self.patience, least=1),
            seed=whole("seed", self.seed, most=2**64 - 1),
            population=whole("population", self.population, least=1),
            initial=None if self.initial is None else _as_rows(problem, self.initial),
            keep=None if keep == 1 else keep,
            islands=islands if isinstance(islands, Islands | None) else Islands(islands),
        )


def random_seed(given: int | None) -> int:
    return secrets.randbits(32) if given is None else whole("seed", given, most=2**64 - 1)


def _as_rows(problem: Problem, initial: Any) -> np.ndarray:
    initial = on_host(initial)
    several = _depth(problem, initial) > problem.solution_dimensions
    try:
        return problem.check_each(initial if several else [initial])
    except ValueError as error:
        raise ValueError(f"initial: {error}") from None


def _depth(problem: Problem, item: Any) -> int:
    """How deeply the first number or label is nested."""
    if isinstance(item, Mapping):
        return 1
    is_label = isinstance(item, tuple) and item in (problem.labels or ())
    if is_label or not (isinstance(item, list | tuple | range) or np.ndim(item)):
        return 0
    return 1 + _depth(problem, next(iter(item), None))
