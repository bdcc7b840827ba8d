"""Each city's nearest others: a set-up step for the host, a batch of cities to a team."""

from typing import Any, NamedTuple

import numpy as np

from .cities import NOBODY, Cities, distance
from .primitives import int64, span

BATCH = 256
LEAF = 8
ANYWHERE = -1


class Boxes(NamedTuple):
    """Points in an order that keeps near ones together, under a binary tree of bounding boxes.

    Node i has children 2i and 2i + 1. The second half of the nodes are leaves of LEAF points.
    """

    points: np.ndarray
    low: np.ndarray
    high: np.ndarray


def offer(found: np.ndarray, costs: np.ndarray, city: Any, cost: Any) -> None:
    """Insert into a short list that is sorted by cost; of equals, the earlier offer stays ahead."""
    place = len(found) - 1
    if cost < costs[place]:
        while place and cost < costs[place - 1]:
            found[place], costs[place] = found[place - 1], costs[place - 1]
            place -= 1
        found[place], costs[place] = city, cost


def clear(found: np.ndarray, costs: np.ndarray) -> None:
    for place in range(len(found)):
        found[place], costs[place] = NOBODY, np.inf


def nearest_by_cost(team: int, matrix: np.ndarray, near: np.ndarray, costs: np.ndarray) -> None:
    count = len(matrix)
    for city in range(team * BATCH, min((team + 1) * BATCH, count)):
        clear(near[city], costs[team])
        # Each city starts just after itself, so that ties do not favour the same few.
        for other in span(city + 1, count):
            offer(near[city], costs[team], other, matrix[city, other])
        for other in span(0, city):
            offer(near[city], costs[team], other, matrix[city, other])


def reach(point: np.ndarray, low: np.ndarray, high: np.ndarray, quadrant: int) -> float:
    """The squared distance to a box, or infinity if none of it is in the point's quadrant.

    Each quadrant has one of its two bounding half-axes, and none has the point itself.
    """
    x, y = point[0], point[1]
    if (
        (quadrant == 0 and not (high[0] > x and high[1] >= y))
        or (quadrant == 1 and not (low[0] <= x and high[1] > y))
        or (quadrant == 2 and not (low[0] < x and low[1] <= y))
        or (quadrant == 3 and not (high[0] >= x and low[1] < y))
    ):
        return np.inf
    total = 0.0
    for axis in range(len(point)):
        gap = max(low[axis] - point[axis], point[axis] - high[axis], 0.0)
        total += gap * gap
    return total


def search(boxes: Boxes, city: int, quadrant: int, found: np.ndarray, costs: np.ndarray) -> None:
    """Search the city's own leaf, then each ever larger subtree beside it, depth first."""
    clear(found, costs)
    point, leaves = boxes.points[city], len(boxes.low) // 2
    searched = root = node = leaves + city // LEAF
    while root:
        if reach(point, boxes.low[node], boxes.high[node], quadrant) < costs[len(costs) - 1]:
            if node < leaves:
                node *= 2
                continue
            first = (node - leaves) * LEAF
            for other in range(first, min(first + LEAF, len(boxes.points))):
                if other != city:
                    place = boxes.points[other]
                    offer(found, costs, other, reach(point, place, place, quadrant))
        while node != root and node & 1:
            node >>= 1
        if node != root:
            node += 1
        else:
            root = node = searched ^ 1
            searched >>= 1


def nearest_in_space(
    team: int, boxes: Boxes, quadrant: int, near: np.ndarray, costs: np.ndarray
) -> None:
    for city in range(team * BATCH, min((team + 1) * BATCH, len(boxes.points))):
        search(boxes, city, quadrant, near[city], costs[team])


def sort_candidates(team: int, cities: Cities) -> None:
    """Fill in `near_costs`, and put each city's candidates in their order."""
    for city in range(team * BATCH, min((team + 1) * BATCH, len(cities.near))):
        near, costs = cities.near[city], cities.near_costs[city]
        for slot in range(len(near)):
            other = near[slot]
            costs[slot] = 1 << 62
            offer(near[: slot + 1], costs[: slot + 1], other, distance(cities, city, other))


def nearest_all_round(team: int, matrix: np.ndarray, near: np.ndarray, scratch: np.ndarray) -> None:
    """Quadrants without coordinates: take the nearest city, drop all beyond it, and repeat.

    A city lies beyond one that it is nearer to. The cheapest cost in the matrix must be 0.
    """
    left = scratch[team]
    for city in range(team * BATCH, min((team + 1) * BATCH, len(matrix))):
        costs, count, chosen = matrix[city], len(matrix), city
        for place in span(0, count):
            left[place] = place
        for slot in range(near.shape[1]):
            via, kept, last, least = matrix[max(chosen, 0)], 0, chosen, 1 << 62
            chosen = NOBODY
            for place in span(0, count):
                other = left[place]
                left[np.uint32(kept)] = other
                stays = (other != last) & ((slot == 0) | (via[other] >= max(costs[other], 1)))
                kept += stays
                if stays & (costs[other] < least):
                    chosen, least = int64(other), costs[other]
            near[city, slot], count = chosen, kept
