"""Defaults against the best-known values of public cuts and QUBOs, with no peer."""

from collections.abc import Iterator

from benchmarks.instances import listed, public
from benchmarks.peers import Peers
from benchmarks.race import race
from benchmarks.settings import Settings
from benchmarks.tables import Row


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    formats = ("gset", "orlib", "biqmac")
    names = [name for name, row in listed(settings).items() if row["format"] in formats]
    for instance in public(settings, names[: 2 if settings.quick else None]):
        yield race(instance, settings, settings.seconds or 10.0, {}, stop_at_best_known=True)
