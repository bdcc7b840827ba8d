"""Whole processes on ever larger files: reading, set-up and memory."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import files
from benchmarks.peers import Peers
from benchmarks.settings import Settings
from benchmarks.tables import Row

# The kernel's own count of a child's peak memory would include this process's.
MEASURED = """
import atexit, runpy
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
runpy.run_module("gpuheur", run_name="__main__")
"""
KINDS = (
    ("{:,} spins, with 3 couplings each", files.gset, ".gset"),
    ("{:,} cities", files.csv_points, ".csv"),
    ("a Steiner tree in a grid of {:,} nodes, with 2 edges each", files.stp, ".stp"),
)


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for name, write, suffix in KINDS:
            for size in (10**4, 10**5, 10**6)[: 1 if settings.quick else None]:
                write(path := Path(folder) / f"instance{suffix}", size)
                yield _measure(name.format(size), settings, path)


def _measure(name: str, settings: Settings, path: Path) -> Row:
    limit, start = settings.seconds or 5.0, time.perf_counter()
    command = [sys.executable, "-c", MEASURED, "solve", str(path), "--json"]
    command += ["--time-limit", str(limit), "--device", settings.device, "--no-progress"]
    report, peak = subprocess.check_output(command, text=True).splitlines()
    result = json.loads(report)
    outside = time.perf_counter() - start - result["seconds"] - result["compile_seconds"]
    return {
        "instance": name,
        "start-up, reading and output, s": f"{outside:.2f}",
        "set-up, s": f"{result['history'][0]['seconds']:.2f}",
        f"solve, s (limit {limit:g})": f"{result['seconds']:.2f}",
        "peak memory, MB": f"{int(peak) / 1024:,.0f}",
    }
