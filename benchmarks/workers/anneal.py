"""dwave-samplers' annealer, in the peers' environment. Only its sampling is timed.

A job gives `sweeps` and `reads` for one core, or `seconds` to fill on each of `cores`.
"""

import json
import multiprocessing
import sys
from importlib import metadata
from typing import Any

import dimod
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler
from dwave.samplers.sa.sampler import default_beta_range

SHORTEST, LONGEST = 0.95, 1.15
"""A run outside these shares of its time is made again, with the sweeps corrected."""
ATTEMPTS = 3

Record = dict[str, Any]


class Annealer:
    def __init__(self, path: str) -> None:
        arrays = np.load(path)
        quadratic = arrays["rows"], arrays["columns"], arrays["weights"].astype(np.float64)
        self.model = dimod.BQM.from_numpy_vectors(np.zeros(arrays["size"]), quadratic, 0, "SPIN")
        self.beta_range = [float(beta) for beta in default_beta_range(self.model)]
        self.overhead = self.sweep_seconds = 0.0

    def sample(self, seed: int, sweeps: int, reads: int = 1) -> Record:
        samples = SimulatedAnnealingSampler().sample(
            self.model, beta_range=self.beta_range, num_sweeps=sweeps, num_reads=reads, seed=seed
        )
        spins = samples.record.sample[:, np.argsort(list(samples.variables))]
        seconds = samples.info["timing"]["sampling_ns"] / 1e9
        return {"solutions": spins.tolist(), "seconds": seconds, "sweeps": sweeps}

    def fill(self, seed: int, seconds: float, cores: int) -> Record:
        if not self.sweep_seconds:
            self._calibrate(seconds, cores)
        for _ in range(ATTEMPTS):
            sweeps = max(2, round((seconds - self.overhead) / self.sweep_seconds))
            record = self._on_every_core(seed, sweeps, cores)
            if SHORTEST <= record["seconds"] / seconds <= LONGEST:
                break
        return record

    def _calibrate(self, seconds: float, cores: int) -> None:
        """With every core busy, as in the race, and past the fixed cost of a call."""
        self.overhead, sweeps = self._on_every_core(0, 0, cores)["seconds"], 16
        while self._on_every_core(0, sweeps, cores)["seconds"] < self.overhead + seconds / 20:
            sweeps *= 4

    def _on_every_core(self, seed: int, sweeps: int, cores: int) -> Record:
        context = multiprocessing.get_context("fork")  # The children inherit the model.
        with context.Pool(cores, _adopt, (self,)) as pool:
            anneals = [(seed * cores + core, sweeps) for core in range(cores)]
            records = pool.starmap(_sample, anneals, chunksize=1)
        seconds = float(np.mean([record["seconds"] for record in records]))
        self.sweep_seconds = max(seconds - self.overhead, 1e-6) / max(sweeps, 1)
        solutions = [record["solutions"][0] for record in records]
        return {"solutions": solutions, "seconds": seconds, "sweeps": sweeps}


_annealer: Annealer


def _adopt(annealer: Annealer) -> None:
    global _annealer
    _annealer = annealer


def _sample(seed: int, sweeps: int) -> Record:
    return _annealer.sample(seed, sweeps)


if __name__ == "__main__":
    annealer = Annealer(sys.argv[1])
    version = f"dwave-samplers {metadata.version('dwave-samplers')}"
    for job in json.loads(sys.argv[2]):
        record = annealer.fill(**job) if "seconds" in job else annealer.sample(**job)
        print(json.dumps({**record, "beta_range": annealer.beta_range, "version": version}))
