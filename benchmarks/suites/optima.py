"""Defaults against the optimal tours of public instances, asymmetric and large ones included."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.instances import public
from benchmarks.peers import Peers
from benchmarks.race import race
from benchmarks.settings import Settings
from benchmarks.tables import Row

SECONDS = {
    **dict.fromkeys(("pcb442", "rat783", "pr1002", "fl1577", "pr2392", "fnl4461"), 10.0),
    **dict.fromkeys(("br17", "ftv33", "p43", "ry48p", "ft53", "ftv70", "ftv170", "rbg443"), 5.0),
    "d15112": 30.0,
    "pla85900": 60.0,
    "mona-lisa100K": 60.0,
}
LONG = 30.0


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    for instance in public(settings, list(SECONDS)[: 2 if settings.quick else None]):
        seconds = settings.seconds or SECONDS[instance.name]
        runs = replace(settings, seeds=1) if seconds >= LONG else settings
        row = race(instance, runs, seconds, {}, stop_at_best_known=True)
        gap = row.pop(f"gpuheur, {seconds:g} s")
        yield row | {"limit, s": f"{seconds:g}", "seeds": str(len(runs.seed_list)), "gpuheur": gap}
