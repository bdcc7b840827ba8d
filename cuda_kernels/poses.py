"""A template in an image. A hypothesis is a pose: the centre's x and y, the angle and the scale.

The evidence is pairs of points with a marked difference in the template. A pair agrees with a
pose if the image shows about that difference between the same two points.
"""

from typing import NamedTuple

import numpy as np

from .primitives import (
    LANES,
    Lanes,
    ballot,
    int64,
    is_first_lane,
    lanes,
    load,
    lowest_bit,
    product,
    span,
    splat,
    warp_sum,
    where,
)
from .random import Bits, below, draw, field, uniform

TURN = 2880
"""The directions in the table of cosines and sines."""
BITS = 12
"""Of fraction, in positions."""
START, WIDTH, SHIFT = range(3)
"""A level's row: where its pixels begin, its width, and the log2 of its pixels' size."""
DIFFERENCE, TOLERANCE, STRICTNESS = 4, 5, 6
"""A pair's row has its two points' x and y, from the template's centre, and then these. The
last is AGREEMENT over the tolerance, with 16 bits of fraction."""
AGREEMENT = 256
TEST_PAIRS, SCOUT_PAIRS, CLIMB_PAIRS = 16, 48, 64
ROWS, CLIMB = 4, 12
Point = tuple[float, float, float, float]
FEWEST_AGREEING, SPREAD = 5, 6
"""A test needs this many of its pairs, plus a random part of the spread: so better is likelier."""


class Scene(NamedTuple):
    pixels: np.ndarray
    """Every level of the image, finest first, with a margin that no pose can cross."""
    levels: np.ndarray
    margin: int
    pairs: np.ndarray
    """For each level, a power of two of them, in a random order."""
    directions: np.ndarray
    bounds: np.ndarray
    """The least of each coordinate, and its extent."""


class Pose(NamedTuple):
    x: int
    y: int
    cosine: int
    sine: int
    """Both are multiplied by the scale."""


def pose_of(scene: Scene, x: float, y: float, angle: float, scale: float) -> Pose:
    turn = np.uint32(int64(angle * (TURN / 360)) + 2 * TURN) % np.uint32(TURN)
    return Pose(
        int64(x * (1 << BITS)) + (scene.margin << BITS),
        int64(y * (1 << BITS)) + (scene.margin << BITS),
        int64(scene.directions[turn, 0] * scale),
        int64(scene.directions[turn, 1] * scale),
    )


def pixel(scene: Scene, pose: Pose, level: int, u: int, v: int) -> np.uint32:
    shift = BITS + scene.levels[level, SHIFT]
    column = (pose.x + pose.cosine * u + pose.sine * v + (1 << shift - 1)) >> shift
    row = (pose.y - pose.sine * u + pose.cosine * v + (1 << shift - 1)) >> shift
    return np.uint32(scene.levels[level, START] + row * scene.levels[level, WIDTH] + column)


def _agreement(scene: Scene, pose: Pose, level: int, part: int) -> int:
    """From AGREEMENT for the template's own difference, to 0 at the tolerance and beyond."""
    pair = scene.pairs[level, np.uint32(part)]
    one, other = (
        scene.pixels[pixel(scene, pose, level, pair[0], pair[1])],
        scene.pixels[pixel(scene, pose, level, pair[2], pair[3])],
    )
    error = abs(int64(one) - other - pair[DIFFERENCE]) * pair[STRICTNESS] >> 16
    return max(AGREEMENT - error, 0)


def partial_test(scene: Scene, hypothesis: np.ndarray, key: Bits) -> bool:
    pose = pose_of(scene, hypothesis[0], hypothesis[1], hypothesis[2], hypothesis[3])
    first, agreeing = below(key, scene.pairs.shape[1] - TEST_PAIRS + 1), 0
    for part in span(first, first + TEST_PAIRS):
        agreeing += _agreement(scene, pose, 1, part) > 0
    return agreeing >= FEWEST_AGREEING + field(key, 40, 16) % SPREAD


def parts(scene: Scene, level: int) -> int:
    return scene.pairs.shape[1] >> min(level, 1) * 2


def merit(scene: Scene, hypothesis: np.ndarray, level: int, part: int) -> int:
    pose = pose_of(scene, hypothesis[0], hypothesis[1], hypothesis[2], hypothesis[3])
    return _agreement(scene, pose, level, part) ** 2


def scout(scene: Scene, hypothesis: np.ndarray, count: int, key: Bits) -> None:
    """Try patches of places on the coarsest level, each at a random angle and scale. Then climb."""
    level, extent = len(scene.levels) - 1, scene.bounds[1]
    pitch, record, best = 1 << scene.levels[level, SHIFT], -1, (0.0, 0.0, 0.0, 0.0)
    columns, rows = int64(extent[0]) // pitch + 1, int64(extent[1]) // pitch + 1
    for attempt in span(0, (count + LANES * ROWS - 1) // (LANES * ROWS)):
        bits = draw(key, attempt)
        column = below(bits, (columns + LANES - 1) // LANES) * LANES
        row = below(bits >> np.uint64(32), (rows + ROWS - 1) // ROWS) * ROWS
        x, y = (column + uniform(draw(bits, 0))) * pitch, (row + uniform(draw(bits, 1))) * pitch
        angle = scene.bounds[0, 2] + product(uniform(draw(bits, 2)), extent[2])
        scale = scene.bounds[0, 3] + product(uniform(draw(bits, 3)), extent[3])
        counts = _patch(scene, pose_of(scene, x, y, angle, scale), level, draw(bits, 4))
        inside = (1 << min(columns - column, LANES)) - 1
        for below_first in span(0, min(ROWS, rows - row)):
            agreeing = counts[below_first]
            while ballot(agreeing > record) & inside:
                place = (
                    x + lowest_bit(ballot(agreeing > record) & inside) * pitch,
                    y + below_first * pitch,
                )
                best, record = (place[0], place[1], angle, scale), record + 1
    best = _climb(scene, best, float(pitch), key)
    if is_first_lane():
        hypothesis[0], hypothesis[1], hypothesis[2], hypothesis[3] = best


def _patch(scene: Scene, pose: Pose, level: int, bits: Bits) -> tuple[Lanes, ...]:
    """How many pairs agree at each of 32 by ROWS places, which share the pairs' offsets."""
    a = b = c = d = splat(np.int16(0))
    first, width = below(bits, scene.pairs.shape[1] - SCOUT_PAIRS + 1), scene.levels[level, WIDTH]
    for part in span(first, first + SCOUT_PAIRS):
        pair = scene.pairs[level, part]
        one = int64(pixel(scene, pose, level, pair[0], pair[1]))
        other = int64(pixel(scene, pose, level, pair[2], pair[3]))
        low, high = pair[DIFFERENCE] - pair[TOLERANCE], pair[DIFFERENCE] + pair[TOLERANCE]
        a += _between(scene, one, other, low, high)
        b += _between(scene, one + width, other + width, low, high)
        c += _between(scene, one + 2 * width, other + 2 * width, low, high)
        d += _between(scene, one + 3 * width, other + 3 * width, low, high)
    return a, b, c, d


def _between(scene: Scene, one: int, other: int, low: int, high: int) -> Lanes:
    seen = load(scene.pixels, one) - load(scene.pixels, other)
    return where((seen > low) & (seen < high), splat(np.int16(1)), 0)


def _climb(scene: Scene, best: Point, pitch: float, key: Bits) -> Point:
    """A few random steps, first on the coarsest level and then, shorter, on the next."""
    record, trial = 0, best
    first = below(key, scene.pairs.shape[1] - CLIMB_PAIRS + 1)
    for attempt in span(0, 2 * CLIMB):
        stage, bits = attempt // CLIMB, draw(key, ~attempt)
        reach = 1.0 / (1 + stage) if attempt % CLIMB else 0.0
        trial = (
            _nudged(scene, best[0], 0, reach * pitch, bits),
            _nudged(scene, best[1], 1, reach * pitch, bits),
            _nudged(scene, best[2], 2, reach * 8.0, bits),
            _nudged(scene, best[3], 3, reach * 0.1 * best[3], bits),
        )
        pose, score = pose_of(scene, *trial), 0
        for part in lanes(first, first + CLIMB_PAIRS):
            score += _agreement(scene, pose, len(scene.levels) - 1 - stage, part)
        score = warp_sum(score)
        if score >= record or not attempt % CLIMB:
            best, record = trial, score
    return best


def _nudged(scene: Scene, value: float, axis: int, reach: float, bits: Bits) -> float:
    value += product(reach, (field(bits, 16 * axis, 16) - 32768) / 32768)
    return min(max(value, scene.bounds[0, axis]), scene.bounds[0, axis] + scene.bounds[1, axis])
