"""Simulated annealing against its definition."""

import numpy as np
import pytest
from devices import backend_for, solve_on
from instances import all_solutions, dense, optimum, points, sparse_weights
from scipy import stats

import gpuheur as gh
from gpuheur.algorithms import Run
from gpuheur.algorithms.schedules import Schedule


def plain(temperature, **settings):
    return gh.SimulatedAnnealing(temperature, schedule="constant", leader=False, **settings)


def ring(size):
    return gh.Ising(-np.roll(np.eye(size, dtype=int), 1, axis=1))


BOLTZMANN = {
    "glass": (gh.Ising(np.triu(dense(6, 2), 1), dense(6, 1)[0]), 4.0),
    "ring": (ring(5), 2.5),  # Fixed-order Metropolis alone is not ergodic here.
    "cut": (gh.MaxCut(sparse_weights(6, 4, [1, 2])), 1.5),
    "float-qubo": (gh.Qubo(np.random.default_rng(1).normal(size=(5, 5))), 1.3),
    "tour": (gh.Tsp.from_coordinates(points(6), "euc_2d"), 35.0),
    "directed": (gh.Tsp(np.abs(dense(5, 20))), 12.0),
}


def assert_boltzmann(name, device, count, **settings):
    problem, temperature = BOLTZMANN[name]
    states = all_solutions(problem)
    costs = np.array([problem.evaluate(x) for x in states]) * (-1 if problem.maximize else 1)
    expected = count * np.exp(-costs / temperature) / np.exp(-costs / temperature).sum()
    with backend_for(device) as backend:
        search = plain(temperature, **settings).start(
            problem, Run(backend, 3, count, 1, None, 150, None)
        )
        search.advance(0, np.zeros(150))
        distinct, repeats = np.unique(search.best(count), axis=0, return_counts=True)
    index = {tuple(state): i for i, state in enumerate(states)}
    seen = np.bincount([index[tuple(problem.check(x))] for x in distinct], repeats, len(states))
    rare = expected < 10
    if rare.any():
        seen, expected = (np.append(x[~rare], x[rare].sum()) for x in (seen, expected))
    assert stats.chisquare(seen, expected).pvalue > 1e-3


@pytest.mark.parametrize("name", BOLTZMANN)
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_visits_follow_boltzmann(name, device):
    assert_boltzmann(name, device, 20_000)


@pytest.mark.parametrize("name", ["glass", "ring"])
@pytest.mark.parametrize(
    "settings", [{"exchanges": True}, {"random_order": True}, {"acceptance": "gibbs"}]
)
def test_other_moves_and_rules_follow_boltzmann(name, settings):
    assert_boltzmann(name, "cpu", 20_000, **settings)


@pytest.mark.slow
@pytest.mark.parametrize("name", BOLTZMANN)
def test_visits_follow_boltzmann_closely(name):
    assert_boltzmann(name, "cpu", 400_000)


@pytest.mark.parametrize("problem", [gh.Qubo(dense(30, 50)), gh.Tsp(np.abs(dense(30, 50)))])
def test_a_cold_chain_never_climbs(problem):
    with backend_for("cpu") as backend:
        search = plain(1e-9).start(problem, Run(backend, 0, 64, 1, None, 40, None))
        costs = [search.members.costs.copy()]
        for step in range(40):
            search.advance(step, np.zeros(1))
            costs.append(search.members.costs.copy())
    assert (np.diff(costs, axis=0) <= 0).all()
    assert costs[-1].sum() < costs[0].sum()


def test_members_are_uncorrelated():
    problem, size = gh.MaxCut(sparse_weights(3000, 3, [1, -1])), 3000
    with backend_for("cpu") as backend:
        start = np.zeros((1, size), int)
        search = plain(2.0).start(problem, Run(backend, 0, 96, 1, start, 300, None))
        search.advance(0, np.zeros(300))
        spins = 2 * search.layout.solutions(search.members.states, np.arange(96)) - 1
    overlaps = spins @ spins.T / np.sqrt(size)  # About standard normal, if independent.
    assert abs(np.diagonal(overlaps, 1).mean()) < 0.4
    assert abs(np.diagonal(overlaps, 32).mean()) < 0.5
    assert 0.9 < overlaps[np.triu_indices(96, 1)].std() < 1.2


@pytest.mark.parametrize("steps", [1, 2])
@pytest.mark.parametrize("exchanges", [False, True])
def test_a_free_spin_forgets_its_start(steps, exchanges):
    problem = gh.Ising({(0, 1): 1, (2, 2): 0})
    result = gh.solve(
        problem,
        plain(1e9, exchanges=exchanges),
        steps=steps,
        seed=0,
        population=4000,
        keep=4000,
        initial=[1, 1, 1],
    )
    assert abs(result.solutions[:, 2].mean()) < 0.05


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "build",
    [
        lambda seed: gh.Qubo(dense(10, 100, seed)),
        lambda seed: gh.Qubo(dense(10, 100, seed), maximize=True),
        lambda seed: gh.Ising(dense(10, 5, seed) / 7, dense(10, 5, seed)[0], offset=3),
        lambda seed: gh.MaxCut(sparse_weights(10, 5, [1, 3, -2], seed)),
        lambda seed: gh.Tsp(dense(7, 100, seed)),
        lambda seed: gh.Tsp.from_coordinates(points(7, seed=seed)),
    ],
)
def test_finds_the_brute_force_optimum(build, seed):
    problem = build(seed)
    result = gh.solve(problem, gh.SimulatedAnnealing(), seed=seed)
    assert result.value == pytest.approx(optimum(problem), rel=1e-12)


@pytest.mark.parametrize("device", ["cpu", "ptx", "cuda"])
def test_the_leader_is_the_best_state_at_any_sweeps_end(device):
    problem, settings = gh.MaxCut(sparse_weights(40, 4, [1, -1])), {"seed": 2, "population": 1}
    lasts = [gh.solve(problem, plain(1.5), steps=k, **settings).value for k in range(15)]
    leader = gh.SimulatedAnnealing(1.5, schedule="constant")
    assert solve_on(device, problem, leader, steps=14, **settings).value == max(lasts) > lasts[-1]


def test_a_tours_leader_sees_states_within_a_sweep():
    problem, settings = gh.Tsp(np.abs(dense(30, 99))), {"seed": 0, "population": 200, "keep": 200}
    start = {"initial": np.arange(30), "steps": 1}
    leaders = gh.solve(
        problem, gh.SimulatedAnnealing(1e6, schedule="constant"), **start, **settings
    )
    lasts = gh.solve(problem, plain(1e6), **start, **settings)
    ends = np.minimum(lasts.values, problem.evaluate(np.arange(30)))
    assert (leaders.values <= ends).all()
    assert leaders.values.sum() < ends.sum()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"final_temperature": 1}, [16, 8, 4, 2, 1]),
        ({"final_temperature": 0, "schedule": "linear"}, [16, 12, 8, 4, 0]),
        ({"schedule": "constant"}, [16] * 5),
        ({"cooling": 0.5, "hold": 2}, [16, 16, 8, 8, 4]),
        ({"cooling": 0.5, "final_temperature": 3}, [16, 8, 4, 3, 3]),
        ({"schedule": [5, 7, 1, 2, 3]}, [5, 7, 1, 2, 3]),
        ({"schedule": [5, 7]}, [5, 5, 7, 7, 7]),
        ({"schedule": lambda t: t - 3, "hold": 2}, [16, 16, 13, 13, 10]),
        ({"final_temperature": 1, "quench": 0.3}, [16, 8, 4, 0, 0]),
    ],
)
@pytest.mark.parametrize("cut", [1, 3, 4])
def test_schedules(settings, expected, cut):
    schedule, shares = Schedule(gh.SimulatedAnnealing(16, **settings)), np.linspace(0, 1, 5)
    parts = schedule.temperatures(0, shares[:cut]), schedule.temperatures(cut, shares[cut:])
    np.testing.assert_allclose(np.concatenate(parts), expected)


def test_a_logarithmic_schedule_cools_quickly_and_then_slowly():
    settings = gh.SimulatedAnnealing(16, 1, "logarithmic")
    values = Schedule(settings).temperatures(0, np.array([0, 0.009, 0.099, 1]))
    np.testing.assert_allclose(1 / values, np.linspace(1 / 16, 1, 4), rtol=1e-3)


def test_a_sequence_sets_the_default_budget():
    assert (
        gh.solve(ring(8), gh.SimulatedAnnealing(schedule=np.array([3, 2, 1]), hold=4)).steps == 12
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"temperature": -1}, "temperature"),
        ({"temperature": np.nan}, "temperature"),
        ({"cooling": 1.5}, "cooling"),
        ({"cooling": 0.9, "schedule": "linear"}, "geometric"),
        ({"schedule": "fast"}, "one of geometric"),
        ({"schedule": []}, "at least one"),
        ({"schedule": [1, -2]}, "-2"),
        ({"final_temperature": 0}, "never reaches 0"),
        ({"hold": 0}, "hold"),
    ],
)
def test_bad_parameters_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        gh.SimulatedAnnealing(**settings)
