"""A binary min-heap in an array whose rows are a key and the item that it ranks."""

import numpy as np


def push(heap: np.ndarray, count: int, key: int, item: int) -> int:
    """Return the new count."""
    place = count
    while place:
        parent = (place - 1) >> 1
        if heap[np.uint32(parent), 0] <= key:
            break
        _move(heap, parent, place)
        place = parent
    heap[np.uint32(place), 0], heap[np.uint32(place), 1] = key, item
    return count + 1


def pop(heap: np.ndarray, count: int) -> int:
    """Drop the least entry, which is heap[0], and return the new count."""
    count -= 1
    key, place, child = heap[np.uint32(count), 0], 0, 1
    while child < count:
        child += heap[np.uint32(child + 1), 0] < heap[np.uint32(child), 0]
        if key <= heap[np.uint32(child), 0]:
            break
        _move(heap, child, place)
        place, child = child, 2 * child + 1
    _move(heap, count, place)
    return count


def _move(heap: np.ndarray, source: int, target: int) -> None:
    heap[np.uint32(target), 0] = heap[np.uint32(source), 0]
    heap[np.uint32(target), 1] = heap[np.uint32(source), 1]
