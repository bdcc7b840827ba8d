"""Updates a nanosecond and final energies, for one schedule given to both annealers."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean

import numpy as np
from scipy.stats import sem

import gpuheur as gh
from benchmarks.instances import generated, public, random_graph
from benchmarks.peers import Peers, couplings
from benchmarks.settings import Settings
from benchmarks.tables import Row

PUBLIC = ("G1", "G22", "G70")
STAND_INS = {
    "like-G1": partial(random_graph, 800, 19_176),
    "like-G22": partial(random_graph, 2000, 19_990),
    "like-G70": partial(random_graph, 10_000, 9999),
}
SWEEPS, POPULATION = 1000, 256


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    reads = 8 if settings.quick else 32
    jobs = [{"seed": seed, "sweeps": SWEEPS, "reads": reads} for seed in settings.seed_list]
    for instance in public(settings, PUBLIC) if settings.data else generated(settings, STAND_INS):
        model = gh.Ising(instance.problem.couplings)
        theirs = peers.run("anneal", couplings(model), jobs)
        hot, cold = theirs[0]["beta_range"]
        temperatures = 1 / np.geomspace(hot, cold, SWEEPS)
        algorithm = gh.SimulatedAnnealing(schedule=temperatures.tolist(), leader=False)
        solve = partial(gh.solve, model, algorithm, device=settings.device, threads=1)
        solve(steps=1, population=POPULATION)  # Loads the kernels.
        ours = [solve(seed=s, population=POPULATION, keep=POPULATION) for s in settings.seed_list]
        # A GPU is timed at the population that fills it, which is too many to score on the host.
        timed = ours if settings.device == "cpu" else [solve(seed=s) for s in settings.seed_list]
        our_rate = model.size / 1e9 * fmean(r.population * r.steps / r.seconds for r in timed)
        their_rate = model.size / 1e9 * fmean(reads * SWEEPS / r["seconds"] for r in theirs)
        yield {
            "instance": instance.name,
            "gpuheur, updates/ns": f"{our_rate:.2f}",
            "dwave-samplers, updates/ns": f"{their_rate:.4f}",
            "ratio": f"{our_rate / their_rate:.1f}",
            "gpuheur, energy": _energy(model, [r.solutions for r in ours]),
            "dwave-samplers, energy": _energy(model, [r["solutions"] for r in theirs]),
        }


def _energy(model: gh.Ising, batches: list) -> str:
    energies = [model.evaluate(solution) for batch in batches for solution in batch]
    return f"{fmean(energies):.1f} ± {sem(energies):.1f}"
