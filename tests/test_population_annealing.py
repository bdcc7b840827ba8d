"""Population annealing's thermodynamics against enumeration and exact solutions."""

import numpy as np
import pytest
from devices import solve_on
from instances import all_solutions, dense, points, sparse_weights
from scipy.special import logsumexp

import gpuheur as gh


def assert_within_errors(result, name, exact, slack):
    estimate, error = getattr(result, name), getattr(result, f"{name}_error")
    assert (np.abs(estimate - exact) <= 5 * error + slack).all()
    assert error.max() < 0.05 * np.ptp(exact)


@pytest.mark.parametrize(
    ("problem", "device"),
    [
        *((gh.MaxCut(sparse_weights(10, 4, [1, -1, 2])), d) for d in ("cpu", "ptx", "cuda")),
        (gh.Qubo(dense(9, 20) / 8, offset=3.5), "cpu"),
        (gh.Tsp.from_coordinates(points(7), "euc_2d"), "cpu"),
        (gh.Tsp(dense(6, 20)), "cpu"),
    ],
)
def test_matches_enumeration(problem, device):
    energies = np.array([problem.evaluate(x) for x in all_solutions(problem)], float)
    energies *= -1 if problem.maximize else 1
    algorithm = gh.PopulationAnnealing(levels=30)
    result = solve_on(device, problem, algorithm, steps=120, population=4000, seed=0)
    exponents = -energies / result.temperatures[:, None]
    log_z = logsumexp(exponents, axis=1)
    mean = np.exp(exponents - log_z[:, None]) @ energies
    assert_within_errors(result, "log_partition", log_z, 0.02)
    assert_within_errors(result, "mean_energy", mean, 0.02 * result.temperatures)
    assert_within_errors(
        result, "free_energy", -log_z * result.temperatures, 0.02 * result.temperatures
    )
    assert_within_errors(result, "entropy", log_z + mean / result.temperatures, 0.03)
    assert result.optima == pytest.approx((energies == energies.min()).sum(), rel=0.2)
    assert len(result.temperatures) == 30
    assert result.temperatures[-1] == pytest.approx(result.algorithm.final_temperature)


def ring_log_z(beta, size):
    return np.logaddexp(size * np.log(2 * np.cosh(beta)), size * np.log(2 * np.sinh(beta)))


def torus_log_z(beta, side):
    """By the transfer matrix of a row."""
    rows = 1 - 2 * (np.arange(2**side)[:, None] >> np.arange(side) & 1)
    within = (rows * np.roll(rows, 1, axis=1)).sum(axis=1)
    transfer = np.exp(beta * (rows @ rows.T + (within[:, None] + within) / 2))
    return np.log((np.linalg.eigvalsh(transfer) ** side).sum())


SHIFT = np.roll(np.eye(6, dtype=int), 1, axis=1)


@pytest.mark.parametrize(
    ("couplings", "log_z"),
    [
        (np.roll(np.eye(40, dtype=int), 1, axis=1), lambda beta: ring_log_z(beta, 40)),
        (np.kron(SHIFT, np.eye(6)) + np.kron(np.eye(6), SHIFT), lambda beta: torus_log_z(beta, 6)),
    ],
    ids=["ring", "torus"],
)
def test_matches_the_exact_ising_models(couplings, log_z):
    algorithm = gh.PopulationAnnealing(final_temperature=0.4, levels=60, groups=32)
    result = gh.solve(gh.Ising(-couplings), algorithm, steps=1200, population=4096, seed=1)
    betas = 1 / result.temperatures
    exact, ahead, behind = (np.array([log_z(b + h) for b in betas]) for h in (0, 1e-5, -1e-5))
    assert_within_errors(result, "log_partition", exact, 0.03)
    assert_within_errors(result, "entropy", exact - betas * (ahead - behind) / 2e-5, 0.05)
    assert result.optima == pytest.approx(2, rel=0.25)


def test_the_report_is_stored_with_the_result(tmp_path):
    result = gh.solve(gh.Ising([[0, 1], [0, 0]]), gh.PopulationAnnealing(), seed=0)
    result.save(tmp_path / "result.json")
    loaded = gh.Result.load(tmp_path / "result.json")
    np.testing.assert_array_equal(loaded.entropy, result.entropy)
    assert loaded.optima == result.optima == pytest.approx(2, rel=0.1)
