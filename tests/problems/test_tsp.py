import itertools
import math

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from gpuheur.problems import Tsp

DIRECTED = np.random.default_rng(0).integers(-5, 100, (5, 5))
SYMMETRIC = DIRECTED + DIRECTED.T
ENDS = [(None, None), (2, None), (None, 1), (2, 1), (3, 3)]


def routes(size, start, end):
    """Every order that starts and ends as asked, with its edges."""
    for order in itertools.permutations(range(size)):
        if start == end:
            yield order, list(itertools.pairwise(order + order[:1]))
        elif start in (None, order[0]) and end in (None, order[-1]):
            yield order, list(itertools.pairwise(order))


@pytest.mark.parametrize("matrix", [DIRECTED, SYMMETRIC, SYMMETRIC / 8])
@pytest.mark.parametrize(("start", "end"), ENDS)
def test_every_route_measures_the_sum_of_its_edges(matrix, start, end):
    problem = Tsp(matrix, start=start, end=end)
    for order, edges in routes(5, start, end):
        assert problem.evaluate(order) == sum(matrix[edge] for edge in edges)


@pytest.mark.parametrize("matrix", [DIRECTED[:4, :4], SYMMETRIC[:4, :4]])
@pytest.mark.parametrize(("start", "end"), ENDS)
def test_fixed_edges_are_accepted_exactly_when_some_route_uses_them(matrix, start, end):
    form = frozenset if (matrix == matrix.T).all() else tuple
    used = {order: set(map(form, edges)) for order, edges in routes(4, start, end)}
    pairs = list(itertools.permutations(range(4), 2))
    for fixed in (c for k in range(1, 5) for c in itertools.combinations(pairs, k)):
        fitting = {order for order, edges in used.items() if edges >= set(map(form, fixed))}
        if not fitting:
            with pytest.raises(ValueError, match="fixed edges"):
                Tsp(matrix, start=start, end=end, fixed_edges=fixed)
            continue
        problem = Tsp(matrix, start=start, end=end, fixed_edges=fixed)
        assert tuple(problem.any_solution()) in fitting
        if len(fixed) == 1:
            assert {order for order in used if problem.is_feasible(order)} == fitting


def test_a_tour_has_one_spelling():
    assert Tsp(SYMMETRIC).check([2, 1, 0, 4, 3]).tolist() == [0, 1, 2, 3, 4]
    assert Tsp(DIRECTED).check([2, 1, 0, 4, 3]).tolist() == [0, 4, 3, 2, 1]
    assert Tsp(SYMMETRIC, start=3, end=3).check([0, 1, 2, 3, 4, 0]).tolist() == [3, 2, 1, 0, 4]


@pytest.mark.parametrize("sentinel", [9999, np.inf, np.nan, 10**30, None])
def test_the_diagonal_is_ignored(sentinel):
    problem = Tsp([[sentinel, 1, 2], [3, sentinel, 4], [5, 6, sentinel]])
    assert problem.matrix.diagonal().tolist() == [0, 0, 0]
    assert problem.evaluate([0, 1, 2]) == 10


def test_the_matrix_is_a_copy():
    given = np.asfortranarray(DIRECTED)
    problem = Tsp(given)
    assert problem.matrix.flags.c_contiguous
    assert (given == DIRECTED).all()


@pytest.mark.parametrize(
    "ring",
    [
        nx.cycle_graph(4),
        sparse.csr_array(nx.to_numpy_array(nx.cycle_graph(4), dtype=int)),
        nx.to_numpy_array(nx.cycle_graph(4), nonedge=np.inf),
        nx.MultiGraph([(0, 1), (1, 2), (2, 3), (3, 0), (1, 0, {"weight": 5})]),
    ],
)
def test_missing_edges_are_forbidden(ring):
    problem = Tsp(ring)
    assert problem.symmetric and problem.integral
    assert (problem.evaluate([0, 1, 2, 3]), problem.is_feasible([0, 1, 2, 3])) == (4, True)
    assert (problem.evaluate([0, 2, 1, 3]), problem.is_feasible([0, 2, 1, 3])) == (np.inf, False)


def test_large_integers_are_exact():
    assert Tsp(np.full((3, 3), 2**60 + 1, np.uint64)).evaluate([0, 1, 2]) == 3 * 2**60 + 3


@pytest.mark.parametrize(
    ("metric", "point", "distance"),
    [
        ("euclidean", (1.5, 2), 2.5),
        ("euclidean", (1, 2, 2), 3.0),
        ("manhattan", (1.5, -2), 3.5),
        ("chebyshev", (1.5, -2), 2.0),
        ("great-circle", (0, 180), math.pi * 6371.0088),
        ("haversine", (90, 33), math.pi * 6371.0088 / 2),
        ("EUC_2D", (1.5, 2), 3),
        ("euc_3d", (1, 1, 1), 2),
        ("ceil_2d", (1, 1), 2),
        ("man_2d", (0.25, 0.25), 1),
        ("man_3d", (1, 1, 0.4), 2),
        ("max_2d", (2.5, 1), 3),
        ("max_3d", (1, 2, -4.4), 4),
        ("att", (10, 0), 4),
        ("geo", (0, -0.30), 56),
    ],
)
def test_metrics(metric, point, distance):
    problem = Tsp.from_coordinates([np.zeros(len(point)), point], metric)
    assert problem.matrix is None
    table = problem.distance([[0], [1]], [0, 1])
    assert table == pytest.approx(np.array([[0, distance], [distance, 0]]))
    assert type(problem.evaluate([0, 1])) is type(distance)


def test_a_float_grid():
    grid = Tsp.from_coordinates(list(itertools.product(range(3), repeat=2)))
    assert grid.evaluate([0, 1, 2, 5, 8, 7, 6, 3, 4]) == 8 + math.sqrt(2)


def test_names():
    places = {"a": (0, 0), "b": (0, 1), "c": (0, 3), "d": (0, 6)}
    problem = Tsp.from_coordinates(places, start="c", end=0, fixed_edges=[("d", "a")])
    assert problem.labelled(problem.any_solution()) == ["c", "b", "d", "a"]
    assert problem.evaluate(["c", "b", "d", "a"]) == 13
    assert Tsp(np.ones((3, 3)), labels=[1, 2, 3], start=1).start == 0


@pytest.mark.parametrize("size", range(4))
def test_tiny_sizes(size):
    line = np.arange(size)
    for problem in (Tsp(abs(line[:, None] - line)), Tsp.from_coordinates([(x, 0) for x in line])):
        assert problem.evaluate(problem.any_solution()) == 2 * max(size - 1, 0)
        assert problem.is_feasible(problem.any_solution())


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Tsp([[0, np.nan], [1, 0]]), r"distances\[0, 1\] is nan"),
        (lambda: Tsp([[0, 1], [-np.inf, 0]]), r"distances\[1, 0\] is -inf"),
        (lambda: Tsp(np.ones((5, 2))), "square"),
        (lambda: Tsp(np.full((3, 3), 2**61)), "too large"),
        (lambda: Tsp(sparse.eye_array(10**5)), "too many"),
        (lambda: Tsp(DIRECTED, start=5), "start: 5 is not an index from 0 to 4"),
        (lambda: Tsp(DIRECTED, fixed_edges=[(1, 1)]), "to itself"),
        (lambda: Tsp(DIRECTED, fixed_edges=[1, 2]), "pairs"),
        (lambda: Tsp.from_coordinates([[0, np.inf]]), r"points\[0, 1\] is inf"),
        (lambda: Tsp.from_coordinates([[0, 0]], "euc_3d"), r"\(n, 3\)"),
        (lambda: Tsp.from_coordinates([[0, 0]], "crow"), "choose from euclidean"),
        (lambda: Tsp.from_coordinates([[120, 30]], "haversine"), "latitude 120"),
        (lambda: Tsp.from_coordinates([[0, 0], [0, 1e19]], "euc_2d"), "too large"),
        (lambda: Tsp(DIRECTED).check([0, 1, 2]), "needs 5 cities"),
        (lambda: Tsp(DIRECTED).check([1, 2, 3, 4, 5]), r"tour\[4\] is 5"),
        (lambda: Tsp(DIRECTED).check([0, 1, 2, 2, 4]), "repeats city 2 and omits 3"),
        (lambda: Tsp(DIRECTED, end=0).check(range(5)), "must end at city 0"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(ValueError, match=message):
        build()
