"""The benchmarks' arithmetic and bookkeeping, with a stand-in for the peer."""

import sys
from pathlib import Path

import numpy as np
import pytest

import gpuheur as gh
from benchmarks import instances, peers, tables
from benchmarks.race import race
from benchmarks.settings import Settings
from benchmarks.suites import SUITES

WORKER = """
import json, os, sys, numpy
for job in json.loads(sys.argv[2]):
    total = int(numpy.load(sys.argv[1])["x"].sum()) + job["seed"]
    print(json.dumps({"total": total, "process": os.getpid(), "version": "peer 1"}))
"""


def test_generated_instances_are_what_they_claim():
    complete = instances.random_graph(30, 435, (2,)).couplings.toarray()
    assert (complete == np.triu(np.full((30, 30), 2), 1)).all()
    assert instances.random_graph(50_000, 1000).couplings.nnz == 1000
    points = instances.clustered_cities(300).points
    assert (points.min(), points.max()) == (0, pytest.approx(instances.SIDE))


@pytest.mark.parametrize(
    ("known", "cells"), [(None, ["4*", "0.000%", "25.000%"]), (5, ["5", "20.000%", "40.000%"])]
)
def test_a_race_scores_the_peers_best_solution_of_each_run(known, cells):
    ring = gh.MaxCut({(i, (i + 1) % 5): 1 for i in range(5)})
    theirs = [
        {"solutions": [[1, 1, 1, 1, 1], [1, -1, 1, -1, 1]], "seconds": 2.0},
        {"solutions": [[1, -1, -1, -1, -1]], "seconds": 3.0},
    ]
    instance = instances.Instance("ring", ring, known)
    row = race(instance, Settings(seeds=1), 0.2, {"peer": theirs, "other": []})
    assert [row["reference"], row["gpuheur, 0.2 s"].split()[0]] == cells[:2]
    assert (row["peer"], row["other"]) == (f"{cells[2]} (2.5 s)", "cannot run")


def test_only_the_same_job_on_the_same_instance_is_reused(tmp_path, monkeypatch):
    (tmp_path / "add.py").write_text(WORKER)
    monkeypatch.setattr(peers, "WORKERS", tmp_path)
    monkeypatch.setattr(peers, "STORE", tmp_path / "store.json")
    runner = peers.Peers(Path(sys.executable), reuse=True)
    (first,) = runner.run("add", {"x": [1, 2]}, [{"seed": 0}])
    assert runner.run("add", {"x": [5, 2]}, [{"seed": 0}])[0]["total"] == 7
    assert "reused" not in tables.caption("", "cpu", runner)
    new, old = runner.run("add", {"x": [1, 2]}, [{"seed": 1}, {"seed": 0}])
    assert (new["total"], old) == (4, first)
    assert "peer 1. The peer's figures are reused" in tables.caption("", "cpu", runner)


def test_a_table_replaces_only_its_own_region(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "PAGE", tmp_path / "page.md")
    tables.PAGE.write_text("Method\n")
    for region, line in (("a", "old"), ("b", "other"), ("a", r"new \1")):
        tables.write(region, [line])
    text = " ".join(tables.PAGE.read_text().split())
    assert text == r"Method <!-- a --> new \1 <!-- end of a --> <!-- b --> other <!-- end of b -->"


@pytest.mark.parametrize("suite", SUITES)
def test_each_suite_has_its_place_in_the_docs(suite):
    assert f"<!-- {suite} on cpu -->" in "".join(
        page.read_text("utf-8") for page in tables.PAGE.parent.glob("*.md")
    )
