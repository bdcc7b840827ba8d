"""Real-valued test functions at equal time, against SciPy's global optimisers and cma."""

from collections.abc import Iterator
from statistics import fmean, median

import gpuheur as gh
from benchmarks.peers import Peers
from benchmarks.settings import Settings
from benchmarks.tables import Row
from benchmarks.workers.functions import KINDS, height, landscape
from gpuheur.backends.machine import cores

SOLVERS = ("dual_annealing", "differential_evolution", "cma")
CASES = [("rastrigin", 30, False), *((kind, size, True) for kind in KINDS for size in (10, 30))]
TARGET = 1e-6


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    seconds = settings.seconds or 1.0
    for kind, size, rotated in CASES[: 2 if settings.quick else None]:
        name = f"{'rotated' if rotated else 'shifted'}-{kind}-{size}"
        if not settings.wants(name):
            continue
        problem = gh.Continuous(height, [(-5, 5)] * size, data=landscape(kind, size, rotated))
        runs = [
            gh.solve(problem, time_limit=seconds, target=TARGET, seed=seed, device=settings.device)
            for seed in settings.seed_list
        ]
        rate = fmean(r.steps * size * r.population / r.seconds for r in runs)
        row = {"function": name, "gpuheur": _cell([(r.value, r.seconds) for r in runs], rate)}
        for solver in SOLVERS:
            job = {"solver": solver, "kind": kind, "size": size, "rotated": rotated}
            job |= {"seconds": seconds, "target": TARGET, "cores": cores()}
            records = peers.run("minimise", {}, [job | {"seed": s} for s in settings.seed_list])
            outcomes = [(min(map(problem.evaluate, r["solutions"])), r["seconds"]) for r in records]
            row[solver] = _cell(outcomes, cores() * fmean(r["rate"] for r in records))
        yield row


def _cell(outcomes: list[tuple[float, float]], rate: float) -> str:
    value, seconds = (median(column) for column in zip(*outcomes, strict=True))
    return (
        f"solved in {seconds:.2f} s" if value <= TARGET else f"{value:.2g}"
    ) + f" ({rate / 1e3:,.0f})"
