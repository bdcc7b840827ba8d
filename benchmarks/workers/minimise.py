"""SciPy's global optimisers and cma, restarted on every core until the time is up."""

import json
import multiprocessing
import sys
import time
import warnings
from contextlib import suppress
from importlib import metadata
from typing import Any

import numba
import numpy as np
from functions import height, landscape  # type: ignore[import-not-found]
from scipy.optimize import differential_evolution, dual_annealing

with warnings.catch_warnings(action="ignore"):  # It misses matplotlib.
    import cma

compiled = numba.njit(height)


class StopError(Exception):
    pass


def run(job: dict[str, Any], core: int) -> tuple[float, list[float], int, float]:
    """The best value and point, the evaluations, and the seconds that they took."""
    data, size = landscape(job["kind"], job["size"], job["rotated"]), job["size"]
    random, bounds = np.random.default_rng([job["seed"], core]), [(-5, 5)] * size
    best, point, calls = compiled(np.zeros(size), data), np.zeros(size), 0
    start = time.perf_counter()

    def objective(x: np.ndarray) -> float:
        nonlocal best, point, calls
        value, calls = compiled(x, data), calls + 1
        if value < best:
            best, point = value, x.copy()
        if best < job["target"] or time.perf_counter() - start > job["seconds"]:
            raise StopError
        return value

    with suppress(StopError):
        while True:
            seed = int(random.integers(1, 2**31))
            if job["solver"] == "dual_annealing":
                dual_annealing(objective, bounds, rng=seed)
            elif job["solver"] == "differential_evolution":
                differential_evolution(objective, bounds, rng=seed)
            else:
                options = {"bounds": [-5, 5], "verbose": -9, "verb_log": 0, "seed": seed}
                cma.fmin2(objective, random.uniform(-4, 4, size), 2.0, options, restarts=9)
    return best, point.tolist(), calls, time.perf_counter() - start


if __name__ == "__main__":
    compiled(np.zeros(2), landscape("cigar", 2, True))
    version = ", ".join(f"{name} {metadata.version(name)}" for name in ("scipy", "cma"))
    for job in json.loads(sys.argv[2]):
        with multiprocessing.get_context("fork").Pool(job["cores"]) as pool:
            runs = pool.starmap(run, [(job, core) for core in range(job["cores"])], chunksize=1)
        _, points, calls, seconds = zip(*runs, strict=True)
        record = {"solutions": points, "seconds": min(seconds), "rate": calls[0] / seconds[0]}
        print(json.dumps(record | {"version": version}))
