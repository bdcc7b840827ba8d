"""The examples run, and reach the answers that exact methods give."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

ROOT = Path(__file__).parents[1]


def example(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


def exact(costs, *constraints):
    limits = [LinearConstraint(*constraint) for constraint in constraints]
    return round(milp(costs, constraints=limits, integrality=1, bounds=(0, 1)).fun)


def test_knapsack():
    names = example("knapsack")
    items = names["items"]
    assert names["result"].value == -exact(-items.worths, (items.weights, 0, items.capacity))


def test_graph_colouring():
    names = example("graph_colouring")
    a, b = names["joined"].nonzero()
    assert (names["result"].solution[a] != names["result"].solution[b]).all()


def test_staff_roster():
    names = example("staff_roster")
    windows = np.array([np.roll([1] * 4 + [0] * 10, day) for day in range(11)])
    rules = (np.tile(np.eye(14), 6), 3, 6), (np.kron(np.eye(6), np.ones(14)), 0, 8)
    assert names["result"].feasible
    assert names["result"].value <= 1.02 * exact(
        names["DISLIKE"], *rules, (np.kron(np.eye(6), windows), 0, 3)
    )


def test_curve_fit():
    names = example("curve_fit")
    np.testing.assert_allclose(names["result"].solution, names["truth"], atol=0.05)


PAGES = [
    page
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    if "```python" in page.read_text()
]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_code_runs_and_prints(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, text = {"__name__": "manual"}, page.read_text()
    for block in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(block, names)
    assert bool(capsys.readouterr().out) == ("print(" in text)


def test_queen_of_hearts():
    names = example("queen_of_hearts")
    assert names["NAMES"][names["result"].solution] == "queen of hearts"
    assert (names["result"].stop_reason, names["result"].activity[-1]) == ("converged", 1)


def test_restaurant_game():
    names = example("restaurant_game")
    assert names["result"].clusters[0].solution == names["good"].sum(axis=1).argmax()


def test_radio_mast():
    names = example("radio_mast")
    on_a_grid = max(map(names["problem"].evaluate, range(5, 10_000, 97)))
    assert names["result"].found
    assert names["result"].value >= on_a_grid


def test_robot_location():
    names = example("robot_location")
    assert names["result"].found
    np.testing.assert_allclose(names["result"].solution, names["truth"], atol=0.2)
