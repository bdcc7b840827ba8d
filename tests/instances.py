"""Small made-up problems, and their answers by brute force."""

import itertools

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates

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


def grid(side, seed=0, most=50):
    """The upper triangle of a square grid with random costs."""
    nodes = np.arange(side * side).reshape(side, side)
    costs = np.zeros((side * side, side * side), int)
    for a, b in ((nodes[:-1], nodes[1:]), (nodes[:, :-1], nodes[:, 1:])):
        costs[a, b] = np.random.default_rng([seed, len(a)]).integers(1, most + 1, a.shape)
    return costs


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


def one_hot(penalty, groups=30, choices=8):
    """Choose one of each group, at a cost that also depends on the previous group's choice."""
    random = np.random.default_rng(0)
    links = random.integers(0, 30, (groups - 1, choices, choices))
    own = random.integers(0, 100, (groups, choices))
    within = np.ones((choices, choices), int) - 2 * np.eye(choices, dtype=int)
    matrix = np.kron(np.eye(groups, dtype=int), penalty * within) + np.diag(own.ravel())
    least = own[0]
    for group, link in enumerate(links):
        here, there = (slice(g * choices, (g + 1) * choices) for g in (group, group + 1))
        matrix[here, there] = link
        least = (least[:, None] + link).min(axis=0) + own[group + 1]
    return gh.Qubo(matrix, offset=penalty * groups), least.min()


def cardinality(penalty, size=120, chosen=40):
    """Choose exactly so many of the items, at least cost."""
    costs = np.random.default_rng(0).integers(0, 100, size)
    matrix = np.full((size, size), penalty) + np.diag(costs - 2 * chosen * penalty)
    return gh.Qubo(matrix, offset=penalty * chosen**2), np.sort(costs)[:chosen].sum()


def planted_picture(size, side, pose=None, seed=0):
    """A cloudy picture, a template cut from it at the pose, and the pose."""
    picture = gaussian_filter(np.random.default_rng(seed).random((size, size)), side / 16)
    x, y, angle, scale = pose = pose or (size * 0.4, size * 0.55, 130, 1.2)
    v, u = np.indices((side, side)) - (side - 1) / 2
    points = x + 1j * y + (u + 1j * v) * scale * np.exp(-1j * np.radians(angle))
    return picture, map_coordinates(picture, [points.imag, points.real], order=1), pose
