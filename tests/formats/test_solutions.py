import csv
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gpuheur.formats import FormatError, check_output, read_solution, write_solution
from gpuheur.problems import Ising, MaxCut, Tsp

ONES = np.ones((3, 3))


def round_trip(path, problem, solution):
    solution = problem.check(solution)
    result = SimpleNamespace(solution=solution, value=problem.evaluate(solution))
    write_solution(path, problem, result)
    assert read_solution(path, problem).tolist() == solution.tolist()


@pytest.mark.parametrize("size", [0, 1, 2, 5])
def test_what_is_written_is_read(tmp_path, size):
    matrix = np.arange(size * size).reshape(size, size)
    order = np.arange(size)[::-1]
    for name in ("a.tour", "a.CSV"):
        round_trip(tmp_path / name, Tsp(matrix), order)
        round_trip(tmp_path / name, Tsp(matrix, end=0 if size else None), order)
    round_trip(tmp_path / "a.CSV", Ising(matrix), (-1) ** order)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.CSV", "a.tour"]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.text("=+-@'\",;|\t\r\n a1é") | st.integers(), min_size=3, max_size=3, unique=True)
)
@example([1, "1", (1, 2)])
@example(["", "=1+1", "'=1+1"])
def test_labels_survive_and_are_never_formulas(tmp_path_factory, labels):
    path = tmp_path_factory.getbasetemp() / "labels.csv"
    round_trip(path, Tsp(ONES, start=labels[2], labels=labels), [2, 0, 1])
    round_trip(path, Ising(ONES, labels=labels), [1, -1, -1])
    with path.open(newline="", encoding="utf-8") as file:
        for label, row in zip(labels, csv.DictReader(file), strict=True):
            assert isinstance(label, int) or not row["label"].lstrip().startswith(tuple("=+-@"))


@pytest.mark.parametrize(
    ("problem", "text", "solution"),
    [
        (MaxCut(ONES), "-1,1,1\n", [0, 1, 1]),
        (MaxCut(ONES), "1.0e+00\n0.0e+00\n0\n", [1, 0, 0]),
        (MaxCut(ONES), '{"solution": [0, 0, 1]}', [0, 0, 1]),
        (MaxCut(ONES, labels="abc"), "index;label;value\n0;c;1\n1;b;0\n2;a;0", [0, 0, 1]),
        (Tsp(ONES, start=2), "3 1 2", [2, 0, 1]),
        (Tsp(ONES, start=2), "[2, 0, 1]", [2, 0, 1]),
        (Tsp(ONES, start=2), "tour_section\n3 1\n2 -1\n-1", [2, 0, 1]),
    ],
)
def test_other_programs_files(tmp_path, problem, text, solution):
    (tmp_path / "s").write_text(text)
    assert read_solution(tmp_path / "s", problem).tolist() == solution


@pytest.mark.parametrize(
    ("problem", "text", "message"),
    [
        (Tsp(ONES), "TOUR_SECTION\n1\n2\n2\n-1", "line 4: 2 is a repeated node"),
        (Tsp(ONES), "TOUR_SECTION\n1\n2\n", "line 3: the tour has 2 cities"),
        (Tsp(ONES), "DIMENSION: 4\nTOUR_SECTION\n1 2 3 4", "line 1: the tour has 4 cities"),
        (Tsp(ONES), "index\n0\n7\n1", "line 3: the index '7' is not in the problem"),
        (MaxCut(ONES), "TOUR_SECTION\n1 2 3", "a tour is no solution to a MaxCut"),
        (MaxCut(ONES), "index\n0\n1\n2", "line 1: the header has no 'value'"),
        (MaxCut(ONES), "0 1", "needs 3 values"),
        (MaxCut(ONES), '{\n"solution": [', "line 2: this is not valid JSON"),
    ],
)
def test_a_wrong_solution_is_refused(tmp_path, problem, text, message):
    (tmp_path / "s").write_text(text)
    with pytest.raises(FormatError, match=message):
        read_solution(tmp_path / "s", problem)


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.tour", r"\.csv or \.json"), ("none/a.csv", "does not exist"), ("dir.csv", "is a folder")],
)
def test_a_bad_output_is_caught_before_the_search(tmp_path, name, message):
    (tmp_path / "dir.csv").mkdir()
    with pytest.raises(ValueError, match=message):
        check_output(tmp_path / name, MaxCut(ONES))
