import networkx as nx
import numpy as np
import pytest
from instances import grid

import gpuheur as gh
from gpuheur.formats import read_solution, write_solution

SQUARE = {("a", "b"): 1, ("b", "c"): 2, ("c", "d"): 4, ("d", "a"): 8}
STP = """33D32945 STP File, STP Format Version 1.0
SECTION Comment
Name "E 1 2"
END

SECTION Graph
Nodes 4
Edges 3
E 1 2 5
E 2 3 0
E 3 4 7
END

SECTION Terminals
Terminals 2
T 1
T 3
END

EOF
"""
DIMACS = "c made up\np sp 3 4\na 1 2 4\nc between\na 2 3 1\na 1 2 3\na 3 1 1\n"


def read(tmp_path, text, *format, **options):
    (tmp_path / "graph.gr").write_bytes(text.encode())
    return gh.read(tmp_path / "graph.gr", *format, **options)


def test_networkx_labels_come_back_and_go_in():
    graph = nx.grid_2d_graph(3, 3)
    nx.set_edge_attributes(graph, 2, "metres")
    problem = gh.SteinerTree(graph, [(0, 0), (2, 2), (0, 2)], weight="metres")
    result = gh.solve(problem, steps=3)
    assert result.value == 8
    assert all(graph.has_edge(*edge) for edge in result.labelled)
    assert gh.solve(problem, steps=0, initial=result.labelled).value == 8


def test_direction():
    assert gh.solve(gh.ShortestPath(SQUARE, "d", "c")).labelled == ["d", "a", "b", "c"]
    assert gh.solve(gh.ShortestPath(SQUARE, "d", "c", directed=False)).labelled == ["d", "c"]
    assert gh.solve(gh.ShortestPath(nx.path_graph(4), 3, 0)).value == 3


def test_one_terminal_costs_nothing(tmp_path):
    result = gh.solve(gh.SteinerTree(SQUARE, ["c"]))
    result.save(tmp_path / "result.json")
    assert (result.value, gh.Result.load(tmp_path / "result.json").solution.shape) == (0, (0, 2))
    assert gh.solve(gh.ShortestPath(SQUARE, "a", "a")).labelled == ["a"]


def test_variable_costs_from_networkx():
    graph = nx.DiGraph()
    graph.add_edge("well", "plant", costs=[4, 4], transitions=[1, 1])
    graph.add_edge("plant", "town", costs=[9, 1])
    graph.add_edge("spring", "plant", costs=[1, 1])
    for objective, value in (("distances", 4 + 1 + 1 + 9), ("spanning", 4 + 1 + 5)):
        problem = gh.VariableCostTree(graph, ["well", "spring"], "town", objective=objective)
        assert gh.solve(problem, steps=2).value == value


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: gh.SteinerTree({("a", "b"): 1, ("c", "d"): 1}, "acd"), "from 'c', 'd' to 'a'"),
        (lambda: gh.SteinerTree(grid(2), []), "at least one"),
        (lambda: gh.SteinerTree(grid(2), [0, 4]), "4 is not a node from 0 to 3"),
        (lambda: gh.SteinerTree(SQUARE, ["z"]), "'z' is not one"),
        (lambda: gh.SteinerTree(nx.DiGraph([(0, 1)]), [0, 1]), "to_undirected"),
        (lambda: gh.ShortestPath({("a", "b"): -1}, "a", "b"), r"\['a', 'b'\] is -1"),
        (lambda: gh.ShortestPath([[0, np.nan], [0, 0]], 0, 1), r"\[0, 1\] is nan"),
        (lambda: gh.ShortestPath(grid(2), 3, 0), "following the edges' directions"),
        (lambda: gh.ShortestPath(grid(3) * 2**56, 0, 3), "too large"),
        (lambda: gh.VariableCostTree([grid(2), grid(2).T], [0], 3), "different edges"),
        (lambda: gh.VariableCostTree([grid(2)], {0: 1}, 3), "a source's value"),
        (lambda: gh.VariableCostTree([grid(2)], [0], 3, transitions=[grid(2)]), "transition"),
        (lambda: gh.solve(gh.SteinerTree(grid(2), [0, 3]), gh.AntColony()), "RiverFormation"),
    ],
)
def test_bad_input(build, message):
    with pytest.raises(ValueError, match=message):
        build()


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([(0, 2)], "no edge from 'a' to 'c'"),
        ([(0, 1)], "does not join 'c'"),
        ([(0, 1), (1, 2), (2, 3), (3, 0)], "cycle"),
        ([(0, 1), (1, 2), (2, 1)], "repeat"),
        ([(0, 7)], "not an index"),
        ([0, 1, 2], "list of edges"),
    ],
)
def test_what_is_no_tree_is_refused(edges, message):
    with pytest.raises(ValueError, match=message):
        gh.solve(gh.SteinerTree(SQUARE, "ac"), initial=edges)


@pytest.mark.parametrize("suffix", [".csv", ".json"])
@pytest.mark.parametrize("problem", [gh.SteinerTree(SQUARE, "ac"), gh.ShortestPath(grid(3), 0, 8)])
def test_what_is_written_is_read(tmp_path, problem, suffix):
    result = gh.solve(problem, steps=1)
    write_solution(tmp_path / f"best{suffix}", problem, result)
    assert np.array_equal(read_solution(tmp_path / f"best{suffix}", problem), result.solution)


def test_trees_of_different_sizes_are_stored_and_start_a_run(tmp_path):
    problem = gh.SteinerTree(grid(6), [0, 20, 35])
    result = gh.solve(problem, gh.RiverFormation(altitudes="flat"), steps=0, seed=0, keep=6)
    assert len({len(tree) for tree in result.solutions}) > 1
    result.save(tmp_path / "result.json")
    loaded = gh.Result.load(tmp_path / "result.json")
    assert loaded.to_dict() == result.to_dict()
    assert gh.solve(problem, steps=0, initial=loaded.solutions).value == result.value


@pytest.mark.parametrize(
    "text",
    [
        STP,
        STP.lower(),
        STP.replace("\n", "\r\n"),
        "\ufeff" + STP.replace(" ", "\t"),
        STP[STP.index("SECTION Graph") : STP.index("\n\nEOF")],
        STP.replace("\nE ", "\n  E "),
    ],
)
def test_stp(tmp_path, text):
    result = gh.solve(read(tmp_path, text), steps=1)
    assert (result.value, result.labelled) == (5, [(2, 1), (3, 2)])


def test_options_name_nodes_by_the_files_numbers(tmp_path):
    assert gh.solve(read(tmp_path, DIMACS, source=1, sink=3)).labelled == [1, 2, 3]
    assert gh.solve(read(tmp_path, DIMACS, source=1, sink=3)).value == 4
    assert gh.solve(read(tmp_path, DIMACS, terminals=[1, 3]), steps=1).value == 1
    assert gh.solve(read(tmp_path, STP, source=4, sink=2)).value == 7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STP[: STP.index("E 3 4")], "line 10: SECTION Graph has no END"),
        (STP[: STP.index("SECTION Term")], "no SECTION Terminals"),
        (STP.replace("Edges 3", "Edges 4"), "promises 4"),
        (STP.replace("E 3 4", "E 3 5"), "line 11: 5 is not a node"),
        (STP.replace("T 3", "T 1"), "line 17: 1 is a repeated node"),
        (STP.replace(" 7", " -7"), "line 11: -7 is a negative cost"),
        (STP.replace("Nodes 4", "Nodes 1000000000"), "line 7: .* over the limit"),
        (STP.replace("Edges", "Arcs"), "line 8: expected 'Edges COUNT'"),
        (STP.replace("Comment", "MaximumDegrees"), "line 2: .* not part of a plain"),
        (DIMACS, "a source and a sink"),
        (DIMACS.replace("a 3 1 1", "a 3 1"), "line 7"),
    ],
)
def test_errors_name_the_line(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)
