import json
import math
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gpuheur.algorithms import SimulatedAnnealing
from gpuheur.formats import read_solution, write_solution
from gpuheur.problems import MaxCut
from gpuheur.result import Interrupted, Progress, Result

STORED = Path(__file__).parent / "formats" / "result_format_1.json"


@pytest.fixture
def result():
    return Result.load(STORED)


@pytest.fixture
def reloaded(result, tmp_path):
    def reloaded(**changes):
        replace(result, **changes).save(tmp_path / "r.json")
        json.loads((tmp_path / "r.json").read_text(), parse_constant=pytest.fail)
        return Result.load(tmp_path / "r.json")

    return reloaded


def test_format_1_still_opens(result):
    assert (result.value, result.seed, result.stop_reason) == (5, 7, "steps")
    assert result.solutions.tolist() == [[0, 1, 0], [1, 0, 0]]
    assert result.solution.dtype == result.values.dtype == np.int64
    assert result.algorithm == SimulatedAnnealing(2.0, 0.5, quench=0.01)
    assert result.history == [Progress(step=10, seconds=0.25, value=5, share=1.0)]
    assert result.history[0].best == 5
    assert result.labelled == {"a": 0, 7: 1, (1, 2): 0}
    assert (result.entropy.tolist(), result.optima) == ([1.5, 0.25], 2.0)
    assert repr(result).startswith("Result(value=5, feasible=True")


def test_saving_loses_nothing(result, reloaded):
    assert reloaded().to_dict() == result.to_dict()
    assert reloaded(steps=np.int64(3), feasible=np.False_).steps == 3


@pytest.mark.parametrize("value", [math.inf, -math.inf, 0.1 + 0.2, 2**62 - 1, 2**63, 10**30 + 1])
def test_values_are_exact(reloaded, value):
    values = np.array([value, -1], dtype=object)
    back = reloaded(value=value, values=values, history=[Progress(0, 0.0, value, 0.0)])
    assert back.value == back.values.tolist()[0] == back.history[0].value == value


@pytest.mark.parametrize(
    "labelled", [None, {}, {"inf": 1}, {1: 0, "1": 1}, {(0, ("a", 1)): 1}, ["é", 2, (3, 4)]]
)
def test_labels_keep_their_types(reloaded, labelled):
    assert reloaded(labelled=labelled).labelled == labelled


def test_schedules(reloaded):
    listed = SimulatedAnnealing(schedule=[2.0, 1.0])
    assert reloaded(algorithm=listed).algorithm == listed
    assert (
        reloaded(algorithm=SimulatedAnnealing(schedule=math.sqrt)).algorithm.schedule == "function"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 2}', "upgrade gpuheur"),
        ("{}", "no 'format'"),
        ("[1]", "r.json"),
        ("{", "line 1"),
    ],
)
def test_other_files_are_refused(tmp_path, text, message):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(ValueError, match=message):
        Result.load(tmp_path / "r.json")


def test_a_failed_save_leaves_nothing_behind(result, tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(OSError, match="taken"):
        result.save(tmp_path / "taken")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_a_saved_result_is_a_starting_solution(result, tmp_path):
    problem = MaxCut(np.ones((3, 3)))
    write_solution(tmp_path / "r.json", problem, result)
    assert read_solution(tmp_path / "r.json", problem).tolist() == [0, 1, 0]


def test_an_interruption_carries_its_result_between_processes(result):
    interruption = pickle.loads(pickle.dumps(Interrupted(result)))
    assert isinstance(interruption, KeyboardInterrupt)
    assert interruption.result.value == 5
