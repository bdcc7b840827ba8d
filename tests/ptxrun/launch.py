"""Build translated PTX with the system's C++ compiler, and launch it."""

import ctypes
import hashlib
import os
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .translate import translate

HERE = Path(__file__).parent
FLAGS = "-std=c++17 -Og -w -shared -fPIC -ffp-contract=off -fno-strict-aliasing -U_FORTIFY_SOURCE"


class KernelFault(RuntimeError):
    """An out-of-bounds or misaligned access, a data race, a trap or a deadlock."""


class Counters(NamedTuple):
    """Estimates of a launch's work, from PTX: ptxas still reshapes the code."""

    thread_instructions: int
    warp_instructions: int
    global_sectors: int
    barriers: int


def build(source: str) -> ctypes.CDLL:
    key = hashlib.sha256((source + (HERE / "runtime.h").read_text()).encode()).hexdigest()[:24]
    folder = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "ptxrun"
    folder.mkdir(parents=True, exist_ok=True)
    library = folder / f"{key}.so"
    if not library.exists():
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            built = Path(scratch) / library.name
            command = ["c++", *FLAGS.split(), f"-I{HERE}", "-xc++", "-", "-o", built]
            subprocess.run(command, input=source, text=True, check=True)
            built.replace(library)
    return ctypes.CDLL(str(library))


class Kernel:
    """The one kernel in some PTX. Not thread-safe."""

    def __init__(self, ptx: str) -> None:
        module = translate(ptx)
        self._param_sizes = module.param_sizes
        self._launch = build(module.source()).launch
        self._launch.restype = ctypes.c_char_p

    def __call__(
        self,
        grid: int,
        block: int,
        words: list[int],
        arrays: list[np.ndarray],
        *,
        shared: int = 0,
        backwards: bool = False,
        count: bool = False,
        races: bool = False,
    ) -> Counters:
        """Run a one-dimensional grid on 64-bit parameters. It may touch only `arrays`."""
        if not (0 < block <= 1024 and 0 < grid < 2**31):
            raise ValueError(f"no GPU launches {grid} blocks of {block} threads")
        if self._param_sizes != [8] * len(words):
            raise TypeError("the arguments do not fit the kernel's parameters")
        params = [np.int64(word).tobytes() for word in words]
        valid = np.array([np.lib.array_utils.byte_bounds(array) for array in arrays], np.uint64)
        totals = np.zeros(4, np.uint64)
        fault = self._launch(
            grid, block, shared, (ctypes.c_char_p * len(params))(*params),
            valid.ctypes, len(valid), backwards, count, races, totals.ctypes,
        )  # fmt: skip
        if fault:
            raise KernelFault(fault.decode())
        return Counters(*totals.tolist())
