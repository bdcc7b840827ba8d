"""Diners find the town's best restaurant, trying one dish a night and asking one another."""

import numpy as np

import gpuheur as gh

RESTAURANTS, DISHES, DINERS = 40, 30, 200
random = np.random.default_rng(0)
quality = np.append(random.uniform(0.2, 0.6, RESTAURANTS - 1), 0.9)
good = random.random((RESTAURANTS, DISHES)) < random.permutation(quality)[:, None]


def enjoyed(restaurant, dish, good):
    return good[restaurant, dish]


# A diner who hears no good report tries a place that they have not yet visited.
diners = gh.StochasticDiffusion(remember=True, coverage=1)
problem = gh.HypothesisSearch(enjoyed, RESTAURANTS, tests=DISHES, data=good)
result = gh.solve(problem, diners, population=DINERS, seed=0)
print(f"After {result.steps} nights, {result.clusters[0].size} diners are at {result.solution}.")
