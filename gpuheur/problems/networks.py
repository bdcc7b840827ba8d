"""Paths and trees: joining sources to a sink at least cost."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpuheur.problems.arcs import OFF_TREE, Arcs, drained, pruned
from gpuheur.problems.base import Problem
from gpuheur.problems.inputs import (
    Entries,
    as_array,
    as_entries,
    indices_of,
    is_graph,
    magnitude,
    require_room,
)

MOST_NAMED = 8


class Network(Problem):
    """What paths and trees share. `size` is the number of nodes."""

    arcs: Arcs
    costs: np.ndarray
    """A row for each arc, and a column for each value that may be carried along it."""
    turns: np.ndarray | None = None
    """Like `costs`: the value after the arc. None if values never change."""
    directed: bool
    sink: int
    sources: np.ndarray
    """Distinct, and without the sink."""
    source_values: np.ndarray
    shared: bool
    """An edge is paid for once, however many sources use it."""
    fewest_hops: np.ndarray
    """Each node's next toward the sink, or OFF_TREE if there is no way."""
    defined_by = (
        *("arcs.tails", "arcs.heads", "costs", "turns"),
        *("sink", "sources", "source_values", "shared", "solution_dimensions"),
    )

    @property
    def plain(self) -> bool:
        """Whether this is Steiner's problem, under whatever name."""
        return self.shared and not self.directed and self.costs.shape[1] == 1

    def _lay(self, entries: Entries, directed: bool, name: str = "graph") -> None:
        self.size, self.labels, self.directed = entries.size, entries.labels, directed
        self.arcs = Arcs.cheapest(entries, directed, name)
        self.costs = entries.values[self.arcs.origins, None]

    def _connect(self, sources: np.ndarray, sink: int, values: np.ndarray | None = None) -> None:
        distinct, firsts = np.unique(sources, return_index=True)
        self.sink, self.sources = sink, distinct[distinct != sink]
        values = np.zeros(len(sources), np.int64) if values is None else values
        self.source_values = values[firsts[distinct != sink]]
        total = magnitude(self.costs.max(axis=1, initial=0))
        require_room(total if self.shared else total * len(self.sources), "the edges' costs")
        _, self.fewest_hops = drained(self.size, self.arcs.tails, self.arcs.heads, sink)
        stranded = self.sources[self.fewest_hops[self.sources] < 0]
        if stranded.size:
            raise ValueError(
                f"there is no path from {self._named(stranded)} to {self._named([sink])}"
                + ", following the edges' directions" * self.directed
            )

    def _named(self, nodes: Any) -> str:
        names = [repr(self.labels[n] if self.labels else int(n)) for n in nodes[:MOST_NAMED]]
        return ", ".join(names) + f" and {len(nodes) - MOST_NAMED} more" * (len(nodes) > MOST_NAMED)

    def _nodes(self, given: Iterable[Hashable], what: str) -> np.ndarray:
        """Nodes as a constructor takes them: labels, or indices if there are none."""
        nodes = given.tolist() if isinstance(given, np.ndarray) else list(given)
        names = range(self.size) if self.labels is None else self.labels
        try:
            if not isinstance(names, range):
                return indices_of(nodes, names)
            for node in nodes:
                if not isinstance(node, int | np.integer) or int(node) not in names:
                    raise ValueError(
                        f"{node!r} is not a node from {names.start} to {names.stop - 1}"
                    )
        except (ValueError, TypeError) as error:
            raise ValueError(f"{what}: {error}") from None
        return np.array(nodes, np.int64) - names.start

    def _indices(self, solution: Any) -> np.ndarray:
        """Nodes as a solution has them: indices, or labels that are not numbers."""
        nodes = solution if isinstance(solution, np.ndarray) else list(solution)
        if self.labels and len(nodes) and isinstance(nodes[0], str | tuple):
            return indices_of(nodes, self.labels)
        array = as_array(nodes, "the solution")
        if array.ndim != 1 or array.dtype.kind not in "iuf":
            raise ValueError("a solution's nodes must be indices")
        wrong = ~((array >= 0) & (array < self.size) & (array == np.floor(array)))
        if wrong.any():
            raise ValueError(f"{array[wrong][0]} is not an index from 0 to {self.size - 1}")
        return array.astype(np.int64)

    def _arcs(self, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
        found = self.arcs.find(tails, heads)
        for place in np.flatnonzero(found < 0)[:1]:
            tail, head = (self._named([ends[place]]) for ends in (tails, heads))
            raise ValueError(f"the graph has no edge from {tail} to {head}")
        return found

    @abstractmethod
    def drainage(self, solution: np.ndarray) -> np.ndarray:
        """A checked solution as each node's next toward the sink, or OFF_TREE."""

    @abstractmethod
    def solution_of(self, following: np.ndarray) -> np.ndarray:
        """The inverse of `drainage`."""

    def any_solution(self) -> np.ndarray:
        return self.solution_of(pruned(self.fewest_hops, self.sources))

    def _counts(self) -> str:
        edges = len(self.costs) if self.directed else len(self.costs) // 2
        return f"{self.size:,} nodes, {edges:,} {'directed ' * self.directed}edges"


class ShortestPath(Network):
    """The cheapest path from `source` to `target`. The solution lists its nodes.

    Parameters
    ----------
    graph
        A SciPy sparse matrix, a networkx graph, a dict keyed by pairs, or a dense matrix in which
        0 is no edge. Costs cannot be negative.
    directed
        By default a networkx graph says, and anything else is directed.
    weight
        The attribute that holds a networkx edge's cost.
    """

    shared = False

    def __init__(
        self,
        graph: Any,
        source: Hashable,
        target: Hashable,
        *,
        directed: bool | None = None,
        weight: str = "weight",
        labels: Iterable[Hashable] | None = None,
    ) -> None:
        self._lay(as_entries(graph, "graph", labels, weight=weight), is_directed(graph, directed))
        (self.source,) = self._nodes([source], "source").tolist()
        (self.target,) = self._nodes([target], "target").tolist()
        self._connect(np.array([self.source]), self.target)

    def __repr__(self) -> str:
        ends = self._named([self.source]), self._named([self.target])
        return f"<ShortestPath: {self._counts()}, from {ends[0]} to {ends[1]}>"

    def check(self, solution: Any) -> np.ndarray:
        path = self._indices(solution if np.iterable(solution) else [])
        if not len(path) or (path[0], path[-1]) != (self.source, self.target):
            raise ValueError(f"a path must run from index {self.source} to index {self.target}")
        if len(np.unique(path)) < len(path):
            raise ValueError("the path visits a node twice")
        self._arcs(path[:-1], path[1:])
        return path

    def evaluate(self, solution: ArrayLike) -> int | float:
        path = self.check(solution)
        return self.costs[self._arcs(path[:-1], path[1:]), 0].sum().item()

    def labelled(self, solution: np.ndarray) -> Any:
        return self.labels and [self.labels[node] for node in solution.tolist()]

    def drainage(self, solution: np.ndarray) -> np.ndarray:
        following = np.full(self.size, OFF_TREE)
        following[solution[:-1]] = solution[1:]
        return following

    def solution_of(self, following: np.ndarray) -> np.ndarray:
        nodes = np.flatnonzero(following >= 0)
        return drained(self.size, nodes, following[nodes], self.sink)[0][::-1].astype(np.int64)


class Tree(Network):
    """A solution is a tree's edges, shape (k, 2): each from a node to its next toward the sink."""

    solution_dimensions = 2

    def check(self, solution: Any) -> np.ndarray:
        if isinstance(solution, np.ndarray) and solution.shape[1:] == (2,):
            ends: Any = solution.ravel()
        elif np.iterable(solution) and all(isinstance(e, Sized) and len(e) == 2 for e in solution):
            ends = [node for edge in solution for node in edge]
        else:
            raise ValueError("a tree is a list of edges, each a pair of nodes")
        edges = self._indices(ends).reshape(-1, 2)
        both = edges if self.directed else np.concatenate([edges, edges[:, ::-1]])
        self._arcs(*edges.T)
        order, following = drained(self.size, both[:, 0], both[:, 1], self.sink)
        missed = self.sources[following[self.sources] < 0]
        if missed.size:
            raise ValueError(
                f"the tree does not join {self._named(missed)} to {self._named([self.sink])}"
            )
        if len(order) != len(edges) + 1:
            raise ValueError("the edges are no tree: they have a cycle, a repeat or a loose part")
        return self.solution_of(following)

    def labelled(self, solution: np.ndarray) -> Any:
        names = self.labels
        return names and [(names[tail], names[head]) for tail, head in solution.tolist()]

    def drainage(self, solution: np.ndarray) -> np.ndarray:
        following = np.full(self.size, OFF_TREE)
        following[solution[:, 0]] = solution[:, 1]
        return following

    def solution_of(self, following: np.ndarray) -> np.ndarray:
        nodes = np.flatnonzero(following >= 0)
        return np.column_stack([nodes, following[nodes]])


class SteinerTree(Tree):
    """The cheapest tree that joins the terminals, through any other nodes.

    `graph` and `weight` are as for `ShortestPath`. Edges have no direction, so a matrix may be
    symmetric or triangular; where its two halves differ, the cheaper entry counts.
    """

    shared = True

    def __init__(
        self,
        graph: Any,
        terminals: Iterable[Hashable],
        *,
        weight: str = "weight",
        labels: Iterable[Hashable] | None = None,
    ) -> None:
        if is_graph(graph) and graph.is_directed():
            raise ValueError(
                "a SteinerTree's edges have no direction; give graph.to_undirected(), "
                "or use VariableCostTree"
            )
        self._lay(as_entries(graph, "graph", labels, weight=weight), directed=False)
        if not np.iterable(terminals):
            raise ValueError(f"terminals must be a list of nodes, not {terminals!r}")
        self.terminals = np.unique(self._nodes(terminals, "terminals"))
        if not self.terminals.size:
            raise ValueError("there must be at least one terminal")
        self._connect(self.terminals, int(self.terminals[0]))

    def __repr__(self) -> str:
        return f"<SteinerTree: {self._counts()}, {len(self.terminals):,} terminals>"

    def evaluate(self, solution: ArrayLike) -> int | float:
        return self.costs[self._arcs(*self.check(solution).T), 0].sum().item()


def is_directed(graph: Any, given: bool | None) -> bool:
    if is_graph(graph):
        return graph.is_directed() and given is not False
    return given is None or bool(given)
