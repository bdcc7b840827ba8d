"""SciPy's FAQ for quadratic assignment, restarted on every core until the time is up."""

import json
import multiprocessing
import sys
import time

import numpy as np
import scipy
from scipy.optimize import quadratic_assignment


def restarts(seed: int, seconds: float) -> list[int]:
    arrays = np.load(sys.argv[1])
    flow, distance, results = arrays["flow"], arrays["distance"], []
    options, start = {"P0": "randomized", "rng": np.random.default_rng(seed)}, time.perf_counter()
    while time.perf_counter() - start < seconds:
        results.append(quadratic_assignment(flow, distance, options=options))
    return min(results, key=lambda result: result.fun).col_ind.tolist()


if __name__ == "__main__":
    for job in json.loads(sys.argv[2]):
        cores, seconds = job["cores"], job["seconds"]
        with multiprocessing.get_context("fork").Pool(cores) as pool:
            found = pool.starmap(
                restarts, [(job["seed"] * cores + k, seconds) for k in range(cores)]
            )
        print(
            json.dumps(
                {"solutions": found, "seconds": seconds, "version": f"scipy {scipy.__version__}"}
            )
        )
