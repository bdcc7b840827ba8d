"""Genetic annealing against its definition, and against a slow, obvious reference."""

from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from devices import backend_for
from instances import dense, optimum, sparse_weights

import gpuheur as gh
from cuda_kernels.random import below, draw, field, stream
from gpuheur.algorithms import Run

QUBO = gh.Qubo(sparse_weights(24, 3, [-5, -2, 3, 7]) + np.diag(dense(24, 4)[0]))
on_devices = pytest.mark.parametrize("device", ["cpu", "ptx", "cuda"])


def passes(device, problem, algorithm, count, population=12):
    """The search before the first pass and after each, with its costs, slacks and banks."""
    with backend_for(device) as backend:
        search = algorithm.start(problem, Run(backend, 5, population, 1, None, 100, None))
        for tick in range(count + 1):
            arrays = search.members.costs, search.thresholds.slacks, search.thresholds.banks
            yield search, *(backend.download(array).astype(object) for array in arrays)
            search.advance(tick, np.zeros(1))


def states(search):
    return search.layout.solutions(search.members.states, np.arange(search.population))


@on_devices
def test_without_reheating_it_is_greedy(device):
    history = [
        c for _, c, _, _ in passes(device, QUBO, gh.GeneticAnnealing(0, splice_rate=0.2), 60)
    ]
    assert (np.diff(history, axis=0) <= 0).all()
    assert history[-1].sum() < history[0].sum()


@on_devices
def test_without_cooling_thresholds_and_bank_are_conserved(device):
    algorithm, totals, climbs = gh.GeneticAnnealing(1, members=7, splice_rate=0.2), set(), []
    for search, costs, slacks, banks in passes(device, QUBO, algorithm, 80):
        thresholds = (costs << search.thresholds.fraction_bits) + slacks
        totals.add((thresholds[:7].sum() + banks[0], thresholds[7:].sum() + banks[1]))
        climbs.append(costs)
        assert (slacks >= 0).all()  # No energy exceeds its threshold.
    assert len(totals) == 1
    assert (np.diff(climbs, axis=0) > 0).any()


def mutant(x, donor, key, kind):
    x, size = x.copy(), len(x)
    site = below(key, size)
    if kind == "flip":
        x[site] ^= 1
    elif kind == "segment":
        low, high = sorted([site, below(draw(key, 0), size)])
        x[low : high + 1] = donor[low : high + 1]
    elif len(differing := np.flatnonzero(x != donor)):
        graph = nx.from_scipy_sparse_array(QUBO.couplings).subgraph(differing.tolist())
        first = min(differing, key=lambda i: (i - site) % size)
        x[list(nx.node_connected_component(graph, first))] ^= 1
    return x


@on_devices
@pytest.mark.parametrize("splice", ["piece", pytest.param("segment", marks=pytest.mark.slow)])
@np.errstate(over="ignore")
def test_agrees_with_a_reference_pass_for_pass(device, splice):
    """The reference reads donors from a copy and never writes to one, in exact fractions."""
    count, cooling = 8, Fraction(7, 8)
    run = passes(
        device, QUBO, gh.GeneticAnnealing(0.875, splice_rate=0.25, splice=splice), 120, count
    )
    members = states(next(run)[0])
    thresholds = [Fraction(QUBO.evaluate(x)) for x in members]
    least = min(thresholds)
    for tick, (search, *_) in enumerate(run):
        key, donors, bank = stream(5, 0, tick), members.copy(), 0
        kind = splice if field(key, 32, 32) < 2**30 else "flip"
        for index in range(count):
            bits = draw(key, index)
            other = below(bits >> np.uint64(32), count - 1)
            child = mutant(members[index], donors[other + (other >= index)], bits, kind)
            if (energy := QUBO.evaluate(child)) <= thresholds[index]:
                bank += thresholds[index] - energy
                members[index], thresholds[index], least = child, energy, min(least, energy)
        thresholds = [threshold + cooling * bank / count for threshold in thresholds]
        np.testing.assert_array_equal(states(search), members)
        assert QUBO.evaluate(search.best(1)[0]) == least


@pytest.mark.parametrize("most", [9, 2**50])
def test_finds_the_optimum_with_defaults(most):
    problem = gh.Qubo(dense(11, most))
    result = gh.solve(problem, gh.GeneticAnnealing(), seed=0)
    assert result.value == optimum(problem)
    assert 0 < result.algorithm.cooling < 1


def test_bad_parameters_are_named():
    with pytest.raises(ValueError, match="cooling"):
        gh.GeneticAnnealing(cooling=1.01)
    with pytest.raises(ValueError, match="piece or segment"):
        gh.solve(QUBO, gh.GeneticAnnealing(splice="cycle"))
