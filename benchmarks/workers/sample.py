"""Whole calls of a dimod sampler: dwave-samplers' when run as a script."""

import json
import sys
import time
from importlib import metadata
from typing import Any

import dimod
import numpy as np


def timed_call(sampler: Any, arrays: Any, job: dict[str, Any]) -> dict[str, Any]:
    """The quickest of a few calls, if they are short."""
    quadratic = arrays["rows"], arrays["columns"], arrays["weights"].astype(np.float64)
    model = dimod.BQM.from_numpy_vectors(np.zeros(arrays["size"]), quadratic, 0, "SPIN")
    times: list[float] = []
    while sum(times) < 0.5 and len(times) < 20:
        start = time.perf_counter()
        reads = sampler.sample(model, num_sweeps=1000, **job)
        times.append(time.perf_counter() - start)
    spins = reads.record.sample[:, np.argsort(list(reads.variables))]
    return {"solutions": spins.tolist(), "seconds": min(times)}


if __name__ == "__main__":
    from dwave.samplers import SimulatedAnnealingSampler

    version = f"dwave-samplers {metadata.version('dwave-samplers')}"
    for job in json.loads(sys.argv[2]):
        record = timed_call(SimulatedAnnealingSampler(), np.load(sys.argv[1]), job)
        print(json.dumps({**record, "version": version}))
