"""Telling whether a checkpoint is of a given problem.

A digest covers the problem's numbers. Users' functions are known by their values at a few
solutions, which, unlike their code, survive a new Python or a new comment.
"""

import hashlib
import math
from collections.abc import Iterator, Mapping
from operator import attrgetter
from typing import Any

import numpy as np

from gpuheur.problems import Problem
from gpuheur.problems.inputs import on_host
from gpuheur.ranking import Scored, score

PROBES = 3


def digest(problem: Problem) -> str:
    total = hashlib.sha256()
    for part in _parts(attrgetter("size", "maximize", *problem.defined_by)(problem)):
        total.update(part)
    return total.hexdigest()


def _parts(value: Any) -> Iterator[Any]:
    """Bytes for the numbers and the text within a value. Other objects add nothing."""
    value = on_host(value)
    if isinstance(value, list | tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _parts(item)
    elif isinstance(value, str | None):
        yield ascii(value).encode()
    elif isinstance(value, np.ndarray | np.generic | int | float):
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            yield repr(array.shape).encode()
            flat, wide = array.reshape(-1), "<f8" if array.dtype.kind == "f" else "<i8"
            for start in range(0, flat.size, 1 << 16):
                yield np.ascontiguousarray(flat[start : start + (1 << 16)], wide)


def probes(problem: Problem, solutions: Any) -> list[Scored]:
    """Scored solutions; none if the objective is noisy."""
    scored = [score(problem, solution) for solution in solutions]
    return scored if agrees(problem, scored) else []


def agrees(problem: Problem, scored: list[Any]) -> bool:
    return all(
        math.isclose(then, now, rel_tol=1e-7, abs_tol=1e-12)
        for *numbers, solution in scored
        for then, now in zip(numbers, score(problem, solution)[:2], strict=True)
    )
