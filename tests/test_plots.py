"""What the pictures hold, read back from their artists."""

import sys

import numpy as np
import pytest
from instances import grid, planted_picture, points, sparse_weights

import gpuheur as gh
from gpuheur.cli import main

CITIES = points(45)
HOSTILE = ["$\\frac{$", "<b>x</b>", "_hidden", "a\x1b[31mb", *(f"c{k}" for k in range(8))]


def titles(figure):
    return [axes.get_title().split()[0] for axes in figure.axes if axes.get_title()]


def test_a_tour_its_pheromone_and_its_progress(tmp_path):
    problem = gh.Tsp.from_coordinates(CITIES, "euc_2d")
    result = gh.solve(problem, gh.AntColony(), steps=50, seed=0)
    result.save(tmp_path / "result.json")
    figure = gh.plot(problem, gh.Result.load(tmp_path / "result.json"), tmp_path / "out.png")
    tour, _, progress = figure.axes[:3]
    assert titles(figure) == ["Tour", "Pheromone", "Progress"]
    np.testing.assert_array_equal(tour.lines[0].get_xydata(), CITIES[[*result.solution, 0]])
    assert progress.lines[-1].get_ydata()[-1] == result.value
    legs = set(map(frozenset, zip(result.solution, np.roll(result.solution, 1), strict=True)))
    assert len(legs & set(map(frozenset, result.pheromone_edges[:45].tolist()))) > 40
    assert (tmp_path / "out.png").read_bytes()[:4] == figure._repr_png_()[:4] == b"\x89PNG"
    assert "matplotlib.pyplot" not in sys.modules


def test_the_spread_is_in_the_problems_own_values():
    problem = gh.MaxCut(sparse_weights(60, 5, [0.25, -0.75]))
    hot = gh.SimulatedAnnealing(temperature=1, schedule="constant", leader=False)
    result = gh.solve(problem, hot, steps=9, seed=0, population=40, keep=40)
    assert result.history[-1].spread == pytest.approx(result.values[[4, 20, 36]])


def test_a_matrix_is_drawn_on_a_map_that_keeps_its_distances():
    distances = np.linalg.norm(CITIES[:, None] - CITIES, axis=2)
    problem = gh.Tsp(distances)
    result = gh.solve(problem, time_limit=0)
    drawn = gh.plot(problem, result, panels="tour").axes[0].collections[0].get_offsets()
    mapped = np.linalg.norm(drawn[:, None] - drawn, axis=2)
    assert np.corrcoef(mapped.ravel(), distances.ravel())[0, 1] > 0.98


def test_a_landscape_has_its_tree():
    problem, places = gh.SteinerTree(grid(9), range(0, 81, 7)), np.argwhere(np.ones((9, 9)))
    result = gh.solve(problem, steps=3, seed=0)
    rivers = gh.plot(problem, result, positions=places).axes[0].collections[1].get_segments()
    np.testing.assert_array_equal(rivers, places[result.solution])
    assert titles(gh.plot(problem, result)) == ["Tree", "Progress"]


def test_entropy_and_matches():
    ring = gh.MaxCut({(i, (i + 1) % 9): 1 for i in range(9)})
    result = gh.solve(ring, gh.PopulationAnnealing(), seed=0)
    np.testing.assert_array_equal(
        gh.plot(ring, result).axes[0].lines[0].get_ydata(), result.entropy
    )
    with pytest.raises(ValueError, match="it has entropy, progress"):
        gh.plot(ring, result, panels="tour")
    picture, template, _ = planted_picture(120, 40)
    for problem in (gh.ImageSearch(picture, template), gh.SequenceSearch("a haystack", "hoy")):
        result = gh.solve(problem, seed=0)
        figure = gh.plot(problem, result)
        assert titles(figure) == ["Match", "Activity"]
        assert f"{result.clusters[0].size:,} agents" in figure.axes[0].texts[0].get_text()


@pytest.mark.parametrize(
    "problem",
    [
        gh.Qubo(np.zeros((0, 0))),
        gh.Tsp.from_coordinates([(1, 1)]),
        gh.Tsp(np.full((3, 3), np.inf)),
        gh.Tsp.from_coordinates([(60, 179), (61, -179), (59, 178)], "haversine", start=0, end=1),
        gh.SteinerTree(grid(3), [4]),
        gh.SequenceSearch("a haystack", "hoy"),
    ],
    ids=range(6),
)
def test_results_that_had_no_search(problem):
    assert gh.plot(problem, gh.solve(problem, time_limit=0))._repr_png_()[:4] == b"\x89PNG"


def test_labels_stay_text(tmp_path):
    problem = gh.Tsp.from_coordinates(CITIES[:12], labels=HOSTILE)
    result = gh.solve(problem, time_limit=0)
    figure = gh.plot(problem, result, tmp_path / "out.svg", title="$^$")
    assert {"$\\frac{$", "<b>x</b>", "a\\x1b[31mb"} <= {t.get_text() for t in figure.axes[0].texts}
    result.labelled = HOSTILE
    assert "&lt;b&gt;x" in result._repr_html_()


def test_the_command_line_checks_first_and_then_draws(tmp_path, capsys):
    np.savetxt(source := tmp_path / "$^$.csv", CITIES, delimiter=",")
    assert main(["solve", str(source), "--plot", f"{tmp_path}/out.txt"]) == 2
    assert not capsys.readouterr().out
    assert main(["solve", str(source), "--steps", "3", "--plot", f"{tmp_path}/out.pdf"]) == 0
    assert (tmp_path / "out.pdf").read_bytes()[:4] == b"%PDF"
