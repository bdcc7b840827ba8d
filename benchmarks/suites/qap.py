"""Quadratic assignment: gpuheur in a second against SciPy's FAQ in five, and then known optima."""

from collections.abc import Iterator

from benchmarks.instances import public
from benchmarks.peers import Peers
from benchmarks.race import race
from benchmarks.settings import Settings
from benchmarks.tables import Row
from gpuheur.backends.machine import cores

RACED, SOLVED = ("tai50a", "sko100a", "tai100b"), ("nug30", "bur26a", "chr25a", "lipa50a")


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    for instance in public(settings, RACED[:1] if settings.quick else RACED + SOLVED):
        raced, problem = instance.name in RACED, instance.problem
        seconds, rivals = settings.seconds or (1.0 if raced else 10.0), {}
        if raced:
            jobs = [{"seed": seed, "seconds": 5.0, "cores": cores()} for seed in settings.seed_list]
            arrays = {"flow": problem.flow, "distance": problem.distance}
            rivals["FAQ, 5 s"] = peers.run("assign", arrays, jobs)
        row = race(instance, settings, seconds, rivals, stop_at_best_known=True)
        ours, theirs = row.pop(f"gpuheur, {seconds:g} s"), row.pop("FAQ, 5 s", "")
        yield row | {"limit, s": f"{seconds:g}", "gpuheur": ours, "FAQ, 5 s": theirs}
