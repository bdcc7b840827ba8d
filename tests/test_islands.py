"""Islands, on this machine's devices and on a real Dask cluster that listens on loopback only."""

import ipaddress
import json
import logging
import os
import signal

import numpy as np
import psutil
import pytest
from devices import PtxGpu, in_stages, pretending
from distributed import Client, LocalCluster
from instances import grid, points, sparse_weights
from processes import start, wait_for, write_graph

import gpuheur as gh
from gpuheur.islands.island import Island

WEIGHTS = sparse_weights(300, 5, [1, -1])
CUT = gh.MaxCut(WEIGHTS)
SETTINGS = {"steps": 4000, "seed": 1, "keep": 5, "islands": gh.Islands(3, migrants=2, epochs=5)}


def essence(result):
    return [result.to_dict()[name] for name in ("values", "solutions", "steps", "stop_reason")]


@pytest.fixture(scope="module")
def expected():
    return essence(gh.solve(CUT, **SETTINGS))


def test_independent_islands_are_restarts_with_their_own_seeds():
    seeds = [np.random.SeedSequence([7, k]).generate_state(1, np.uint64)[0] for k in range(3)]
    alone = [gh.solve(CUT, steps=50, seed=seed, keep=4).values for seed in seeds]
    together = gh.solve(CUT, steps=50, seed=7, keep=4, islands=3)
    assert together.values.tolist() == sorted(np.concatenate(alone), reverse=True)[:4]


@pytest.mark.parametrize(
    "problem",
    [
        CUT,
        gh.Tsp.from_coordinates(points(45), "euc_2d"),
        gh.SteinerTree(grid(30), range(0, 900, 11)),
    ],
    ids=["cut", "tour", "tree"],
)
def test_a_migrant_that_is_better_replaces_the_worst_member(problem, monkeypatch):
    good, advance, costs = gh.solve(problem, steps=300, seed=0), Island.advance, []

    def smuggle(island, *arguments):
        if arguments[-1]:
            island.search.adopt(good.solution[None], arguments[0])
            costs.append(problem.evaluate(island.search.leader()))
        return advance(island, *arguments)

    monkeypatch.setattr(Island, "advance", smuggle)
    result = gh.solve(problem, steps=2, seed=0, population=2, islands=gh.Islands(2, 1, epochs=2))
    assert costs == [good.value] * 2
    assert result.value == problem.evaluate(result.solution)


def test_a_machines_gpus_each_get_an_island(caplog):
    gpus, settings = (PtxGpu(), PtxGpu()), {"steps": 5, "seed": 0, "population": 32}
    gpus[1].index = 1
    with pretending(*gpus):
        result = gh.solve(CUT, device="auto", islands=gh.Islands(), **settings)
        assert "Using 1" not in caplog.text
        gh.solve(CUT, device="auto", **settings)
    assert "Using 1 of 2 GPUs" in caplog.text
    assert (result.device, result.islands) == ("cuda:0, cuda:1", 2)
    assert essence(result) == essence(gh.solve(CUT, islands=2, **settings))


def test_islands_resume_from_a_checkpoint(expected, tmp_path):
    assert essence(in_stages(["cpu"], tmp_path / "run", CUT, **SETTINGS)[0]) == expected


def test_population_annealing_takes_no_migrants():
    with pytest.raises(ValueError, match="bias"):
        gh.solve(CUT, gh.PopulationAnnealing(), islands=gh.Islands(2, migrants=1))


def local_cluster(workers):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    loopback |= {"worker_dashboard_address": "127.0.0.1:0"}
    return LocalCluster(
        n_workers=workers, threads_per_worker=1, silence_logs=logging.CRITICAL, **loopback
    )


@pytest.fixture(scope="module")
def shared_client():
    with local_cluster(2) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def client(shared_client):
    shared_client.cluster.scale(2)
    shared_client.wait_for_workers(2, timeout=60)
    return shared_client


class TestOnACluster:
    def test_the_result_is_the_local_one_and_only_loopback_is_listened_on(self, client, expected):
        listening = set()

        def look(progress):
            for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
                sockets = process.net_connections() if process.status() != "zombie" else []
                listening.update(s.laddr for s in sockets if s.status == psutil.CONN_LISTEN)

        result = gh.solve(CUT, client=client, callback=look, **SETTINGS)
        assert essence(result) == expected
        assert (result.busy_seconds > 0).tolist() == [True, True]
        assert len(listening) >= 5, listening
        assert all(ipaddress.ip_address(address.ip).is_loopback for address in listening), listening
        wait_for(lambda: not any(client.has_what().values()))

    @pytest.mark.parametrize("victims", [1, 2])
    def test_killing_workers_changes_nothing(self, client, expected, victims, caplog, monkeypatch):
        monkeypatch.setattr("gpuheur.budget.MOST_TICKS_A_LAUNCH", 150)
        doomed = list(client.run(os.getpid).values())[:victims]

        def kill(progress):
            monkeypatch.setattr("gpuheur.pacing.Pacing.due", lambda *_: progress.share < 0.25)
            while progress.share > 0.5 and doomed:
                os.kill(doomed.pop(), signal.SIGKILL)

        result = gh.solve(CUT, client=client, callback=kill, **SETTINGS)
        assert essence(result) == expected
        assert result.revivals
        assert "has gone" in caplog.text

    def test_a_worker_that_joins_takes_an_island(self, client, expected, monkeypatch):
        monkeypatch.setattr("gpuheur.islands.fleet.ROLL_CALL_SECONDS", 0)
        monkeypatch.setattr("gpuheur.budget.MOST_TICKS_A_LAUNCH", 400)
        client.cluster.scale(1)
        wait_for(lambda: len(client.nthreads()) == 1)

        def grow(progress):
            client.cluster.scale(2)
            client.wait_for_workers(2)

        result = gh.solve(CUT, client=client, callback=grow, **SETTINGS)
        assert essence(result) == expected
        assert (result.busy_seconds > 0).tolist() == [True, True]

    def test_an_objective_and_its_errors_travel(self, client, caplog):
        centre = np.array([0.25, -0.5])
        own = gh.Continuous(
            lambda x: (x[0] - centre[0]) ** 2 + abs(x[1] - centre[1]), [(-1, 1)] * 2
        )
        result = gh.solve(own, client=client, steps=200, seed=0, islands=1)
        np.testing.assert_allclose(result.solution, centre, atol=1e-4)
        assert "1 of 2 workers have no island" in caplog.text
        with pytest.raises(KeyError, match="mistake"):
            gh.solve(gh.Bitstring(lambda x: {}["mistake"], 5), client=client)
        with pytest.raises(gh.DeviceError, match="cuda:99"):
            gh.solve(CUT, client=client, device="cuda:99")

    def test_the_command_line_saves_on_sigterm_and_resumes(self, client, tmp_path):
        graph, path = write_graph(tmp_path / "graph.gset", WEIGHTS), tmp_path / "run"
        command = "solve", graph, "--scheduler", client.scheduler.address, "--checkpoint", path
        process = start(*command, "--steps", 60_000, "--migrants", 1, "--seed", 0)
        wait_for(lambda: path.exists() or process.poll())
        process.terminate()
        assert "SIGTERM" in process.communicate()[0]
        assert process.returncode == 143
        found = json.loads(start(*command, "--json").communicate()[0])
        alone = gh.solve(CUT, steps=60_000, seed=0, islands=gh.Islands(2, migrants=1))
        assert found["solution"] == alone.solution.tolist()


def test_a_lost_scheduler_leaves_the_best_so_far(monkeypatch):
    monkeypatch.setattr("gpuheur.islands.cluster.CONNECT_SECONDS", 2)
    with local_cluster(1) as cluster, pytest.raises(gh.ClusterLost) as lost:
        address = cluster.scheduler_address
        gh.solve(CUT, client=address, steps=10**7, callback=lambda _: cluster.close() and None)
    assert lost.value.result.value == CUT.evaluate(lost.value.result.solution) > 0
