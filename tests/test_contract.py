"""What every algorithm owes on every problem that it takes, on every device."""

from functools import cache

import numpy as np
import pytest
from devices import GPU_DEVICES, assert_kernels_fit, in_stages, solve_on
from instances import dense, grid, one_hot, points, sparse_weights, with_hub

import gpuheur as gh
from gpuheur.algorithms import ALGORITHMS


def forbidding():
    matrix = np.abs(dense(14, 90)).astype(float)
    matrix[matrix > 70] = np.inf
    return gh.Tsp(matrix, fixed_edges=[(3, 4)], start=2)


def rugged(x, table):
    """Whole values, so that no target's rounding can show."""
    total = 0
    for i in range(1, len(x)):
        total += table[int(x[i - 1]), int(x[i])] * i
    return total


TABLE = np.abs(dense(14, 99))
PROBLEMS = {
    "continuous": gh.Continuous(rugged, [(0, 13)] * 9, data=TABLE, polish=False),
    "qap": gh.Qap(TABLE, dense(14, 9, 1)),
    "cut-with-hub": gh.MaxCut(with_hub()),
    "dense": gh.Qubo(dense(150, 30)),
    "one-hot": one_hot(2000, 6, 6)[0],
    "steiner": gh.SteinerTree(grid(9), range(0, 81, 7)),
    "plane": gh.Tsp.from_coordinates(points(45), "euc_2d"),
}
# Other pairings of the same kernels with types and operations.
MORE_PROBLEMS = {
    "permutation": gh.Permutation(rugged, 14, data=TABLE, maximize=True),
    "bitstring": gh.Bitstring(rugged, 60, data=TABLE, constraints=lambda x, _: x[0] - x[1]),
    "directed": gh.Tsp(np.abs(dense(40, 500))),
    "qubo-16-bit": gh.Qubo(dense(24, 100)),
    "ising-32-bit": gh.Ising(sparse_weights(40, 4, [70_001, -3, 9]), dense(40, 9)[0]),
    "qubo-64-bit": gh.Qubo(dense(12, 2**40), maximize=True),
    "ising-float": gh.Ising(np.random.default_rng(0).normal(size=(70, 70))),
    "tenths-grid": gh.Tsp.from_coordinates(np.round(points(60) / 8, 1), "euc_2d"),
    "sphere-path": gh.Tsp.from_coordinates(points(30), "haversine", start=1, end=7),
    "manhattan-fixed": gh.Tsp.from_coordinates(points(30, 3), "man_3d", fixed_edges=[(0, 9)]),
    "forbidding": forbidding(),
    "matrix-64-bit": gh.Tsp(np.abs(dense(15, 2**40) + dense(15, 2**40).T)),
}
EVERY = PROBLEMS | MORE_PROBLEMS
PAIRS = [
    pytest.param(
        kind, name, id=f"{kind.name}-{name}", marks=[pytest.mark.slow] * (name not in PROBLEMS)
    )
    for kind in ALGORITHMS.values()
    for name, problem in EVERY.items()
    if isinstance(problem, kind.problems)
]
SETTINGS = {"steps": 12, "seed": 7, "population": 40, "keep": 40}

pytestmark = pytest.mark.parametrize(("kind", "name"), PAIRS)


@cache
def on_cpu(kind, name):
    return gh.solve(EVERY[name], kind(), threads=1, **SETTINGS)


def assert_same(result, expected):
    assert result.algorithm == expected.algorithm
    np.testing.assert_array_equal(result.values, expected.values)
    assert result.to_dict()["solutions"] == expected.to_dict()["solutions"]


def test_values_are_the_solutions_own_and_best_first(kind, name):
    problem, result = EVERY[name], on_cpu(kind, name)
    values = [problem.evaluate(solution) for solution in result.solutions]
    assert list(result.values) == values
    assert result.value == values[0] == problem.evaluate(result.solution)
    feasible = [v for v, x in zip(values, result.solutions, strict=True) if problem.is_feasible(x)]
    assert feasible == sorted(feasible, reverse=problem.maximize)
    assert (result.steps, result.population, result.stop_reason) == (12, 40, "steps")


@pytest.mark.parametrize("device", GPU_DEVICES)
def test_gpu_code_agrees_with_the_cpu_bit_for_bit(kind, name, device):
    result = solve_on(device, EVERY[name], kind(), **SETTINGS)
    assert result.device == "cuda:0"
    assert_same(result, on_cpu(kind, name))


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_change_nothing(kind, name, threads):
    assert_same(gh.solve(EVERY[name], kind(), threads=threads, **SETTINGS), on_cpu(kind, name))


def test_launch_boundaries_change_nothing(kind, name, monkeypatch):
    monkeypatch.setattr("gpuheur.budget.MOST_TICKS_A_LAUNCH", 1)
    assert_same(gh.solve(EVERY[name], kind(), **SETTINGS), on_cpu(kind, name))


@pytest.mark.parametrize("device", ["cpu", "ptx", "cuda"])
def test_a_run_that_is_resumed_again_and_again_is_unchanged(kind, name, device, tmp_path):
    result, runs = in_stages(["cpu", device], tmp_path / "run", EVERY[name], kind(), **SETTINGS)
    assert runs > 3
    assert_same(result, on_cpu(kind, name))
    assert result.to_dict()["details"] == on_cpu(kind, name).to_dict()["details"]


@pytest.mark.parametrize("device", ["ptx", "cuda"])
def test_islands_agree_on_every_device(kind, name, device):
    islands = gh.Islands(2, migrants=3 * (kind is not gh.PopulationAnnealing), epochs=3)
    settings = SETTINGS | {"islands": islands, "steps": 6}
    results = [solve_on(where, EVERY[name], kind(), **settings) for where in ("cpu", device)]
    assert_same(*results)
    assert results[0].value == EVERY[name].evaluate(results[0].solution)


def test_the_resolved_algorithm_repeats_the_run(kind, name):
    first = on_cpu(kind, name)
    assert_same(gh.solve(EVERY[name], first.algorithm, **SETTINGS), first)


def test_search_improves_on_the_start_and_follows_the_seed(kind, name):
    problem = EVERY[name]
    blind = kind(altitudes="flat") if kind is gh.RiverFormation else kind()
    start, other = (gh.solve(problem, blind, **SETTINGS | {"steps": 0, "seed": s}) for s in (7, 8))
    assert start.to_dict()["solutions"] != other.to_dict()["solutions"]
    result = gh.solve(problem, kind(), **SETTINGS | {"steps": 300})
    gain = np.median(start.values) - np.median(result.values)
    assert result.feasible
    assert (-gain if problem.maximize else gain) > 0


@pytest.mark.parametrize("device", ["cpu", "ptx", "cuda"])
def test_a_warm_start_is_never_lost(kind, name, device):
    problem = EVERY[name]
    good = gh.solve(problem, steps=2000, seed=1)
    result = solve_on(device, problem, kind(), steps=2, seed=0, population=8, initial=good.solution)
    assert result.value >= good.value if problem.maximize else result.value <= good.value


@pytest.mark.parametrize("architecture", [75, pytest.param(90, marks=pytest.mark.slow)])
def test_kernels_fit_the_device(kind, name, architecture):
    assert_kernels_fit(architecture, EVERY[name], kind())
