"""A network as the arrays that the river kernels take, with a tree and altitudes to start from."""

import math

import numpy as np

from cuda_kernels.terrain import EASE_BITS, HIGHEST, ONE, Terrain
from gpuheur.backends import Backend
from gpuheur.problems import Network
from gpuheur.problems.arcs import OFF_TREE, drained, matrix, pruned

from .integers import to_integers

FINENESS = 1 << 16
"""Costs are multiplied by up to this, which leaves room for noise and for means."""
VALLEY = 0.125
"""Starting altitudes count a starting tree's edges at this share of their lengths."""


class Ground:
    """The part of a network that can reach the sink, with its nodes numbered afresh."""

    def __init__(self, problem: Network, backend: Backend) -> None:
        self.problem, self.backend, arcs = problem, backend, problem.arcs
        inside = problem.fewest_hops >= 0
        inside[problem.sink] = True
        self.nodes, self.numbers = np.flatnonzero(inside), np.cumsum(inside, dtype=np.int32) - 1
        self.size, self.sea = len(self.nodes), int(self.numbers[problem.sink])
        self.sources = self.numbers[problem.sources]
        kept = np.flatnonzero(inside[arcs.heads])
        terms = 4 * self.size * (1 if problem.shared else len(self.sources)) + len(self.sources)
        costs, unit = to_integers(problem.costs[kept].ravel(), terms, 2**24)
        costs = costs.reshape(len(kept), -1)
        finer = max(min(2**58 // terms // max(int(costs.max()), 1), FINENESS), 1)
        costs, self.unit = costs * finer, unit / finer
        backend.clock.check()
        lengths = costs.mean(axis=1)
        ranks = np.unique(costs[:, 0], return_inverse=True)[1]
        order = np.argsort(arcs.tails[kept].astype(np.int64) * len(kept) + ranks, kind="stable")
        self.kept, self.costs, self.lengths = kept[order], costs[order], lengths[order]
        self.tails, self.heads = (
            self.numbers[ends[self.kept]] for ends in (arcs.tails, arcs.heads)
        )
        positive = self.lengths[self.lengths > 0][:: len(kept) // 10_000 + 1]
        self.typical = float(np.median(positive)) if positive.size else 1.0
        backend.clock.check()

    def terrain(self, altitudes: np.ndarray) -> Terrain:
        problem, upload = self.problem, self.backend.upload
        with np.errstate(divide="ignore"):
            ease = np.clip(self.typical * 2**EASE_BITS / self.costs, 1, 4**EASE_BITS)
        values = np.full(self.size, -1, np.int16)
        values[self.sources], values[self.sea] = problem.source_values, 0
        turns = (
            np.zeros(ease.shape, np.int16) if problem.turns is None else problem.turns[self.kept]
        )
        return Terrain(
            starts=upload(np.searchsorted(self.tails, np.arange(self.size + 1)).astype(np.int32)),
            heads=upload(self.heads),
            costs=upload(self.costs),
            ease=upload(ease.astype(np.int32)),
            turns=upload(turns),
            sources=upload(self.sources),
            source_values=upload(values),
            sea=self.sea,
            shared=problem.shared,
            plain=problem.plain,
            altitudes=upload(altitudes),
        )

    def flat(self) -> np.ndarray:
        return np.where(np.arange(self.size) == self.sea, 0, 8 * ONE * math.isqrt(self.size))

    def sloping(self, following: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """Altitudes from the distance to the sea, and the given tree or else a quick one."""
        from scipy.sparse.csgraph import dijkstra

        lengths = self.lengths
        if following is None and self.problem.shared and not self.problem.directed:
            following = self._mehlhorn()
            self.backend.clock.check()
        if following is not None:
            lengths = np.where(following[self.tails] == self.heads, VALLEY * lengths, lengths)
        graph = matrix(self.size, self.heads, self.tails, lengths)
        distances, nearest = dijkstra(graph, indices=self.sea, return_predecessors=True)
        altitudes = np.minimum(distances * (ONE / self.typical), HIGHEST).astype(np.int64)
        return altitudes, np.maximum(nearest, OFF_TREE) if following is None else following

    def _mehlhorn(self) -> np.ndarray:
        """Span the terminals by the shortest links between their Voronoi cells."""
        from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree

        size, tails, heads = self.size, self.tails, self.heads
        distances, nearest, cells = dijkstra(
            matrix(size, tails, heads, self.lengths),
            indices=np.append(self.sources, self.sea),
            return_predecessors=True,
            min_only=True,
        )
        self.backend.clock.check()
        links = np.flatnonzero(cells[tails] < cells[heads])
        spans = distances[tails[links]] + self.lengths[links] + distances[heads[links]]
        links = links[np.argsort(spans, kind="stable")]
        pairs = cells[tails[links]].astype(np.int64) * size + cells[heads[links]]
        links = links[np.sort(np.unique(pairs, return_index=True)[1])]
        ranked = matrix(size, cells[tails[links]], cells[heads[links]], np.arange(len(links)) + 1)
        links = links[minimum_spanning_tree(ranked).data.astype(np.int64) - 1]
        inward = pruned(nearest, np.concatenate([tails[links], heads[links]]))
        nodes = np.flatnonzero(inward >= 0)
        near, far = np.append(tails[links], nodes), np.append(heads[links], inward[nodes])
        return drained(size, np.append(near, far), np.append(far, near), self.sea)[1]

    def from_solution(self, solution: np.ndarray) -> np.ndarray:
        following = self.problem.drainage(solution)[self.nodes]
        return np.where(following >= 0, self.numbers[following], OFF_TREE)

    def to_solution(self, following: np.ndarray) -> np.ndarray:
        whole = np.full(self.problem.size, OFF_TREE)
        whole[self.nodes] = np.where(following >= 0, self.nodes[np.maximum(following, 0)], OFF_TREE)
        return self.problem.solution_of(whole)
