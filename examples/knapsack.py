"""A knapsack: a bitstring, an objective to maximise and a constraint."""

from typing import NamedTuple

import numpy as np

import gpuheur as gh


class Items(NamedTuple):
    worths: np.ndarray
    weights: np.ndarray
    capacity: int


def worth(x, items):
    total = 0
    for i in range(len(x)):
        total += x[i] * items.worths[i]
    return total


def overweight(x, items):
    total = 0
    for i in range(len(x)):
        total += x[i] * items.weights[i]
    return total - items.capacity


random = np.random.default_rng(0)
weights = random.integers(10, 100, 60)
items = Items(weights + random.integers(0, 40, 60), weights, 1000)

problem = gh.Bitstring(worth, 60, data=items, maximize=True, constraints=overweight)
result = gh.solve(problem, steps=5000, seed=0)
print(f"Take {result.solution.sum()} items, worth {result.value}.")
