"""Maximum cuts: gpuheur in a second, against dwave-samplers given longer."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np

from benchmarks.instances import generated, public, random_graph
from benchmarks.peers import Peers, couplings
from benchmarks.race import race
from benchmarks.settings import Settings
from benchmarks.tables import Row
from gpuheur.backends.machine import cores

PUBLIC = ("G1", "G14", "G22", "G32", "G39", "G55", "G63", "G70", "G81", "K2000")
QUICK = ("G22", "G55", "G81")
GENERATED = {
    "real-3000": partial(random_graph, 3000, 15_000, np.random.default_rng(0).normal(size=9999)),
    "sparse-50000": partial(random_graph, 50_000, 100_000, (-1, 1)),
}


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    names = QUICK if settings.quick else PUBLIC
    for instance in chain(public(settings, names), generated(settings, GENERATED)):
        rivals = {
            f"dwave-samplers, {limit:g} s": peers.run(
                "anneal",
                couplings(instance.problem),
                [{"seed": seed, "seconds": limit, "cores": cores()} for seed in settings.seed_list],
            )
            for limit in settings.peer_seconds or ((5.0,) if settings.quick else (20.0,))
        }
        yield race(instance, settings, settings.seconds or 1.0, rivals)
