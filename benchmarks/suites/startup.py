"""The wall time of whole `gpuheur` processes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.instances import uniform_cities
from benchmarks.peers import Peers
from benchmarks.settings import Settings
from benchmarks.tables import Row


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder, points = Path(name), np.asarray(uniform_cities(50).points)
        np.savetxt(folder / "cities.csv", points, delimiter=",", header="x,y", comments="")
        solve = ["solve", f"{folder}/cities.csv", "--problem", "tsp", "--steps", "100"]
        solve += ["--device", settings.device]
        for title, arguments, warm in (
            ("help", ["--help"], True),
            ("first-solve", solve, False),
            ("warm-solve", solve, True),
        ):
            if settings.wants(title):
                if warm:
                    _seconds(arguments, folder / "0")
                caches = [folder / ("0" if warm else f"{run}") for run in settings.seed_list]
                times = [_seconds(arguments, cache) for cache in caches]
                yield {
                    "process": title,
                    "median seconds": f"{median(times):.2f}",
                    "range": f"{min(times):.2f} to {max(times):.2f}",
                }


def _seconds(arguments: list[str], cache: Path) -> float:
    # An installed package has its bytecode, so a checkout is allowed to write it.
    environment = os.environ | {"GPUHEUR_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    command = [sys.executable, "-m", "gpuheur", *arguments]
    subprocess.run(command, env=environment, capture_output=True, check=True)
    return time.perf_counter() - start
