"""A search as plain data, from which any device can go on with it.

Set-up repeats exactly, so a snapshot holds only what set-up chose and what has changed since.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from gpuheur.clock import Clock
from gpuheur.problems import Problem
from gpuheur.result import algorithm_from, algorithm_record

from .base import Algorithm, Run, Search

Snapshot = dict[str, Any]
"""`origin`: what set-up chose. `state`: each changing attribute by name, or None at the start."""


class MisfitError(ValueError):
    """A snapshot is not of this search."""


def begin(problem: Problem, algorithm: Algorithm, run: Run, saved: Snapshot | None) -> Search:
    """Start a search, or start it again and bring it to where a snapshot has it."""
    if saved is None:
        search = algorithm.start(problem, run)
        search.origin = {
            "algorithm": algorithm_record(search.algorithm),
            "population": search.population,
            "layout": search.layout_name,
            "ticks_per_step": search.ticks_per_step,
        }
        return search
    origin = saved["origin"]
    pinned = replace(run, population=origin["population"], layout=origin["layout"])
    with unhurried(run.backend.clock):
        search = algorithm_from(origin["algorithm"], algorithm).start(problem, pinned)
    if (search.layout_name, search.ticks_per_step) != (origin["layout"], origin["ticks_per_step"]):
        raise MisfitError("the search is now laid out differently")
    search.origin = origin
    if saved["state"] is not None:
        _restore(search, saved["state"])
    return search


@contextmanager
def unhurried(clock: Clock) -> Iterator[None]:
    """Work that is being done again is not cut short."""
    limit, clock.limit = clock.limit, 1e12 if clock.limit < math.inf else math.inf
    try:
        yield
    finally:
        clock.limit = limit


def _restore(search: Search, state: dict[str, Any]) -> None:
    backend = search.run.backend
    if state.keys() != {*search.on_device, *search.on_host}:
        raise MisfitError("it holds another kind of state")
    for name in search.on_device:
        target, array = attrgetter(name)(search), state[name]
        if (target.shape, target.dtype) != (array.shape, array.dtype):
            raise MisfitError(f"its {name} have another shape or type")
        backend.copy(target, backend.upload(array))
    for name in search.on_host:
        value = state[name]
        _assign(search, name, value.copy() if isinstance(value, np.ndarray | list) else value)


def _assign(owner: Any, path: str, value: Any) -> Any:
    name, _, rest = path.partition(".")
    value = _assign(getattr(owner, name), rest, value) if rest else value
    if isinstance(owner, tuple):
        return owner._replace(**{name: value})  # type: ignore[attr-defined]
    setattr(owner, name, value)
    return owner
