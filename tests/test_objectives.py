"""Users' own objectives: how they are compiled or called, and the cases that break solvers."""

import itertools
import math
import subprocess
import sys
import types

import numba
import numpy as np
import pytest
from devices import PtxGpu, backend_for, pretending, solve_on
from scipy.optimize import Bounds
from scipy.special import logsumexp

import gpuheur as gh
from gpuheur.algorithms import Run
from gpuheur.backends.user_code import CompileError

BOX = [(-5, 5)] * 3
CENTRE = 1.0
helpers = types.ModuleType("helpers")
helpers.square = numba.njit(lambda value: value * value)


def bowl(x, centre):
    total = 0.0
    for i in range(len(x)):
        total += (x[i] - centre) ** 2
    return total


def global_bowl(x):
    return helpers.square(x[0] - CENTRE) + np.abs(x[1]) + np.sqrt(np.exp(x[2] ** 2))


def best(problem, algorithm=None, steps=100, **settings):
    return gh.solve(problem, algorithm, steps=steps, seed=0, **settings)


@pytest.mark.parametrize("algorithm", [None, gh.SimulatedAnnealing(), gh.PopulationAnnealing()])
def test_every_algorithm_finds_a_bowls_bottom(algorithm):
    result = best(gh.Continuous(bowl, Bounds([-5] * 3, 5), data=1.25), algorithm)
    np.testing.assert_allclose(result.solution, 1.25, atol=1e-6)


@pytest.mark.parametrize("device", ["cpu", "ptx", "cuda"])
def test_helpers_modules_and_numpys_scalar_functions_compile(device, caplog):
    result = solve_on(device, gh.Continuous(global_bowl, BOX, polish=False), steps=100, seed=0)
    np.testing.assert_allclose(result.solution, [1, 0, 0], atol=1e-4)
    assert "Python" not in caplog.text


def test_changed_globals_and_captured_values_are_seen(monkeypatch):
    weights = np.array([1, -1, 1])
    problem = gh.Bitstring(lambda x: CENTRE * (x[0] * weights[0] + x[1] * weights[1]), 2)
    assert best(problem).solution.tolist() == [0, 1]
    weights[0] = -1
    assert best(problem).solution.tolist() == [1, 1]
    monkeypatch.setitem(globals(), "CENTRE", -1.0)
    assert best(problem).solution.tolist() == [0, 0]


def test_a_script_gets_the_cache():
    script = "import gpuheur as gh; problem = gh.Bitstring(lambda x: x[0] - x[4], 9)\n"
    script += "print(gh.solve(problem).compile_seconds)"
    assert [float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(2)][
        1
    ] == 0


def array_bowl(x):
    return np.sum((x - 2) ** 2)


def test_array_expressions_run_on_the_cpu_and_say_why(caplog):
    problem = gh.Continuous(array_bowl, BOX, polish=False)
    with pretending(PtxGpu()):
        result = best(problem, device="auto")
        with pytest.raises(
            gh.DeviceError, match=rf"line {array_bowl.__code__.co_firstlineno + 1}\b"
        ) as caught:
            best(problem, device="cuda")
    assert (result.device, result.value) == ("cpu", pytest.approx(0, abs=1e-9))
    assert "only for the CPU" in caplog.text
    assert "as a loop" in caplog.text
    assert len(str(caught.value)) < 700


class Counted:
    def __init__(self):
        self.seen = []

    def __call__(self, x):
        self.seen.append(x.copy())
        return bowl(x, 7)


@pytest.mark.parametrize("device", ["cpu", "ptx", "cuda"])
@pytest.mark.parametrize("algorithm", [None, gh.SimulatedAnnealing()])
def test_any_callable_works_and_stays_within_its_bounds(device, algorithm, caplog):
    objective = Counted()
    problem = gh.Continuous(objective, [(-5, 5), (0.1, 0.1), (-3.5, 3.5)], integrality=[0, 0, 1])
    result = solve_on(device, problem, algorithm, steps=30, seed=0, population=32)
    assert result.solution.tolist() == [pytest.approx(5), 0.1, 3]
    seen = np.array(objective.seen)
    assert (np.abs(seen[:, 0]) <= 5).all()
    assert set(seen[:, 1]) == {0.1}
    assert set(seen[:, 2]) == set(range(-3, 4))
    assert "from Python" in caplog.text


@pytest.mark.parametrize(
    ("device", "kind"), [("cpu", True), ("cpu", "cupy"), ("ptx", True), ("cuda", "cupy")]
)
def test_a_batch_function_searches_as_the_compiled_one_does(device, kind):
    batch = gh.Continuous(
        lambda x: ((x - 1.25) ** 2).sum(axis=1), BOX, vectorized=kind, polish=False
    )
    compiled = gh.Continuous(bowl, BOX, data=1.25, polish=False)
    settings = {"steps": 20, "seed": 0, "population": 32, "keep": 32}
    expected = gh.solve(compiled, **settings).solutions
    np.testing.assert_array_equal(solve_on(device, batch, **settings).solutions, expected)


def test_what_does_not_compile_is_called_and_its_line_is_named(caplog):
    def uses_a_string(x):
        return int("".join(map(str, x)), 2) % 11

    assert best(gh.Bitstring(uses_a_string, 5, maximize=True), steps=20).value == 10
    assert "test_objectives.py, line" in caplog.text


def patchy(x, limit):
    """Undefined, infinite and dividing by zero on parts of the box."""
    if x[1] > 4:
        return math.inf
    return math.sqrt(x[0] - limit) + x[1] ** 2 + 0 / int(x[2] > 0)


@pytest.mark.parametrize("device", ["cpu", "ptx", "cuda"])
def test_values_that_are_not_finite_rank_worst(device, caplog):
    result = solve_on(device, gh.Continuous(patchy, BOX, data=3.0), steps=150, seed=0)
    assert result.feasible
    assert result.value < 1e-3
    nowhere = solve_on(device, gh.Continuous(patchy, BOX, data=9.0), steps=5, seed=0)
    assert (nowhere.value, nowhere.feasible) == (math.inf, False)
    assert "not finite" in caplog.text


def touchy(x):
    if x[0] > 4.99:
        raise KeyError("too far")
    return -x[0]


def test_an_exception_reaches_the_caller_on_either_device():
    with pytest.raises(KeyError, match="too far"):
        best(gh.Continuous(touchy, BOX))
    with pretending(PtxGpu()), pytest.raises(KeyError, match="too far"):
        best(gh.Continuous(touchy, BOX), device="auto")
    with pytest.raises(IndexError):
        best(gh.Permutation(lambda x: x[x[0] + 1], 9))


def outside_disc(x, radius):
    return x[0] ** 2 + x[1] ** 2 - radius


@pytest.mark.parametrize("algorithm", [None, gh.SimulatedAnnealing()])
def test_constraints_hold_and_their_violations_are_honest(algorithm):
    def solved(radius):
        problem = gh.Continuous(
            lambda x, _: x[0] + x[1], BOX, data=radius, constraints=[outside_disc]
        )
        return best(problem, algorithm, 300)

    inside, impossible = solved(2.0), solved(-1.0)
    assert (inside.feasible, inside.violations.tolist()) == (True, [0])
    assert inside.value == pytest.approx(-2, abs=1e-3)
    assert not impossible.feasible
    assert impossible.violations[0] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("share", [0.0, 0.3])
def test_non_uniform_steps_have_the_right_mean(share):
    problem, count = (
        gh.Continuous(bowl, [(0, 4)], data=0.0, mutation="non-uniform", exponent=2),
        40_000,
    )
    hot = gh.SimulatedAnnealing(np.inf, schedule="constant", leader=False)
    with backend_for("cpu") as backend:
        search = hot.start(problem, Run(backend, 0, count, 1, np.ones((1, 1)), 10, None))
        search.members.states[:, 3 + 8] = 10 * share  # The trials that have been made.
        search.advance(0, np.zeros(1))
    x, power = search.in_order().ravel(), (1 - share) ** 2
    x = x[x != 1]
    assert 0 <= x.min() < x.max() <= 4
    assert (x > 1).mean() == pytest.approx(0.5, abs=0.01)
    assert np.where(x > 1, (x - 1) / 3, 1 - x).mean() == pytest.approx(
        power / (1 + power), abs=0.01
    )


TABLE = np.random.default_rng(0).integers(0, 9, (6, 6))


def neighbours_cost(x, table):
    total = 0
    for i in range(1, len(x)):
        total += table[x[i - 1] + i * (len(x) > 6) % 5, x[i]]
    return total


@pytest.mark.parametrize(
    ("problem", "everything"),
    [
        (gh.Permutation(neighbours_cost, 6, data=TABLE), itertools.permutations(range(6))),
        (gh.Bitstring(neighbours_cost, 9, data=TABLE), itertools.product((0, 1), repeat=9)),
    ],
    ids=["permutation", "bitstring"],
)
def test_discrete_problems_match_enumeration(problem, everything):
    values = np.array([problem.evaluate(x) for x in everything])
    for algorithm in (None, gh.GeneticAnnealing()):
        assert best(problem, algorithm).value == values.min()
    result = best(problem, gh.PopulationAnnealing(), 300, population=4000)
    exact = logsumexp(-values / result.temperatures[:, None], axis=1)
    np.testing.assert_allclose(result.log_partition, exact, atol=0.15)
    assert result.optima == pytest.approx((values == values.min()).sum(), rel=0.2)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: gh.Continuous(bowl, [(1, 0)]), r"bounds\[0\]"),
        (lambda: gh.Continuous(bowl, [(0, np.inf)]), "finite"),
        (lambda: gh.Continuous(bowl, [(0.2, 0.8)], integrality=True), r"bounds\[0\]"),
        (lambda: gh.Continuous(bowl, [0, 1]), "pair"),
        (lambda: gh.Bitstring("sum", 3), "function"),
        (lambda: gh.Permutation(bowl, -1), "n must"),
        (lambda: best(gh.Bitstring(lambda x: x, 3)), "one real number"),
        (lambda: best(gh.Bitstring(sum, 3), gh.AntColony()), "SimulatedAnnealing"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def counter(**changed):
    def nudge(state, move):
        state[0] += move

    functions = {
        "cost": lambda state: abs(state[0] - 7),
        "propose": lambda state, random: 1 if random[0] < 0.5 else -1,
        "delta": lambda state, move: abs(state[0] + move - 7) - abs(state[0] - 7),
        "apply": nudge,
    }
    return gh.Custom(initial=[0], **functions | changed)


def test_a_custom_problem_is_solved_or_its_fault_is_shown():
    assert best(counter()).solution.tolist() == [7]
    with pytest.raises(
        ValueError, match=r"move -?1 from the state .* delta gives -?2, but cost changes by -?1"
    ):
        best(counter(delta=lambda state, move: -2 * move))
    with pytest.raises(CompileError, match=r"test_objectives.py, line \d+"):
        best(counter(delta=lambda state, move: state.missing))


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("size", [0, 1, 2, 7])
def test_qap_matches_brute_force(symmetric, size):
    flow, distance = np.random.default_rng(size).integers(-9, 99, (2, size, size))
    problem = gh.Qap(flow + symmetric * flow.T, distance + symmetric * distance.T)
    assert best(problem).value == min(map(problem.evaluate, itertools.permutations(range(size))))


def test_published_assignments_measure_their_values(data):
    for path in sorted((data / "qap").glob("*.sln")):
        _, value, *places = map(int, path.read_text().replace(",", " ").split())
        problem, places = gh.read(path.with_suffix(".dat"), "qaplib"), np.array(places) - 1
        assert value in (problem.evaluate(places), problem.evaluate(places.argsort()))


def test_the_qaplib_reader(tmp_path):
    (tmp_path / "a.dat").write_text("\ufeff 2\r\n\r\n0 3\r\n1 0\r\n\r\n0 5 7\t0")
    assert gh.read(tmp_path / "a.dat", "qaplib").evaluate([0, 1]) == 22
    (tmp_path / "a.dat").write_text("2\n0 3\n1 0\n0 5\n7\n")
    with pytest.raises(ValueError, match=r"line 5.*8 entries"):
        gh.read(tmp_path / "a.dat", "qaplib")


def shifts_in_place(x):
    x[0] -= 2.0
    return x[0] ** 2


def test_a_function_that_writes_to_x_gets_copies(caplog):
    result = best(gh.Continuous(shifts_in_place, [(0, 5)]), steps=20)
    assert result.solution[0] == pytest.approx(2, abs=1e-5)
    assert "writes to x" in caplog.text


def test_converged_populations_restart_and_keep_their_best():
    problem = gh.Continuous(bowl, BOX, data=9.0, polish=False)
    with backend_for("cpu") as backend:
        search = gh.GeneticAnnealing(restart=True).start(
            problem, Run(backend, 0, 27, 1, None, 9, None)
        )
        search.advance(0, np.zeros(2000))
    assert search.members.costs.min() > 49
    assert problem.evaluate(search.best(1)[0]) == pytest.approx(48)
