"""Graph colouring: your own state, move and cost change."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

import gpuheur as gh

VERTICES, COLOURS = 300, 4


class Graph(NamedTuple):
    starts: np.ndarray
    neighbours: np.ndarray


def clashes_at(colours, vertex, colour, graph):
    count = 0
    for edge in range(graph.starts[vertex], graph.starts[vertex + 1]):
        count += colours[graph.neighbours[edge]] == colour
    return count


def clashes(colours, graph):
    total = 0
    for vertex in range(VERTICES):
        total += clashes_at(colours, vertex, colours[vertex], graph)
    return total // 2


def recolouring(colours, random, graph):
    vertex = int(random[0] * VERTICES)
    return vertex, (colours[vertex] + 1 + int(random[1] * (COLOURS - 1))) % COLOURS


def change(colours, move, graph):
    vertex, colour = move
    return clashes_at(colours, vertex, colour, graph) - clashes_at(
        colours, vertex, colours[vertex], graph
    )


def recolour(colours, move, graph):
    colours[move[0]] = move[1]


# Edges join only vertices of different hidden colours, so a perfect colouring exists.
random = np.random.default_rng(0)
hidden = random.integers(COLOURS, size=VERTICES)
joined = np.triu(random.random((VERTICES, VERTICES)) < 0.05) & (hidden[:, None] != hidden)
matrix = csr_array(joined | joined.T)

problem = gh.Custom(
    initial=np.zeros(VERTICES, np.int32),
    cost=clashes,
    propose=recolouring,
    delta=change,
    apply=recolour,
    data=Graph(matrix.indptr, matrix.indices),
)
result = gh.solve(problem, steps=3000, target=0, seed=0)
print(f"{result.value} of {joined.sum()} edges clash.")
