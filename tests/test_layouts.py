"""Problems as the kernels see them, against the host's own arithmetic."""

import numpy as np
import pytest
from devices import backend_for
from hypothesis import given, settings
from hypothesis import strategies as st
from instances import dense, points, with_hub
from scipy import stats

import gpuheur as gh
from cuda_kernels.members import Sweeps
from gpuheur.layouts import Needs, candidates, lay_out
from gpuheur.layouts.integers import to_integers
from gpuheur.layouts.noise import SIZE, noise_table
from gpuheur.problems.metrics import METRICS

PROBLEMS = {
    "hub": gh.MaxCut(with_hub()),
    "qubo": gh.Qubo(dense(20, 1000), offset=5, maximize=True),
    "ising": gh.Ising(np.random.default_rng(0).normal(size=(20, 20)), np.arange(20) / 3),
    "directed": gh.Tsp(dense(30, 99)),
    **{
        name: gh.Tsp.from_coordinates(points(50, metric.dimensions[-1]) * [1.1], name)
        for name, metric in METRICS.items()
    },
}


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("population", [1, None])
def test_running_costs_track_the_hosts_values(name, population):
    problem = PROBLEMS[name]
    with backend_for("cpu") as backend:
        layout = lay_out(problem, backend, Needs(population))
        members = layout.populate(32, 0, None)
        warm = np.full(30, np.abs(layout.sample_changes()).mean(), np.float32)
        layout.anneal(members, Sweeps(0, 0, warm, noise_table(), True))
        both = members.states, members.best_states
        solutions = np.vstack([layout.solutions(states, np.arange(32)) for states in both])
    costs = np.concatenate([members.costs, members.best_costs])
    values = np.array([problem.evaluate(x) for x in solutions]) * (-1 if problem.maximize else 1)
    assert np.ptp(values) > 0
    np.testing.assert_allclose((costs - costs[0]) * layout.unit, values - values[0], atol=1e-6)


def test_colour_classes_share_no_coupling():
    with backend_for("cpu") as backend:
        layout = lay_out(PROBLEMS["hub"], backend, Needs())
    colours = np.searchsorted(layout.problem.colours, layout.rank, side="right")
    rows, columns = PROBLEMS["hub"].couplings.nonzero()
    assert (colours[rows] != colours[columns]).all()
    assert layout.problem.weights.dtype == np.int8
    assert layout.problem.hubs.sum() == 1


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("size", [9, 700])
def test_candidates_are_the_nearest_and_each_quadrants(size, dimensions):
    cloud = points(size, dimensions) ** 3
    cloud = cloud[candidates.spatial_order(cloud)]
    offsets = cloud[None] - cloud[:, None]
    lengths = np.linalg.norm(offsets, axis=2) + np.diag(np.full(size, np.inf))
    with backend_for("cpu") as backend:
        near = candidates.in_space(cloud, 7, 1, backend)
        cheapest = candidates.by_cost(lengths, 7, backend)
    np.testing.assert_array_equal(cheapest, lengths.argsort(axis=1)[:, :7])
    quadrants = 2 * (offsets[..., 0] > 0) + (offsets[..., 1] > 0)
    for city, listed in enumerate(near):
        order = lengths[city].argsort()[:-1]
        firsts = set(order[np.unique(quadrants[city, order], return_index=True)[1]])
        rest = [other for other in order if other not in firsts]
        assert set(listed) == firsts | set(rest[: 7 - len(firsts)])


def test_noise_is_exponential():
    table = noise_table()[:SIZE]
    assert stats.kstest(table[table > 0], "expon").statistic < 2e-5
    assert (table < noise_table()[-1]).mean() == pytest.approx(0.5, abs=1e-4)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.floats(-1e200, 1e200), min_size=1, max_size=12))
def test_integers_keep_order_and_fit(values):
    values = np.sort(values)
    integers, unit = to_integers(values, len(values), 2**20)
    assert unit > 0
    assert (np.diff(integers) >= 0).all()
    assert sum(abs(int(x)) for x in integers) <= 2**58 * 1.001


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([6, -9, 0], [2, -3, 0]),
        ([0.37, 1.2, -5.0], [37, 120, -500]),
        ([1e-40] + [1.0] * 20, [0] + [1] * 20),
    ],
)
def test_a_common_unit_is_found(values, expected):
    assert to_integers(np.array(values), 100, 2**20)[0].tolist() == expected
