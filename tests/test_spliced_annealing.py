"""The exact splice, and the kernels that are chosen for a model's shape."""

from unittest import mock

import networkx as nx
import numpy as np
import pytest
from devices import DEVICES, backend_for
from instances import cardinality, dense, one_hot, sparse_weights, with_hub

import gpuheur as gh
from gpuheur.layouts import Needs, lay_out
from gpuheur.layouts.spin_rows import SpinRows
from gpuheur.layouts.spin_tiles import SpinTiles


def best_splice(problem, x, donor):
    if isinstance(problem, gh.MaxCut):
        bound = np.abs(problem.couplings + problem.couplings.T).sum(axis=0) > 0
        donor = 1 - donor if (x != donor)[bound].sum() > bound.sum() // 2 else donor
    graph = nx.from_scipy_sparse_array(problem.couplings)
    child, sign = x.copy(), -1 if problem.maximize else 1
    for piece in map(list, nx.connected_components(graph.subgraph(np.flatnonzero(x != donor)))):
        trial = x.copy()
        trial[piece] = donor[piece]
        if sign * problem.evaluate(trial) < sign * problem.evaluate(x):
            child[piece] = donor[piece]
    return child


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    "problem", [gh.MaxCut(with_hub()), gh.Qubo(sparse_weights(90, 3, [-2, 1, 3]) - np.eye(90))]
)
def test_a_splice_takes_exactly_the_better_pieces(problem, device):
    everyone, donors = np.arange(40), np.random.default_rng(0).permutation(40)
    with backend_for(device) as backend:
        layout = lay_out(problem, backend, Needs(splices=True))
        members = layout.populate(40, 0, None)
        before, costs = (
            layout.solutions(members.states, everyone),
            backend.download(members.costs).copy(),
        )
        layout.splicer(members)(members.states, donors, 1)
        after, changes = (
            layout.solutions(members.states, everyone),
            backend.download(members.costs) - costs,
        )
    for x, donor, child, change in zip(before, before[donors], after, changes, strict=False):
        np.testing.assert_array_equal(child, best_splice(problem, x, donor))
        assert abs(problem.evaluate(child) - problem.evaluate(x)) == -change * layout.unit
    assert changes.sum() < 0


def test_splicing_beats_independent_chains_on_a_lattice():
    graph = nx.grid_2d_graph(60, 60, periodic=True)
    signs = np.random.default_rng(0).choice([-1, 1], graph.number_of_edges())
    problem = gh.MaxCut(dict(zip(graph.edges, signs, strict=True)))
    spliced, alone = (
        gh.solve(problem, a, steps=1000, seed=0) for a in (None, gh.SimulatedAnnealing())
    )
    assert spliced.algorithm.splices > 0
    assert spliced.value > alone.value * 1.002


@pytest.mark.parametrize(
    ("problem", "population", "kind", "has_dense_rows"),
    [
        (gh.MaxCut(sparse_weights(500, 6, [1])), None, SpinTiles, False),
        (gh.MaxCut(sparse_weights(5000, 6, [1])), 1, SpinRows, False),
        (gh.Qubo(dense(300, 9)), None, SpinRows, True),
    ],
)
def test_the_kernel_follows_the_models_shape(problem, population, kind, has_dense_rows):
    with backend_for("cpu") as backend:
        layout = lay_out(problem, backend, Needs(population))
    assert isinstance(layout, kind)
    assert bool(len(getattr(layout.problem, "dense", ()))) == has_dense_rows


@pytest.mark.parametrize("algorithm", [None, gh.SimulatedAnnealing()])
@pytest.mark.parametrize("penalty", [200, 10**4, 10**9])
@pytest.mark.parametrize("build", [one_hot, cardinality])
def test_penalty_models_reach_their_optimum_with_defaults(build, penalty, algorithm):
    problem, optimum = build(penalty)
    assert gh.solve(problem, algorithm, steps=500, seed=0).value == optimum


def test_models_without_penalties_get_no_exchanges():
    normal = np.random.default_rng(0).normal(size=99)
    for weights in (sparse_weights(400, 2, normal), sparse_weights(400, 8, [1]), dense(80, 9)):
        assert not gh.solve(gh.Ising(weights), steps=1).algorithm.exchanges


@pytest.mark.parametrize(
    ("graph", "kind"),
    [(nx.grid_2d_graph(80, 80), SpinTiles), (nx.random_regular_graph(4, 6400, seed=0), SpinRows)],
)
def test_in_a_hurry_only_a_lattice_keeps_its_tiles(graph, kind):
    with backend_for("cpu") as backend:
        backend.clock = mock.Mock(
            wraps=backend.clock, left=0.05, limit=0.05, seconds=0, compile_seconds=0
        )
        assert isinstance(lay_out(gh.MaxCut(graph), backend, Needs(clocked=True)), kind)
