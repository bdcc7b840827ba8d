"""One row of the timing table, in a process of its own. Prints JSON."""

import json
import os
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

import gpuheur as gh


def _measure(
    name: str, path: str, size: int, kind: str, limit: float, device: str, at: float
) -> Any:
    solve, started = gh.solve, time.time()
    from gpuheur.algorithms import ALGORITHMS

    from .workloads import WORKLOADS

    begun = time.time()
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
        "start-up, s": f"{started - at:.2f}",
        "reading, s": f"{loaded - begun:.2f}",
        "set-up, s": f"{result.history[0].seconds:.2f}",
        f"solve, s (limit {limit:g})": f"{solved - loaded - result.compile_seconds:.2f}",
        "steps": f"{result.steps:,}",
        "peak, MB": f"{peak / 1024:,.0f}",
        "Ctrl-C, s": answer,
    }


if __name__ == "__main__":
    print(json.dumps(_measure(*json.loads(sys.argv[1]))))
