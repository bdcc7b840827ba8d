"""Every problem and algorithm at three sizes, as a Python process and as a command."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.peers import Peers
from benchmarks.settings import Settings
from benchmarks.tables import Row
from benchmarks.workloads import WORKLOADS
from gpuheur.algorithms import ALGORITHMS

LIMIT = 0.5


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    limit = settings.seconds or LIMIT
    for name in filter(settings.wants, WORKLOADS):
        workload = WORKLOADS[name]
        for size in workload.sizes[1:2] if settings.quick else workload.sizes:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / f"instance{workload.suffix}"
                if workload.write:
                    workload.write(path, size)
                problem = workload.load(path, size)
                for kind in (k for k in ALGORITHMS.values() if isinstance(problem, k.problems)):
                    job = [name, str(path), size, kind.name, limit, settings.device]
                    found = _in_python(job)
                    found = _in_python(job) if found.pop("compiled") else found
                    found.pop("compiled", None)
                    command = [*workload.command(path), f"--time-limit={limit}"]
                    command += [f"--device={settings.device}"]
                    command += [f"--algorithm={kind.name}"] * (command[0] == "solve")
                    found["command, s"] = _as_command(command) if workload.write else ""
                    yield {"problem": name, "size": f"{size:,}", "algorithm": kind.name} | found


def _in_python(job: list[Any]) -> Row:
    command = [sys.executable, "-m", "benchmarks.process", json.dumps([*job, time.time()])]
    return json.loads(subprocess.check_output(command))


def _as_command(arguments: list[str]) -> str:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "gpuheur", *arguments], capture_output=True, check=True)
    return f"{time.perf_counter() - start:.2f}"
