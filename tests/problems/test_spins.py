import itertools
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from gpuheur.problems import Ising, MaxCut, Qubo

Q = [[1, 2, 0], [3, 4, 5], [0, 0, 6]]
matrices = st.integers(0, 4).flatmap(lambda n: arrays(int, (n, n), elements=st.integers(-9, 9)))


class OnGpu:
    """Stands in for a CuPy array, which refuses to be converted implicitly."""

    __cuda_array_interface__ = None

    def get(self):
        return np.array(Q)


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(matrices)
def test_every_state_scores_as_the_definition_says(m):
    n, h, upper = len(m), np.arange(len(m)), np.triu(m, 1)
    qubo, ising = Qubo(m, offset=7), Ising(m, h, offset=-2)
    cuts = [MaxCut(graph) for graph in (np.triu(m), upper.T, upper + upper.T)]
    for bits in itertools.product((0, 1), repeat=n):
        x = np.array(bits, dtype=int)
        s = 2 * x - 1
        assert qubo.evaluate(x) == x @ m @ x + 7
        assert ising.evaluate(s) == s @ m @ s + h @ s - 2
        for cut in cuts:
            assert cut.evaluate(x) == cut.evaluate(s) == upper[x[:, None] != x].sum()


@pytest.mark.parametrize(
    "matrix",
    [
        Q,
        *(np.array(Q, dtype=t) for t in (np.int8, np.uint64, object)),
        np.asfortranarray(Q),
        np.repeat(Q, 2, axis=1)[:, ::2],
        np.broadcast_to(Q, (3, 3)),
        *(kind(Q) for kind in (sparse.csr_array, sparse.csc_matrix, sparse.dok_array)),
        sparse.coo_array(([1, 2, 3, 4, 5, 6, 0], ([0, 0, 0, 1, 2, 2, 0], [0, 1, 1, 1, 1, 2, 2]))),
        {(2, 2): 6, (1, 0): 5, (0, 0): 1, (1, 1): 4, (1, 2): 5, (0, 2): 8, (2, 0): -8},
        OnGpu(),
    ],
)
def test_every_container_gives_the_same_model(matrix):
    problem = Qubo(matrix)
    assert problem.couplings.toarray().tolist() == [[0, 5, 0], [0, 0, 5], [0, 0, 0]]
    assert problem.couplings.nnz == 2
    assert problem.linear.tolist() == [1, 4, 6]
    assert problem.couplings.dtype == problem.linear.dtype == np.int64
    assert type(problem.evaluate([1, 1, 1])) is int


def test_narrow_types_widen_before_they_add():
    assert Qubo(np.full((2, 2), 100, np.int8)).evaluate([1, 1]) == 400
    assert Qubo(np.ones((2, 2), bool)).evaluate([True, True]) == 4
    assert Qubo(np.float32([[0, 1e8], [1, 0]])).evaluate([1, 1]) == 100_000_001
    assert Qubo([[Fraction(1, 4)]]).evaluate([1]) == 0.25
    assert Ising([[0, 1], [0, 0]], [0.5, 0]).couplings.dtype == np.float64


def test_the_callers_arrays_are_neither_changed_nor_shared():
    coupling, field = sparse.coo_array(([1, 2], ([0, 0], [1, 1])), shape=(2, 2)), np.array([1, 1])
    problem = Ising(coupling, field)
    assert coupling.data.tolist() == [1, 2]
    coupling.data[:] = field[:] = 0
    assert problem.evaluate([1, 1]) == 5


def test_integers_stay_exact_up_to_the_limit():
    assert Qubo([[2**61, 2**61 - 2], [0, 1]]).evaluate([1, 1]) == 2**62 - 1
    assert Qubo([[1]], offset=10**30).evaluate([1]) == 10**30 + 1
    assert MaxCut([[0, 2**61 + 1], [2**61 + 1, 0]]).evaluate([0, 1]) == 2**61 + 1


@pytest.mark.parametrize(
    "matrix",
    [
        [[2**61, 2**61], [0, 0]],
        [[0, 2**63 - 1], [2**63 - 1, 0]],
        [[2**63, -1], [0, 0]],
        [[-(2**63)]],
        [[10**30]],
        np.array([[2**64 - 1]], np.uint64),
        [[1e308, 1e308], [0, 0]],
    ],
)
def test_sums_that_could_wrap_are_refused(matrix):
    with pytest.raises(ValueError, match="too large"):
        Qubo(matrix)


def test_a_huge_penalty_does_not_swallow_small_terms():
    penalty = 1e18
    assert Qubo([[0.25, penalty], [0, 0.5]]).evaluate([1, 0]) == 0.25
    one_hot = Qubo([[-penalty, 2 * penalty, 0.25], [0, -penalty, 0], [0, 0, 0.5]], offset=penalty)
    assert one_hot.evaluate([1, 0, 1]) == 0.75
    assert Ising({(0, 1): -penalty, (0, 2): 0.25}, offset=penalty).evaluate([1, 1, 1]) == 0.25
    assert MaxCut({(0, 1): -penalty, (0, 2): 0.25}).evaluate([0, 0, 1]) == 0.25


def test_labels():
    problem = Ising({("b", "a"): 2}, {"c": 1, "a": -1})
    assert problem.labels == ("a", "b", "c")
    assert problem.labelled(np.array([1, -1, 1])) == {"a": 1, "b": -1, "c": 1}
    assert problem.evaluate({"c": -1, "b": -1, "a": 1}) == -4
    assert Qubo({("x", (1, 2)): 1, (3, "x"): 1}).labels == ("x", (1, 2), 3)
    assert Qubo({("a", "b"): 1}, labels="cba").couplings[1, 2] == 1
    assert Ising({}, [1, 2]).evaluate([-1, -1]) == -3
    assert Qubo(Q).labelled(np.zeros(3)) is None


def test_graphs_keep_isolated_vertices_add_repeats_and_never_cut_loops():
    graph = nx.MultiGraph([("b", "a"), ("a", "b", {"weight": 4}), ("a", "a")])
    graph.add_node("c")
    assert MaxCut(graph).evaluate({"a": 0, "b": 1, "c": 0}) == 5
    ring = nx.cycle_graph(4)
    for same in (ring, ring.to_directed(), nx.cycle_graph(4, nx.DiGraph)):
        assert MaxCut(same).evaluate([0, 1, 0, 1]) == 4


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Qubo([[0, np.nan], [0, 0]]), r"Q\[0, 1\] is nan"),
        (lambda: Qubo({("a", "b"): np.inf}), r"Q\['a', 'b'\] is inf"),
        (lambda: Ising([[0]], [np.nan]), r"h\[0\] is nan"),
        (lambda: Qubo(Q, offset=np.inf), "offset is inf"),
        (lambda: Qubo([[1, 2]]), r"square.*\(1, 2\)"),
        (lambda: Qubo([[1, 2], [3]]), "different lengths"),
        (lambda: Qubo([[1j]]), "real numbers"),
        (lambda: Qubo([["1"]]), "real numbers"),
        (lambda: Qubo([[None]]), "real numbers"),
        (lambda: Qubo({"a": 1}), "pairs"),
        (lambda: Qubo(Q, labels="aab"), "'a' is used twice"),
        (lambda: Qubo(Q, labels="ab"), "2 labels"),
        (lambda: Ising(Q, [1, 2]), "h has 2 values"),
        (lambda: MaxCut([[0, 1], [2, 0]]), r"graph\[0, 1\] is 1 and graph\[1, 0\] is 2"),
        (lambda: MaxCut([[0, 1, 0], [0, 0, 0], [1, 0, 0]]), "symmetric or triangular"),
        (lambda: Qubo(Q).check([0, 1]), "needs 3 values"),
        (lambda: Qubo(Q).check([0, 1, 0.5]), r"solution\[2\] is 0.5"),
        (lambda: Ising(Q).check([1, 0, 1]), "-1 or 1"),
        (lambda: MaxCut(np.ones((3, 3))).check([-1, 0, 1]), "0 or 1"),
        (lambda: Qubo({("a", "b"): 1}).check({"a": 1}), "no value for 'b'"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(ValueError, match=message):
        build()


@pytest.mark.parametrize("kind", [Qubo, Ising, MaxCut])
@pytest.mark.parametrize("empty", [[], {}, np.zeros((0, 0)), np.zeros((3, 3))])
def test_nothing_to_optimise(kind, empty):
    problem = kind(empty)
    assert problem.evaluate(problem.any_solution()) == 0
