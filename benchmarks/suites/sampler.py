"""The dimod sampler as a drop-in: the same call, given to it and to dwave-samplers."""

from collections.abc import Iterator
from statistics import fmean

import numpy as np

import gpuheur as gh
from benchmarks.instances import random_graph
from benchmarks.peers import Peers, couplings
from benchmarks.settings import Settings
from benchmarks.tables import Row

WEIGHTS = {"±1": (-1, 1), "normal": np.random.default_rng(0).normal(size=9999).tolist()}
CALLS = (  # Variables, couplings, weights and reads.
    (1000, 3000, "±1", 100),
    (20, 100, "normal", 100),
    (1000, 3000, "±1", 1),
    (1000, 25_000, "±1", 100),
    (1000, 499_500, "±1", 100),
    (1000, 3000, "normal", 100),
    (1000, 25_000, "normal", 100),
    (1000, 499_500, "normal", 100),
    (1000, 25_000, "normal", 1),
    (20, 100, "normal", 1),
)


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    from benchmarks.workers.sample import timed_call
    from gpuheur.dimod import Sampler

    for size, edges, kind, reads in CALLS[: 3 if settings.quick else None]:
        model = gh.Ising(random_graph(size, edges, WEIGHTS[kind]).couplings)
        arrays, jobs = (
            couplings(model),
            [{"seed": s, "num_reads": reads} for s in settings.seed_list],
        )
        theirs = peers.run("sample", arrays, jobs)
        timed_call(Sampler(), arrays, jobs[0] | {"device": settings.device})  # Loads the kernels.
        ours = [timed_call(Sampler(), arrays, job | {"device": settings.device}) for job in jobs]
        seconds = [fmean(record["seconds"] for record in side) for side in (ours, theirs)]
        energies = [
            fmean(model.evaluate(x) for r in side for x in r["solutions"])
            for side in (ours, theirs)
        ]
        yield {
            "model": f"{size:,} variables, {edges:,} {kind} couplings",
            "reads": str(reads),
            "gpuheur, ms": f"{1000 * seconds[0]:,.1f}",
            "dwave-samplers, ms": f"{1000 * seconds[1]:,.1f}",
            "ratio": f"{seconds[1] / seconds[0]:.1f}",
            "mean energies": " and ".join(f"{energy:,.1f}" for energy in energies),
        }
