"""Checkpoints: what resumes, what is refused, and what survives faults."""

import json
import os
import resource
import shutil
import signal
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from devices import in_stages
from instances import grid, points, sparse_weights
from processes import start, wait_for, write_graph

import gpuheur as gh
from gpuheur.cli import main

WEIGHTS = sparse_weights(300, 5, [1, -1])
CUT = gh.MaxCut(WEIGHTS)


def begun(path, problem=CUT, algorithm=None, **settings):
    settings = {"steps": 20_000} | settings
    return gh.solve(problem, algorithm, checkpoint=path, callback=lambda _: True, **settings)


def essence(result):
    record = result if isinstance(result, dict) else result.to_dict()
    names = "values", "solutions", "steps", "seed", "population", "stop_reason", "algorithm"
    return [record[name] for name in names]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.checkpoint"


def test_defaults_come_from_the_checkpoint_and_a_finished_run_returns_its_result(path):
    first = begun(path, steps=3000)
    result = gh.solve(CUT, checkpoint=path)
    assert essence(result) == essence(gh.solve(CUT, steps=3000, seed=first.seed))
    assert result.history[: len(first.history) - 1] == first.history[:-1]
    stored = path.read_bytes()
    again = gh.solve(CUT, result.algorithm, steps=3000, seed=first.seed, checkpoint=path)
    assert again.to_dict() == result.to_dict()
    assert path.read_bytes() == stored
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("kind", [gh.SplicedAnnealing, gh.GeneticAnnealing])
def test_a_time_limit_counts_the_time_already_spent(path, kind):
    first = gh.solve(CUT, kind(), time_limit=0.6, checkpoint=path, callback=lambda p: p.share > 0.5)
    seen = []
    result = gh.solve(CUT, kind(), time_limit=0.6, checkpoint=path, callback=seen.append)
    assert all(p.seconds > first.history[-1].seconds and p.share > 0.5 for p in seen)
    assert (result.stop_reason, result.population) == ("time_limit", first.population)


def halve(temperature):
    return temperature * 0.9


@pytest.mark.parametrize(
    ("problem", "algorithm", "settings"),
    [
        (CUT, gh.SimulatedAnnealing(hold=7, leader=False), {}),
        (CUT, None, {"patience": 290, "initial": np.arange(300) % 2}),
        (gh.Tsp.from_coordinates(points(45), "euc_2d"), gh.PheromoneAnnealing(changes=2), {}),
        (gh.ShortestPath(grid(9), 0, 80), gh.RiverFormation(altitudes="flat"), {"steps": 24}),
        (gh.SteinerTree(grid(60), range(0, 3600, 70)), None, {"steps": 8}),
    ],
    ids=range(5),
)
def test_variants_resume_exactly(path, problem, algorithm, settings):
    settings = {"steps": 300, "seed": 1, "keep": 2} | settings
    result, runs = in_stages(["cpu"], path, problem, algorithm, **settings)
    expected = gh.solve(problem, algorithm, **settings)
    assert runs > 1
    assert essence(result) == essence(expected)
    assert result.to_dict()["details"] == expected.to_dict()["details"]


@pytest.mark.parametrize(
    "problem",
    [
        gh.SteinerTree(grid(9), range(0, 81, 7)),
        gh.SteinerTree(grid(3), [4]),
        gh.SequenceSearch({"a": "a needle", "b": "a haystack"}, "hoystack"),
        gh.Tsp.from_coordinates(points(12), labels=[(k, "é") for k in range(12)]),
    ],
    ids=["trees", "no edges", "an offset", "labels"],
)
def test_a_finished_result_comes_back_whole(path, problem):
    first = gh.solve(problem, steps=1, keep=4, seed=0, checkpoint=path)
    again = gh.solve(problem, checkpoint=path)
    assert (again.to_dict(), again.labelled) == (first.to_dict(), first.labelled)
    assert type(again.solution) is type(first.solution)


def test_a_schedules_function_must_be_given_again(path):
    algorithm = gh.SimulatedAnnealing(schedule=halve, hold=300)
    begun(path, CUT, algorithm, seed=0, steps=5000)
    with pytest.raises(ValueError, match="give it again"):
        gh.solve(CUT, checkpoint=path)
    expected = gh.solve(CUT, algorithm, seed=0, steps=5000)
    assert essence(gh.solve(CUT, algorithm, checkpoint=path)) == essence(expected)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"seed": 2}, "seed 1, but you gave 2"),
        ({"steps": 5}, "steps 20000, but"),
        ({"time_limit": 5}, "no time_limit"),
        ({"population": 3}, "population 64, but"),
        ({"algorithm": gh.GeneticAnnealing()}, "spliced-annealing, but you gave genetic"),
        ({"algorithm": gh.SplicedAnnealing(temperature=99)}, r"temperature \d"),
        ({"initial": np.zeros(300)}, "other initial"),
        ({"islands": 2}, "no islands"),
        ({"problem": gh.MaxCut(2 * WEIGHTS)}, "another problem, <MaxCut"),
        ({"problem": gh.Ising(WEIGHTS)}, "another problem"),
    ],
    ids=range(10),
)
def test_a_conflict_is_refused_and_the_file_is_untouched(path, given, message):
    begun(path, seed=1)
    stored = path.read_bytes()
    with pytest.raises(gh.CheckpointError, match=message):
        gh.solve(**{"problem": CUT} | given, checkpoint=path)
    assert path.read_bytes() == stored


def test_an_objective_is_known_by_its_values(path):
    def problem(weight):
        return gh.Continuous(lambda x: weight * (x**2).sum(axis=1), [(1, 2)] * 3, vectorized=True)

    begun(path, problem(1), steps=50)
    with pytest.raises(gh.CheckpointError, match="other values"):
        gh.solve(problem(2), checkpoint=path)
    assert gh.solve(problem(1), checkpoint=path).value == pytest.approx(3)


def test_damage_anywhere_is_refused_or_harmless(path):
    begun(path, steps=400, seed=0)
    whole, expected = path.read_bytes(), essence(gh.solve(CUT, steps=400, seed=0))
    random = np.random.default_rng(0)
    places = [
        *random.integers(len(whole), size=60),
        *range(60),
        *range(len(whole) - 150, len(whole)),
    ]
    flipped = [whole[:k] + bytes([whole[k] ^ 1 << k % 8]) + whole[k + 1 :] for k in places]
    refused = 0
    for content in [b"", b"some notes", whole[:-30], whole[: len(whole) // 2], *flipped]:
        path.write_bytes(content)
        try:
            assert essence(gh.solve(CUT, checkpoint=path)) == expected
        except gh.CheckpointError:
            refused += 1
            assert path.read_bytes() == content
    assert refused > 64


def test_a_later_format_is_refused(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("record.json", json.dumps({"gpuheur checkpoint": 99}))
    with pytest.raises(gh.CheckpointError, match="format 99"):
        gh.solve(CUT, checkpoint=path)


def test_an_unwritable_path_is_refused_before_the_search(tmp_path):
    with pytest.raises(ValueError, match="does not exist"):
        gh.solve(CUT, checkpoint=tmp_path / "missing" / "run", callback=pytest.fail)


def test_a_full_disk_leaves_the_last_checkpoint_and_still_gives_the_result(path):
    begun(path, steps=9000, seed=0)
    stored, graph = path.read_bytes(), write_graph(path.with_name("graph.gset"), WEIGHTS)
    expected = gh.solve(CUT, steps=9000, seed=0)

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    process = start("solve", graph, "--checkpoint", path, "--json", preexec_fn=fill)
    out, err = process.communicate()
    assert (process.returncode, essence(json.loads(out))) == (0, essence(expected))
    assert err.count("Cannot save the checkpoint") == 1
    assert path.read_bytes() == stored
    assert set(path.parent.iterdir()) == {path, graph}


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_a_signal_saves_the_run_and_the_output(path, number, status):
    graph, output = write_graph(path.with_name("graph.gset"), WEIGHTS), path.with_name("out.json")
    gh.solve(CUT, steps=200)
    process = start("solve", graph, "--checkpoint", path, "--steps", 10**9, "--output", output)
    while " step 0 " in (line := process.stderr.readline()) or "step" not in line:
        assert line
    process.send_signal(number)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    stopped = gh.Result.load(output)
    resumed = begun(path, steps=10**9)
    assert resumed.history[len(stopped.history) - 1].step == stopped.steps > 0
    assert resumed.value >= stopped.value


def test_sigterm_ends_a_python_program_quietly_after_saving(path):
    program = (
        "import gpuheur as gh, numpy, os, sys\n"
        "kill = lambda progress: os.kill(os.getpid(), 15)\n"
        "gh.solve(gh.Qubo(numpy.tri(30)), steps=10**9, checkpoint=sys.argv[1], callback=kill)"
    )
    process = start(path, program=("-c", program))
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 143
    assert begun(path, gh.Qubo(np.tri(30)), steps=10**9).history[1].step > 0
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


def test_a_run_killed_fifty_times_gives_the_unbroken_result(path, monkeypatch):
    settings = {"steps": 120_000, "seed": 3, "keep": 4}
    expected, random = gh.solve(CUT, **settings), np.random.default_rng(0)
    monkeypatch.setattr("gpuheur.pacing.Pacing.due", lambda *_: True)
    monkeypatch.setattr("gpuheur.budget.MOST_TICKS_A_LAUNCH", 100)
    drafts = set()
    for kill in range(50):
        if not (child := os.fork()):
            try:
                gh.solve(CUT, checkpoint=path, callback=lambda p: p.share > 0.9, **settings)
                time.sleep(60)
            finally:
                os._exit(1)
        time.sleep(random.uniform(0, 0.04))
        deadline = time.monotonic() + 0.1 * (kill % 2)
        wait_for(lambda: set(path.parent.glob("*.tmp")) - drafts or time.monotonic() > deadline)  # noqa: B023
        os.kill(child, signal.SIGKILL)
        assert os.WTERMSIG(os.waitpid(child, 0)[1]) == signal.SIGKILL
        drafts |= set(path.parent.glob("*.tmp"))
    assert drafts, "no kill came during a write"
    monkeypatch.undo()
    assert essence(gh.solve(CUT, checkpoint=path, **settings)) == essence(expected)
    assert list(path.parent.iterdir()) == [path]


def test_the_command_line_keeps_its_files_apart(path, capsys):
    graph = str(write_graph(path.with_name("graph.gset"), WEIGHTS))
    both = str(path.with_suffix(".json"))
    assert main(["solve", graph, "--checkpoint", graph]) == 2
    assert main(["solve", graph, "--checkpoint", both, "--output", both]) == 2
    assert "also the checkpoint" in capsys.readouterr().err


def test_a_replaced_file_keeps_its_mode(path):
    begun(path)
    path.chmod(0o600)
    begun(path)
    assert path.stat().st_mode & 0o777 == 0o600


FIXTURES = Path(__file__).with_name("checkpoints") / "format_1"
RING = gh.MaxCut({(i, (i + k) % 40): k - 2 for i in range(40) for k in (1, 3, 7)})
TOUR = gh.Tsp.from_coordinates([(k * 37 % 101, k * k % 89) for k in range(30)], "euc_2d")
NETWORK = {(i, (i + k) % 40): 1 + i * k % 7 for i in range(40) for k in (1, 9)}
STORED = {
    "spliced-annealing": (RING, gh.SplicedAnnealing(splices=4), {}),
    "simulated-annealing": (TOUR, gh.SimulatedAnnealing(), {}),
    "population-annealing": (RING, gh.PopulationAnnealing(groups=2, levels=10), {}),
    "genetic-annealing": (RING, gh.GeneticAnnealing(), {}),
    "spliced-local-search": (TOUR, gh.SplicedLocalSearch(), {}),
    "ant-colony": (TOUR, gh.AntColony(), {}),
    "pheromone-annealing": (TOUR, gh.PheromoneAnnealing(), {}),
    "river-formation": (gh.SteinerTree(NETWORK, [0, 13, 21, 34]), gh.RiverFormation(), {}),
    "stochastic-diffusion": (gh.SequenceSearch("a needle in a haystack" * 9, "haystick"), None, {}),
    "custom": (gh.Qap(np.tri(8, dtype=int), np.arange(64).reshape(8, 8) % 5), None, {}),
    "objective": (gh.Bitstring(lambda x: x[0] - x[1] * x[2] + x[3], 4), None, {}),
    "islands": (RING, None, {"islands": gh.Islands(2, migrants=1, epochs=4)}),
}


@pytest.mark.parametrize("name", [*STORED, "finished"])
def test_format_1_resumes(name, path):
    """The files are frozen. A change that breaks this needs a new format, and a migration."""
    shutil.copy(FIXTURES / f"{name}.checkpoint", path)
    result = gh.solve(STORED.get(name, [RING])[0], checkpoint=path)
    stopped = json.loads((FIXTURES / "stopped.json").read_text())[name]
    assert (result.seed, result.population, result.stop_reason) == (11, 4, "steps")
    assert result.steps == 14
    assert [[p.step, p.value] for p in result.history[: len(stopped)]] == stopped
    sign = 1 if STORED.get(name, [RING])[0].maximize else -1
    assert sign * result.value >= sign * stopped[-1][1]
