"""Ordering cities so that every fixed edge is used, which also proves that the edges can be."""

from collections import defaultdict

import numpy as np


def order_with(
    edges: np.ndarray, size: int, *, directed: bool, start: int | None, end: int | None
) -> np.ndarray:
    """All the cities, with each of the distinct `edges` joining neighbours.

    With neither `start` nor `end` the order is a closed tour; otherwise it is an open path.
    """
    closed = start is None and end is None
    chains = _chains(edges, size, directed, closed)
    first = _take_chain(chains, start, 0, directed)
    if end in first:
        if len(first) < size or first[-1] != end:
            raise ValueError("the fixed edges lead from start to end before every city is visited")
        return np.array(first, dtype=np.int64)
    last = _take_chain(chains, end, -1, directed)
    head = first + [city for chain in chains for city in chain]
    free = np.ones(size, dtype=bool)
    free[head + last] = False
    return np.concatenate([head, np.flatnonzero(free), last]).astype(np.int64)


def _chains(edges: np.ndarray, size: int, directed: bool, closed: bool) -> list[list[int]]:
    """The maximal paths that the edges form."""
    links: dict[int, list[int]] = defaultdict(list)
    for a, b in edges.tolist():
        if a == b:
            raise ValueError(f"a fixed edge joins the city at index {a} to itself")
        links[a].append(b)
        links[b].append(a)
    for ends in (edges[:, 0], edges[:, 1]) if directed else (edges.ravel(),):
        crowded = np.flatnonzero(np.bincount(ends) > (1 if directed else 2))
        if crowded.size:
            raise ValueError(f"too many fixed edges meet at the city at index {crowded[0]}")
    entered = set(edges[:, 1].tolist()) if directed else set()
    tips = [city for city, near in links.items() if len(near) == 1 and city not in entered]
    if closed and len(edges) == size > 0:  # a whole tour: any one edge is implied by the rest
        chains = _chains(edges[1:], size, directed, closed=False)
        if len(chains) == 1:
            return chains
    chains = []
    for tip in tips:
        if tip in links:
            chain = [tip]
            while ahead := [city for city in links.pop(chain[-1]) if city in links]:
                chain.append(ahead[0])
            chains.append(chain)
    if links:
        raise ValueError(
            f"the fixed edges form a cycle, through the city at index {min(links)}, "
            "that cannot be part of the tour"
        )
    return chains


def _take_chain(chains: list[list[int]], city: int | None, side: int, directed: bool) -> list[int]:
    """Remove the chain that holds `city`, turned to have it at position `side` (0 or -1)."""
    if city is None:
        return []
    for chain in chains:
        if city in chain:
            chains.remove(chain)
            if chain[side] != city and not directed:
                chain.reverse()
            if chain[side] != city:
                verb = "end" if side else "start"
                raise ValueError(f"the fixed edges do not let the path {verb} at index {city}")
            return chain
    return [city]
