"""The driver: limits, callbacks, interrupts, and runs side by side."""

import itertools
import multiprocessing
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from devices import solve_on
from instances import points, sparse_weights

import gpuheur as gh
from gpuheur.algorithms.simulated_annealing import QUENCH
from gpuheur.budget import Budget
from gpuheur.history import MOST_RECORDS

CUT = gh.MaxCut(sparse_weights(300, 6, [1, -1]))
TOUR = gh.Tsp.from_coordinates(points(80), "euc_2d")
either = pytest.mark.parametrize("problem", [CUT, TOUR], ids=["cut", "tour"])


@pytest.fixture
def ticking(monkeypatch):
    """Make each reading of the clock one millisecond later than the last."""
    ticks = itertools.count()
    monkeypatch.setattr("gpuheur.budget.MOST_TICKS_A_LAUNCH", 8)
    monkeypatch.setattr("gpuheur.clock.perf_counter", lambda: next(ticks) / 1000)


@either
def test_a_time_limit_ends_the_run_cold(problem, ticking):
    result = gh.solve(problem, time_limit=0.5, seed=0)
    assert result.stop_reason == "time_limit"
    assert result.history[-1].share > 1 - QUENCH
    assert 0.48 < result.seconds < 0.52
    shares = [record.share for record in result.history]
    assert shares == sorted(shares)


@either
def test_the_first_limit_met_ends_the_run(problem, ticking):
    assert gh.solve(problem, time_limit=0.2, steps=10**12).stop_reason == "time_limit"
    both, alone = (gh.solve(problem, steps=99, seed=1, time_limit=t) for t in (1e6, None))
    assert (both.stop_reason, both.steps) == ("steps", 99)
    np.testing.assert_array_equal(both.solution, alone.solution)


@either
def test_set_up_gives_way_to_the_limit(problem, monkeypatch):
    seconds = itertools.count()
    monkeypatch.setattr("gpuheur.clock.perf_counter", lambda: next(seconds))
    result = gh.solve(problem, time_limit=1.5)
    assert (result.stop_reason, result.steps, result.feasible) == ("time_limit", 0, True)
    assert result.value == problem.evaluate(result.solution)


@either
def test_a_target_stops_the_run_at_a_repeatable_step(problem):
    annealing = gh.SimulatedAnnealing()
    target = gh.solve(problem, annealing, steps=30, seed=0).value
    runs = [
        gh.solve(problem, annealing, steps=5000, seed=1, target=target, threads=t) for t in (1, 2)
    ]
    assert runs[0].stop_reason == "target"
    assert 0 < runs[0].steps == runs[1].steps < 5000
    assert runs[0].value >= target if problem.maximize else runs[0].value <= target


@either
def test_patience_counts_from_the_last_improvement(problem):
    greedy, settings = gh.SimulatedAnnealing(0, schedule="constant"), {"seed": 0, "population": 4}
    result = gh.solve(problem, greedy, steps=10**9, patience=50, **settings)
    found, before = (
        gh.solve(problem, greedy, steps=result.steps - k, **settings) for k in (50, 51)
    )
    assert result.stop_reason == "patience"
    assert result.value == found.value != before.value


def test_a_callback_sees_progress_and_can_stop():
    seen = []
    result = gh.solve(CUT, steps=10**9, callback=lambda p: seen.append(p) or len(seen) == 3)
    assert (result.stop_reason, result.steps) == ("callback", seen[-1].step)
    assert seen[0].step < seen[1].step < seen[2].step
    assert seen[0].value <= seen[2].value == result.value


def test_history_is_bounded_and_spans_the_run(monkeypatch):
    monkeypatch.setattr("gpuheur.budget.MOST_TICKS_A_LAUNCH", 1)
    steps = [record.step for record in gh.solve(CUT, steps=1500, population=1).history]
    assert MOST_RECORDS // 2 <= len(steps) <= MOST_RECORDS + 1
    assert (steps[0], steps[-1]) == (0, 1500)
    assert len(set(np.diff(steps[:-1]))) == 1


@either
def test_ctrl_c_keeps_the_best_so_far(problem):
    with pytest.raises(KeyboardInterrupt) as caught:
        gh.solve(problem, steps=10**9, callback=lambda _: signal.raise_signal(signal.SIGINT))
    result = caught.value.result
    assert isinstance(caught.value, gh.Interrupted)
    assert result.steps > 0
    assert result.value == problem.evaluate(result.solution) == result.history[-1].value
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@either
def test_zero_steps_scores_the_starts(problem):
    starts = gh.solve(problem, steps=0, seed=0, keep=3).solutions
    result = gh.solve(problem, steps=0, initial=starts[::-1], population=6, keep=6)
    assert list(result.values) == [problem.evaluate(x) for x in starts for _ in range(2)]
    crowded = gh.solve(problem, steps=0, initial=starts[::-1].tolist(), population=1)
    assert crowded.value == result.value


def test_a_run_repeats_from_its_reported_seed():
    first = gh.solve(CUT, steps=10)
    np.testing.assert_array_equal(gh.solve(CUT, steps=10, seed=first.seed).solution, first.solution)
    assert gh.solve(CUT, steps=10, seed=2**64 - 1).seed == 2**64 - 1


def test_keep_raises_the_default_population():
    assert gh.solve(CUT, steps=1, keep=500).solutions.shape == (500, 300)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"time_limit": -1}, "time_limit"),
        ({"time_limit": np.nan}, "time_limit"),
        ({"steps": 2.5}, "steps"),
        ({"target": np.nan}, "target"),
        ({"patience": 0}, "patience"),
        ({"seed": -1}, "seed"),
        ({"population": 0}, "population"),
        ({"population": 10**13}, r"does not fit .* \d+ would"),
        ({"keep": "all"}, "keep"),
        ({"threads": 0}, "threads"),
        ({"device": "tpu"}, "cuda:N"),
        ({"initial": [0, 1]}, "initial: .*300"),
        ({"initial": np.full(300, 2)}, "initial"),
        ({"algorithm": gh.SimulatedAnnealing}, r"SimulatedAnnealing\(\)"),
    ],
)
def test_bad_arguments_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        gh.solve(CUT, **settings)


def test_progress_goes_to_standard_error(capsys):
    gh.solve(CUT, steps=10, progress=True)
    out, err = capsys.readouterr()
    assert not out
    assert "best" in err


def solution_for(seed):
    return gh.solve(CUT, steps=200, seed=seed).solution.tolist()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", ["threads", "fork", "spawn"])
def test_runs_side_by_side_are_as_if_alone(method):
    alone = [solution_for(seed) for seed in range(4)]
    pool = ThreadPoolExecutor if method == "threads" else multiprocessing.get_context(method).Pool
    with pool(2) as workers:
        assert list(workers.map(solution_for, range(4))) == alone


def test_importing_and_warm_runs_stay_light():
    script = """
import signal, sys, numpy as np
state = np.random.get_state()[1].copy()
import gpuheur as gh
gh.solve(gh.Tsp(np.arange(100).reshape(10, 10) ** 2), steps=5)
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
assert (np.random.get_state()[1] == state).all()
print(sorted({"numba", "cupy", "scipy"} & set(sys.modules)))
"""
    for _ in range(2):
        output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output == "[]\n"


def test_a_run_goes_on_if_what_looked_like_its_last_launch_was_quick():
    clock = SimpleNamespace(limit=1.0, seconds=0.0)
    budget = Budget(clock, None, 1e10, 0)
    shares, clock.seconds = budget.plan(), 0.01
    budget.record(shares)
    assert (shares.tolist(), budget.spent()) == ([1], None)
    assert budget.plan()[0] == pytest.approx(0.01)


@pytest.mark.parametrize("device", ["ptx", "cuda"])
def test_a_long_tours_sweep_is_cut_into_ticks_that_reach_every_city(device):
    angles = np.linspace(0, 2 * np.pi, 3000, endpoint=False)
    problem = gh.Tsp.from_coordinates(
        1e6 * np.column_stack([np.cos(angles), np.sin(angles)]), "euc_2d"
    )
    tangled, greedy = (
        np.arange(3000).reshape(-1, 5)[:, [0, 2, 1, 3, 4]].ravel(),
        gh.SimulatedAnnealing(0, 0),
    )
    settings = {"initial": tangled, "steps": 60, "population": 1, "seed": 0}
    result = solve_on(device, problem, greedy, **settings)
    assert (result.steps, result.value) == (60, problem.evaluate(np.arange(3000)))
    assert result.history[0].value > 1.3 * result.value
