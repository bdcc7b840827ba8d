import gzip
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpuheur.formats import FormatError, as_problem, read, source
from gpuheur.problems import Qubo
from gpuheur.problems.tsplib import LAYOUTS

POINTS = """NAME: box
TYPE: TSP
DIMENSION: 4
EDGE_WEIGHT_TYPE: EUC_2D
NODE_COORD_SECTION
1 0 0
3 3 4
2 3 0
4 0 4.0e0
EOF
"""
MATRIX = """TYPE: ATSP
DIMENSION: 3
EDGE_WEIGHT_TYPE: EXPLICIT
EDGE_WEIGHT_FORMAT: FULL_MATRIX
EDGE_WEIGHT_SECTION
9999 1 2 3
9999 4 5 6 9999
"""
EDGES = "4 4\n1 2 3\n2 1 4\n2 2 9\n2 3 -1\n"
QBSOLV = "c made up\np qubo 0 4 1 2\n0 0 1.5\nc couplers\n0 1 -2\n1 2 4\n"
SAMPLES = [
    ("tsplib", POINTS, [0, 1, 2, 3], 14),
    ("tsplib", MATRIX, [0, 1, 2], 10),
    ("gset", EDGES, [0, 1, 0, 0], 6),
    ("orlib", EDGES, [1, 1, 1, 0], 21),
    ("biqmac", EDGES, [1, 1, 1, 0], 21),
    ("qbsolv", QBSOLV, [1, 1, 1, 0], 3.5),
]
SPELLINGS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "blank lines": lambda text: ("\n" + text.replace("\n", " \n\n  ")).encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "spaced colons": lambda text: text.replace(":", " :").encode(),
    "lower case": lambda text: text.lower().encode(),
    "abrupt end": lambda text: text.replace("EOF", "").rstrip().encode(),
    "wrapped": lambda text: re.sub(r"(?m)^(\d+ \d+) ", "\\1\n", text).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def load(tmp_path):
    def load(text, format=None, name="file", **options):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return read(tmp_path / name, format, **options)

    return load


@pytest.mark.parametrize(("format", "text", "solution", "value"), SAMPLES)
def test_spelling_does_not_matter(load, format, text, solution, value):
    for name, spell in SPELLINGS.items():
        assert load(spell(text), format).evaluate(solution) == value, name


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_matrix_layout(load, layout):
    matrix = np.array([[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]])
    cells = [(b, a) if "COL" in layout else (a, b) for a in range(4) for b in range(4)]
    side = {"UPPER": {1}, "LOWER": {-1}, "FULL_": {-1, 0, 1}}[layout[:5]]
    side |= {0} if "DIAG" in layout else set()
    weights = " ".join(str(matrix[i, j]) for i, j in cells if np.sign(j - i) in side)
    head = MATRIX.split("9999")[0].replace("3", "4").replace("FULL_MATRIX", layout)
    assert load(head + weights).matrix.tolist() == matrix.tolist()


def test_tour_options(load):
    text = POINTS.replace("EOF", "FIXED_EDGES_SECTION\n1 3\n-1\nEOF")
    problem = load(text, start="1", end=3, metric="manhattan")
    assert problem.fixed_edges.tolist() == [[0, 2]]
    assert problem.evaluate([1, 0, 2, 3]) == 13
    space = "DIMENSION: 2\nEDGE_WEIGHT_TYPE: EUC_3D\nNODE_COORD_SECTION\n1 0 0 0\n2 1 2 2"
    assert load(space).evaluate([0, 1]) == 6


def test_sense(load):
    assert [load(EDGES, f).maximize for f in ("gset", "orlib", "biqmac")] == [True, True, False]
    assert load(QBSOLV, maximize=True).maximize and not load(QBSOLV).maximize
    assert not load(EDGES, name="a.sparse.gz").maximize


def test_several_instances_in_one_file(load):
    text = " 2\n 2 1\n 1 2 5\n 3 2\n 1 1 7\n 2 3 1\n"
    assert load(text, "orlib", instance=1).evaluate([1, 1]) == 10
    assert load(text, "orlib", instance=2).evaluate([1, 1, 1]) == 9
    for instance in (None, 0, 3):
        with pytest.raises(FormatError, match="instance from 1 to 2"):
            load(text, "orlib", instance=instance)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(-(2**55), 2**55))))
def test_integers_survive_exactly(tmp_path_factory, entries):
    path = tmp_path_factory.getbasetemp() / "exact.qubo"
    lines = [f"{i} {j} {weight}" for i, j, weight in entries]
    path.write_text("\n".join([f"p qubo 0 4 0 {len(entries)}", *lines]))
    assert read(path).evaluate([1, 1, 0, 1]) == sum(w for i, j, w in entries if 2 not in (i, j))


def test_a_long_file_keeps_late_floats_and_line_numbers(load):
    head = "2 30001\n" + "1 2 1\n" * 30_000
    assert load(head + "1 2 0.5", "gset").evaluate([0, 1]) == 30_000.5
    for last in ("1 2 x", "1 3 1", "1 2"):
        with pytest.raises(FormatError, match="line 30002:"):
            load(head + last, "gset")


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("gset", "", "line 1: the file is empty"),
        ("gset", "3 3\n1 2 1\n2 3 1\n", "line 3: the header promises 3 .* there are 2"),
        ("gset", "3 1\n1 2 1\n2 3 1\n", "line 3: the header promises 1 .* there are 2"),
        ("gset", "3 2\n", "line 1: the header promises 2"),
        ("gset", "3 2\n1 2\n2 3 1 1\n", "line 2: expected 3 numbers, but found 2"),
        ("gset", "3 1\n\n0 2 1\n", "line 3: 0 is not a node from 1 to 3"),
        ("gset", "3 1\n1 2.5 1\n", "line 2: 2.5 is not a node"),
        ("gset", "3 1\n1 2 nan\n", "line 2: nan is not a finite"),
        ("gset", "3 1\n1 2 1,5\n", "line 2: '1,5' is not a number"),
        ("gset", f"3 1\n1 2 {2**64}\n", "line 2: .* too large"),
        ("gset", "1000000000 1\n1 2 1\n", "line 1: .* over the limit"),
        ("gset", POINTS, "line 1: the number of nodes must be a whole number"),
        ("gset", b"3 1\n\xe9", "line 2: this is not UTF-8"),
        ("gset", gzip.compress(EDGES.encode(), mtime=0)[:-9], "truncated"),
        ("orlib", f"2 1\n1 2 {2**62}\n", "too large"),
        ("qbsolv", EDGES, "line 1: expected 'p qubo"),
        ("qbsolv", QBSOLV.replace("1 2 4", "1 4 4"), "line 6: 4 is not a node from 0 to 3"),
        (None, EDGES, "tsplib, gset, qbsolv, orlib, biqmac, qaplib, stp, dimacs, csv"),
        (None, POINTS.replace("2 3 0", "3 3 0"), "line 8: 3 is a repeated node"),
        (None, POINTS.replace("2 3 0\n", ""), "line 8: the header promises 4 nodes"),
        (None, POINTS.replace("2 3 0", "two 3 0"), "line 8: 'two' is not"),
        (None, POINTS.replace(": 4", ": 1000000000"), "line 3: .* over the limit"),
        (None, POINTS.replace("DIMENSION: 4\n", ""), "no DIMENSION"),
        (None, POINTS.replace("TSP", "CVRP"), "line 2: .*PyVRP"),
        (None, POINTS.replace("EUC_2D", "XRAY1"), "line 4: EDGE_WEIGHT_TYPE is 'XRAY1'"),
        (None, POINTS.replace("EOF", "EDGE_DATA_SECTION"), "line 10: .* not supported"),
        (None, MATRIX.replace(": 3", ": 1000000"), "line 7: the header promises"),
        (None, MATRIX.replace("5 6", "nan 6"), "line 7: nan"),
    ],
)
def test_errors_name_the_file_and_the_line(load, format, text, message):
    with pytest.raises(FormatError, match=f"file[,:] .*{message}"):
        load(text, format)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "mps"}, "choose from tsplib"),
        ({"format": "gset", "start": 1}, "start= does not apply"),
        ({"format": "gset", "problem": "qubo"}, "describes a maxcut"),
        ({"format": "gset", "maximize": False}, "only be maximised"),
    ],
)
def test_options_that_do_not_fit(load, options, message):
    with pytest.raises(ValueError, match=message):
        load(EDGES, **options)


def test_decompression_stops_at_the_limit(load, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 1000)
    with pytest.raises(FormatError, match="limit of 1,000 bytes"):
        load(gzip.compress(b" " * 5000), "gset")


def test_as_problem():
    problem = Qubo([[1]])
    assert as_problem(problem) is problem
    with pytest.raises(ValueError, match="not ndarray"):
        as_problem(np.eye(2))
    tsplib95 = pytest.importorskip("tsplib95")
    assert as_problem(tsplib95.parse(POINTS)).evaluate([0, 1, 2, 3]) == 14
    assert as_problem(tsplib95.parse(MATRIX)).evaluate([0, 2, 1]) == 11
