"""River formation dynamics against its definition, Dijkstra's algorithm and brute force."""

import itertools
from contextlib import contextmanager

import networkx as nx
import numpy as np
import pytest
from devices import DEVICES, GPU_DEVICES, backend_for, solve_on
from instances import grid
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree

import gpuheur as gh
from cuda_kernels import terrain as t
from cuda_kernels.drops import weight
from cuda_kernels.rivers import RAIN
from gpuheur.algorithms import Run

FLAT = gh.RiverFormation(altitudes="flat")
BARE = gh.RiverFormation(altitudes="flat", local_search=False, clean_up=False)
on_every_device = pytest.mark.parametrize("device", DEVICES)


@contextmanager
def landscape(device, problem, altitudes=None, **settings):
    """One landscape with the given altitudes, and a way to read its arrays."""
    with backend_for(device) as backend:
        algorithm = gh.RiverFormation(
            altitudes="flat", local_search=False, restart=False, **settings
        )
        search = algorithm.start(problem, Run(backend, 3, 1, 1, None, 10, None))
        if altitudes is not None:
            heights = backend.upload(np.rint(np.array([altitudes]) * t.ONE).astype(np.int64))
            search.lands = search.lands._replace(altitudes=heights)
        yield search, lambda array: backend.download(array)[0].copy()


def rain_only(search):
    search._launch(0, np.array([RAIN]), np.zeros(1))


@on_every_device
def test_a_group_sends_its_whole_shares_and_the_rest_at_random(device):
    fan = {(0, k): 1 for k in (1, 2, 3)} | {(k, 4): 1 for k in (1, 2, 3)}
    heights = [100, 65, 78, 57, 0]
    with landscape(device, gh.ShortestPath(fan, 0, 4), heights, drops=204) as (search, read):
        rain_only(search)
        flows, counters = read(search.water.flows)[:, 0], read(search.lands.counters)
    assert (flows[:3] >= [71, 44, 87]).all()
    assert flows[:3].sum() == counters[t.REACHED] == 204
    assert list(flows[3:]) == list(flows[:3])


def test_single_drops_choose_in_proportion_to_the_gradient():
    fan = {(0, 1): 1, (0, 2): 2, (0, 3): 4} | {(k, 4): 1 for k in (1, 2, 3)}
    problem = gh.ShortestPath(fan, 0, 4)
    with landscape("cpu", problem, [50, 10, 10, 10, 0], drops=1) as (search, read):
        for tick in range(2100):
            search._launch(tick, np.array([RAIN]), np.zeros(1))
            search.lands.counters[0, t.SETTLED] = 0
        flows = read(search.water.flows)[:3, 0]
    expected = np.array([1200, 600, 300])
    assert ((flows - expected) ** 2 / expected).sum() < 13.8  # 99.9% with two degrees of freedom


def test_a_climb_weighs_less_the_steeper_it_is_and_never_blows_up():
    falls = [-(2**k) for k in range(40)]
    weights = [weight(fall, 1024, 6000, True) for fall in falls]
    assert weights == sorted(weights, reverse=True)
    assert 0 < weights[-1] < weights[0] <= t.ONE
    assert (weight(-t.ONE, 1024, 6000, False), weight(0, 1024, 6000, False)) == (0, 6000)


@on_every_device
def test_drops_are_conserved_and_the_sea_stays_at_zero(device):
    problem = gh.SteinerTree(grid(5), [0, 7, 19, 24])
    heights = np.append(0, np.random.default_rng(0).random(24) * 9 + 1)
    with landscape(device, problem, heights) as (search, read):
        rain_only(search)
        counters, flows = read(search.lands.counters), read(search.water.flows)[:, 0]
        assert counters[t.POOLED] > 0
        assert counters[t.REACHED] + counters[t.POOLED] == 3 * 32
        assert flows[search.ground.heads == 0].sum() == counters[t.REACHED]
        search.advance(0, np.linspace(0, 1, 5))
        altitudes = read(search.lands.altitudes)
    assert altitudes[0] == 0 < altitudes[1:].min()


@on_every_device
def test_a_blind_alley_fills_until_it_is_level_and_drops_then_leave_it(device):
    problem = gh.ShortestPath({(0, 1): 1, (0, 2): 1}, 0, 2, directed=False)
    with landscape(device, problem, [6, 1, 0], erosion=0, sediment=0, silting=0) as (search, read):
        search.advance(0, np.ones(3))
        assert list(read(search.lands.altitudes) / t.ONE) == [6, 6, 0]
        rain_only(search)
        assert read(search.lands.counters)[t.REACHED] == 32


@on_every_device
def test_erosion_grows_with_the_slope_and_a_flat_edge_erodes_a_little(device):
    problem = gh.ShortestPath({(0, 1): 1, (1, 2): 1, (2, 3): 1}, 0, 3)
    with landscape(device, problem, [13, 13, 9, 0], erosion=0.5, sediment=0) as (search, read):
        search.advance(0, np.ones(1))
        worn = [13, 13, 9, 0] - read(search.lands.altitudes) / t.ONE
    assert 0 < worn[0] < 0.01
    np.testing.assert_allclose(worn[1:], [1.5, 4, 0], atol=0.01)


def test_from_a_flat_start_rivers_find_shortest_paths_and_erosion_is_why():
    found = {0.9: 0, 0.0: 0}
    for seed, erosion in itertools.product(range(10), found):
        costs, (a, b) = grid(14, seed), np.random.default_rng(seed).choice(196, 2, replace=False)
        best = dijkstra(costs, directed=False, indices=a)[b]
        algorithm = gh.RiverFormation(altitudes="flat", erosion=erosion)
        problem = gh.ShortestPath(costs, a, b, directed=False)
        result = gh.solve(problem, algorithm, seed=seed, target=best, steps=100, population=2)
        found[erosion] += result.value == best
    assert found[0.9] == 10
    assert found[0.0] <= 7


@on_every_device
def test_a_run_stops_when_the_drops_agree(device):
    problem = gh.ShortestPath(grid(4), 0, 15)
    algorithm = gh.RiverFormation(climbing=0, silting=0.1)
    result = solve_on(device, problem, algorithm, steps=10_000, seed=0, population=2)
    assert (result.stop_reason, result.value) == ("converged", dijkstra(grid(4), indices=0)[15])
    assert (
        result.steps == gh.solve(problem, algorithm, steps=9000, seed=0, population=2).steps < 999
    )
    assert result.altitudes[15] == 0
    assert (np.diff(result.altitudes[result.solution]) < 0).all()


def variable(seed, objective, size=7, values=3, directed=True):
    random = np.random.default_rng(seed)
    edges = (random.random((size, size)) < 0.4) | np.eye(size, k=-1, dtype=bool)
    edges = edges if directed else np.tril(edges | edges.T, -1)
    costs = [edges * random.integers(1, 30, edges.shape) for _ in range(values)]
    turns = [edges * random.integers(0, values, edges.shape) for _ in range(values)]
    sources = {int(node): int(random.integers(values)) for node in random.choice(size - 1, 4) + 1}
    if not directed:
        costs, turns = ([layer + layer.T for layer in layers] for layers in (costs, turns))
    settings = {"transitions": turns, "objective": objective, "directed": directed}
    return gh.VariableCostTree(costs, sources, 0, **settings), (costs, turns, sources)


def by_brute_force(costs, turns, sources, objective):
    size, best = len(costs[0]), np.inf
    for exits in itertools.product(*(np.flatnonzero(costs[0][v]) for v in range(1, size))):
        paid = {}
        for node, value in sources.items():
            for _ in range(size):
                if node:
                    down = exits[node - 1]
                    paid.setdefault(node, []).append(costs[value][node, down])
                    node, value = down, turns[value][node, down]
            if node:
                break
        else:
            combine = sum if objective == "distances" else lambda fees: sum(fees) / len(fees)
            best = min(best, sum(map(combine, paid.values())))
    return best


@pytest.mark.parametrize("objective", ["distances", "spanning"])
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("algorithm", [None, FLAT], ids=["default", "flat"])
def test_variable_cost_trees_match_brute_force(objective, directed, algorithm):
    for seed in range(5):
        problem, parts = variable(seed, objective, 7 if directed else 6, directed=directed)
        best = by_brute_force(*parts, objective)
        result = gh.solve(problem, algorithm, seed=seed, target=best)
        assert result.value == pytest.approx(best)


def test_with_one_value_the_variable_trees_are_dijkstras_and_steiners():
    costs, sources = grid(7), [3, 20, 30, 44, 48]
    distances, spanning = (
        gh.solve(gh.VariableCostTree([costs + costs.T], sources, 0, objective=objective), seed=0)
        for objective in ("distances", "spanning")
    )
    assert distances.value == dijkstra(costs, directed=False, indices=0)[sources].sum()
    assert spanning.value == gh.solve(gh.SteinerTree(costs, [0, *sources]), steps=50, seed=0).value


@pytest.mark.parametrize("seed", range(6))
def test_steiner_trees_match_brute_force(seed):
    costs, terminals = grid(4, seed, 9), [0, 3, 6, 9, 12, 15]
    others, best = sorted(set(range(16)) - set(terminals)), np.inf
    for used in itertools.product([False, True], repeat=len(others)):
        nodes = terminals + list(itertools.compress(others, used))
        tree = minimum_spanning_tree(costs[np.ix_(nodes, nodes)])
        best = min(best, tree.sum() if tree.nnz == len(nodes) - 1 else np.inf)
    for algorithm in (None, FLAT):
        assert gh.solve(gh.SteinerTree(costs, terminals), algorithm, steps=9, seed=0).value == best


def test_with_every_node_a_terminal_the_clean_up_gives_the_spanning_tree():
    problem, best = gh.SteinerTree(grid(8), range(64)), minimum_spanning_tree(grid(8)).sum()
    cleaned = gh.RiverFormation(altitudes="flat", local_search=False)
    assert gh.solve(problem, cleaned, steps=1, seed=0).value == best
    assert gh.solve(problem, BARE, steps=1, seed=0).value > best


@pytest.mark.parametrize("device", GPU_DEVICES)
@pytest.mark.parametrize(
    ("problem", "algorithm"),
    [
        (gh.ShortestPath(grid(5), 0, 24), FLAT),
        (gh.SteinerTree(grid(5), [0, 7, 19, 24]), gh.RiverFormation(local_search=False)),
        (gh.SteinerTree(grid(5), [0, 7, 19, 24]), gh.RiverFormation(altitudes="flat", seasons=3)),
        (variable(0, "spanning")[0], FLAT),
        (variable(1, "distances")[0], BARE),
    ],
    ids=["path", "cleaned", "seasons", "rerouted", "variable"],
)
def test_gpu_code_forms_the_same_landscapes(device, problem, algorithm):
    settings = {"steps": 6, "seed": 1, "population": 3, "keep": 3}
    theirs, ours = (solve_on(name, problem, algorithm, **settings) for name in (device, "cpu"))
    np.testing.assert_array_equal(theirs.altitudes, ours.altitudes)
    assert theirs.to_dict()["solutions"] == ours.to_dict()["solutions"]


@pytest.mark.parametrize("device", ["cpu", "ptx", "cuda"])
@pytest.mark.parametrize("algorithm", [None, BARE], ids=["default", "bare"])
def test_isolated_nodes_parallel_edges_ties_and_zeros(device, algorithm):
    rows, columns = [0, 0, 1, 2, 3, 1, 1, 3, 6], [1, 1, 2, 3, 1, 1, 4, 4, 7]
    graph = coo_array(([9, 2, 0, 0, 0, 5, 3, 3, 1], (rows, columns)), (8, 8))
    result = solve_on(device, gh.SteinerTree(graph, [0, 2, 3, 4]), algorithm, steps=5, population=2)
    assert result.value == 5
    assert nx.is_tree(nx.Graph(result.solution.tolist()))
    assert np.isnan(result.altitudes[5:]).all()


@pytest.mark.parametrize("scale", [1e-6, 1e9, 10**12])
def test_scaling_the_costs_changes_nothing(scale):
    plain, scaled = (
        gh.solve(gh.SteinerTree(grid(9) * factor, range(0, 81, 7)), steps=10, seed=0)
        for factor in (1, scale)
    )
    np.testing.assert_array_equal(plain.solution, scaled.solution)


def test_all_costs_zero():
    graph = coo_array(grid(4))
    graph.data[:] = 0
    assert gh.solve(gh.SteinerTree(graph, [0, 15]), FLAT, steps=3).value == 0


@pytest.mark.parametrize("name", ["b18", "c09", "d07"])
def test_published_optima(data, name):
    optimum = {"b18": 218, "c09": 707, "d07": 103}[name]
    problem = gh.read(data / f"steiner/steinlib/{name}.stp")
    assert gh.solve(problem, steps=400, target=optimum, seed=0).value == optimum
