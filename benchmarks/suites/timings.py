"""Every problem and algorithm at three sizes, as a Python process and as a command."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gpuheur as gh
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
    command = [sys.executable, "-m", __name__, json.dumps([*job, time.time()])]
    return json.loads(subprocess.check_output(command))


def _as_command(arguments: list[str]) -> str:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "gpuheur", *arguments], capture_output=True, check=True)
    return f"{time.perf_counter() - start:.2f}"


def _measure(
    name: str, path: str, size: int, kind: str, limit: float, device: str, at: float
) -> Any:
    solve, begun = gh.solve, time.time()
    problem, loaded = WORKLOADS[name].load(Path(path), size), time.time()
    result, solved = (
        solve(problem, ALGORITHMS[kind](), time_limit=limit, device=device),
        time.time(),
    )
    # The kernel's own count of a child's peak memory would include its parent's.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    timer, answer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)), ""
    try:
        pressed = time.time() + timer.interval
        timer.start()
        solve(problem, ALGORITHMS[kind](), time_limit=60, device=device)
        timer.cancel()
    except KeyboardInterrupt:
        answer = f"{time.time() - pressed:.2f}"
    return {
        "compiled": result.compile_seconds > 0,
        "start-up, s": f"{begun - at:.2f}",
        "reading, s": f"{loaded - begun:.2f}",
        "set-up, s": f"{result.history[0].seconds:.2f}",
        f"solve, s (limit {limit:g})": f"{solved - loaded - result.compile_seconds:.2f}",
        "steps": f"{result.steps:,}",
        "peak, MB": f"{peak / 1024:,.0f}",
        "Ctrl-C, s": answer,
    }


if __name__ == "__main__":
    print(json.dumps(_measure(*json.loads(sys.argv[1]))))
