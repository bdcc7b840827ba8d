"""Whole processes on ever larger files: reading, set-up and memory."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.instances import random_graph, random_grid
from benchmarks.peers import Peers
from benchmarks.settings import Settings
from benchmarks.tables import Row

# The kernel's own count of a child's peak memory would include this process's.
MEASURED = """
import atexit, runpy
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
runpy.run_module("gpuheur", run_name="__main__")
"""


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for size in (10**4, 10**5, 10**6)[: 2 if settings.quick else None]:
            edges, path = (
                random_graph(size, 3 * size, (-1, 1)).couplings.tocoo(),
                Path(folder) / "cut",
            )
            table = np.column_stack([edges.row + 1, edges.col + 1, edges.data])
            np.savetxt(path, table, "%d", header=f"{size} {edges.nnz}", comments="")
            yield _measure(
                f"{size:,} spins, {edges.nnz:,} couplings", settings, path, "--format", "gset"
            )
        for size in (10**4, 10**5, 10**6)[: 1 if settings.quick else None]:
            path = Path(folder) / "cities.csv"
            points = np.random.default_rng(size).random((size, 2))
            np.savetxt(path, points, "%.7f", ",", header="x,y", comments="")
            yield _measure(f"{size:,} cities", settings, path, "--problem", "tsp")
        for side in (70, 224, 708)[: 1 if settings.quick else None]:
            path, grid = Path(folder) / "grid.stp", random_grid(side)
            write_stp(path, grid, np.random.default_rng(side).choice(side**2, 7 * side, False))
            yield _measure(f"a Steiner tree in {grid.nnz:,} edges", settings, path)


def write_stp(path: Path, graph: Any, terminals: np.ndarray) -> None:
    with path.open("w") as file:
        print(f"SECTION Graph\nNodes {graph.shape[0]}\nEdges {graph.nnz}", file=file)
        np.savetxt(file, np.column_stack([graph.row + 1, graph.col + 1, graph.data]), "E %d %d %d")
        print(f"END\nSECTION Terminals\nTerminals {len(terminals)}", file=file)
        np.savetxt(file, terminals + 1, "T %d", footer="END", comments="")


def _measure(name: str, settings: Settings, path: Path, *options: str) -> Row:
    limit, start = settings.seconds or 5.0, time.perf_counter()
    command = [sys.executable, "-c", MEASURED, "solve", str(path), *options, "--json"]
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
