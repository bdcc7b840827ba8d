"""Candidate edges as ants see them."""

import numpy as np

from .tours import Tours

MOST_APPEAL = 1 << 20


def edge_indices(layout: Tours) -> np.ndarray:
    """For each candidate of each city, an index that both ends of an undirected edge share."""
    near = layout.model.cities.near.astype(np.int64)
    own = np.arange(layout.size)[:, None]
    if layout.problem.directed:
        return np.arange(near.size, dtype=np.uint32).reshape(near.shape)
    keys = np.minimum(own, near) * layout.size + np.maximum(own, near)
    return np.unique(keys, return_inverse=True)[1].astype(np.uint32).reshape(near.shape)


def appeals(layout: Tours, beta: float) -> np.ndarray:
    """1 / distance**beta, relative to each city's nearest, and never quite 0.

    A distance of 0 counts as half the city's least positive one.
    """
    lengths = np.maximum(layout.model.cities.near_costs + layout.model.shift, 0).astype(np.float64)
    least = lengths.min(axis=1, keepdims=True, where=lengths > 0, initial=np.finfo(np.float64).max)
    lengths = np.maximum(lengths, least / 2)
    relative = (lengths.min(axis=1, keepdims=True) / lengths) ** beta
    return np.maximum(np.rint(relative * MOST_APPEAL), 1).astype(np.int32)


def strongest(
    layout: Tours, indices: np.ndarray, levels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Up to three edges a city that have gained pheromone, most first, and their levels."""
    near, order, slots = layout.model.cities.near, layout.model.order, np.zeros(len(levels), int)
    slots[indices.ravel()] = np.arange(indices.size)
    gained = np.flatnonzero(levels > 1)
    gained = gained[np.argsort(-levels[gained], kind="stable")[: 3 * layout.size]]
    ends = np.column_stack([slots[gained] // near.shape[1], near.ravel()[slots[gained]]])
    real = (ends < len(order)).all(axis=1)
    return order[ends[real]], levels[gained[real]]
