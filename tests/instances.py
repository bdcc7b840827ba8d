"""Small made-up problems, and their answers by brute force."""

import itertools

import numpy as np

import gpuheur as gh


def sparse_weights(size, degree, values, seed=0):
    random = np.random.default_rng(seed)
    chosen = np.triu(random.random((size, size)) < degree / size, 1)
    return np.where(chosen, random.choice(values, (size, size)), 0)


def with_hub(size=150):
    """Vertex 0's field overflows 8 bits, and the last vertices are isolated."""
    weights = sparse_weights(size, 3, [1, -1])
    weights[0, 1:] = 1
    weights[:, -4:] = 0
    return weights


def dense(size, most, seed=0):
    return np.random.default_rng(seed).integers(-most, most + 1, (size, size))


def points(size, dimensions=2, seed=0):
    return np.random.default_rng(seed).random((size, dimensions)) * 80


def all_solutions(problem):
    if isinstance(problem, gh.Tsp):
        routes = set()
        for order in itertools.permutations(range(problem.size)):
            ends = (problem.start, order[0]), (problem.end, order[-1])
            if order[0] == 0 if problem.closed else all(a in (None, b) for a, b in ends):
                routes.add(tuple(problem.check(order)))
        return np.array(sorted(routes))
    return np.array(list(itertools.product(problem.domain, repeat=problem.size)))


def optimum(problem):
    values = [problem.evaluate(x) for x in all_solutions(problem) if problem.is_feasible(x)]
    return max(values) if problem.maximize else min(values)
