"""A pattern in a text. A hypothesis is an offset; past the last come those of the other strand."""

from typing import NamedTuple

import numpy as np

from .primitives import (
    LANES,
    Lanes,
    ballot,
    int64,
    is_first_lane,
    load,
    lowest_bit,
    span,
    splat,
    where,
)
from .random import Bits, below


class Sequences(NamedTuple):
    text: np.ndarray
    """int8, with room for a scout's lanes after its end."""
    patterns: np.ndarray
    """A row for each strand."""
    offsets: int
    window: int
    """A partial test compares this many symbols in a row."""
    needed: int


def partial_test(problem: Sequences, hypothesis: np.ndarray, key: Bits) -> bool:
    start, matches = below(key, problem.patterns.shape[1] - problem.window + 1), 0
    if problem.window == 1:
        return merit(problem, hypothesis, 0, start) > 0
    for part in span(start, start + problem.window):
        matches += merit(problem, hypothesis, 0, part)
    return matches >= problem.needed


def parts(problem: Sequences, level: int) -> int:
    return problem.patterns.shape[1]


def merit(problem: Sequences, hypothesis: np.ndarray, level: int, part: int) -> int:
    place = int64(hypothesis[0])
    strand = np.uint32(place >= problem.offsets)
    symbol = problem.text[np.uint32(place - strand * problem.offsets + part)]
    return int64(symbol == problem.patterns[strand, part])


def scout(problem: Sequences, hypothesis: np.ndarray, count: int, key: Bits) -> None:
    """Compare up to 32 symbols at each offset of a random block, with a lane for each offset."""
    strands, length = problem.patterns.shape
    window, blocks = min(length, LANES), (problem.offsets + count - 1) // count
    block, start = below(key, strands * blocks), below(key >> np.uint64(32), length - window + 1)
    strand, first = block // blocks, block % blocks * count
    best, record, pattern, middle = first, 0, problem.patterns[strand], start + window // 2
    for row in span(0, (min(count, problem.offsets - first) + LANES - 1) // LANES):
        offset = first + row * LANES
        matches = _matches(problem.text, offset, pattern, start, middle)
        if window == LANES and not ballot(matches > record >> 1):
            continue  # None is half way to the record.
        matches += _matches(problem.text, offset, pattern, middle, start + window)
        inside = (1 << min(problem.offsets - offset, LANES)) - 1
        while ballot(matches > record) & inside:
            best, record = offset + lowest_bit(ballot(matches > record) & inside), record + 1
    if is_first_lane():
        hypothesis[0] = strand * problem.offsets + best


def _matches(text: np.ndarray, offset: int, pattern: np.ndarray, start: int, stop: int) -> Lanes:
    matches = splat(np.int8(0))
    for part in span(start, stop):
        matches += where(load(text, offset + part) == pattern[part], splat(np.int8(1)), 0)
    return matches
