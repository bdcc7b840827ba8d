"""Trees whose edges cost more or less by what is carried along them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpuheur.problems.arcs import Arcs, drained
from gpuheur.problems.inputs import Entries, as_entries, as_numbers, is_graph
from gpuheur.problems.networks import Tree, is_directed
from gpuheur.validation import one_of, whole

OBJECTIVES = ("distances", "spanning")
MOST_VALUES = 1024


class VariableCostTree(Tree):
    """A tree from sources to a sink. Each source sends a value, which each edge prices and changes.

    Values are numbered from 0.

    Parameters
    ----------
    graph
        A list with a matrix of costs for each value, all with the same edges. Or a networkx graph
        whose edges have `costs`, with an entry for each value, and may have `transitions` likewise.
    sources
        A dict from each source to the value that it starts with; or a list, and all start with 0.
    transitions
        With matrices: for each value, a matrix of the value that it becomes along each edge. By
        default values never change.
    objective
        "distances" minimises the sum of the sources' path costs. "spanning" minimises the sum
        over the edges of the mean cost that the sources using the edge pay.
    directed
        By default a networkx graph says, and matrices are directed.
    """

    def __init__(
        self,
        graph: Any,
        sources: Mapping[Hashable, int] | Iterable[Hashable],
        sink: Hashable,
        *,
        transitions: Any = None,
        objective: str = "distances",
        directed: bool | None = None,
        labels: Iterable[Hashable] | None = None,
    ) -> None:
        one_of("objective", objective, OBJECTIVES)
        self.objective, self.shared = objective, objective == "spanning"
        if is_graph(graph) and transitions is not None:
            raise ValueError("a networkx graph's transitions are an attribute of its edges")
        entries, costs, turns = (
            _from_graph(graph, labels)
            if is_graph(graph)
            else _from_matrices(graph, transitions, labels)
        )
        count = whole("the number of values", costs.shape[1], least=1, most=MOST_VALUES)
        for value in range(count):
            self._lay(
                entries._replace(values=costs[:, value]), is_directed(graph, directed), "costs"
            )
        if not np.isin(turns, range(count)).all():
            raise ValueError(f"each transition must be a value from 0 to {count - 1}")
        self.costs, self.turns = costs[self.arcs.origins], turns[self.arcs.origins].astype(np.int16)
        if count > 1:
            self._refuse_rivals(entries, costs, turns)
        starts = sources if isinstance(sources, Mapping) else dict.fromkeys(sources, 0)
        values = [whole("a source's value", value, most=count - 1) for value in starts.values()]
        (sea,) = self._nodes([sink], "sink").tolist()
        self._connect(self._nodes(starts, "sources"), sea, np.array(values, np.int64))

    def _refuse_rivals(self, entries: Entries, costs: np.ndarray, turns: np.ndarray) -> None:
        """With several values, neither of two parallel edges need be the cheaper."""
        arcs = self.arcs.find(entries.rows, entries.columns)
        edges = np.flatnonzero(arcs >= 0)
        kept = self.arcs.origins[arcs[edges]]
        differ = ((costs[edges] != costs[kept]) | (turns[edges] != turns[kept])).any(axis=1)
        for edge in edges[differ][:1]:
            ends = self._named([entries.rows[edge], entries.columns[edge]])
            raise ValueError(f"two different edges join {ends}; put a node on one of them")

    def __repr__(self) -> str:
        return (
            f"<VariableCostTree: {self._counts()}, {len(self.sources):,} sources, "
            f"{self.costs.shape[1]} values, {self.objective}>"
        )

    def evaluate(self, solution: ArrayLike) -> int | float:
        """The spanning objective is a float, since it is a sum of means."""
        tails, heads = self.check(solution).T
        assert self.turns is not None
        order, following = drained(self.size, tails, heads, self.sink)
        nodes = order[:0:-1]
        arcs = self.arcs.find(nodes, following[nodes])
        loads: dict[int, Counter[int]] = defaultdict(Counter)
        for source, value in zip(self.sources.tolist(), self.source_values.tolist(), strict=True):
            loads[source][value] = 1
        paid_by: dict[int, Any] = defaultdict(int)  # By how many sources share the payment.
        edges = (column.tolist() for column in (nodes, following[nodes], self.costs[arcs]))
        for node, down, costs, turns in zip(*edges, self.turns[arcs].tolist(), strict=True):
            for value, count in loads[node].items():
                paid_by[loads[node].total() if self.shared else 1] += count * costs[value]
                loads[down][turns[value]] += count
        total = sum(Fraction(paid) / count for count, paid in paid_by.items())
        return float(total) if self.shared or self.costs.dtype.kind == "f" else int(total)


def _from_graph(graph: Any, labels: Any) -> tuple[Entries, np.ndarray, np.ndarray]:
    edges = [data for _, _, data in graph.edges(data=True)]
    rows = [np.atleast_1d(data.get("costs", data.get("weight", 1))).tolist() for data in edges]
    costs = as_numbers(rows or np.empty((0, 1)), "the table of the edges' costs")
    same = list(range(costs.shape[1]))
    turns = as_numbers([list(data.get("transitions", same)) for data in edges], "transitions")
    if edges and turns.shape != costs.shape:
        raise ValueError(f"each edge's transitions must have {len(same)} entries, as its costs do")
    return as_entries(graph, "graph", labels), costs, turns.reshape(costs.shape)


def _from_matrices(costs: Any, turns: Any, labels: Any) -> tuple[Entries, np.ndarray, np.ndarray]:
    listed = isinstance(costs, list | tuple) or getattr(costs, "ndim", 0) == 3
    layers = [as_entries(m, "costs", labels) for m in (costs if listed else [costs])]
    if not layers or len({layer.size for layer in layers}) > 1:
        raise ValueError("costs must be matrices of one size, one for each value")
    if len(layers) == 1 and turns is None:
        return layers[0], layers[0].values[:, None], np.zeros((len(layers[0].values), 1), int)
    first = Arcs.cheapest(layers[0], True, "costs")
    columns = []
    for value, layer in enumerate(layers):
        arcs = Arcs.cheapest(layer, True, "costs")
        if not np.array_equal(arcs.keys, first.keys):
            raise ValueError(
                f"the costs of values 0 and {value} have different edges; "
                "for a cost of 0, store a 0 in a sparse matrix"
            )
        columns.append(layer.values[arcs.origins])
    table = np.tile(np.arange(len(layers), dtype=float), (len(first.keys), 1))
    if turns is not None:
        if len(turns) != len(layers):
            raise ValueError(f"transitions must be {len(layers)} matrices, one for each value")
        table[:] = 0  # What a matrix does not store is 0.
        for value, given in enumerate(turns):
            size, rows, heads, values, _ = as_entries(given, "transitions", layers[0].labels)
            if size != first.size:
                raise ValueError("transitions and costs must be matrices of one size")
            arcs_found = first.find(rows, heads)
            table[arcs_found[arcs_found >= 0], value] = values[arcs_found >= 0]
    entries = layers[0]._replace(rows=first.tails, columns=first.heads)
    return entries, np.column_stack(columns), table
