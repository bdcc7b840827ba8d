"""The suites. Each is a function that yields its table's rows as it measures them."""

from collections.abc import Callable, Iterator

from benchmarks.peers import Peers
from benchmarks.settings import Settings
from benchmarks.tables import Row

from . import (
    colonies,
    cuts,
    functions,
    gallery,
    kernels,
    long_runs,
    optima,
    patterns,
    qap,
    races,
    readers,
    records,
    regressions,
    rivers,
    sampler,
    scale,
    startup,
    throughput,
    timings,
    tours,
)

SUITES: dict[str, Callable[[Settings, Peers], Iterator[Row]]] = {
    "races": races.rows,
    "throughput": throughput.rows,
    "cuts": cuts.rows,
    "records": records.rows,
    "sampler": sampler.rows,
    "tours": tours.rows,
    "optima": optima.rows,
    "colonies": colonies.rows,
    "functions": functions.rows,
    "regressions": regressions.rows,
    "qap": qap.rows,
    "steiner": rivers.steiner,
    "erosion": rivers.erosion,
    "swarms": patterns.swarms,
    "genome": patterns.genome,
    "pictures": patterns.pictures,
    "startup": startup.rows,
    "scale": scale.rows,
    "timings": timings.rows,
    "readers": readers.rows,
    "kernels": kernels.rows,
    "checkpoints": long_runs.checkpoints,
    "cluster": long_runs.cluster,
    "gallery": gallery.rows,
}
