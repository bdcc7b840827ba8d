"""Ant Colony System and pheromone annealing against their definitions and a plain reference."""

from collections import Counter

import numpy as np
import pytest
from devices import backend_for, solve_on
from instances import dense, points
from scipy import stats

import gpuheur as gh
from cuda_kernels.ants import BASE
from cuda_kernels.random import below, draw, field, stream
from gpuheur.algorithms import Run

SIZE, ANTS = 12, 6
LENGTHS = np.rint(np.linalg.norm(points(SIZE)[:, None] - points(SIZE), axis=2) * 9).astype(int)
LITERAL = {"local_search": False, "changes": 0, "candidates": SIZE - 1, "ants": ANTS}
on_devices = pytest.mark.parametrize("device", ["cpu", "ptx", "cuda"])


def iterations(device, problem, algorithm, count, population=ANTS):
    """The search and a way to read its arrays, before the first step and after each."""
    with backend_for(device) as backend:
        search = algorithm.start(problem, Run(backend, 4, population, 1, None, count, None))
        for step in range(-1, count):
            if step >= 0:
                search.advance(step, np.zeros(1))
            yield search, lambda array: backend.download(array).copy()


def pheromone_matrix(search, read):
    """In units of tau0."""
    matrix, near = np.ones((SIZE, SIZE)), search.layout.model.cities.near
    np.put_along_axis(matrix, near, read(search.trails.pheromone)[0][search.edges] / BASE, axis=1)
    return matrix


class Reference:
    """The definitions in floats, on a full matrix. It shares only the random numbers."""

    def __init__(self, lengths, starts, near, cooling):
        self.lengths, self.near, self.cooling = lengths, near, cooling
        self.symmetric = (lengths == lengths.T).all()
        self.tau, self.bests = np.ones(lengths.shape), [list(tour) for tour in starts]
        self.tau_per_inverse_length = SIZE * self.length(starts[0])
        self.accepted = self.thresholds = None

    def length(self, tour):
        return self.lengths[tour, np.roll(tour, -1)].sum()

    def pull(self, a, b, target):
        self.tau[a, b] += 0.125 * (target - self.tau[a, b])
        if self.symmetric:
            self.tau[b, a] = self.tau[a, b]

    def choose(self, tour, bits):
        free = [city for city in self.near[tour[-1]] if city not in tour]
        weights = self.tau[tour[-1], free] / self.lengths[tour[-1], free] ** 2.0
        if field(bits, 32, 16) < 0.5 * 2**16:
            return free[weights.argmax()]
        return free[np.searchsorted(weights.cumsum(), field(bits, 0, 32) / 2**32 * weights.sum())]

    def reward(self, tour):
        for a, b in zip(tour, np.roll(tour, -1), strict=True):
            self.pull(a, b, self.tau_per_inverse_length / self.length(tour))

    def step(self, key):
        sources = self.accepted or [min(self.bests, key=self.length)] * ANTS
        tours = [[sources[ant][below(draw(key, 2**64 + ~ant), SIZE)]] for ant in range(ANTS)]
        for place in range(SIZE):
            last = place == SIZE - 1
            onward = [
                t[0] if last else self.choose(t, draw(draw(key, a), place))
                for a, t in enumerate(tours)
            ]
            for tour, city in zip(tours, onward, strict=True):
                self.pull(tour[-1], city, 1)
                tour += [city] * (not last)
        self.bests = [min(pair, key=self.length) for pair in zip(self.bests, tours, strict=True)]
        if self.cooling is None:
            self.reward(min(self.bests, key=self.length))
        elif self.accepted is None:
            self.accepted, self.thresholds = tours, np.array([float(self.length(t)) for t in tours])
        else:
            bank = 0
            for ant, tour in enumerate(tours):
                if self.length(tour) <= self.thresholds[ant]:  # Only these lay pheromone.
                    bank += self.thresholds[ant] - self.length(tour)
                    self.accepted[ant], self.thresholds[ant] = tour, self.length(tour)
                    self.reward(tour)
            self.thresholds += self.cooling * bank / ANTS
        return [list(tour) for tour in tours]


@on_devices
@pytest.mark.parametrize("cooling", [None, 0.75], ids=["acs", "annealing"])
@pytest.mark.parametrize(
    "lengths", [LENGTHS, LENGTHS + np.abs(dense(SIZE, 90))], ids=["symmetric", "directed"]
)
@np.errstate(over="ignore")
def test_agrees_with_the_reference(device, cooling, lengths):
    settings = LITERAL | {"q0": 0.5, "xi": 0.125, "rho": 0.125}
    algorithm = (
        gh.PheromoneAnnealing(cooling=cooling, **settings) if cooling else gh.AntColony(**settings)
    )
    run = iterations(device, gh.Tsp(lengths), algorithm, 15)
    search, read = next(run)
    starts = read(search.members.states)[:, :SIZE]
    reference = Reference(lengths, starts, search.layout.model.cities.near, cooling)
    for step, _ in enumerate(run):
        assert read(search.members.states)[:, :SIZE].tolist() == reference.step(stream(4, 0, step))
        np.testing.assert_allclose(pheromone_matrix(search, read), reference.tau, rtol=2e-3)


@pytest.mark.parametrize("q0", [0, 0.6])
def test_choices_follow_the_rule(q0):
    algorithm = gh.AntColony(**LITERAL | {"ants": 60_000, "q0": q0, "beta": 1.5})
    _, (search, read) = iterations("cpu", gh.Tsp(LENGTHS), algorithm, 1, 60_000)
    seen = Counter(map(tuple, read(search.members.states)[:, :2]))
    for city in range(3):
        others = np.delete(np.arange(SIZE), city)
        chances = (1 - q0) * LENGTHS[city, others] ** -1.5 / (LENGTHS[city, others] ** -1.5).sum()
        chances[chances.argmax()] += q0
        counts = np.array([seen[city, other] for other in others])
        assert stats.chisquare(counts, chances * counts.sum()).pvalue > 1e-3


@pytest.mark.parametrize("kind", [gh.AntColony, gh.PheromoneAnnealing])
def test_zero_distances_are_taken_first(kind):
    problem = gh.Tsp.from_coordinates([(0, 0), (0, 5), (5, 5), (5, 0)] * 3)
    _, (search, _) = iterations("cpu", problem, kind(**LITERAL | {"q0": 1}), 1)
    tours = search.layout.solutions(search.members.states, np.arange(ANTS))
    assert [problem.evaluate(tour) for tour in tours] == pytest.approx([20] * ANTS)


@on_devices
@pytest.mark.parametrize("cooling", [0, 1])
def test_thresholds_only_fall_without_reheating_and_are_conserved_with_it(device, cooling):
    algorithm, history = gh.PheromoneAnnealing(cooling=cooling, **LITERAL | {"q0": 0.3}), []
    for search, read in iterations(device, gh.Tsp(LENGTHS), algorithm, 30):
        slacks, (bank,) = read(search.thresholds.slacks), read(search.thresholds.banks)
        thresholds = (read(search.work.accepted_costs) << search.thresholds.fraction_bits) + slacks
        history.append([*thresholds, thresholds.sum() + bank])
        assert (slacks >= 0).all()
    changes = np.diff(history[1:], axis=0)
    assert changes.any()
    assert not changes[:, -1].any() if cooling else (changes <= 0).all()


@pytest.mark.parametrize("directed", [False, True])
def test_a_focused_ant_changes_few_edges(directed):
    problem = gh.Tsp(np.abs(dense(200, 999))) if directed else gh.Tsp.from_coordinates(points(200))
    algorithm = gh.AntColony(changes=3, local_search=False, q0=0.5)
    diversity = gh.solve(problem, algorithm, steps=1, seed=0).diversity
    assert 0 < diversity <= 2 * 3 * (3 if directed else 2) / 200


@pytest.mark.parametrize("device", ["ptx-backwards", "ptx-races", "cuda"])
@pytest.mark.parametrize(
    "algorithm",
    [
        gh.PheromoneAnnealing(changes=4),
        pytest.param(gh.AntColony(ants=70, local_search=False), marks=pytest.mark.slow),
        pytest.param(gh.GeneticAnnealing(local_search=False), marks=pytest.mark.slow),
    ],
)
def test_other_forms_agree_across_devices(algorithm, device):
    problem, settings = (
        gh.Tsp(np.abs(dense(40, 500))),
        {"steps": 4, "seed": 0, "population": 80, "keep": 80},
    )
    expected = gh.solve(problem, algorithm, **settings).solutions
    np.testing.assert_array_equal(
        solve_on(device, problem, algorithm, **settings).solutions, expected
    )
