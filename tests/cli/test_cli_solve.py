"""`gpuheur solve`, from the arguments to the output and the exit status."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import gpuheur as gh
from gpuheur import formats
from gpuheur.algorithms import ALGORITHMS
from gpuheur.cli import main

HEADER = "TYPE: TSP\nDIMENSION: 6\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
FILES = {
    "grid.tsp": HEADER + "1 0 0\n2 20 10\n3 10 0\n4 0 10\n5 20 0\n6 10 10\n",
    "ring.txt": "5 5\n1 2 1\n2 3 1\n3 4 1\n4 5 1\n5 1 1\n",
    "two.txt": "2\n1 1\n1 1 9\n4 5\n1 1 3\n2 2 4\n3 3 -2\n4 4 1\n1 2 -5\n",
    "names.csv": "name,x,y\n[red]a[/],0,0\nb\x1b[2J,3,0\n:smile:,3,4\nZürich,0,4\n",
    "gaps.csv": "0,1,1,1\n1,0,inf,inf\n1,inf,0,inf\n1,inf,inf,0\n",
}
COMMAND = [sys.executable, "-m", "gpuheur", "solve", "grid.tsp"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GPUHEUR_DEVICE", "cpu")
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def solved(capsys):
    def solve(line):
        assert main(["solve", "--json", "--steps", "50", "--seed", "0", *line.split()]) == 0
        return json.loads(capsys.readouterr().out)

    return solve


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("grid.tsp", 60),
        ("grid.tsp --start 0 --end 1", 50),
        ("ring.txt --format gset", 4),
        ("two.txt --format orlib --instance 2", 5),
        ("two.txt --format orlib --instance 2 --minimize", -5),
        ("names.csv --problem tsp --layout points --metric chebyshev", 14),
    ],
)
def test_reader_options(solved, line, value):
    assert solved(line)["value"] == value


def test_the_result_is_the_librarys(solved):
    printed = solved("grid.tsp --population 5 --keep 3 --threads 1 --schedule 9,3,1 --no-leader")
    algorithm = gh.SimulatedAnnealing(schedule=[9, 3, 1], leader=False)
    result = gh.solve(gh.read("grid.tsp"), algorithm, steps=50, seed=0, population=5, keep=3)
    for field in ("values", "solutions", "algorithm", "population", "steps", "seed"):
        assert printed[field] == result.to_dict()[field]


@pytest.mark.parametrize(
    ("option", "reason"),
    [("--target 60", "target"), ("--patience 2", "patience"), ("--time-limit 0", "time_limit")],
)
def test_limits(solved, option, reason):
    assert solved(f"grid.tsp {option}")["stop_reason"] == reason


@pytest.mark.parametrize("name", ["best.tour", "best.csv", "best.json"])
def test_an_output_is_a_start_for_the_next_run(solved, capsys, name):
    first = solved(f"grid.tsp --output {name}")
    assert main(["solve", "grid.tsp", "--initial", name, "--steps", "0", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["solution"] == first["solution"]


def test_a_result_that_cannot_be_saved_is_printed(monkeypatch, capsys):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(formats, "write_solution", full)
    assert main(["solve", "grid.tsp", "--steps", "50", "--output", "best.tour"]) == 2
    out, err = capsys.readouterr()
    assert json.loads(out)["value"] == 60
    assert "No space left" in err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "FILE"),
        ("missing.tsp", "missing.tsp: No such file"),
        ("\x1b[2J.tsp", r"\x1b[2J.tsp"),
        ("ring.txt", "gset"),
        ("grid.tsp --colling 0.9", "--cooling"),
        ("grid.tsp --steps 1.5", "steps must be a whole number"),
        ("grid.tsp --time-limit soon", "'soon'"),
        ("grid.tsp --time-limit -1", "time_limit"),
        ("grid.tsp --cooling 2", "cooling must be"),
        ("grid.tsp --schedule 3,x", "'3,x'"),
        ("grid.tsp --algorithm magic", "simulated-annealing"),
        ("grid.tsp --device tpu", "tpu"),
        ("grid.tsp --maximize", "minimised"),
        ("grid.tsp --population 1e15", "does not fit"),
        ("grid.tsp --initial ring.txt", "ring.txt"),
        ("grid.tsp --output nowhere/best.tour", "does not exist"),
        ("names.csv --problem tsp --output names.csv", "the instance itself"),
    ],
)
def test_a_mistake_gets_one_line_before_any_search(capsys, line, cause):
    assert main(["solve", *line.split()]) == 2
    out, err = capsys.readouterr()
    *_, message = lines = [line for line in err.splitlines() if not line.startswith("Compiling")]
    assert (out, len(lines)) == ("", 1)
    assert cause in message


def test_labels_stay_text(capsys):
    assert main(["solve", "names.csv", "--problem", "tsp", "--steps", "50", "--no-progress"]) == 0
    out, err = capsys.readouterr()
    assert r"[red]a[/] b\x1b[2J :smile: Zürich" in out
    assert "14" in out
    assert "best" not in err


def test_an_infeasible_result_says_so(capsys):
    assert main(["solve", "gaps.csv", "--problem", "tsp", "--steps", "50"]) == 0
    assert "INFEASIBLE" in capsys.readouterr().out


def test_a_registered_algorithm_brings_its_options(solved, capsys, monkeypatch, request):
    @dataclass(frozen=True)
    class Shaker(gh.SimulatedAnnealing):
        """Parameters
        ----------
        shakes
            How often.
        """

        name = "shaker"
        problems = (gh.Tsp,)
        shakes: int = 1

    monkeypatch.setitem(ALGORITHMS, "shaker", Shaker)
    sys.modules.pop("gpuheur.cli.solve", None)  # The options are derived as it is imported.
    request.addfinalizer(lambda: sys.modules.pop("gpuheur.cli.solve"))

    algorithm = solved("grid.tsp --shakes 3 --cooling 0.5")["algorithm"]
    assert (algorithm["name"], algorithm["shakes"], algorithm["cooling"]) == ("shaker", 3, 0.5)
    assert solved("grid.tsp --hold 2")["algorithm"]["name"] == "simulated-annealing"
    assert main(["solve", "--help"]) == 0
    assert "How often." in capsys.readouterr().out
    for line, cause in {
        "grid.tsp --algorithm simulated-annealing --shakes 3": "has no option --shakes",
        "ring.txt --format gset --algorithm shaker": "shaker cannot solve a MaxCut",
        "ring.txt --format gset --shakes 3": "no algorithm for a MaxCut takes --shakes",
    }.items():
        assert main(["solve", *line.split()]) == 2
        assert cause in capsys.readouterr().err


def test_ctrl_c_prints_and_saves_the_best_so_far():
    with subprocess.Popen(
        [*COMMAND, "--time-limit", "60", "--json", "--output", "best.json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        next(line for line in process.stderr if "best" in line)
        process.send_signal(signal.SIGINT)
        printed = json.loads(process.stdout.read())
    assert (process.returncode, printed["stop_reason"]) == (130, "interrupted")
    assert gh.Result.load("best.json").solution.tolist() == printed["solution"]


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_is_quiet_and_loses_no_file(solved, options):
    solved("grid.tsp")  # Compiles, so that the process has nothing to say.
    reader, writer = os.pipe()
    os.close(reader)
    line = [*COMMAND, "--steps", "50", "--no-progress", "--output", "best.json", *options]
    process = subprocess.run(line, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert process.stderr == b""
    assert gh.Result.load("best.json").value == 60


def test_a_warm_run_never_imports_numba(solved):
    solved("grid.tsp")
    script = "from gpuheur.cli import main, sys; main(); print('numba' in sys.modules)"
    line = [sys.executable, "-c", script, "solve", "grid.tsp", "--steps", "50"]
    assert subprocess.check_output(line, text=True).splitlines()[-1] == "False"
