"""The dimod sampler: dimod's own tests, and the meaning of each parameter."""

import unittest

import dimod
import dimod.testing
import numpy as np
import pytest

import gpuheur as gh
from gpuheur.dimod import Sampler

GLASS = dimod.generators.ran_r(1, 12, seed=0)
GLASS.relabel_variables({0: "a", 5: ("b", 1)})
sample = Sampler().sample


@dimod.testing.load_sampler_bqm_tests(Sampler)
class TestDimodsOwn(unittest.TestCase):
    pass


def test_the_api_and_its_parameters():
    dimod.testing.assert_sampler_api(Sampler())
    assert {"num_reads", "beta_range", "initial_states", "time_limit"} <= set(Sampler().parameters)
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning):
        sample(GLASS, answer_mode="raw")


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
@pytest.mark.parametrize(
    "settings", [{}, {"time_limit": 0.05}, {"algorithm": gh.GeneticAnnealing()}]
)
def test_finds_the_ground_state(vartype, settings):
    model = GLASS.change_vartype(vartype, inplace=False)
    reads = sample(model, num_reads=40, seed=0, **settings)
    dimod.testing.assert_sampleset_energies(reads, model)
    assert len(reads) == 40
    assert reads.first.energy == dimod.ExactSolver().sample(model).first.energy


@pytest.mark.parametrize("rule", ["Metropolis", "Gibbs"])
@pytest.mark.parametrize("shuffled", [False, True])
def test_reads_are_independent_samples_at_the_last_beta(rule, shuffled):
    energies = dimod.ExactSolver().sample(GLASS).record.energy
    weights = np.exp(-0.3 * energies) / np.exp(-0.3 * energies).sum()
    mean, spread = weights @ energies, np.sqrt(weights @ energies**2 - (weights @ energies) ** 2)
    reads = sample(
        GLASS,
        beta_range=(0.01, 0.3),
        num_reads=4000,
        num_sweeps=200,
        num_sweeps_per_beta=100,
        seed=1,
        randomize_order=shuffled,
        proposal_acceptance_criteria=rule,
    ).record.energy
    assert abs(reads.mean() - mean) < 4 * spread / np.sqrt(4000)
    assert abs(np.corrcoef(reads[1:], reads[:-1])[0, 1]) < 0.06


@pytest.mark.parametrize(
    ("kind", "spacing"), [("linear", np.linspace), ("geometric", np.geomspace)]
)
def test_a_range_is_the_schedule_that_it_names(kind, spacing):
    settings = {"num_reads": 50, "seed": 3, "num_sweeps_per_beta": 2}
    named = sample(
        GLASS, beta_range=(0.01, 0.4), num_sweeps=14, beta_schedule_type=kind, **settings
    )
    listed = sample(
        GLASS, beta_schedule=spacing(0.01, 0.4, 7), beta_schedule_type="custom", **settings
    )
    reseeded = sample(GLASS, beta_range=(0.01, 0.4), num_sweeps=14, **settings | {"seed": 4})
    assert (named.record.sample == listed.record.sample).all()
    assert (named.record.sample != reseeded.record.sample).any()


def test_each_read_starts_from_its_own_initial_state():
    starts = dimod.RandomSampler().sample(GLASS, num_reads=3, seed=0)
    reads = sample(
        GLASS, initial_states=starts, initial_states_generator="tile", num_reads=7, num_sweeps=0
    )
    given = list(starts.samples(sorted_by=None))
    assert list(reads.samples(sorted_by=None)) == (given * 3)[:7]
    assert len(sample(GLASS, initial_states=starts)) == 3


def test_an_interrupt_function_keeps_the_reads_so_far():
    calls = iter(range(1, 999))
    assert len(sample(GLASS, num_reads=500, interrupt_function=lambda: next(calls) == 70)) == 70


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"num_reads": 0}, ValueError),
        ({"num_reads": 1.5}, TypeError),
        ({"seed": -1}, ValueError),
        ({"beta_range": (0, 1)}, ValueError),
        ({"beta_range": (1, 2, 3)}, ValueError),
        ({"beta_schedule": [1, 2]}, ValueError),
        ({"beta_schedule": [1, -2], "beta_schedule_type": "custom"}, ValueError),
        ({"num_sweeps": 7, "num_sweeps_per_beta": 2}, ValueError),
        ({"proposal_acceptance_criteria": "other"}, ValueError),
        ({"device": "tpu"}, ValueError),
    ],
)
def test_bad_parameters_are_refused(settings, error):
    with pytest.raises(error):
        sample(GLASS, **settings)
