"""Candidate lists: the few cities that each one is likely to be joined to."""

import numpy as np

from cuda_kernels.cities import NOBODY
from cuda_kernels.neighbours import (
    ANYWHERE,
    BATCH,
    LEAF,
    Boxes,
    nearest_all_round,
    nearest_by_cost,
    nearest_in_space,
)
from gpuheur.backends import Backend, Kernel, link


def spatial_order(points: np.ndarray) -> np.ndarray:
    """An order that keeps near points together: a Z-curve on ranks, which suits any clustering."""
    bits = min(len(points).bit_length(), 10 if points.shape[1] > 2 else 12)
    spread = np.zeros(1 << bits, np.int64)
    for bit in range(bits):
        spread |= (np.arange(1 << bits) >> bit & 1) << (bit * points.shape[1])
    keys = np.zeros(len(points), np.int64)
    for axis, values in enumerate(points.T):
        levels, ranks = np.unique(values, return_inverse=True)
        keys |= spread[(ranks << bits) // len(levels)] << axis
    return np.argsort(keys, kind="stable")


def by_cost(matrix: np.ndarray, count: int, host: Backend) -> np.ndarray:
    """The `count` cheapest cities to go to from each."""
    return _search(link(nearest_by_cost), len(matrix), count, host, matrix)


def all_round(matrix: np.ndarray, count: int, host: Backend) -> np.ndarray:
    """Up to `count` cities in different directions, which link clusters."""
    teams, near = -(-len(matrix) // BATCH), np.empty((len(matrix), count), np.int32)
    scratch = np.empty((teams, len(matrix)), np.uint32)
    host.set_up(link(nearest_all_round), teams, matrix, near, scratch)
    return near


def in_space(points: np.ndarray, count: int, per_quadrant: int, host: Backend) -> np.ndarray:
    """The nearest few in each quadrant, which link clusters together, and then the nearest of all.

    The points must be in `spatial_order`.
    """
    boxes, kernel = _boxes(points), link(nearest_in_space)
    near = _search(kernel, len(points), count, host, boxes, ANYWHERE)
    if count >= len(points) - 1 or not per_quadrant:
        return near
    around = [_search(kernel, len(points), per_quadrant, host, boxes, q) for q in range(4)]
    return merge(near, np.hstack(around))


def merge(near: np.ndarray, extra: np.ndarray) -> np.ndarray:
    """Each list with its extra cities (or NOBODY) in place of its last ones that are not extra."""
    wanted = np.zeros(near.shape, bool)
    missing = extra != NOBODY
    for column in range(extra.shape[1]):
        same = near == extra[:, column, None]
        wanted |= same
        missing[:, column] &= ~same.any(axis=1)
    spare = np.cumsum(~wanted[:, ::-1], axis=1, dtype=np.int8)[:, ::-1]
    merged = near.copy()
    merged[~wanted & (spare <= missing.sum(axis=1, keepdims=True))] = extra[missing]
    return merged


def _search(kernel: Kernel, size: int, count: int, host: Backend, *given: object) -> np.ndarray:
    teams, near = -(-size // BATCH), np.empty((size, count), np.int32)
    host.set_up(kernel, teams, *given, near, np.empty((teams, count)))
    return near


def _boxes(points: np.ndarray) -> Boxes:
    leaves = 1 << ((len(points) - 1) // LEAF).bit_length()
    low, high = (np.full((2 * leaves, points.shape[1]), far) for far in (np.inf, -np.inf))
    firsts = np.arange(0, len(points), LEAF)
    for corner, extreme in ((low, np.minimum), (high, np.maximum)):
        corner[leaves : leaves + len(firsts)] = extreme.reduceat(points, firsts)
        level = leaves
        while level := level // 2:
            children = corner[2 * level : 4 * level]
            corner[level : 2 * level] = extreme(children[::2], children[1::2])
    return Boxes(points, low, high)
