"""Kinds of input that break solvers, from the problem to the result."""

import math

import networkx as nx
import numpy as np
import pytest
from instances import dense, optimum, points, sparse_weights

import gpuheur as gh
from gpuheur.algorithms import ALGORITHMS

GLASS = sparse_weights(200, 6, [1, -1])
ROADS = np.rint(np.linalg.norm(points(60)[:, None] - points(60), axis=2) * 10).astype(int)


def algorithms_for(kind, marks=()):
    kinds = [cls for cls in ALGORITHMS.values() if issubclass(kind, cls.problems)]
    fitting = [pytest.param(cls(), marks=marks) for cls in kinds]
    return pytest.mark.parametrize(
        "algorithm", [None, *fitting], ids=lambda a: getattr(a, "name", "default")
    )


on_spins, on_tours = algorithms_for(gh.Qubo), algorithms_for(gh.Tsp)
# Each algorithm compiles anew for 64-bit distances.
on_wide_tours = algorithms_for(gh.Tsp, pytest.mark.slow)


def run(problem, algorithm, steps=300):
    return gh.solve(problem, algorithm, steps=steps, seed=0)


@pytest.mark.parametrize("size", range(4))
@pytest.mark.parametrize("kind", [gh.Qubo, gh.Ising, gh.Tsp, lambda m: gh.MaxCut(np.triu(m))])
def test_tiny_problems_are_answered_at_once(kind, size):
    problem = kind(dense(size, 9))
    result = gh.solve(problem, time_limit=1000)
    assert (result.value, result.steps) == (optimum(problem) if size else 0, 0)
    assert result.stop_reason == "optimal"


@pytest.mark.parametrize(
    ("problem", "value"),
    [
        (gh.Qubo(np.diag([3, -2, 0, -5, 1])), -7),
        (gh.Qubo(np.diag([3, -2, 0, -5, 1]), maximize=True), 4),
        (gh.Ising(np.zeros((4, 4)), [1, -2, 0, 0.5]), -3.5),
        (gh.MaxCut(np.eye(9)), 0),
        (gh.Tsp(np.full((9, 9), 4)), 36),
        (gh.Tsp.from_coordinates(np.ones((9, 2))), 0),
    ],
)
def test_flat_or_uncoupled_problems(problem, value):
    at_once, searched = gh.solve(problem, time_limit=1000), gh.solve(problem, steps=50, keep=2)
    assert (at_once.value, at_once.steps, searched.value) == (value, 0, value)


@on_spins
@pytest.mark.parametrize("scale", [1e-6, 1e9, 10**9, 0.1])
def test_scaling_spins_changes_nothing(algorithm, scale):
    expected = run(gh.Ising(GLASS), algorithm, 50)
    result = run(gh.Ising(GLASS * scale, offset=1e3 * scale), algorithm, 50)
    np.testing.assert_array_equal(result.solution, expected.solution)


@on_wide_tours
@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (10**9, 0), (1, 10**12), (1, -5000)])
def test_scaling_or_shifting_distances_changes_nothing(algorithm, scale, shift):
    expected = run(gh.Tsp(ROADS), algorithm)
    result = run(gh.Tsp(ROADS * scale + shift), algorithm)
    assert gh.Tsp(ROADS).evaluate(result.solution) <= expected.value * 1.005


@on_spins
@pytest.mark.parametrize("odd", [1e-40, 1e-7, 1e9, 1e30])
def test_one_odd_coefficient_spoils_nothing(algorithm, odd):
    clean, spoilt = gh.Qubo(GLASS), GLASS.astype(float)
    best = gh.solve(clean, steps=3000, seed=0)
    spoilt[tuple(np.flatnonzero(best.solution == 0)[:2])] += odd
    assert run(gh.Qubo(spoilt), algorithm).value <= run(clean, algorithm).value + 1.001


@on_wide_tours
@pytest.mark.parametrize("huge", [10**9, 1e30, np.inf])
def test_one_huge_distance_spoils_nothing(algorithm, huge):
    spoilt = ROADS.astype(type(huge))
    a, b = np.unravel_index(ROADS.argmax(), ROADS.shape)
    spoilt[a, b] = spoilt[b, a] = huge
    assert run(gh.Tsp(spoilt), algorithm).value <= run(gh.Tsp(ROADS), algorithm).value * 1.01


@on_spins
@pytest.mark.parametrize("most", [100, 2**14, 2**30, 2**54])
def test_large_sums_never_wrap(algorithm, most):
    problem = gh.Qubo(dense(9, most) | 1)
    result = run(problem, algorithm)
    assert result.value == optimum(problem)
    assert isinstance(result.value, int)


@on_spins
def test_qubo_and_ising_forms_search_alike(algorithm):
    qubo = 4 * GLASS - 2 * np.diag((GLASS + GLASS.T).sum(axis=1))
    as_qubo = run(gh.Qubo(qubo, offset=int(GLASS.sum())), algorithm)
    assert as_qubo.value == run(gh.Ising(GLASS), algorithm).value


def test_array_forms_agree_and_are_left_alone():
    matrix = dense(20, 9)
    frozen = matrix.astype(np.int8)
    frozen.flags.writeable = False
    strided = np.repeat(matrix, 2, axis=1)[:, ::2]
    for kind in (gh.Qubo, gh.Tsp):
        forms = [matrix.tolist(), frozen, np.asfortranarray(matrix), strided, matrix.astype("f4")]
        assert len({tuple(run(kind(form), None, 20).solution) for form in forms}) == 1
    np.testing.assert_array_equal(strided, dense(20, 9))


@on_tours
@pytest.mark.parametrize(
    ("coordinates", "length"),
    [
        ([(x, y) for x in range(3) for y in range(3)], 8 + math.sqrt(2)),
        ([(x, 2 * x) for x in range(40)], 78 * math.sqrt(5)),
        ([(0, 0), (0, 1), (1, 1), (1, 0)] * 15, 4),
    ],
)
def test_degenerate_points(algorithm, coordinates, length):
    result = run(gh.Tsp.from_coordinates(coordinates), algorithm)
    assert result.value == pytest.approx(length, rel=1e-12)


@on_tours
@pytest.mark.parametrize("size", [4, 30])
def test_missing_edges(algorithm, size):
    cycle = run(gh.Tsp(nx.cycle_graph(size)), algorithm)
    assert (cycle.value, cycle.feasible) == (size, True)
    star = run(gh.Tsp(nx.star_graph(size)), algorithm)
    assert (star.value, star.feasible) == (math.inf, False)


@on_tours
@pytest.mark.parametrize(
    "route",
    [
        {"start": 2},
        {"end": 2},
        {"start": 5, "end": 1},
        {"start": 3, "end": 3},
        {"fixed_edges": [(0, 4), (4, 2), (5, 6)]},
        {"fixed_edges": [(1, 0)], "start": 1},
        {"fixed_edges": [(i, (i + 2) % 7) for i in range(7)]},
    ],
)
@pytest.mark.parametrize("form", ["points", "symmetric", "directed"])
def test_paths_and_fixed_edges_match_brute_force(algorithm, route, form):
    matrix = np.abs(dense(7, 50))
    if form == "points":
        problem = gh.Tsp.from_coordinates(points(7), **route)
    else:
        problem = gh.Tsp(matrix if form == "directed" else matrix + matrix.T, **route)
    result = run(problem, algorithm)
    assert result.feasible
    assert result.value == pytest.approx(optimum(problem))


@on_tours
def test_the_same_tour_is_written_the_same_way(algorithm):
    problem = gh.Tsp.from_coordinates(points(9))
    tours = {tuple(gh.solve(problem, algorithm, steps=300, seed=s).solution) for s in range(4)}
    assert len(tours) == 1


def test_labels_come_back():
    cut = gh.solve(gh.MaxCut(nx.cycle_graph("abcdef")), steps=20).labelled
    assert cut["a"] == cut["c"] == cut["e"] != cut["b"]
    corners = {"a": (0, 0), "c": (1, 1), "b": (0, 1), "d": (1, 0)}
    assert gh.solve(gh.Tsp.from_coordinates(corners), steps=20).labelled == list("abcd")
