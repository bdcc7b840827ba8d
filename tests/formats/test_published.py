"""Public instances and solutions, against their published values."""

import csv
import re

import numpy as np
import pytest

from gpuheur.formats import as_problem, read, read_solution


@pytest.fixture(scope="module")
def listed(data):
    with (data / "best_known.csv").open() as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def test_every_instance_reads_with_its_sense(data, listed):
    for name, row in listed.items():
        if row["format"] in ("tsplib", "gset", "orlib", "biqmac", "qbsolv"):
            problem = read(data / name, row["format"])
            assert problem.maximize == (row["sense"] == "max" and row["format"] != "qbsolv"), name
            assert type(problem.evaluate(problem.any_solution())) is int, name
            if row["format"] == "tsplib" and "ftv" not in name and "mona" not in name:
                assert problem.size == int(re.findall(r"\d+", name)[0]), name


def test_every_optimal_tour_measures_its_listed_value(data, listed):
    tours = sorted(data.glob("tsp/*.opt.tour"))
    assert tours
    for tour in tours:
        name = "tsp/" + tour.name.replace(".opt.tour", ".tsp")
        problem = read(data / name)
        assert problem.evaluate(read_solution(tour, problem)) == int(listed[name]["best_known"])


def test_every_published_cut_measures_its_listed_value(data, listed):
    cuts = sorted(data.glob("maxcut/solutions/*"))
    assert cuts
    for cut in cuts:
        name = "maxcut/" + re.findall(r"G\d+", cut.name)[0] + ".txt"
        problem = read(data / name, "gset")
        assert problem.evaluate(read_solution(cut, problem)) == int(listed[name]["best_known"])


@pytest.mark.parametrize(
    ("name", "length"), [("pcb442", 221440), ("gr666", 423710), ("att532", 309636)]
)
def test_identity_tours(data, name, length):
    problem = read(data / f"tsp/{name}.tsp")
    assert problem.evaluate(np.arange(problem.size)) == length


def test_the_fixed_edge_of_linhp318(data):
    problem = read(data / "tsp/linhp318.tsp")
    assert problem.fixed_edges.tolist() == [[0, 213]]
    assert problem.distance(0, 213) == 3869


def test_one_qubo_in_three_formats(data):
    orlib = read(data / "qubo/bqp250_1.txt", "orlib")
    biqmac, qbsolv = read(data / "qubo/bqp250-1.sparse"), read(data / "qubo/bqp250_1.qubo")
    for x in np.random.default_rng(0).integers(0, 2, (5, 250)):
        assert orlib.evaluate(x) == qbsolv.evaluate(x) == -biqmac.evaluate(x)


@pytest.mark.parametrize(
    "name",
    "att48.tsp bayg29.tsp bays29.tsp br17.atsp dsj1000.tsp gr17.tsp gr96.tsp linhp318.tsp".split(),  # noqa: SIM905
)
def test_agreement_with_tsplib95(data, name):
    theirs = pytest.importorskip("tsplib95").load(data / "tsp" / name)
    ours, converted = read(data / "tsp" / name), as_problem(theirs)
    tour = np.random.default_rng(0).permutation(ours.size)
    assert ours.evaluate(tour) == converted.evaluate(tour)
    assert ours.fixed_edges.tolist() == converted.fixed_edges.tolist()
    if ours.metric != "geo":  # there tsplib95 uses the true pi
        assert theirs.trace_tours([converted.labelled(tour)]) == [ours.evaluate(tour)]
