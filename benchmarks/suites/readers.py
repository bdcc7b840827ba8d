"""Each reader, up to a checked problem, against numpy.loadtxt on the same numbers."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from timeit import repeat
from typing import Any

import numpy as np

import gpuheur as gh
from benchmarks import files
from benchmarks.peers import Peers
from benchmarks.settings import Settings
from benchmarks.tables import Row

COMMA = {"delimiter": ",", "skiprows": 1}
CASES: dict[str, tuple[Any, int, dict[str, Any], dict[str, Any]]] = {
    "gset": (files.gset, 300_000, {}, {"skiprows": 1}),
    "orlib": (files.gset, 300_000, {}, {"skiprows": 1}),
    "biqmac": (files.gset, 300_000, {}, {"skiprows": 1}),
    "qbsolv": (files.qbsolv, 300_000, {}, {"skiprows": 1}),
    "tsplib, points": (files.tsplib_points, 1_000_000, {}, {"skiprows": 4}),
    "tsplib, a matrix": (files.tsplib_matrix, 2000, {}, {"skiprows": 5}),
    "qaplib": (files.qaplib, 1200, {}, {"skiprows": 1}),
    "stp": (files.stp, 490_000, {}, {"skiprows": 3, "usecols": (1, 2, 3), "max_rows": 978_600}),
    "dimacs": (
        files.dimacs,
        250_000,
        {"source": 1, "sink": 9},
        {"skiprows": 1, "usecols": (1, 2, 3)},
    ),
    "csv, points": (files.csv_points, 1_000_000, {}, COMMA),
    "csv, named points": (files.csv_named_points, 1_000_000, {}, COMMA | {"usecols": (1, 2)}),
    "csv, edges": (files.csv_edges, 300_000, {"problem": "maxcut"}, COMMA),
    "csv, a matrix": (files.csv_qubo, 2000, {"problem": "qubo"}, {"delimiter": ","}),
}
"""The writer, the size, and the options of `read` and of `loadtxt`."""


def rows(settings: Settings, peers: Peers) -> Iterator[Row]:
    for name in filter(settings.wants, CASES):
        write, size, ours, theirs = CASES[name]
        with tempfile.TemporaryDirectory() as folder:
            write(path := Path(folder) / "instance", size)
            readers = (
                partial(gh.read, path, name.split(",")[0], **ours),
                partial(np.loadtxt, path, **theirs),
            )
            turns = [[repeat(read, number=1, repeat=1)[0] for read in readers] for _ in range(5)]
            mine, numpys = np.min(turns, axis=0)
            yield {
                "format": name,
                "file, MB": f"{path.stat().st_size / 1e6:.0f}",
                "gpuheur, ms": f"{1000 * mine:.0f}",
                "loadtxt, ms": f"{1000 * numpys:.0f}",
                "ratio": f"{mine / numpys:.2f}",
            }
