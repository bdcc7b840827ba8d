import numpy as np
import pytest

from gpuheur.formats import FormatError, read

BOX = [[0, 0], [3.5, 0], [3.5, 4], [0, 4]]
NAMES = ("Åre", "Brno", "Cádiz, ES", "007")
MATRIX = [[0, 1, 2], [3, 0, 4], [5, 6, 0]]


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "table.csv").write_text(text.replace("/", "\n"), encoding="utf-8")
        return read(tmp_path / "table.csv", **options)

    return load


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("0,0/3.5,0/3.5,4/0,4", None),
        ("0 0/ 3.5  0/3.5 4 /0 4/", None),
        ("0;0/3,5;0/3,5;4/0;4", None),
        ('0,0/"3,5",0/"3,5",4/0,4', None),
        ("# x,y/0,0/3.5,0/# half way/3.5,4/0,4", None),
        ("Y (m)\tX (m)\tdemand/0\t0\t1/0\t3.5\t1/4\t3.5\t1/4\t0\t1", None),
        ("Stops, by depot/Exported:,2024//,x,y,/,0,0,/,,,/,3.5,0,/,3.5,4,/,0,4,", None),
        (",0,1/0,0,0/1,3.5,0/2,3.5,4/3,0,4", (0, 1, 2, 3)),
        ("1,0,0/2,3.5,0/3,3.5,4/4,0,4", (1, 2, 3, 4)),
        ("id,a,b/9,0,0/7,3.5,0/5,3.5,4/3,0,4", (9, 7, 5, 3)),
        ('Åre,0,0/Brno,3.5,0/"Cádiz, ES",3.5,4/007,0,4', NAMES),
        ('x, y, name/0, 0, Åre/3.5, 0, Brno/3.5, 4, "Cádiz, ES"/0, 4, 007', NAMES),
        ("\ufeffsep=;/Tour;;/Ort;x;y/Åre;0;0/Brno;3,5;0/Cádiz, ES;3,5;4/007;0;4/;;", NAMES),
    ],
)
def test_points(load, text, labels):
    problem = load(text)
    assert (problem.points.tolist(), problem.labels, problem.metric) == (BOX, labels, "euclidean")


def test_latitude_and_longitude(load):
    problem = load("City,Longitude,Latitude/a,0,0/b,120,0/c,0,90", start="b", end="2")
    assert (problem.metric, problem.start, problem.end) == ("haversine", 1, 2)
    assert problem.evaluate([1, 0, 2]) == pytest.approx(np.radians(210) * 6371.0088)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("0,1,2/3,0,4/5,6,0", None),
        ("0,1,2/0,1,2/3,0,4/5,6,0", None),
        ("a,b,c/0,1,2/3,0,4/5,6,0", ("a", "b", "c")),
        ("a,0,1,2/b,3,0,4/c,5,6,0", ("a", "b", "c")),
        ("Distances/,x,y,z/x,-,1,2/y,3,,4/z,5,6,", ("x", "y", "z")),
        ("from,c,a,b/a,2,0,1/b,4,3,0/c,0,5,6", ("a", "b", "c")),
        (",1,2,3/1,0,1,2/2,3,0,4/3,5,6,0", (1, 2, 3)),
        ("from,to,km/a,b,1/a,c,2/b,a,3/b,c,4/c,a,5/c,b,6/c,b,9", ("a", "b", "c")),
    ],
)
def test_distance_matrices(load, text, labels):
    problem = load(text, problem="tsp", layout="matrix" if text.startswith("0,1,2/0") else None)
    assert (problem.matrix.tolist(), problem.labels) == (MATRIX, labels)


def test_an_edge_of_a_tour_serves_both_ways_and_missing_ones_are_forbidden(load):
    problem = load("1,2,1/1,4,1/2,3,1/3,4,0", problem="tsp")
    assert problem.symmetric
    assert [problem.evaluate(t) for t in ([0, 3, 2, 1], [0, 2, 1, 3])] == [3, np.inf]


@pytest.mark.parametrize(
    ("text", "kind", "solution", "value"),
    [
        ("1,2/3,4", "qubo", [1, 1], 10),
        (f"{2**53 + 1},0/0,1", "qubo", [1, 0], 2**53 + 1),
        ("i,j,value/0,0,1/0,1,2/1,0,4", "qubo", [1, 1], 7),
        ("a,a,1/a,b,2.5", "ising", {"a": -1, "b": 1}, -3.5),
        ("0,1,2/1,0,4/2,4,0", "maxcut", [1, 0, 0], 3),
        ("1,2,1/2,3,2/3,1,4", "maxcut", {1: 1, 2: 0, 3: 0}, 5),
        ("weight,target,source/1,a,b/2,b,a/4,a,a", "maxcut", [0, 1], 3),
        ("source,target/a,b/b,c", "maxcut", [0, 1, 0], 2),
        ("a,b/b,c", "maxcut", [0, 1, 0], 2),
        ("10,20/20,3000/3000,10", "maxcut", {10: 0, 20: 1, 3000: 0}, 2),
    ],
)
def test_spins(load, text, kind, solution, value):
    assert load(text, problem=kind).evaluate(solution) == value


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("0,1,2/3,0,4/5,6,0", None, "say what the file describes"),
        ("x,y", None, "line 1: there are no rows"),
        ("x,y/1,2//3,", None, "line 4: a number is missing"),
        (",2/1,2/3,4/5,6", None, "line 1: a number is missing"),
        ("x,y/1,2/3,nan", None, "line 3: nan is not a finite"),
        ("x,y/1,2/3,5,4,5", None, "line 3: expected 2 cells"),
        ("x;y/1.500;2/3;4", None, "line 2: '1.500' could be a decimal or thousands"),
        ('x,y/"1,500",2/3,4', None, "line 2: '1,500' could be a decimal or thousands"),
        ("x;y/1,5;2/3.5;4", None, "line 3: .* one decimal mark"),
        ('x,y,name/1,2,"a/3,4,b', None, "line 2: a quote is never closed"),
        ("name,x,y/a,1,2/b,1,2/a,3,4", None, "line 4: the name 'a' is repeated"),
        ("name,x,y/a,1,2/b,1,2/Total,2,4", None, "line 4: remove the row of totals"),
        ("name,y,demand/a,1,2/b,1,2/c,3,4", None, "line 1: there is a column for y"),
        ("lat,lon/1,2/120,3", None, "line 3: the latitude 120"),
        ("0,1,5/1,2,5/2,3,5/3,0,5", "tsp", "line 1: .* more than one way"),
        ("1,2,3/4,5,6/7,8,9", "qubo", "line 1: .* more than one way"),
        ("0,1,2,3/1,0,4,5/2,4,0,6", "tsp", "line 3: a matrix must be square"),
        (",a,b,c/a,0,1,2/b,1,0,3/d,2,3,0", "qubo", "line 4: the row 'd' has no column"),
        ("from,to,weight/a,b,/b,c,", "maxcut", "line 2: a number is missing"),
    ],
)
def test_what_could_be_misread_is_refused(load, text, kind, message):
    with pytest.raises(FormatError, match=message):
        load(text, problem=kind)


def test_layout_settles_an_ambiguous_table(load):
    assert load("1,2,3/4,5,6/7,8,9", problem="qubo", layout="matrix").evaluate([1, 1, 1]) == 45
    assert load("1,2,3/4,5,6/7,8,9", problem="qubo", layout="edges").evaluate([1] * 6) == 18
