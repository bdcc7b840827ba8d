"""The tour structure, the local search and edge assembly, each against plain lists."""

import itertools

import numpy as np
import pytest
from devices import backend_for
from hypothesis import given, settings
from hypothesis import strategies as st
from instances import dense, optimum, points
from scipy.optimize import linear_sum_assignment

import gpuheur as gh
from cuda_kernels.chains import NEVER
from cuda_kernels.edge_assembly import PLAN_ITEMS, adopt_cycle, plan_cycle
from cuda_kernels.flips import MIRRORED, city_in, commit, place_of, settle, turn, undo
from cuda_kernels.lin_kernighan import desk_items
from cuda_kernels.random import draw
from gpuheur.algorithms import ALGORITHMS, Run
from gpuheur.layouts import Needs, candidates, lay_out

PROBLEMS = {
    "plane": gh.Tsp.from_coordinates(points(150) * 10, "euc_2d"),
    "directed": gh.Tsp(np.abs(dense(80, 500))),
}


def edges(order, directed):
    pairs = zip(order, np.roll(order, -1), strict=True)
    return {pair if directed else frozenset(pair) for pair in pairs}


def reverse_paths(team, cities, tour, desk, paths, commits, seen):
    """Each path is its first and last city, reading the tour forwards."""
    for index in range(len(paths)):
        first, last = paths[index, 0], paths[index, 1]
        way = -1 if desk[MIRRORED] else 1
        outside = city_in(cities, tour, desk, place_of(cities, tour, desk, first) - way)
        turn(cities, tour, desk, outside, first, last)
        if commits[index]:
            commit(cities, tour, desk)
    settle(cities, tour, desk)
    for place in range(len(seen)):
        seen[place] = tour[place]
    undo(cities, tour, desk)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(
        st.tuples(st.integers(0, 10), st.integers(0, 10), st.booleans()), min_size=1, max_size=12
    )
)
def test_noted_reversals_match_a_list_and_can_be_undone(moves):
    kept, order = [], list(range(11))
    for first, last, now in moves:  # A path has at least one city outside it.
        order = list(np.roll(order, -order.index(first)))
        if (stop := order.index(last) + 1) < 11:
            order[:stop] = order[:stop][::-1]
            kept.append((first, last, now))
    table = np.array(kept, np.int64).reshape(-1, 3)
    tour, seen = np.tile(np.arange(11, dtype=np.int32), 2), np.zeros(11, np.int32)
    with backend_for("cpu") as backend:
        layout = lay_out(gh.Tsp(dense(11, 9)), backend, Needs())
        desk = np.zeros(desk_items(11), np.int32)
        arguments = tour, desk, table[:, :2].copy(), table[:, 2].copy(), seen
        backend.launch(layout.link(reverse_paths), 1, layout.problem, *arguments)
    assert edges(seen, True) == edges(order, True)
    assert tour.tolist() == 2 * list(range(11))


@pytest.mark.parametrize("directed", [False, True])
def test_a_descent_leaves_no_improving_move_of_three_edges(directed):
    """With every city a candidate. Cities whose edges have not changed are not looked at again."""
    matrix = np.abs(dense(6, 99)) if directed else np.abs(dense(6, 99) + dense(6, 99).T)
    problem, algorithm = gh.Tsp(matrix), gh.SplicedLocalSearch(kicks=0, splicing=0)
    for start in itertools.islice(itertools.permutations(range(6)), 0, 120, 7):
        tour, last = list(start), None
        while tour != last:
            last = tour
            tour = gh.solve(
                problem, algorithm, steps=1, population=1, initial=tour
            ).solution.tolist()
        for i, j, k in itertools.combinations(range(7), 3):
            b, c = tour[i:j], tour[j:k]
            middles = (
                [c + b]
                if directed
                else [c + b, c[::-1] + b, c + b[::-1], b[::-1] + c[::-1], b[::-1] + c]
            )
            assert min(
                problem.evaluate(tour[:i] + m + tour[k:]) for m in middles
            ) >= problem.evaluate(tour)


def make_children(team, cities, parents, children, plans, changes):
    changes[team] = plan_cycle(cities, parents[0], parents, 1, plans[team], draw(0, team), 1 << 50)
    if changes[team] != NEVER:
        adopt_cycle(cities, children[team], plans[team])


@pytest.mark.parametrize("name", PROBLEMS)
def test_edge_assembly_makes_tours_from_the_parents_edges(name):
    problem, count = PROBLEMS[name], 300
    with backend_for("cpu") as backend:
        layout = lay_out(problem, backend, Needs(candidates=10))
        parents = layout.populate(2, 0, None).states
        before, children = parents.copy(), np.tile(parents[0], (count, 1))
        plans, changes = np.zeros((count, PLAN_ITEMS), np.int32), np.zeros(count, np.int64)
        backend.launch(
            layout.link(make_children), count, layout.problem, parents, children, plans, changes
        )
    np.testing.assert_array_equal(parents, before)
    own, donors = (edges(t, not problem.symmetric) for t in layout.solutions(parents, np.arange(2)))
    made, repairs = np.flatnonzero(changes != NEVER), []
    length = problem.evaluate(layout.solutions(parents, np.arange(1))[0])
    for child, change in zip(layout.solutions(children, made), changes[made], strict=True):
        assert problem.evaluate(child) == length + change
        repairs.append(len(edges(child, not problem.symmetric) - own - donors))
    assert len(made) > 0.8 * count
    assert 0 < max(repairs) < 20
    assert min(repairs) == 0 or not problem.symmetric


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("kind", [k for k in ALGORITHMS.values() if gh.Tsp in k.problems])
def test_running_costs_are_the_tours_lengths(kind, name):
    problem = PROBLEMS[name]
    with backend_for("cpu") as backend:
        search = kind().start(problem, Run(backend, 1, 12, 1, None, 60, None))
        while search.prepare():
            pass
        search.advance(0, np.linspace(0, 1, 60))
    members, everyone = search.members, np.arange(12)
    for states, costs in (
        (members.states, members.costs),
        (members.best_states, members.best_costs),
    ):
        lengths = [problem.evaluate(tour) for tour in search.layout.solutions(states, everyone)]
        np.testing.assert_array_equal(lengths, costs + search.layout.model.offset)


def test_a_matrixs_candidates_link_clusters():
    cloud = np.vstack([points(40), points(40, seed=1) + 1000])
    matrix = np.rint(np.linalg.norm(cloud[:, None] - cloud, axis=2)).astype(np.int32)
    with backend_for("cpu") as backend:
        near = candidates.all_round(matrix, 5, backend)
    a, b = np.unravel_index(matrix[:40, 40:].argmin(), (40, 40))
    assert b + 40 in near[a]
    assert (near != np.arange(80)[:, None]).all()


@pytest.mark.parametrize("size", range(4, 9))
@pytest.mark.parametrize("seed", range(3))
def test_the_default_matches_brute_force(size, seed):
    for problem in (
        gh.Tsp(dense(size, 50, seed)),
        gh.Tsp.from_coordinates(points(size, seed=seed)),
    ):
        assert gh.solve(problem, seed=seed).value == pytest.approx(optimum(problem))


@pytest.mark.parametrize(("name", "best"), [("pcb442.tsp", 50778), ("ftv70.atsp", 1950)])
def test_the_default_solves_public_instances(data, name, best):
    assert gh.solve(gh.read(data / "tsp" / name), seed=0).value <= best * 1.001


def test_reduced_costs_leave_the_assignment_bound():
    matrix = np.abs(dense(60, 40))
    with backend_for("cpu") as backend:
        model = lay_out(gh.Tsp(matrix), backend, Needs(reduced=True)).model
    barred = matrix + 10**6 * np.eye(60, dtype=int)
    assert model.offset == barred[linear_sum_assignment(barred)].sum()
    assert model.cities.table.min() == 0
