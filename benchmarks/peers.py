"""Running a peer in its own environment, and keeping its raw results for reuse."""

import hashlib
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gpuheur.atomic import write_atomically
from gpuheur.backends import machine
from gpuheur.backends.cpu import processor
from gpuheur.problems import SpinProblem

STORE = Path(__file__).with_name("peer-results.json")
WORKERS = Path(__file__).with_name("workers")

Record = dict[str, Any]


@dataclass
class Peers:
    python: Path
    reuse: bool
    versions: set[str] = field(default_factory=set)
    reused: bool = False

    def run(self, worker: str, arrays: dict[str, Any], jobs: list[Record]) -> list[Record]:
        """A record for each job, with at least the peer's `solutions`, `seconds` and `version`.

        A worker is a script that takes a file of the arrays and the jobs as JSON, and prints a line
        of JSON for each job. It has ended when this returns, so it never competes for a core.
        """
        script = WORKERS / f"{worker}.py"
        digest = hashlib.sha256(script.read_bytes() + repr((processor(), machine.cores())).encode())
        for array in arrays.values():
            digest.update(np.ascontiguousarray(array).data)
        keyed = {f"{worker} {digest.hexdigest()[:16]} {json.dumps(job)}": job for job in jobs}
        stored = json.loads(STORE.read_text()) if STORE.exists() else {}
        fresh = {key: job for key, job in keyed.items() if not (self.reuse and key in stored)}
        if fresh:
            stored.update(zip(fresh, self._call(script, arrays, [*fresh.values()]), strict=True))
            write_atomically(STORE, json.dumps(stored, separators=(",", ":")))
        self.reused |= len(fresh) < len(keyed)
        self.versions |= {stored[key]["version"] for key in keyed}
        return [stored[key] for key in keyed]

    def _call(self, script: Path, arrays: dict[str, Any], jobs: list[Record]) -> list[Record]:
        if not self.python.exists():
            raise ValueError(f"there is no {self.python}: use `make bench`, or give --peer-python")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "instance.npz"
            np.savez(path, **arrays)
            command = [str(self.python), str(script), str(path), json.dumps(jobs)]
            one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # A peer gets a process a core.
            lines = subprocess.check_output(command, text=True, env=one_thread).splitlines()
        return [json.loads(line) for line in lines]


def couplings(problem: SpinProblem) -> dict[str, Any]:
    """The arrays of the `anneal` worker. A maximum cut is a ground state of these couplings."""
    edges = problem.couplings.tocoo()
    return {"size": problem.size, "rows": edges.row, "columns": edges.col, "weights": edges.data}
